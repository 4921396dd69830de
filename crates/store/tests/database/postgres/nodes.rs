//! Several handles on one store.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use interlock_store::{PostgresStore, Rewrite, Sharing, Store, StoreError};
use tokio::sync::broadcast::Receiver;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::helpers::{Place, claim, record, until};
use crate::proxy::{Fault, Proxy};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn one_node_alone_gets_a_key_that_was_absent() {
    let (place, mut nodes) = (Place::new(), JoinSet::new());
    for _ in 0..4 {
        let place = place.clone();
        nodes.spawn(async move {
            let (store, mut won) = (place.open().await, 0);
            for number in 0..100 {
                match store.append(claim(&format!("key{number}"))).await {
                    Err(StoreError::KeyChanged) => {}
                    outcome => won += outcome.map(|()| 1).unwrap(),
                }
            }
            won
        });
    }
    assert_eq!(nodes.join_all().await.iter().sum::<i32>(), 100);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn commits_share_a_group_and_each_has_its_own_outcome() {
    let place = Place::new();
    let (store, mut commits) = (Arc::new(place.open().await), JoinSet::new());
    for number in 0..200 {
        let (store, stream) = (store.clone(), format!("run{}", number / 2));
        commits.spawn(async move { (stream.clone(), store.append(record(&stream, 0)).await) });
    }
    let outcomes = commits.join_all().await;
    let refused = outcomes.iter().filter(|(own, outcome)| {
        matches!(outcome, Err(StoreError::StreamMoved { stream }) if stream == own)
    });
    assert_eq!((refused.count(), place.count("records").await), (100, 100));
    assert!(place.count("groups").await < 10);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn only_old_outcomes_are_pruned() {
    for (age, kept) in [("14 minutes", 10_101), ("16 minutes", 10_000)] {
        let place = Place::new();
        drop(place.open().await);
        let fill = format!(
            "INSERT INTO groups SELECT n, int8send(n), '{{}}', now() - interval '{age}'
            FROM generate_series(1::bigint, 10099) AS n"
        );
        place.sql(&fill).await;
        place.open().await.append(record("run", 0)).await.unwrap();
        assert_eq!(place.count("groups").await, kept);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_large_rewrite_goes_in_pieces_and_is_vacuumed() {
    let place = Place::new();
    let (store, mut commit) = (place.open().await, record("run", 0));
    commit.records = vec![vec![0; 3 << 20]; 5];
    store.append(commit).await.unwrap();
    let records = Vec::from_iter((1..=5).map(|byte| vec![byte; 3 << 20]));
    let (stream, expected) = ("run".into(), records.clone());
    store
        .rewrite(vec![Rewrite { stream, records }])
        .await
        .unwrap();
    assert!(store.read("run").await.unwrap() == expected);
    assert_eq!(place.count("groups WHERE number > 1").await, 3);
    let vacuumed = "pg_stat_user_tables WHERE relid = 'records'::regclass AND vacuum_count = 1";
    until(async || place.count(vacuumed).await == 1).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn time_is_in_milliseconds() {
    let now = Place::new().open().await.now().await.unwrap();
    let own = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    assert!(own.abs_diff(Duration::from_millis(now)) < Duration::from_secs(60));
}

/// News may be lost, so it is repeated until it is heard.
async fn tell(teller: &PostgresStore, hearer: &mut Receiver<String>, word: &str) {
    for _ in 0..300 {
        teller.announce(word.to_owned());
        while let Ok(heard) = timeout(Duration::from_millis(100), hearer.recv()).await {
            if heard.unwrap() == word {
                return;
            }
        }
    }
    panic!("{word} was never heard");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn news_reaches_the_other_nodes_of_that_store_and_outlives_a_connection() {
    let place = Place::new();
    let proxy = Proxy::before(&place).await;
    let (teller, hearer) = (proxy.place.open().await, place.open().await);
    let stranger = Place::new().open().await;
    let (mut own, mut heard, mut elsewhere) = (teller.listen(), hearer.listen(), stranger.listen());
    tell(&teller, &mut heard, r"run/it's\odd").await;
    proxy.spoil("again", Fault::LoseRequest);
    tell(&teller, &mut heard, "again").await;
    assert!(proxy.has_struck());

    (0..500).for_each(|number| teller.announce(format!("{number:0100}")));
    let last = format!("{:0100}", 499);
    let all = async { while heard.recv().await.unwrap() != last {} };
    timeout(Duration::from_secs(30), all).await.unwrap();
    assert!(own.try_recv().is_err() && elsewhere.try_recv().is_err());
}
