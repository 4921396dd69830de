//! Crashes every shipped workflow at every append and every sync, and reads the shop's ledger.

use std::collections::BTreeSet;

use interlock_dag::{RunView, Status, Verdict};
use interlock_runtime::{Engine, Error, RunFilter, StartRequest};
use interlock_shop::Action::{self, *};
use interlock_shop::Fault;

use crate::fragile_store::FragileStore;
use crate::rig::*;

struct Case {
    request: StartRequest,
    faults: Vec<(Action, Fault)>,
    outcome: &'static str,
    writes: &'static [Action],
}

fn cases() -> Vec<Case> {
    let case = |request, outcome, writes| Case {
        request: keyed("k", request),
        faults: Vec::new(),
        outcome,
        writes,
    };
    // A backend that says no says so again after a restart.
    let rejecting = |action| {
        vec![
            (
                action,
                Fault::Status {
                    code: 400,
                    applied: false
                }
            );
            4
        ]
    };
    vec![
        case(move_to("o-1001", ADDRESS), "completed", &[Address]),
        case(move_to("o-1002", ADDRESS), "completed", &[Address]),
        case(move_to("o-1004", ADDRESS), "refused gate unshipped", &[]),
        case(refund("o-1005", "12.50"), "completed", &[Refund]),
        case(refund("o-1006", "300"), "completed", &[Refund]),
        Case {
            faults: vec![(Refund, Fault::LoseReply)],
            ..case(refund("o-1005", "12.50"), "completed", &[Refund])
        },
        case(
            proposed(move_to("o-1002", ADDRESS)),
            "completed",
            &[Address],
        ),
        case(proposed(refund("o-1006", "300")), "completed", &[Refund]),
        case(proposed(invoice("o-1005")), "completed", &[Invoice]),
        case(
            proposed(cancel("o-1001")),
            "completed",
            &[Hold, Restock, Restock, Cancel, Refund],
        ),
        case(invoice("o-1005"), "completed", &[Invoice]),
        Case {
            faults: vec![(Invoice, Fault::LoseReply)],
            ..case(invoice("o-1005"), "completed", &[Invoice])
        },
        case(
            cancel("o-1001"),
            "completed",
            &[Hold, Restock, Restock, Cancel, Refund],
        ),
        Case {
            faults: rejecting(Cancel),
            ..case(
                cancel("o-1001"),
                "failed tool cancel",
                &[Hold, Restock, Restock, Unstock, Unstock, Release],
            )
        },
    ]
}

/// A caller who repeats its request, its customer, an approver, and an operator who reads the ledger.
async fn see_through(rig: &Rig, engine: &Engine, request: &StartRequest) -> Result<RunView, Error> {
    let mut run = engine.start(request).await?;
    if run.confirmation.is_some() {
        assert_eq!(
            rig.done(),
            [],
            "something went out before the customer agreed"
        );
        run = agree(engine, &run).await?;
    }
    if run.status == Status::Waiting {
        run = vote(engine, &run, Verdict::Approve).await?;
    }
    if let Some(doubt) = &run.in_doubt {
        // The one true doubt here: a rejection, after an intent whose fate the crash hid.
        assert!(
            doubt.tool == "order.cancel" && !rig.done().contains(&Cancel),
            "{doubt:?}"
        );
        run = engine
            .resolve(
                run.id,
                person("ann", "ops"),
                interlock_dag::Resolution::NotApplied,
                "not in the shop".into(),
            )
            .await?;
    }
    Ok(run)
}

/// False once the run finishes before the crash comes.
async fn crash_and_recover(case: &Case, changes: usize, keeps_unsynced: bool) -> bool {
    let mut rig = Rig::new().await;
    case.faults
        .iter()
        .for_each(|(action, fault)| rig.shop.inject(*action, *fault));
    let fragile = FragileStore::stopping_after(changes);
    let mut told = None;
    if let Ok(engine) = open(fragile.clone(), &rig.sources, rig.host()).await {
        told = see_through(&rig, &engine, &case.request).await.ok();
        engine.idle().await;
    }

    rig.store = fragile.after_crash(keeps_unsynced).await;
    rig.move_clock(60);
    let engine = rig.engine().await;
    let place = format!(
        "{} stopped after {changes} changes, keeping unsynced ones: {keeps_unsynced}",
        case.request.workflow
    );
    if let Some(told) = told {
        assert_eq!(
            engine.journal().run(told.id).await.unwrap().status,
            told.status,
            "{place}"
        );
    }
    assert!(
        engine
            .resume()
            .await
            .unwrap()
            .iter()
            .all(|resumed| resumed.error.is_none()),
        "{place}"
    );
    let run = see_through(&rig, &engine, &case.request).await.unwrap();

    let writes: Vec<Action> = rig
        .done()
        .into_iter()
        .filter(|action| *action != Ticket)
        .collect();
    assert_eq!(
        (outcome(&run).as_str(), &writes[..]),
        (case.outcome, case.writes),
        "{place}"
    );
    assert_eq!(rig.runs(RunFilter::default()).await.len(), 1, "{place}");
    assert!(
        run.standing_writes.is_empty() && rig.keys("lock/").await.is_empty(),
        "{place}"
    );
    let told = story(&engine, run.id).await.summary;
    let landed = told.writes.iter().map(|it| it.standing + 2 * it.undone);
    assert_eq!(
        (told.is_decided_alike, landed.sum()),
        (true, writes.len()),
        "{place}"
    );
    if keeps_unsynced {
        crate::audit::assert_sound(engine.journal()).await;
    }
    fragile.has_stopped()
}

#[tokio::test]
async fn every_shipped_workflow_writes_exactly_once_whenever_it_crashes() {
    let shipped = Rig::new().await.sources.workflows.len();
    assert_eq!(
        cases()
            .iter()
            .map(|case| &case.request.workflow)
            .collect::<BTreeSet<_>>()
            .len(),
        shipped,
        "a workflow has no case"
    );

    let mut sweeps = tokio::task::JoinSet::new();
    for case in cases() {
        sweeps.spawn(async move {
            let mut changes = 0;
            while crash_and_recover(&case, changes, false).await
                && crash_and_recover(&case, changes, true).await
            {
                changes += 1;
            }
            changes
        });
    }
    let crash_points = sweeps.join_all().await;
    println!("crash points: {}", crash_points.iter().sum::<usize>());
    assert!(
        crash_points.iter().all(|points| *points >= 5),
        "{crash_points:?}"
    );
}
