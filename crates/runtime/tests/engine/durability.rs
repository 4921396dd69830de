//! What is on disk when, and what survives a restart.

use std::sync::Arc;

use interlock_dag::{Denied, Status, Verdict};
use interlock_runtime::{Error, RunFilter};
use interlock_shop::{Action, Fault};
use interlock_store::{Commit, EmbeddedStore, MemoryStore, Store};

use crate::fragile_store::FragileStore;
use crate::rig::*;

#[tokio::test]
async fn a_run_with_one_write_waits_for_two_syncs() {
    let store = Arc::new(FragileStore::default());
    let rig = Rig {
        store: store.clone(),
        ..Rig::new().await
    };
    assert_eq!(
        rig.run(refund("o-1005", "1")).await.status,
        Status::Completed
    );
    assert_eq!(store.syncs(), 2);
}

#[tokio::test]
async fn a_full_disk_stops_the_engine_before_a_write_or_notification_is_sent() {
    for request in [refund("o-1005", "1"), move_to("o-1002", ADDRESS)] {
        for changes in 1.. {
            let (rig, store) = (Rig::new().await, FragileStore::stopping_after(changes));
            let result = open(store.clone(), &rig.sources, rig.host())
                .await
                .unwrap()
                .start(&request)
                .await;
            if store.syncs() > 0 {
                let wrote = matches!(result, Err(Error::CutOffAfterWrite { .. }));
                assert_eq!(wrote, rig.done() == [Action::Refund]);
                break;
            }
            assert!(matches!(result, Err(Error::Store(_))));
            assert_eq!(rig.done(), []);
        }
    }
}

#[tokio::test]
async fn a_lost_reply_is_asked_for_again_with_the_same_key_and_bytes() {
    let rig = Rig::new().await;
    rig.shop.inject(Action::Refund, Fault::LoseReply);
    assert_eq!(
        rig.run(refund("o-1005", "12.50")).await.status,
        Status::Completed
    );
    let [first, second] = &rig.seen(Action::Refund)[..] else {
        panic!("two requests")
    };
    assert_eq!(
        (&first.key, &first.body, rig.refunded("o-1005")),
        (&second.key, &second.body, "12.5".into())
    );
    assert!(first.key.is_some());
}

#[tokio::test]
async fn an_unkeyed_write_that_hangs_is_sent_once_and_left_in_doubt() {
    let mut rig = Rig::new().await;
    rig.remove_probe();
    rig.shop.inject(
        Action::Invoice,
        Fault::DelayReply(std::time::Duration::from_secs(600)),
    );
    let run = rig.run(invoice("o-1005")).await;
    let engine = rig.engine().await;
    engine.resume().await.unwrap();
    assert_eq!(
        (
            engine.journal().run(run.id).await.unwrap().status,
            rig.seen(Action::Invoice).len()
        ),
        (Status::InDoubt, 1)
    );
    assert_eq!(
        rig.runs(RunFilter {
            attention: true,
            ..RunFilter::default()
        })
        .await
        .len(),
        1
    );
}

#[tokio::test]
async fn resume_settles_a_keyed_write_whose_attempts_had_run_out() {
    let rig = Rig::new().await;
    (0..3).for_each(|_| {
        rig.shop.inject(
            Action::Refund,
            Fault::Status {
                code: 502,
                applied: true,
            },
        )
    });
    let run = rig.run(refund("o-1005", "10")).await;
    assert_eq!(run.status, Status::InDoubt);
    let engine = rig.engine().await;
    engine.resume().await.unwrap();
    assert_eq!(
        (
            engine.journal().run(run.id).await.unwrap().status,
            rig.refunded("o-1005")
        ),
        (Status::Completed, "10".into())
    );
}

#[tokio::test]
async fn a_write_whose_time_to_be_sent_has_passed_is_not_sent() {
    let rig = Arc::new(Rig::new().await);
    let slow_disk = rig.clone();
    let store = FragileStore::calling_at_each_sync(move || slow_disk.move_clock(60));
    let engine = open(store, &rig.sources, rig.host()).await.unwrap();
    let run = engine.start(&invoice("o-1005")).await.unwrap();
    assert_eq!(
        (outcome(&run), rig.seen(Action::Invoice).len()),
        ("failed tool update".into(), 0)
    );
}

