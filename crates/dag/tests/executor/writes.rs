//! A write lands at most once.

use interlock_core::{Digest, Value};
use interlock_dag::{Denied, Input, Reply, Resolution};

use crate::bench::*;

fn writing(tool: &str) -> Bench {
    Bench::start(&[&call("write", tool, "refusal: Declined.")], 1)
}

fn unknown_outcomes() -> impl Iterator<Item = Reply> {
    [301, 307, 408, 409, 425, 500, 503]
        .map(|status| answered(status, ""))
        .into_iter()
        .chain([lost()])
}

#[test]
fn a_plain_answer_settles_a_write_with_one_request() {
    for (reply, outcome) in [
        (answered(204, ""), "completed"),
        (unreadable(), "in_doubt"),
        (answered(400, ""), "refused tool write"),
        (answered(422, ""), "refused tool write"),
        (answered(401, ""), "failed tool write"),
        (answered(403, ""), "failed tool write"),
        (
            Reply::Unsendable {
                cause: "empty".into(),
            },
            "failed tool write",
        ),
    ] {
        let mut bench = writing("keyed");
        assert_eq!(
            (bench.reply("keyed", reply).serve().outcome(), bench.calls()),
            (outcome.into(), "keyed".into())
        );
    }
}

#[test]
fn a_reply_that_breaks_output_is_in_doubt() {
    for body in ["", r#"{"receipt": 5}"#] {
        let mut bench = Bench::start(&[ORDER, PAY], 1);
        assert_eq!(
            bench
                .serve_until("pay")
                .reply("pay", answered(200, body))
                .outcome(),
            "in_doubt"
        );
    }
}

#[test]
fn a_write_that_had_no_effect_is_tried_again_even_without_a_key() {
    for reply in [never_sent(), answered(429, "")] {
        let mut bench = writing("unkeyed");
        assert_eq!(
            (
                bench.reply("unkeyed", reply.clone()).serve().outcome(),
                bench.sent.len()
            ),
            ("completed".into(), 2)
        );

        let mut bench = writing("unkeyed");
        for _ in 0..3 {
            bench.serve_until("unkeyed").reply("unkeyed", reply.clone());
        }
        assert_eq!(bench.outcome(), "failed tool write");
    }
}

#[test]
fn a_long_retry_after_is_waited_out_without_the_lock_and_then_the_facts_are_read_again() {
    let mut bench = Bench::start(&[ORDER, PAY], 1);
    let retry_at = Some(bench.now + seconds(600));
    bench.serve_until("pay").reply("pay", throttled(retry_at));
    assert!(bench.run.locks().is_empty());
    assert_eq!(
        (
            bench.wake_after(seconds(500)).outcome(),
            bench.run.deadline()
        ),
        ("waiting".into(), retry_at)
    );
    assert_eq!(
        bench.wake_at_deadline().serve().calls(),
        "order pay order pay"
    );
}

#[test]
fn an_unknown_outcome_without_a_key_is_in_doubt_and_keeps_its_lock() {
    for reply in unknown_outcomes() {
        let mut bench = writing("unkeyed");
        bench
            .reply("unkeyed", reply)
            .serve()
            .restart_after(seconds(60))
            .serve();
        assert_eq!(
            (bench.outcome(), bench.calls(), bench.run.locks().len()),
            ("in_doubt".into(), "unkeyed".into(), 1)
        );
        assert_eq!(bench.cancel(), Err(Denied::WriteUnsettled));
        assert!(matches!(bench.retry(), Err(Denied::CannotRetry(_))));
    }
}

#[test]
fn an_unknown_outcome_with_a_key_sends_the_same_again() {
    for reply in unknown_outcomes() {
        let mut bench = writing("keyed");
        assert_eq!(bench.reply("keyed", reply).serve().outcome(), "completed");
        let [first, second] = &bench.sent[..] else {
            panic!("{}", bench.calls())
        };
        assert_eq!(
            (&first.args, &first.write.as_ref().unwrap().key),
            (&second.args, &second.write.as_ref().unwrap().key)
        );
    }
}

#[test]
fn after_an_unknown_outcome_no_later_answer_shows_that_it_missed() {
    for later in [
        answered(400, ""),
        answered(401, ""),
        answered(429, ""),
        never_sent(),
    ] {
        let mut bench = writing("keyed");
        bench.reply("keyed", lost());
        while !bench.serve_until("keyed").requests().is_empty() {
            bench.reply("keyed", later.clone());
        }
        assert_eq!(bench.outcome(), "in_doubt");
    }
}

