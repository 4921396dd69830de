//! Runs wait for a backend that is down, and go on by themselves.

use std::collections::BTreeSet;
use std::time::Duration;

use interlock_core::{RunId, Time};
use interlock_dag::{BackendTerms, Denied, Input, Pause, Reply, Run, Status};

use crate::bench::*;
use crate::undo::HOLD;

fn patient(hours: u64) -> BackendTerms {
    BackendTerms {
        outage_ms: Some(hours * HOUR * 1000),
        ..BackendTerms::default()
    }
}

fn start(steps: &[&str]) -> Bench {
    (Bench::new(TOOLS, steps, 50, false).with_terms(patient(2))).begun()
}

fn writing(tool: &str) -> Bench {
    start(&[&call("write", tool, "")])
}

/// These tools fail so for this long, or until the run can do no more. Gives the times of its tries.
fn fail_for(bench: &mut Bench, span: Duration, tools: &str, reply: &Reply) -> Vec<Time> {
    let (end, mut tries) = (bench.now + span, Vec::new());
    while let Status::Running | Status::Waiting = bench.run.status() {
        match bench.requests().into_iter().next() {
            Some(request) if tools.split(' ').any(|it| it == request.tool.name) => {
                bench.reply_to(request, reply.clone())
            }
            Some(request) => bench.reply_to(request.clone(), bench.usual_reply(&request)),
            None if bench.run.outage().is_none() => bench.wake_at_deadline(),
            None if bench.run.deadline().unwrap() > end => break,
            None => {
                tries.extend(bench.run.deadline());
                bench.wake_at_deadline()
            }
        };
    }
    tries
}

fn park(bench: &mut Bench, tools: &str, reply: &Reply) {
    fail_for(bench, Duration::ZERO, tools, reply);
    assert!(bench.run.outage().is_some(), "{}", bench.outcome());
}

fn recover(bench: &mut Bench) -> String {
    bench.wake_at_deadline().serve().outcome()
}

#[test]
fn an_hour_of_any_failure_of_any_call_is_ridden_out_in_few_records() {
    let steps = [ORDER, &call("tell", "tell", ""), PAY];
    for reply in [never_sent(), throttled(None), answered(503, ""), lost()] {
        for tools in ["order", "tell", "pay"] {
            let mut bench = start(&steps);
            let began = bench.now;
            let span = match (tools, &reply) {
                // Its key lasts an hour.
                ("pay", Reply::Lost { .. } | Reply::Answered { status: 503, .. }) => 3_000,
                _ => HOUR,
            };
            let tries = fail_for(&mut bench, seconds(span), tools, &reply);
            let outage = bench.run.outage().unwrap();
            assert_eq!(
                (&*outage.backend, bench.run.status()),
                ("shop", Status::Waiting)
            );
            assert!(outage.since.since(began) < seconds(1) && bench.run.is_parked_again());
            assert!((20..45).contains(&tries.len()), "{}", tries.len());
            assert!(
                tries
                    .windows(2)
                    .all(|it| it[1].since(it[0]) <= seconds(300))
            );
            let sent = bench.sent.iter().filter(|it| it.tool.name == tools);
            assert_eq!(sent.count(), 3 + tries.len(), "one attempt at each try");
            assert!(
                bench.journal.len() < 25 * tries.len(),
                "{}",
                bench.journal.len()
            );
            assert_eq!(
                bench.run.locks().is_empty(),
                !bench.run.has_unsettled_write()
            );

            assert_eq!(recover(&mut bench), "completed");
            assert_eq!(bench.count("write_landed"), 1);
        }
    }
}

#[test]
fn it_fails_when_the_outage_has_lasted_though_the_backends_reads_work() {
    for tools in ["order", "pay"] {
        let mut bench = start(&[ORDER, PAY]);
        park(&mut bench, tools, &never_sent());
        let outage = bench.run.outage().unwrap().clone();
        assert_eq!(outage.until.since(outage.since), seconds(2 * HOUR));
        let tries = fail_for(&mut bench, seconds(9 * HOUR), tools, &never_sent());
        assert_eq!(bench.outcome(), format!("failed tool {tools}"));
        assert_eq!(tries.last(), Some(&outage.until));

        bench.retry().unwrap();
        park(&mut bench, tools, &never_sent());
        assert!(bench.run.outage().unwrap().since >= outage.until);
    }
}

#[test]
fn a_month_takes_a_bounded_number_of_tries() {
    let mut bench = start(&[ORDER]).with_terms(patient(30 * 24));
    let tries = fail_for(&mut bench, seconds(999 * HOUR), "order", &lost());
    assert!(tries.len() < 200 && bench.run.status() == Status::Failed);
}