#[tokio::test]
async fn a_waiting_run_finishes_on_the_workflow_that_it_began_with() {
    let mut rig = Rig::new().await;
    let run = rig.run(refund("o-1006", "300")).await;
    rig.edit(
        "refund.yaml",
        "  - id: pay\n",
        "  - id: inserted\n    gate: 'false'\n\n  - id: pay\n",
    );
    assert_eq!(outcome(&rig.approve(&run).await), "completed");
    assert_eq!(
        outcome(&rig.run(refund("o-1005", "1")).await),
        "refused gate inserted"
    );
}

#[tokio::test]
async fn tightening_a_tool_stops_a_run_that_is_already_waiting() {
    let mut rig = Rig::new().await;
    let run = rig.run(refund("o-1006", "300")).await;
    rig.edit(
        "tools.yaml",
        "args.amount == round(args.amount, 2)",
        "args.amount <= 250",
    );
    assert_eq!(
        (outcome(&rig.approve(&run).await), rig.done()),
        ("refused interlock pay".into(), vec![])
    );
}

#[tokio::test]
async fn a_deadline_that_passed_while_the_process_was_down_fires_once() {
    let rig = Rig::new().await;
    let run = rig.run(refund("o-1006", "300")).await;
    assert!(rig.engine().await.fire_timers().await.unwrap().is_empty());
    rig.move_clock(73 * HOUR);
    assert_eq!(rig.engine().await.fire_timers().await.unwrap().len(), 1);

    rig.move_clock(-73 * HOUR);
    let engine = rig.engine().await;
    assert!(matches!(
        vote(&engine, &run, Verdict::Approve).await,
        Err(Error::Denied(Denied::ApprovalClosed))
    ));
    rig.move_clock(99 * HOUR);
    assert!(engine.resume().await.unwrap().is_empty());
    let history = engine.journal().history(run.id).await.unwrap();
    assert_eq!(outcome(&history.run.view()), "refused expired review");
    assert_eq!(
        history
            .events
            .iter()
            .filter(|(_, event)| event.kind() == "ended")
            .count(),
        1
    );
}

#[tokio::test]
async fn a_clock_that_steps_back_does_not_stall_a_retry() {
    let rig = Rig::new().await;
    let run = rig.run(refund("o-1006", "300")).await;
    rig.move_clock(-24 * HOUR);
    rig.shop.inject(Action::Refund, Fault::LoseReply);
    assert_eq!(outcome(&rig.approve(&run).await), "completed");
}

#[tokio::test]
async fn limits_keys_and_approvals_are_rebuilt_from_the_journal_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig {
        store: Arc::new(EmbeddedStore::open(folder.path()).unwrap()),
        ..Rig::new().await
    };
    let first = rig
        .run(keyed("k", in_session("s", move_to("o-1001", ADDRESS))))
        .await;
    let waiting = rig.run(in_session("s", move_to("o-1002", ADDRESS))).await;
    rig.store = Arc::new(MemoryStore::new());

    let index = folder.path().join("index");
    for file in walkdir::WalkDir::new(&index)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let bytes = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        assert!(
            ["c-100", "o-1001", "Quay"]
                .iter()
                .all(|personal| !bytes.contains(personal)),
            "{file:?}"
        );
    }
    std::fs::remove_dir_all(index).unwrap();

    rig.store = Arc::new(EmbeddedStore::open(folder.path()).unwrap());
    assert_eq!(
        rig.run(keyed("k", move_to("o-1001", ADDRESS))).await.id,
        first.id
    );
    assert_eq!(
        outcome(&rig.run(in_session("s", move_to("o-1001", ADDRESS))).await),
        "refused limit twice"
    );
    assert_eq!(outcome(&rig.approve(&waiting).await), "completed");
}

#[tokio::test]
async fn a_run_whose_record_was_altered_is_not_driven() {
    let store = Arc::new(FragileStore::default());
    let mut rig = Rig {
        store: store.clone(),
        ..Rig::new().await
    };
    let run = rig.run(refund("o-1006", "300")).await;

    let stream = format!("run/{}", run.id);
    let records = store.read(&stream).await.unwrap().into_iter();
    let records = records
        .map(|record| {
            String::from_utf8(record)
                .unwrap()
                .replace(":300", ":600")
                .into_bytes()
        })
        .collect();
    rig.store = Arc::new(MemoryStore::new());
    rig.store
        .append(Commit {
            stream,
            records,
            ..Commit::default()
        })
        .await
        .unwrap();
    let error = rig
        .engine()
        .await
        .cancel(run.id, person("ann", "ops"), None)
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("does not match its hash"),
        "{error}"
    );
}