#[test]
fn a_restart_resends_only_with_a_good_key_to_the_same_place() {
    assert_eq!(
        writing("keyed")
            .restart_after(seconds(3_000))
            .serve()
            .outcome(),
        "completed"
    );
    assert_eq!(
        writing("keyed")
            .restart_after(seconds(3_595))
            .serve()
            .outcome(),
        "in_doubt"
    );
    assert_eq!(
        writing("unkeyed")
            .restart_after(seconds(1))
            .serve()
            .outcome(),
        "in_doubt"
    );

    let mut moved = writing("keyed");
    moved
        .setup
        .places
        .insert("shop".into(), Digest::of(["elsewhere"]));
    assert_eq!(
        moved.restart_after(seconds(1)).serve().outcome(),
        "in_doubt"
    );
    assert!(moved.retry().is_err());
    moved.setup.places = writing("keyed").setup.places.clone();
    moved.retry().unwrap();
    assert_eq!(moved.serve().outcome(), "completed");

    let mut shortened = writing("keyed");
    shortened.edit_tools(
        "/keyed }\n  idempotency: { header: Idempotency-Key, lifetime: 1h }",
        "/keyed }",
    );
    assert_eq!(
        shortened.restart_after(seconds(1)).serve().outcome(),
        "in_doubt"
    );
}

#[test]
fn a_reply_to_an_attempt_from_before_a_restart_is_not_taken() {
    let mut bench = writing("keyed");
    let call = bench.requests()[0].call;
    bench.restart_after(seconds(1));
    assert_eq!(
        bench.give(Input::Reply {
            call,
            reply: answered(400, "")
        }),
        Err(Denied::LateReply)
    );
}

#[test]
fn a_probe_that_finds_the_write_settles_it_at_once() {
    let mut bench = writing("probed");
    bench.order = r#"{"owner": "u1", "left": 0}"#;
    assert_eq!(
        (
            bench.reply("probed", lost()).serve().outcome(),
            bench.calls()
        ),
        ("completed".into(), "probed order".into())
    );
}

#[test]
fn a_probes_no_is_believed_only_after_the_send_by_time_the_timeout_and_settle() {
    let mut bench = writing("probed");
    let send_by = bench.requests()[0].write.as_ref().unwrap().send_by;
    bench.reply("probed", lost()).serve_until("probed");
    assert_eq!(bench.calls(), "probed order order");
    assert_eq!(bench.sent[2].not_before, send_by + seconds(2 + 5));
    assert_eq!(bench.serve().outcome(), "completed");
}

#[test]
fn a_write_that_may_have_left_late_is_given_its_whole_time_to_land() {
    for is_cut_off in [false, true] {
        let mut bench = writing("probed");
        bench.now = bench.now + seconds(60);
        let heard_at = bench.now;
        match is_cut_off {
            true => bench.restart_after(seconds(0)),
            false => bench.reply("probed", lost()),
        };
        bench.serve_until("probed");
        let last_probe = bench.sent.iter().rfind(|it| it.tool.name == "order");
        assert_eq!(last_probe.unwrap().not_before, heard_at + seconds(2 + 5));
    }
}

#[test]
fn a_journal_that_allowed_for_no_stall_is_decided_as_it_was() {
    let mut bench = writing("probed");
    (bench.setup.allows_for_stalls, bench.now) = (false, bench.now + seconds(60));
    bench.reply("probed", lost()).serve_until("probed");
    assert_eq!(bench.calls(), "probed order");
}

#[test]
fn a_no_counts_from_when_it_was_asked_and_not_from_when_it_came() {
    let mut bench = writing("probed");
    bench.reply("probed", lost()).now = bench.now + seconds(60);
    bench.reply("order", answered(200, bench.order));
    assert_eq!(bench.asking_for(), ["order"]);
}

#[test]
fn a_probe_that_fails_is_no_answer() {
    let mut bench = writing("probed");
    assert_eq!(
        bench
            .reply("probed", lost())
            .reply("order", answered(404, ""))
            .outcome(),
        "in_doubt"
    );
}

#[test]
fn a_write_that_the_backend_accepted_is_never_sent_again_on_a_probes_no() {
    let mut bench = writing("probed");
    bench.reply("probed", unreadable());
    bench.wake_after(seconds(600)).retry().unwrap();
    assert_eq!(
        (bench.serve().outcome(), bench.calls()),
        ("in_doubt".into(), "probed order".into())
    );
}