#[test]
fn what_is_no_outage_fails_as_ever() {
    for status in [301, 400, 401, 409] {
        let mut bench = start(&[ORDER]);
        fail_for(&mut bench, seconds(HOUR), "order", &answered(status, ""));
        assert!(bench.run.status().has_ended() && bench.count("outage_met") == 0);
    }
    let mut dry = (Bench::new(TOOLS, &[ORDER], 1, true).with_terms(patient(2))).begun();
    fail_for(&mut dry, seconds(HOUR), "order", &never_sent());
    assert_eq!(dry.outcome(), "failed tool order");
}

#[test]
fn the_write_meets_fresh_facts_however_short_the_wait() {
    let mut bench = start(&[ORDER, PAY]);
    park(&mut bench, "pay", &never_sent());
    assert!(bench.run.deadline().unwrap() <= bench.now + seconds(2));
    bench.order = r#"{"owner": "u1", "left": 0}"#;
    assert_eq!(recover(&mut bench), "refused interlock pay");
}

#[test]
fn an_unknown_outcome_is_resent_only_under_a_good_key() {
    let mut bench = writing("unkeyed");
    assert_eq!(bench.reply("unkeyed", lost()).outcome(), "in_doubt");

    let mut bench = writing("keyed");
    let key_ends = bench.now + seconds(HOUR);
    park(&mut bench, "keyed", &lost());
    assert!(bench.run.outage().unwrap().until < key_ends);
    assert_eq!(bench.cancel(), Err(Denied::WriteUnsettled));
    fail_for(&mut bench, seconds(9 * HOUR), "keyed", &never_sent());
    assert_eq!(
        (bench.outcome(), bench.count("write_began")),
        ("in_doubt".into(), 1)
    );
    let last = bench.sent.last().unwrap();
    assert!(last.write.as_ref().unwrap().send_by + last.tool.timeout <= key_ends);

    let mut bench = writing("keyed");
    park(&mut bench, "keyed", &lost());
    assert_eq!(bench.restart_after(seconds(HOUR)).outcome(), "in_doubt");
    assert_eq!(bench.count("write_resent"), 2);
}

#[test]
fn a_pause_hands_a_parked_resend_to_people() {
    let mut bench = writing("keyed");
    park(&mut bench, "keyed", &lost());
    bench.pause(Pause::Tool("keyed".into()));
    assert_eq!(recover(&mut bench), "in_doubt");
}

#[test]
fn no_resend_goes_after_its_approval_has_expired() {
    let parked = |tools: &str, first: &str, amount| {
        let bench = Bench::new(tools, &[ORDER, REVIEW, first, PAY], amount, false);
        let mut bench = bench.with_terms(patient(2)).begun();
        bench
            .serve()
            .wake_after(seconds(2 * HOUR - 60))
            .approve("review");
        fail_for(&mut bench, seconds(59), "pay", &answered(503, ""));
        bench.now = bench.now + seconds(60);
        bench
    };
    let first = call("first", "keyed", "");
    let undemanding = TOOLS.replace("      or_approved_by: finance\n", "");
    for (tools, first, amount, outcome) in [
        (TOOLS, "", 250, "in_doubt"),
        (TOOLS, &*first, 250, "in_doubt"),
        (&*undemanding, "", 50, "in_doubt"),
        (&*undemanding, &*first, 50, "completed"),
    ] {
        let mut bench = parked(tools, first, amount);
        assert_eq!(recover(&mut bench), outcome);
        assert!(!bench.run.view().can_retry && bench.retry().is_err());
    }

    let probe = "probe: { call: order, with: { id: A1 }, applied: result.left == 0, settle: 1h }";
    let probed = TOOLS.replace("path: /pay }", &format!("path: /pay }}\n  {probe}"));
    let mut bench = parked(&probed, "", 250);
    let sent = bench.count("write_resent");
    recover(&mut bench);
    assert_eq!(recover(&mut bench), "refused expired review");
    assert_eq!(bench.count("write_resent"), sent);
}

#[test]
fn a_resend_goes_under_a_good_approval_though_an_older_one_that_showed_it_has_expired() {
    let again = ORDER
        .replace("id: order", "id: anew")
        .replace("id: owner", "id: still");
    let later = "\n- { id: later, approval: { role: finance, expires: 9h } }";
    let steps = [
        ORDER,
        REVIEW,
        &call("first", "keyed", ""),
        later,
        &again.replace("steps.order", "steps.anew"),
        PAY,
    ];
    let mut bench = (Bench::new(TOOLS, &steps, 250, false).with_terms(patient(2))).begun();
    bench.serve().approve("review").serve();
    bench.wake_after(seconds(3 * HOUR)).approve("later");
    park(&mut bench, "pay", &answered(503, ""));
    assert_eq!(recover(&mut bench), "completed");
}

