//! A batch's keys, which belong to its workflow, and its name.

use interlock_runtime::batch::Row;
use interlock_runtime::*;

use crate::lab::*;
use crate::rig::{keyed, person};

fn row(batch: &str, key: &str, request: StartRequest) -> StartRequest {
    StartRequest {
        batch: Some(batch.into()),
        ..keyed(key, request)
    }
}

fn desk(engine: &Engine, name: &str, scopes: &[Scope]) -> Desk {
    engine.desk(Principal {
        scopes: scopes.iter().copied().collect(),
        ..Principal::administrator(person(name, "finance"))
    })
}

#[tokio::test]
async fn callers_that_race_with_one_row_pay_once_however_its_batch_is_named() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let [ann, bob] = ["ann", "bob"].map(|name| desk(&engine, name, &[Scope::Admin]));
    let (one, other) = tokio::join!(
        ann.start(row("mon", "007", pay("a", 5))),
        bob.start(row("tue", "007", pay("a", 5)))
    );
    assert_eq!(one.unwrap().id, other.unwrap().id);
    assert_eq!(
        code(bob.start(row("tue", "007", pay("a", 6))).await),
        "key_reused"
    );
    assert_eq!(lab.calls_to("pay").len(), 1);
    let unkeyed = StartRequest {
        key: None,
        ..row("mon", "", pay("a", 5))
    };
    assert_eq!(code(ann.start(unkeyed).await), "bad_text");
}

#[tokio::test]
async fn a_key_that_is_nearly_an_earlier_one_is_neither_that_row_nor_a_new_one() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let start = async |key| engine.start(&row("mon", key, pay("a", 5))).await;
    let first = start("Café.007").await.unwrap();
    for key in ["Café.7", "café.007"] {
        assert!(matches!(start(key).await, Err(Error::KeyRespelt(run)) if run == first.id));
    }
    assert_eq!(start("Cafe\u{301}.007").await.unwrap().id, first.id);
    assert_eq!(lab.calls_to("pay").len(), 1);
}

#[tokio::test]
async fn a_caller_who_may_not_see_the_run_starts_none_and_learns_nothing_of_it() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let [ann, bob] = ["ann", "bob"].map(|name| desk(&engine, name, &[Scope::Start]));
    let run = ann.start(row("mon", "k", pay("a", 5))).await.unwrap();
    let mut told = Vec::new();
    for request in [pay("a", 5), pay("a", 6)] {
        let rows = [Row {
            key: "k".into(),
            subject: request.subject.clone(),
            input: request.input.clone(),
            ..Row::default()
        }];
        assert_eq!(code(bob.start(row("mon", "k", request)).await), "forbidden");
        let [check] = bob
            .check_rows("refund", "mon", &rows, false)
            .await
            .unwrap()
            .try_into()
            .unwrap();
        assert!(check.run.is_none() && !check.faults[0].problem.contains(&run.id.to_string()));
        told.push(check.faults);
    }
    assert_eq!(told[0], told[1]);
    assert_eq!(
        ann.start(row("mon", "k", pay("a", 5))).await.unwrap().id,
        run.id
    );
    assert_eq!(lab.calls_to("pay").len(), 1);
}

#[tokio::test]
async fn a_key_gives_one_run_whether_it_comes_first_alone_or_in_a_batch() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let [ann, bob] = ["ann", "bob"].map(|name| desk(&engine, name, &[Scope::Admin]));
    ann.start(keyed("a", pay("a", 5))).await.unwrap();
    for desk in [&ann, &bob] {
        desk.start(row("mon", "a", pay("a", 5))).await.unwrap();
        desk.start(row("mon", "b", pay("b", 5))).await.unwrap();
    }
    ann.start(keyed("b", pay("b", 5))).await.unwrap();
    assert_eq!(lab.calls_to("pay").len(), 2);
    // Another workflow's batch may use the same keys.
    ann.start(row("mon", "a", mark("a", false))).await.unwrap();
    assert_eq!(lab.calls_to("mark").len(), 1);
}

#[tokio::test]
async fn lists_and_a_review_hold_just_one_batch_and_what_the_token_may_see() {
    let engine = Lab::new().engine().await;
    let ours = engine
        .start(&row("mon", "a", pay("a", 500)))
        .await
        .unwrap()
        .id;
    engine.start(&row("tue", "b", pay("a", 600))).await.unwrap();
    engine.start(&pay("a", 700)).await.unwrap();
    let (ann, batch) = (
        desk(&engine, "ann", &[Scope::Operate]),
        Some("mon".to_owned()),
    );
    for search in [None, Some("a".to_owned())] {
        let runs = RunFilter {
            batch: batch.clone(),
            search: search.clone(),
            ..RunFilter::default()
        };
        let runs = ann.runs(runs).await.unwrap().items;
        assert_eq!(Vec::from_iter(runs.iter().map(|run| run.id)), [ours]);
        let cards = InboxFilter {
            batch: batch.clone(),
            search,
            ..InboxFilter::default()
        };
        let cards = ann.inbox(&cards).await.unwrap().items;
        assert_eq!(Vec::from_iter(cards.iter().map(|card| card.run)), [ours]);
    }
    assert_eq!(ann.review("mon").await.unwrap().totals[0].sum, 500.into());
    let held = engine.desk(Principal {
        workflows: Some(["mark".into()].into()),
        ..ann.principal().clone()
    });
    assert!(held.review("mon").await.unwrap().cards.is_empty());
}