#[test]
fn a_probe_gives_a_needed_result_or_leaves_it_to_a_person() {
    let with_result = TOOLS.replace(
        "    settle: 5s",
        "    settle: 5s\n    result: { receipt: '${{ result.owner }}' }",
    );
    for (tools, outcome, output) in [
        (TOOLS, "in_doubt", Value::Null),
        (&with_result, "completed", "u1".into()),
    ] {
        let mut bench = Bench::new(
            tools,
            &[
                &call("write", "probed", ""),
                "\noutput: '${{ steps.write.receipt }}'",
            ],
            1,
            false,
        )
        .begun();
        bench.order = r#"{"owner": "u1", "left": 0}"#;
        assert_eq!(
            (
                bench.reply("probed", lost()).serve().outcome(),
                bench.run.view().output
            ),
            (outcome.into(), output)
        );
    }
}

#[test]
fn a_person_settles_a_doubt_with_a_result_that_fits() {
    let mut bench = Bench::start(&[ORDER, PAY, "\noutput: '${{ steps.pay.receipt }}'"], 1);
    assert_eq!(
        bench.resolve(Resolution::NotApplied),
        Err(Denied::NotInDoubt)
    );
    bench.serve_until("pay").reply("pay", answered(200, ""));
    for result in [Value::Null, json(r#"{"receipt": 5}"#)] {
        assert!(matches!(
            bench.resolve(Resolution::Applied { result }),
            Err(Denied::BadResult { .. })
        ));
    }
    bench
        .resolve(Resolution::Applied {
            result: json(r#"{"receipt": "r9"}"#),
        })
        .unwrap();
    assert_eq!(
        (bench.run.view().output, bench.calls()),
        ("r9".into(), "order pay".into())
    );
}

#[test]
fn a_late_word_on_one_doubt_does_not_settle_the_next() {
    let steps = [call("one", "unkeyed", ""), call("two", "unkeyed", "")];
    let mut bench = Bench::start(&[&steps[0], &steps[1]], 1);
    bench
        .serve_until("unkeyed")
        .reply("unkeyed", answered(500, ""));
    let word = Input::Resolve {
        by: person("ann", "ops"),
        resolution: Resolution::Applied {
            result: Value::Null,
        },
        comment: "looked".into(),
        digest: bench.run.view().in_doubt.map(|doubt| doubt.digest),
    };
    bench.give(word.clone()).unwrap();
    bench
        .serve_until("unkeyed")
        .reply("unkeyed", answered(500, ""));
    assert_eq!(bench.give(word), Err(Denied::OtherDoubt));
}

#[test]
fn a_word_from_before_a_resend_does_not_settle_the_doubt_after_it() {
    let fall_in_doubt = |bench: &mut Bench| {
        while !bench.serve_until("keyed").requests().is_empty() {
            bench.reply("keyed", lost());
        }
    };
    let mut bench = writing("keyed");
    fall_in_doubt(&mut bench);
    let word = Input::Resolve {
        by: person("ann", "ops"),
        resolution: Resolution::NotApplied,
        comment: "it is not in the ledger".into(),
        digest: bench.run.view().in_doubt.map(|doubt| doubt.digest),
    };
    bench.wake_after(seconds(5)).retry().unwrap();
    fall_in_doubt(&mut bench);
    assert_eq!(bench.give(word), Err(Denied::OtherDoubt));
}

#[test]
fn a_runs_writes_go_one_at_a_time_each_with_its_own_key() {
    let each = "\n- { id: each, needs: [], for_each: \"['a', 'a']\", max: 2, call: keyed, with: { id: '${{ item }}' } }";
    let mut bench = Bench::start(&[&call("one", "keyed", ""), each], 1);
    for _ in 0..3 {
        assert_eq!(bench.asking_for(), ["keyed"]);
        bench.reply("keyed", answered(200, ""));
    }
    let keys: std::collections::BTreeSet<_> = bench
        .sent
        .iter()
        .map(|request| request.write.clone().unwrap().key)
        .collect();
    assert_eq!((bench.outcome(), keys.len()), ("completed".into(), 3));
}

#[test]
fn a_write_that_becomes_ready_waits_for_the_one_in_flight() {
    let steps = [
        &call("risk", "risk", ""),
        &call("late", "keyed", ""),
        &call("early", "unkeyed", "needs: []"),
    ];
    let mut bench = Bench::start(&steps.map(String::as_str), 1);
    assert_eq!(
        bench.reply("risk", answered(200, bench.risk)).asking_for(),
        ["unkeyed"]
    );
}

#[test]
fn a_probe_of_a_lagging_backend_waits_out_the_lag() {
    let tools = TOOLS.replace("/probed }", "/probed }\n  visible_after: 20s");
    let mut bench = Bench::new(&tools, &[&call("write", "probed", "")], 1, false).begun();
    let send_by = bench.requests()[0].write.as_ref().unwrap().send_by;
    bench.reply("probed", lost()).serve_until("probed");
    assert_eq!(bench.sent[2].not_before, send_by + seconds(2 + 20));
}
