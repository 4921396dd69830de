//! A commit whose connection is lost gets its true outcome, and is applied once.

use std::time::Duration;

use interlock_store::{DatabaseProblem, Store, StoreError};
use tokio::time::timeout;

use crate::helpers::{Place, claim, record, set, stopped_by, until};
use crate::proxy::{Fault, Proxy};

const WAITING: &str = "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'CALL%'";

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn the_outcome_is_read_back() {
    let proxy = Proxy::before(&Place::new()).await;
    let store = proxy.place.open_with(1_000, 60_000).await;
    for (length, fault) in (0..).zip([Fault::LoseRequest, Fault::LoseReply, Fault::FallSilent]) {
        proxy.spoil("refund", fault);
        store.append(record("refund", length)).await.unwrap();
        assert!(proxy.has_struck());

        proxy.spoil("refund", fault);
        let again = store.append(record("refund", length)).await;
        assert!(
            matches!(again, Err(StoreError::StreamMoved { .. })),
            "{fault:?}"
        );

        proxy.spoil("refund", fault);
        assert_eq!(store.read("refund").await.unwrap().len() as u64, length + 1);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_resend_meets_the_first_sending_still_running() {
    let place = Place::new();
    let proxy = Proxy::before(&place).await;
    let store = proxy.place.open().await;
    let holder = place
        .sql("BEGIN; SELECT FROM interlock_store FOR UPDATE")
        .await;
    proxy.spoil("refund", Fault::CutWhileRunning);
    let let_go = async {
        until(async || place.count(WAITING).await >= 2).await;
        holder.batch_execute("COMMIT").await.unwrap();
    };
    let (outcome, ()) = tokio::join!(store.append(record("refund", 0)), let_go);
    outcome.unwrap();
    assert_eq!(store.read("refund").await.unwrap().len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_sending_that_arrives_late_changes_nothing() {
    for (is_taken, is_pruned) in [(false, false), (true, false), (false, true)] {
        let place = Place::new();
        let proxy = Proxy::before(&place).await;
        let store = proxy.place.open().await;
        if is_taken {
            store.append(claim("lock")).await.unwrap();
        }
        proxy.spoil("mine", Fault::DeliverLate);
        assert_eq!(store.append(claim("lock")).await.is_err(), is_taken);
        store.append(set("lock", None)).await.unwrap();
        if is_pruned {
            place.sql("DELETE FROM groups WHERE number < 2").await;
        }
        proxy.release().await;
        assert_eq!(store.get("lock").await.unwrap(), None);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn an_outcome_that_is_no_longer_kept_is_not_guessed() {
    let place = Place::new();
    let (store, other) = (place.open().await, place.open().await);
    for length in 0..2 {
        other.append(record("other", length)).await.unwrap();
    }
    place.sql("DELETE FROM groups WHERE number < 2").await;
    let problem = stopped_by(store.append(record("refund", 0)).await);
    assert!(matches!(problem, DatabaseProblem::OutcomeForgotten));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_node_that_stalls_in_a_commit_holds_nobody_up() {
    let place = Place::new();
    let proxy = Proxy::before(&place).await;
    let (stalled, other) = (proxy.place.open_with(600_000, 0).await, place.open().await);
    proxy.spoil("refund", Fault::Stall);
    tokio::spawn(async move { stalled.append(record("refund", 0)).await });
    until(async || other.read("refund").await.unwrap().len() == 1).await;
    let next = timeout(Duration::from_secs(4), other.append(record("refund", 1)));
    next.await.unwrap().unwrap();
}
