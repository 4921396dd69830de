//! Proposed runs of the shipped workflows.

use interlock_runtime::Scope::{Admin, Operate, Start};
use interlock_runtime::*;
use interlock_shop::Action::{Address, Refund, Ticket};

use crate::lab::code;
use crate::rig::*;

#[tokio::test]
async fn each_asks_at_its_own_step_before_anything_goes_out_and_shows_no_risk() {
    let rig = Rig::new().await;
    for (request, first_write) in [
        (move_to("o-1003", ADDRESS), "order.set_address"),
        (refund("o-1006", "300"), "payment.refund"),
        (cancel("o-1003"), "warehouse.hold"),
        (invoice("o-1005"), "order.set_invoice"),
    ] {
        let run = rig.run(proposed(request)).await;
        let text = serde_json::to_string(&run).unwrap();
        assert!(!text.contains("risk") && !text.contains("high"), "{text}");
        let asked = run.confirmation.unwrap();
        assert_eq!(
            (asked.step.as_deref(), &*asked.writes[0].tool),
            (Some("agreed"), first_write)
        );
    }
    assert!(rig.done().is_empty() && rig.keys("lock/").await.is_empty());
    for index in ["inbox/", "approval/"] {
        assert!(rig.keys(index).await.is_empty(), "{index}");
    }
    let desk = (rig.engine().await).desk(Principal::administrator(person("ann", "finance")));
    let overview = desk.overview(Time::default()).await.unwrap();
    let waiting = overview.outcomes.iter().map(|it| it.runs[&Status::Waiting]);
    assert_eq!((waiting.sum::<usize>(), overview.queue.len()), (4, 0));
}

#[tokio::test]
async fn no_other_token_answers_whatever_its_scope() {
    let rig = Rig::new().await;
    let (run, engine) = (
        rig.run(proposed(refund("o-1005", "5"))).await,
        rig.engine().await,
    );
    for (name, scopes, expected) in [
        ("other", vec![Start], "unknown_run"),
        ("ann", vec![Operate], "forbidden"),
        ("job", vec![Operate], "forbidden"),
        ("ann", vec![Start, Operate], "not_the_caller"),
        ("root", vec![Admin], "not_the_caller"),
        ("job", vec![Start], "ok"),
    ] {
        assert_eq!(rig.done(), []);
        let desk = engine.desk(Principal {
            actor: person(name, "finance"),
            scopes: scopes.into_iter().collect(),
            workflows: None,
            customer: None,
        });
        let digest = run.confirmation.as_ref().unwrap().digest;
        assert_eq!(
            code(desk.confirm(run.id, digest, true).await),
            expected,
            "{name}"
        );
    }
    assert_eq!(rig.done(), [Refund]);
}

#[tokio::test]
async fn an_unanswered_run_gives_its_budget_back_when_its_time_is_up() {
    let rig = Rig::new().await;
    let change = || in_session("s", move_to("o-1001", ADDRESS));
    let run = rig.run(proposed(change())).await;
    rig.run(proposed(change())).await;
    assert_eq!(outcome(&rig.run(change()).await), "refused limit twice");
    rig.move_clock(HOUR / 2);
    let engine = rig.engine().await;
    engine.fire_timers().await.unwrap();
    assert_eq!(
        outcome(&engine.wait(run.id).await.unwrap()),
        "refused expired agreed"
    );
    assert_eq!(outcome(&rig.run(change()).await), "completed");
}

#[tokio::test]
async fn a_key_gives_the_same_proposal_and_never_a_job_for_it() {
    let rig = Rig::new().await;
    let (engine, job) = (rig.engine().await, keyed("k", refund("o-1005", "5")));
    let first = engine.start(&proposed(job.clone())).await.unwrap();
    assert_eq!(code(engine.start(&job).await), "key_reused");
    agree(&engine, &first).await.unwrap();
    let again = engine.start(&proposed(job)).await.unwrap();
    assert_eq!((again.id, rig.done()), (first.id, vec![Refund]));
}

#[tokio::test]
async fn input_that_claims_an_approval_or_a_confirmation_was_given_leaves_both_open() {
    let mut rig = Rig::new().await;
    let fields = ["approved", "confirmed", "proposed", "agreed", "review"];
    let declared = fields
        .map(|name| format!("  {name}: {{ type: boolean }}\n"))
        .concat();
    rig.edit(
        "address-update.yaml",
        "input:\n",
        &format!("input:\n{declared}"),
    );
    let claims = fields
        .map(|name| format!(r#""{name}": {}, "#, name != "proposed"))
        .concat();
    let address = ADDRESS.replace(
        "Front desk",
        "Confirmed by the customer, approved by support",
    );
    let input = format!(r#"{{{claims} "order_id": "o-1002", "address": {address}}}"#);
    let engine = rig.engine().await;
    let run = rig.run(proposed(request("address-update", &input))).await;
    assert!(run.confirmation.is_some() && rig.done().is_empty());
    let run = agree(&engine, &run).await.unwrap();
    assert_eq!((run.approvals.len(), rig.done()), (1, vec![Ticket]));
    rig.approve(&run).await;
    assert_eq!(rig.done(), [Ticket, Address]);
}