#[test]
fn removing_outage_lets_no_resend_past_a_new_rule() {
    let mut bench = start(&[ORDER, PAY]);
    park(&mut bench, "pay", &answered(503, ""));
    bench.edit_tools("args.amount <= order.left", "args.amount < 1");
    bench.setup.backends.clear();
    assert_eq!(recover(&mut bench), "in_doubt");
}

#[test]
fn no_resend_goes_under_a_rule_that_its_write_has_not_met() {
    let rule = "    - holds: args.amount <= order.left\n";
    for (old, new, outcome) in [
        (rule, "    - holds: args.amount < 1\n", "in_doubt"),
        (
            "or_approved_by: finance",
            "or_approved_by: head",
            "in_doubt",
        ),
        ("\npay:", "\nrenamed:", "in_doubt"),
        (
            rule,
            "    - holds: (args.amount<=order.left)\n",
            "completed",
        ),
        (rule, "", "completed"),
        ("path: /risk", "path: /risks", "completed"),
    ] {
        let mut bench = start(&[ORDER, PAY]);
        park(&mut bench, "pay", &answered(503, ""));
        bench.edit_tools(old, new);
        assert_eq!(recover(&mut bench), outcome, "{new}");
    }
}

#[test]
fn a_recheck_that_is_answered_stops_its_backends_clock() {
    let tools = TOOLS.replace(
        "shop, method: POST, path: /pay",
        "other, method: POST, path: /pay",
    );
    let steps = [ORDER, &call("first", "keyed", ""), PAY];
    let mut bench = Bench::new(&tools, &steps, 50, false).with_terms(patient(1));
    bench.setup.backends.insert("other".into(), patient(9));
    let mut bench = bench.begun();
    bench.serve_until("keyed");
    park(&mut bench, "order", &never_sent());
    fail_for(&mut bench, seconds(2 * HOUR), "pay", &never_sent());
    assert_eq!(bench.run.outage().unwrap().backend, "other");
    fail_for(&mut bench, seconds(900), "order", &never_sent());
    assert_eq!(bench.run.outage().unwrap().backend, "shop");
    assert_eq!(recover(&mut bench), "completed");
}

#[test]
fn a_long_retry_after_is_an_outage_at_once() {
    for tool in ["order", "pay"] {
        let mut bench = start(&[ORDER, PAY]);
        let asked = bench.now + seconds(HOUR);
        bench.serve_until(tool).reply(tool, throttled(Some(asked)));
        assert!(bench.run.outage().is_some() && bench.run.deadline() > Some(asked));
        bench.retry().unwrap();
        assert_eq!(bench.serve().outcome(), "completed");
    }
}

