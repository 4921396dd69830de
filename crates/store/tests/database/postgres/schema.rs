//! Opening: who makes the schema, and what is refused.

use interlock_store::{DatabaseProblem, PostgresStore, Store};
use tokio::task::JoinSet;

use crate::helpers::{Place, record, refusal, stopped_by};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn many_nodes_may_start_at_once() {
    let (place, mut nodes) = (Place::new(), JoinSet::new());
    for node in 0..12 {
        let (place, commit) = (place.clone(), record(&format!("run{node}"), 0));
        nodes.spawn(async move { place.open().await.append(commit).await.unwrap() });
    }
    nodes.join_all().await;
    assert_eq!(place.count("records").await, 12);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_newer_schema_is_refused_even_under_a_live_node() {
    let place = Place::new();
    let store = place.open().await;
    place
        .sql("UPDATE interlock_store SET format = format + 1")
        .await;
    let is_newer = |problem| matches!(problem, DatabaseProblem::NewerFormat { .. });
    assert!(is_newer(refusal(
        PostgresStore::open(&place.address()).await
    )));
    assert!(is_newer(stopped_by(store.append(record("run", 0)).await)));
    assert_eq!(place.count("records").await, 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn looking_makes_no_store() {
    let place = Place::new();
    let problem = refusal(PostgresStore::open_existing(&place.address()).await);
    assert!(matches!(problem, DatabaseProblem::NoStore));
    let schemas = format!("pg_namespace WHERE nspname = '{}'", place.schema);
    assert_eq!(place.count(&schemas).await, 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn owning_the_schema_is_enough_and_a_wrong_password_is_not_repeated() {
    let place = Place::new();
    let (name, server) = (&place.schema, place.database.split_once('@').unwrap().1);
    let with = |password: &str| Place {
        database: format!("postgres://{name}:{password}@{server}"),
        ..place.clone()
    };
    place
        .sql(&format!("CREATE ROLE {name} LOGIN PASSWORD 'right'"))
        .await;
    let wrong = PostgresStore::open(&with("hunter2").address()).await;
    let error = wrong.as_ref().err().unwrap();
    assert!(!format!("{error} {error:?}").contains("hunter2"));
    assert!(matches!(refusal(wrong), DatabaseProblem::TurnedAway(_)));

    let without_rights = PostgresStore::open(&with("right").address()).await;
    assert!(matches!(
        refusal(without_rights),
        DatabaseProblem::Forbidden(_)
    ));
    place
        .sql(&format!("CREATE SCHEMA AUTHORIZATION {name}"))
        .await;
    with("right")
        .open()
        .await
        .append(record("run", 0))
        .await
        .unwrap();
}
