//! Locks, limits and `excludes` across runs.

use interlock_dag::{Resolution, RunView, Status, Verdict};
use interlock_shop::{Action, Fault, Risk};

use crate::rig::*;

fn completed(runs: &[RunView]) -> usize {
    assert!(
        runs.iter()
            .all(|run| matches!(run.status, Status::Completed | Status::Refused)),
        "{runs:#?}"
    );
    runs.iter()
        .filter(|run| run.status == Status::Completed)
        .count()
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_refunds_never_pass_what_was_paid() {
    for (racers, amount, winners, refunded) in [(2, "60", 1, "60"), (40, "30", 3, "90")] {
        let rig = Rig::new().await;
        rig.add_completed("o-1", "100");
        let runs = rig.race(vec![refund("o-1", amount); racers]).await;
        assert_eq!(
            (completed(&runs), rig.refunded("o-1")),
            (winners, refunded.into())
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_holds_across_racing_orders() {
    let rig = Rig::new().await;
    let orders: Vec<String> = (0..30).map(|number| format!("o-{number}")).collect();
    orders
        .iter()
        .for_each(|order| rig.add_completed(order, "100"));
    let runs = rig
        .race(orders.iter().map(|order| refund(order, "100")))
        .await;
    assert_eq!((completed(&runs), rig.done().len()), (10, 10));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_racing_workflows_that_exclude_each_other_one_writes() {
    for _ in 0..10 {
        let rig = Rig::new().await;
        let runs = rig
            .race(
                [move_to("o-1001", ADDRESS), cancel("o-1010")]
                    .map(|request| in_session("s", request)),
            )
            .await;
        assert_eq!(completed(&runs), 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn runs_that_lock_the_same_entities_in_opposite_orders_all_finish() {
    let mut rig = Rig::new().await;
    rig.edit(
        "tools.yaml",
        "    invoice: { type: object, sensitive: true }\n  lock: order:${{ args.order_id }}",
        "    invoice: { type: object, sensitive: true }\n  lock: ${{ args.order_id.split('-') }}",
    );
    rig.edit("invoice-update.yaml", "max: 3", "max: 99");
    let orders = ["a-b", "b-a", "b-c", "c-a"];
    orders
        .iter()
        .for_each(|order| rig.add_completed(order, "1"));
    assert_eq!(
        completed(&rig.race(orders.repeat(6).into_iter().map(invoice)).await),
        24
    );
}

#[tokio::test]
async fn runs_behind_one_in_doubt_wait_and_then_go_in_their_order() {
    let mut rig = Rig::new().await;
    let doubted = rig.leave_in_doubt("o-1005").await;
    for amount in ["3", "1", "2"] {
        assert_eq!(
            rig.run(refund("o-1005", amount)).await.status,
            Status::Waiting
        );
    }
    assert_eq!(
        rig.run(refund("o-1006", "9")).await.status,
        Status::Completed
    );

    let engine = rig.engine().await;
    engine
        .resolve(
            doubted.id,
            person("ann", "ops"),
            Resolution::Applied {
                result: json("null"),
            },
            "seen".into(),
        )
        .await
        .unwrap();
    engine.idle().await;
    let amounts: Vec<_> = rig
        .shop
        .ledger()
        .iter()
        .filter_map(|entry| Some(entry.body.get("amount")?.to_text()))
        .collect();
    assert_eq!(amounts, ["9", "3", "1", "2"]);
}

#[tokio::test]
async fn a_run_behind_one_in_doubt_gives_up_after_the_lock_timeout() {
    let mut rig = Rig::new().await;
    rig.leave_in_doubt("o-1005").await;
    let behind = rig.run(refund("o-1005", "1")).await;
    rig.move_clock(25 * HOUR);
    let engine = rig.engine().await;
    engine.fire_timers().await.unwrap();
    assert_eq!(
        outcome(&engine.journal().run(behind.id).await.unwrap()),
        "failed expired pay"
    );
}

#[tokio::test]
async fn a_run_behind_one_that_was_cut_off_sets_it_going() {
    let mut rig = Rig::new().await;
    rig.cut_off_after_its_intent(refund("o-1005", "50")).await;
    assert_eq!(
        (
            outcome(&rig.run(refund("o-1005", "50")).await),
            rig.refunded("o-1005")
        ),
        ("refused gate covered".into(), "50".into())
    );
}

#[tokio::test]
async fn a_waiting_run_holds_its_budget_past_the_window_and_spends_it_from_the_write() {
    let rig = Rig::new().await;
    rig.add_completed("o-1", "950");
    let waiting = rig.run(refund("o-1", "950")).await;
    rig.move_clock(48 * HOUR);
    assert_eq!(
        outcome(&rig.run(refund("o-1005", "51")).await),
        "refused limit daily"
    );
    rig.approve(&waiting).await;
    rig.move_clock(23 * HOUR);
    assert_eq!(
        outcome(&rig.run(refund("o-1005", "51")).await),
        "refused limit daily"
    );
    rig.move_clock(2 * HOUR);
    assert_eq!(outcome(&rig.run(refund("o-1005", "51")).await), "completed");
}

#[tokio::test]
async fn a_run_that_writes_nothing_gives_back_its_budget_and_its_session() {
    let rig = Rig::new().await;
    rig.shop.inject(
        Action::Address,
        Fault::Status {
            code: 400,
            applied: false,
        },
    );
    assert_eq!(
        outcome(&rig.run(in_session("s", move_to("o-1001", ADDRESS))).await),
        "failed tool update"
    );
    rig.shop.set_risk("o-1001", Risk::High);
    for _ in 0..3 {
        let waiting = rig.run(in_session("s", move_to("o-1001", ADDRESS))).await;
        assert_eq!(
            outcome(
                &vote(&rig.engine().await, &waiting, Verdict::Reject)
                    .await
                    .unwrap()
            ),
            "refused rejected review"
        );
    }
    assert_eq!(
        outcome(&rig.run(in_session("s", cancel("o-1010"))).await),
        "completed"
    );
}

#[tokio::test]
async fn a_tools_limit_is_shared_by_workflows_and_keeps_its_count_when_max_changes() {
    let mut rig = Rig::new().await;
    let rule = "    - holds: args.amount == round";
    rig.edit(
        "tools.yaml",
        rule,
        &format!("    - limit: {{ per: '${{{{ caller.subject }}}}', max: 1 }}\n{rule}"),
    );
    let mut twin = rig
        .sources
        .workflows
        .iter()
        .find(|file| file.path.ends_with("refund.yaml"))
        .unwrap()
        .clone();
    (twin.path, twin.text) = (
        "workflows/twin.yaml".into(),
        twin.text.replace("name: refund", "name: twin"),
    );
    rig.sources.workflows.push(twin);
    let by_twin = || request("twin", r#"{"order_id": "o-1005", "amount": 1}"#);

    assert_eq!(outcome(&rig.run(refund("o-1005", "1")).await), "completed");
    assert_eq!(outcome(&rig.run(by_twin()).await), "refused limit pay");
    rig.edit("tools.yaml", "max: 1 }", "max: 2 }");
    assert_eq!(
        [
            outcome(&rig.run(by_twin()).await),
            outcome(&rig.run(by_twin()).await)
        ],
        ["completed", "refused limit pay"]
    );
}
