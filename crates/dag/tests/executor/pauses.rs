//! Nothing is written under a pause, and what follows it rests on fresh facts.

use interlock_dag::{Pause, Resolution, Status, Wait};

use crate::bench::*;
use crate::undo::HOLD;

fn tool(name: &str) -> Pause {
    Pause::Tool(name.into())
}

fn under(pause: Pause, steps: &[&str]) -> Bench {
    let mut bench = Bench::new(TOOLS, steps, 50, false);
    bench.pause(pause);
    let mut bench = bench.begun();
    bench.serve();
    bench
}

fn is_held_by(bench: &Bench, pause: &Pause) -> bool {
    bench.run.status() == Status::Waiting
        && bench.run.view().waiting_for == Some(Wait::Pause(pause.clone()))
}

#[test]
fn a_run_waits_without_its_lock_and_reads_again_afterwards() {
    for pause in [
        tool("pay"),
        Pause::Workflow("test".into()),
        Pause::Caller("job".into()),
        Pause::Shutdown,
    ] {
        let mut bench = under(pause.clone(), &[ORDER, PAY]);
        bench.restart_after(seconds(HOUR)).serve();
        assert!(is_held_by(&bench, &pause) && bench.run.locks().is_empty());
        assert_eq!(bench.unpause().serve().calls(), "order order pay");
    }
}

#[test]
fn facts_that_changed_during_the_pause_refuse_the_run() {
    let mut bench = under(tool("pay"), &[ORDER, PAY]);
    bench.order = r#"{"owner": "u1", "left": 0}"#;
    assert_eq!(bench.unpause().serve().outcome(), "refused interlock pay");
}

#[test]
fn a_paused_tool_holds_only_its_own_write() {
    let bench = under(tool("pay"), &[ORDER, &call("first", "keyed", ""), PAY]);
    assert_eq!(bench.calls(), "order keyed");
}

#[test]
fn a_run_that_two_pauses_hold_waits_for_both() {
    let (mut bench, second) = (
        under(tool("pay"), &[ORDER, PAY]),
        Pause::Caller("job".into()),
    );
    bench.setup.paused = [second.clone()].into();
    assert!(is_held_by(bench.wake_after(seconds(1)).serve(), &second));
}

#[test]
fn a_held_run_can_be_cancelled() {
    let mut bench = under(tool("pay"), &[ORDER, PAY]);
    bench.cancel().unwrap();
    assert_eq!(bench.outcome(), "cancelled cancelled");
}

#[test]
fn an_approval_runs_out_during_a_pause() {
    let mut bench = under(tool("pay"), &[ORDER, REVIEW, PAY]);
    assert!(is_held_by(bench.approve("review").serve(), &tool("pay")));
    assert_eq!(bench.wake_at_deadline().outcome(), "refused expired review");
}

#[test]
fn an_undo_waits_like_any_write() {
    let steps = [ORDER, HOLD, "\n- { id: never, gate: 'false' }"];
    let mut bench = under(tool("reverse"), &steps);
    assert!(is_held_by(&bench, &tool("reverse")));
    assert_eq!(bench.unpause().serve().calls(), "order keyed order reverse");
    assert_eq!(bench.outcome(), "refused gate never");
}

fn paused_in_flight(pause: Pause) -> Bench {
    let mut bench = Bench::start(&[ORDER, PAY], 50);
    bench.serve_until("pay").pause(pause);
    bench
}

#[test]
fn a_write_in_flight_is_heard_out() {
    assert_eq!(paused_in_flight(tool("pay")).serve().outcome(), "completed");
}

#[test]
fn a_write_that_never_left_does_not_begin_again() {
    let mut bench = paused_in_flight(tool("pay"));
    bench.reply("pay", throttled(None)).serve();
    assert!(is_held_by(&bench, &tool("pay")));
    assert_eq!(bench.calls(), "order pay");
}

#[test]
fn in_place_of_a_resend_the_write_is_in_doubt_and_can_be_retried_afterwards() {
    let mut bench = paused_in_flight(tool("pay"));
    bench.reply("pay", lost()).serve();
    let doubt = bench.run.view().in_doubt.unwrap();
    assert!(doubt.cause.ends_with("because the tool `pay` is paused") && doubt.key_was_sent);
    assert_eq!(bench.calls(), "order pay");
    bench.unpause().retry().unwrap();
    assert_eq!(
        (&*bench.serve().outcome(), &*bench.calls()),
        ("completed", "order pay pay")
    );
}

#[test]
fn a_limit_that_has_been_raised_still_refuses_an_older_run_and_pauses_nothing() {
    let limit = "limit: { per: all, max: 3, then: pause }";
    let tools = TOOLS.replace("holds: args.amount <= 100", limit);
    let mut bench = Bench::new(&tools, &[ORDER, PAY], 50, false);
    bench.used = 3.into();
    let mut bench = bench.begun();
    bench.edit_tools("holds: args.amount <= 100", &limit.replace('3', "300"));
    assert_eq!(bench.serve().outcome(), "refused limit pay");
    assert!(bench.setup.paused.is_empty());
}

#[test]
fn a_write_in_doubt_stays_there_to_be_resolved() {
    let mut bench = Bench::start(&[ORDER, PAY], 50);
    for _ in 0..3 {
        bench.serve_until("pay").reply("pay", lost());
    }
    assert!(bench.pause(tool("pay")).retry().is_err());
    bench.resolve(Resolution::NotApplied).unwrap();
}

#[test]
fn a_shutdown_sees_a_resend_through() {
    let mut bench = paused_in_flight(Pause::Shutdown);
    assert_eq!(bench.reply("pay", lost()).serve().outcome(), "completed");
}

#[test]
fn a_probe_is_a_read_and_goes_on() {
    let mut bench = Bench::start(&[&call("write", "probed", "")], 1);
    bench.pause(tool("probed")).order = r#"{"owner": "u1", "left": 0}"#;
    assert_eq!(bench.reply("probed", lost()).serve().outcome(), "completed");
}

#[test]
fn a_limit_pauses_its_workflow_or_its_tool_only_when_it_refuses() {
    let limit = "limit: { per: all, max: 3, then: pause }";
    let (step, own_rule) = (
        format!("\n- {{ id: budget, {limit} }}"),
        TOOLS.replace("holds: args.amount <= 100", limit),
    );
    for (tools, steps, used, paused) in [
        (TOOLS, [&*step, ORDER, PAY], 2, None),
        (
            TOOLS,
            [&*step, ORDER, PAY],
            3,
            Some(Pause::Workflow("test".into())),
        ),
        (&*own_rule, ["", ORDER, PAY], 3, Some(tool("pay"))),
        (&*own_rule, [ORDER, REVIEW, PAY], 3, None),
    ] {
        let mut bench = Bench::new(tools, &steps, 50, false);
        bench.used = used.into();
        let mut bench = bench.begun();
        if bench.serve().outcome() == "waiting" {
            bench.approve("review").serve();
        }
        assert_eq!(
            bench.outcome().starts_with("refused limit"),
            paused.is_some()
        );
        assert_eq!(bench.setup.paused.first(), paused.as_ref());
    }
}