#[test]
fn a_probe_is_asked_through_the_outage() {
    for (order, writes) in [
        (r#"{"owner": "u1", "left": 0}"#, 1),
        (r#"{"owner": "u1", "left": 9}"#, 2),
    ] {
        let mut bench = writing("probed");
        fail_for(&mut bench, seconds(HOUR), "probed order", &lost());
        assert!(bench.run.outage().is_some() && !bench.run.locks().is_empty());
        bench.order = order;
        assert_eq!(recover(&mut bench), "completed");
        assert_eq!(bench.count("write_began"), writes);
    }
    let mut bench = writing("probed");
    fail_for(&mut bench, seconds(9 * HOUR), "probed order", &lost());
    assert_eq!(
        (bench.outcome(), bench.count("write_began")),
        ("in_doubt".into(), 1)
    );
}

#[test]
fn a_write_whose_probe_is_slow_to_settle_is_resent_meanwhile() {
    let keyed = "settle: 12h\n  idempotency: { header: Key, lifetime: 24h }";
    let tools = TOOLS.replace("settle: 5s", keyed);
    let failing = |hours| {
        let bench = Bench::new(&tools, &[&call("write", "probed", "")], 1, false);
        let mut bench = bench.with_terms(patient(2)).begun();
        fail_for(
            &mut bench,
            seconds(hours * HOUR),
            "probed",
            &answered(500, ""),
        );
        bench
    };
    let mut bench = failing(1);
    assert!(bench.calls().ends_with("probed order probed order"));
    assert_eq!(recover(&mut bench), "completed");
    assert_eq!(bench.count("write_began"), 1);

    let bench = failing(99);
    assert_eq!(
        (bench.outcome(), bench.count("write_began")),
        ("failed tool write".into(), 1)
    );
}

#[test]
fn an_undo_and_its_recheck_get_their_own_time() {
    for tools in ["reverse", "order"] {
        let mut bench = start(&[ORDER, HOLD, &call("last", "unkeyed", "")]);
        bench.serve_until("unkeyed");
        let all = format!("unkeyed {tools}");
        fail_for(&mut bench, seconds(3 * HOUR), &all, &never_sent());
        assert_eq!(bench.outcome(), "waiting tool last");
        assert_eq!(recover(&mut bench), "failed tool last");
        assert_eq!(bench.standing(), [""; 0]);
    }
}

#[test]
fn a_parked_run_can_be_cancelled_and_its_approval_can_expire() {
    let mut bench = start(&[ORDER, HOLD, &call("last", "unkeyed", "")]);
    park(&mut bench, "unkeyed", &never_sent());
    bench.cancel().unwrap();
    assert_eq!(bench.serve().outcome(), "cancelled cancelled");
    assert_eq!(bench.standing(), [""; 0]);

    let mut bench = start(&[ORDER, REVIEW, PAY]);
    bench.serve().wake_after(seconds(HOUR)).approve("review");
    fail_for(&mut bench, seconds(9 * HOUR), "pay", &never_sent());
    assert_eq!(bench.outcome(), "refused expired review");
}

#[test]
fn a_restart_or_a_wake_neither_hastens_a_try_nor_resets_the_clock() {
    let mut bench = start(&[ORDER, PAY]);
    fail_for(&mut bench, seconds(HOUR), "pay", &never_sent());
    let (outage, deadline) = (bench.run.outage().cloned(), bench.run.deadline());
    bench.restart_after(seconds(1));
    assert_eq!(
        (bench.run.deadline(), bench.requests().len()),
        (deadline, 0)
    );
    fail_for(&mut bench, seconds(600), "pay", &never_sent());
    assert_eq!(bench.run.outage().cloned(), outage);
}

#[test]
fn a_person_has_it_tried_at_once_and_the_engine_only_sits_out_a_short_pause() {
    for (tools, reply) in [("order", lost()), ("pay", never_sent()), ("pay", lost())] {
        let mut bench = start(&[ORDER, PAY]);
        park(&mut bench, tools, &reply);
        let due = bench.run.deadline().unwrap();
        bench.give(Input::Retry { by: None }).unwrap();
        assert_eq!(
            (bench.serve().outcome(), bench.now),
            ("completed".into(), due)
        );

        let mut bench = start(&[ORDER, PAY]);
        fail_for(&mut bench, seconds(1_800), tools, &reply);
        assert!(bench.give(Input::Retry { by: None }).is_err() && bench.run.view().can_retry);
        let now = bench.now;
        bench.retry().unwrap();
        assert_eq!(
            (bench.serve().outcome(), bench.now),
            ("completed".into(), now)
        );
    }
}

#[test]
fn no_try_comes_before_the_time_that_the_backend_asks_for() {
    let mut bench = start(&[ORDER]);
    park(&mut bench, "order", &lost());
    let asked = bench.now + seconds(900);
    bench
        .wake_at_deadline()
        .reply("order", throttled(Some(asked)));
    assert!(bench.run.outage().is_some() && bench.run.deadline() > Some(asked));
}

#[test]
fn runs_that_failed_together_come_back_apart() {
    let tenth_try = |number: u8| {
        let mut bench = Bench::new(TOOLS, &[ORDER], 1, false).with_terms(patient(2));
        let (plan, start) = (bench.run.plan().clone(), bench.run.start().clone());
        bench.run = Run::new(RunId::new(bench.now, [number; 10]), plan, start);
        fail_for(&mut bench.begun(), seconds(HOUR), "order", &lost())[9]
    };
    assert_eq!(BTreeSet::from_iter((0..10).map(tenth_try)).len(), 10);
}

#[test]
fn a_long_list_is_not_tried_item_by_item() {
    let ids = Vec::from_iter((0..200).map(|it| it.to_string())).join(",");
    for (tool, most) in [("order", 1), ("tell", 16)] {
        let step = format!(
            "\n- {{ id: all, for_each: '[{ids}]', max: 200, call: {tool}, with: {{ id: 'n${{{{ item }}}}' }} }}"
        );
        let mut bench = start(&[&step]);
        park(&mut bench, tool, &lost());
        let before = bench.sent.len();
        let tries = fail_for(&mut bench, seconds(60), tool, &lost());
        assert!(bench.sent.len() - before <= most * tries.len());
        assert_eq!(recover(&mut bench), "completed");
        assert_eq!(bench.count("call_answered"), 200);
    }
}
