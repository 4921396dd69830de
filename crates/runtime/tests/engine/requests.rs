//! Request keys, bad input and dry runs.

use interlock_core::Value;
use interlock_dag::Status;
use interlock_runtime::{Error, RunFilter, StartRequest};
use interlock_shop::Action;

use crate::rig::*;

#[tokio::test(flavor = "multi_thread")]
async fn racing_repeats_of_one_key_are_one_run() {
    let rig = Rig::new().await;
    let runs = rig.race(vec![keyed("k", refund("o-1005", "10")); 16]).await;
    assert!(
        runs.iter()
            .all(|run| run.id == runs[0].id && run.status == Status::Completed)
    );
    assert_eq!(rig.done(), [Action::Refund]);
}

#[tokio::test]
async fn a_key_belongs_to_one_caller_and_one_request() {
    let rig = Rig::new().await;
    let first = keyed("k", refund("o-1005", "10"));
    let id = rig.run(first.clone()).await.id;
    assert_eq!(rig.run(keyed("k", refund("o-1005", "10.00"))).await.id, id);
    assert_ne!(
        rig.run(StartRequest {
            by: person("other", "none"),
            ..first.clone()
        })
        .await
        .id,
        id
    );
    for other in [
        keyed("k", refund("o-1005", "11")),
        keyed("k", cancel("o-1005")),
        StartRequest {
            subject: "c-200".into(),
            ..first
        },
    ] {
        assert!(
            matches!(rig.engine().await.start(&other).await, Err(Error::KeyReused(earlier)) if earlier == id)
        );
    }
}

#[tokio::test]
async fn bad_input_makes_no_run_and_names_its_place() {
    let rig = Rig::new().await;
    let with = |note: Value| StartRequest {
        input: Value::map([("order_id", "o-1005".into()), ("note", note)]),
        ..refund("o-1005", "1")
    };
    let engine = rig.engine().await;
    for (request, named) in [
        (refund("o-1005", "-1"), "`amount`"),
        (refund("o-1005", "\"10\""), "`amount`"),
        (with(true.into()), "`note`"),
        (
            with("x".repeat(5 << 20).into()),
            "1 MiB; the largest field is `note`",
        ),
        (
            with((0..64).fold(Value::Null, |inner, _| Value::list([inner]))),
            "`note` is nested deeper",
        ),
        (
            StartRequest {
                subject: " ".into(),
                ..refund("o-1005", "1")
            },
            "the subject is empty",
        ),
        (
            keyed(&"k".repeat(257), refund("o-1005", "1")),
            "the key has 257 characters",
        ),
        (request("refnd", "{}"), "this project has: address-update"),
    ] {
        let error = engine.start(&request).await.unwrap_err();
        assert!(
            error.is_the_callers() && error.to_string().contains(named),
            "{error}"
        );
    }
    assert!(rig.shop.requests().is_empty() && rig.runs(RunFilter::default()).await.is_empty());
}

#[tokio::test]
async fn a_dry_run_sends_only_reads_and_leaves_no_trace_but_sees_real_limits() {
    let rig = Rig::new().await;
    let engine = rig.engine().await;
    let change = in_session("s", move_to("o-1001", ADDRESS));
    for request in [&change, &change, &change, &cancel("o-1001")] {
        assert_eq!(
            engine.dry_run(request).await.unwrap().status,
            Status::Completed
        );
    }
    assert_eq!(
        engine
            .dry_run(&move_to("o-1002", ADDRESS))
            .await
            .unwrap()
            .status,
        Status::Waiting
    );
    assert!(rig.done().is_empty() && rig.runs(RunFilter::default()).await.is_empty());

    rig.race([change.clone(), change.clone()]).await;
    assert_eq!(
        outcome(&engine.dry_run(&change).await.unwrap()),
        "refused limit twice"
    );
}

#[tokio::test]
async fn a_dry_run_behind_a_run_in_doubt_waits() {
    let mut rig = Rig::new().await;
    rig.leave_in_doubt("o-1005").await;
    let dry = rig
        .engine()
        .await
        .dry_run(&refund("o-1005", "1"))
        .await
        .unwrap();
    assert_eq!(dry.status, Status::Waiting);
}

#[tokio::test]
async fn a_dry_run_does_not_set_going_a_run_that_was_cut_off() {
    let mut rig = Rig::new().await;
    rig.cut_off_after_its_intent(refund("o-1005", "50")).await;
    let engine = rig.engine().await;
    engine.dry_run(&refund("o-1005", "1")).await.unwrap();
    // Time for a run that was woken to send its write again.
    rig.run(refund("o-1006", "1")).await;
    assert_eq!(
        rig.seen(Action::Refund)
            .iter()
            .filter(|sent| sent.path.contains("o-1005"))
            .count(),
        1
    );
}
