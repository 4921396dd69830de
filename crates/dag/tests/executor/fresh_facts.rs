//! A write acts only on facts read under the lock that it holds now.

use interlock_dag::{Event, Resolution};

use crate::bench::*;

const STRANGERS: &str = r#"{"owner": "u2", "left": 400}"#;

#[test]
fn the_lock_is_taken_before_the_first_read() {
    let bench = Bench::start(&[ORDER, PAY], 1);
    assert_eq!(
        (Vec::from_iter(bench.run.locks()), bench.asking_for()),
        (vec![&"order:A1".to_owned()], vec!["order".to_owned()])
    );
}

#[test]
fn after_a_wait_reads_are_repeated_but_no_notification() {
    let mut bench = Bench::start(&[ORDER, &call("tell", "tell", ""), REVIEW, PAY], 1);
    assert!(bench.serve().run.locks().is_empty());
    bench.approve("review");
    assert_eq!(
        bench.asking_for(),
        ["order"],
        "nothing may overtake the read through the finished notification"
    );
    assert_eq!(bench.serve().calls(), "order tell order pay");
}

#[test]
fn a_gate_that_fails_after_a_wait_or_a_restart_refuses() {
    let mut waited = Bench::start(&[ORDER, REVIEW, PAY], 1);
    waited.serve().order = STRANGERS;
    assert_eq!(
        waited.approve("review").serve().outcome(),
        "refused gate owner"
    );

    let mut restarted = Bench::start(&[ORDER, &call("risk", "risk", ""), PAY], 1);
    restarted.serve_until("risk").order = STRANGERS;
    assert_eq!(
        restarted.restart_after(seconds(1)).serve().outcome(),
        "refused gate owner"
    );
}

#[test]
fn fresh_facts_can_choose_a_branch_that_was_skipped() {
    let steps = [
        &call("risk", "risk", ""),
        &call("plain", "keyed", "if: steps.risk.level == 'low'"),
        "\n- { id: review, if: steps.risk.level != 'low', approval: { role: finance } }",
        &call("careful", "unkeyed", "if: steps.risk.level != 'low'"),
    ];
    let mut bench = Bench::start(&steps, 1);
    bench.risk = r#"{"level": "high"}"#;
    bench.serve().risk = r#"{"level": "low"}"#;
    assert_eq!(bench.approve("review").serve().calls(), "risk risk keyed");
}

#[test]
fn a_lock_that_a_read_reveals_has_that_read_made_again() {
    let by_owner = "\n- { id: write, call: keyed, with: { id: '${{ steps.order.owner }}' } }";
    let mut bench = Bench::start(&[ORDER, by_owner], 1);
    assert_eq!(bench.serve().calls(), "order order keyed");
}

#[test]
fn a_lock_whose_value_never_settles_fails_the_run() {
    let mut bench = Bench::start(
        &[
            &call("risk", "risk", ""),
            "\n- { id: write, call: keyed, with: { id: '${{ steps.risk.level }}' } }",
        ],
        1,
    );
    while bench.asking_for() == ["risk"] {
        bench.reply(
            "risk",
            answered(200, &format!(r#"{{"level": "{}"}}"#, bench.sent.len())),
        );
    }
    assert_eq!(
        (bench.outcome(), bench.run.locks().len()),
        ("failed expression write".into(), 0)
    );
}

#[test]
fn a_write_before_a_wait_is_seen_once_across_a_restart() {
    let steps = [
        &call("risk", "risk", ""),
        &call("first", "unkeyed", ""),
        "\n- { id: review, approval: { role: finance } }",
        ORDER,
        PAY,
    ];
    let mut bench = Bench::start(&steps, 1);
    assert_eq!(
        bench
            .serve()
            .restart_after(seconds(60))
            .approve("review")
            .serve()
            .calls(),
        "risk unkeyed order pay"
    );
}

#[test]
fn what_led_to_a_landed_write_is_read_again_for_the_interlock_alone() {
    let mut bench = Bench::start(&[ORDER, &call("first", "unkeyed", ""), PAY], 1);
    bench.serve_until("unkeyed").reply("unkeyed", lost()).order = STRANGERS;
    bench
        .resolve(Resolution::Applied {
            result: Default::default(),
        })
        .unwrap();
    assert_eq!(
        (bench.serve().outcome(), bench.calls()),
        ("refused interlock pay".into(), "order unkeyed order".into())
    );
}

#[test]
fn a_write_that_turns_out_to_have_missed_meets_its_gates_again() {
    let mut bench = Bench::start(&[ORDER, &call("write", "probed", "")], 1);
    bench.serve_until("probed").order = STRANGERS;
    assert_eq!(
        (
            bench.restart_after(seconds(60)).serve().outcome(),
            bench.count("write_began")
        ),
        ("refused gate owner".into(), 1)
    );
}

#[test]
fn a_lagging_backend_is_given_time_before_the_next_read_and_the_next_run() {
    let tools = TOOLS.replace("/keyed }", "/keyed }\n  visible_after: 4s");
    let mut bench =
        Bench::new(&tools, &[ORDER, &call("first", "keyed", ""), PAY], 1, false).begun();
    let visible_at = bench.now + seconds(4);
    assert_eq!(
        (bench.serve().calls(), bench.sent[2].not_before),
        ("order keyed order pay".into(), visible_at)
    );
    assert!(bench.journal.iter().any(
        |(_, event)| matches!(event, Event::LocksReleased { free_at, .. } if *free_at >= visible_at)
    ));
}

#[test]
fn what_was_read_before_a_backend_moved_is_read_again() {
    let mut bench = Bench::start(&[ORDER, PAY], 50);
    let elsewhere = interlock_core::Digest::of(["elsewhere"]);
    bench.setup.places.insert("shop".into(), elsewhere);
    assert_eq!(bench.serve().calls(), "order order pay");
}
