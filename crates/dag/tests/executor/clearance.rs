//! A write gets its turn and its token before its intent, and a new token after a 401.

use interlock_dag::{BackendTerms, Pause, Status};

use crate::bench::*;

const OAUTH2: BackendTerms = BackendTerms {
    outage_ms: None,
    queues_writes: true,
    renews_token: true,
};

fn start(tools: &str, steps: &[&str]) -> Bench {
    (Bench::new(tools, steps, 50, false).with_terms(OAUTH2)).begun()
}

fn in_line() -> Bench {
    let mut bench = start(TOOLS, &[ORDER, PAY]);
    bench.reply("order", answered(200, bench.order));
    assert_eq!(bench.run.awaited_clearance(), Some("shop"));
    bench
}

#[test]
fn the_time_to_send_counts_from_the_turn() {
    let mut bench = in_line();
    bench.wake_after(seconds(20));
    assert_eq!(
        (bench.run.status(), bench.count("write_began")),
        (Status::Running, 0)
    );
    let terms = bench.clear(false).requests().remove(0).write.unwrap();
    assert_eq!(terms.send_by, bench.now + seconds(3));
    assert_eq!(
        (bench.serve().calls(), bench.count("write_queued")),
        ("order pay".into(), 1)
    );
}

#[test]
fn after_a_long_wait_the_facts_are_read_again() {
    let mut bench = in_line();
    bench.order = r#"{"owner": "u1", "left": 0}"#;
    assert_eq!(bench.clear(true).serve().outcome(), "refused interlock pay");
}

#[test]
fn a_write_in_line_has_not_begun() {
    let mut bench = in_line();
    bench.cancel().unwrap();
    assert_eq!(
        (bench.run.status(), bench.run.awaited_clearance()),
        (Status::Cancelled, None)
    );

    let mut bench = in_line();
    assert_eq!(
        bench.restart_after(seconds(9)).serve().calls(),
        "order order pay"
    );

    let mut bench = in_line();
    assert_eq!(
        bench.pause(Pause::Everything).clear(false).outcome(),
        "waiting"
    );
    bench
        .unpause()
        .reply("order", answered(200, r#"{"owner": "u1", "left": 400}"#));
    assert!(bench.requests().is_empty(), "the old turn is spent");
}

#[test]
fn a_dry_run_stands_in_no_line() {
    let mut bench = (Bench::new(TOOLS, &[ORDER, PAY], 1, true).with_terms(OAUTH2)).begun();
    assert_eq!(
        bench.reply("order", answered(200, bench.order)).outcome(),
        "completed"
    );
}

#[test]
fn one_401_costs_no_attempt_and_a_second_is_our_fault() {
    let tools = TOOLS.replace(
        "path: /unkeyed }",
        "path: /unkeyed }\n  retry: { attempts: 1 }",
    );
    for (second, outcome) in [(200, "completed"), (401, "failed tool write")] {
        let mut bench = start(&tools, &[&call("write", "unkeyed", "")]);
        bench.clear(false).reply("unkeyed", answered(401, ""));
        bench.clear(false).reply("unkeyed", answered(second, ""));
        assert_eq!(bench.outcome(), outcome);
        assert!(
            bench
                .run
                .reason()
                .is_none_or(|it| it.message.contains("`oauth2`"))
        );
    }
}

#[test]
fn a_401_on_the_last_resend_is_no_doubt_but_a_second_is() {
    for (second, outcome) in [(200, "completed"), (401, "in_doubt")] {
        let mut bench = start(TOOLS, &[&call("write", "keyed", "")]);
        for status in [503, 503, 401, second] {
            bench
                .serve_until("keyed")
                .reply("keyed", answered(status, ""));
        }
        assert_eq!(bench.outcome(), outcome);
        assert_eq!(
            (bench.count("write_began"), bench.count("write_queued")),
            (1, 4)
        );
    }
}

#[test]
fn an_approval_expires_while_its_write_or_a_read_stands_in_line() {
    for tool in ["order", "pay"] {
        let mut bench = start(TOOLS, &[ORDER, REVIEW, PAY]);
        let expires_at = bench.serve().card("review").expires_at;
        bench.approve("review");
        if tool == "pay" {
            bench.reply("order", answered(200, bench.order));
        }
        assert_eq!(bench.run.deadline(), Some(expires_at));
        assert_eq!(bench.wake_at_deadline().outcome(), "refused expired review");
    }
}

#[test]
fn a_second_write_gets_no_time_from_the_first() {
    let steps = [ORDER, REVIEW, &call("first", "keyed", ""), PAY];
    let mut bench = (Bench::new(TOOLS, &steps, 250, false).with_terms(OAUTH2)).begun();
    bench.serve().approve("review").serve_until("keyed");
    bench
        .reply("keyed", answered(200, ""))
        .wake_after(seconds(2 * HOUR));
    assert_eq!(bench.serve().outcome(), "refused interlock pay");
}

#[test]
fn a_long_wait_at_a_read_renews_what_other_backends_told_once() {
    let tools = TOOLS.replace(
        "shop, method: GET, path: /risk",
        "other, method: GET, path: /risk",
    );
    let risk = call("risk", "risk", "");
    for (steps, wait, calls) in [
        ([ORDER, &risk, PAY], 31, "order risk order risk pay"),
        ([ORDER, &risk, PAY], 29, "order risk pay"),
        ([&risk, ORDER, PAY], 31, "risk order pay"),
    ] {
        let mut bench = Bench::new(&tools, &steps, 50, false);
        bench.setup.backends.insert("other".into(), OAUTH2);
        let mut bench = bench.begun();
        while !bench.serve_until("risk").requests().is_empty() && bench.sent.len() < 9 {
            bench.wake_after(seconds(wait));
            bench.reply("risk", answered(200, bench.risk));
        }
        assert_eq!(bench.calls(), calls);
    }
}
