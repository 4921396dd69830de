//! The graph, conditions, `for_each`, reads and limits.

use interlock_dag::Event;

use crate::bench::*;

#[test]
fn branches_are_in_flight_together_and_a_join_waits_for_both() {
    let steps = [
        call("a", "order", ""),
        call("b", "risk", "needs: []"),
        call("join", "tell", "needs: [a, b]"),
    ];
    let mut bench = Bench::start(&[&steps.concat()], 1);
    assert_eq!(bench.asking_for(), ["order", "risk"]);
    bench.reply("risk", answered(200, r#"{"level": "low"}"#));
    assert_eq!(bench.asking_for(), ["order"]);
    assert_eq!(bench.serve().calls(), "risk order tell");
}

#[test]
fn steps_after_a_skipped_one_still_run() {
    let steps = [
        &call("risk", "risk", "if: input.amount > 5"),
        &call("tell", "tell", ""),
        "\noutput: { asked: '${{ has(steps.risk) }}' }",
    ];
    let mut bench = Bench::start(&steps, 1);
    assert_eq!(bench.serve().calls(), "tell");
    assert_eq!(bench.run.view().output, json(r#"{"asked": false}"#));
}

#[test]
fn an_expression_that_errors_is_neither_a_pass_nor_a_skip() {
    for step in [
        "{ id: odd, gate: 10 / input.amount > 1 }",
        "{ id: odd, if: 10 / input.amount > 1, gate: 'false' }",
    ] {
        let mut bench = Bench::start(&["\n- ", step, &call("write", "keyed", "")], 0);
        assert_eq!(
            (bench.serve().outcome(), bench.calls()),
            ("failed expression odd".into(), String::new())
        );
    }
}

#[test]
fn a_condition_that_is_no_boolean_fails_the_run() {
    let mut bench = Bench::start(
        &[
            &call("tell", "tell", ""),
            "\n- { id: odd, gate: steps.tell.receipt }",
        ],
        1,
    );
    assert_eq!(bench.serve().outcome(), "failed expression odd");
}

#[test]
fn text_from_a_reply_is_never_evaluated() {
    let mut bench = Bench::start(
        &[
            &call("risk", "risk", ""),
            "\noutput: 'It is ${{ steps.risk.level }}'",
        ],
        1,
    );
    bench.risk = r#"{"level": "${{ 1 + 1 }}"}"#;
    assert_eq!(bench.serve().run.view().output, "It is ${{ 1 + 1 }}".into());
}

fn each(tool: &str, list: &str) -> String {
    format!(
        "\n- {{ id: each, for_each: \"{list}\", max: 3, call: {tool}, with: {{ id: '${{{{ item }}}}' }} }}"
    )
}

#[test]
fn for_each_keeps_the_order_of_its_items_whatever_the_order_of_replies() {
    let mut bench = Bench::start(
        &[
            &each("risk", "['a', 'b']"),
            "\noutput: '${{ steps.each.map(r, r.level) }}'",
        ],
        1,
    );
    for request in bench.requests().into_iter().rev() {
        let body = format!(r#"{{"level": {}}}"#, request.args.get("id").unwrap());
        bench.reply_to(request, answered(200, &body));
    }
    assert_eq!(bench.run.view().output, json(r#"["a", "b"]"#));
}

#[test]
fn for_each_past_its_max_sends_nothing() {
    let mut bench = Bench::start(&[&each("keyed", "['a', 'b', 'c', 'd']")], 1);
    assert_eq!(
        (bench.serve().outcome(), bench.calls()),
        ("failed expression each".into(), String::new())
    );
}

#[test]
fn for_each_over_nothing_gives_an_empty_list() {
    let mut bench = Bench::start(
        &[
            &each("keyed", "['a'].filter(x, x == 'b')"),
            "\noutput: '${{ steps.each }}'",
        ],
        1,
    );
    assert_eq!(bench.serve().run.view().output, json("[]"));
}

#[test]
fn only_a_rejection_shows_the_refusal() {
    for (reply, outcome) in [
        (answered(404, ""), "refused tool order"),
        (answered(401, ""), "failed tool order"),
        (answered(403, ""), "failed tool order"),
        (answered(200, ""), "failed tool order"),
        (
            answered(200, r#"{"owner": 7, "left": 1}"#),
            "failed tool order",
        ),
        (unreadable(), "failed tool order"),
    ] {
        let mut bench = Bench::start(&[ORDER], 1);
        assert_eq!(bench.reply("order", reply).outcome(), outcome);
        assert_eq!(
            bench.run.view().reason.unwrap().message == "Not found.",
            outcome.starts_with("refused")
        );
    }
}

#[test]
fn a_read_is_tried_three_times_within_ten_seconds() {
    let mut bench = Bench::start(&[ORDER], 1);
    let began = bench.now;
    bench
        .reply("order", lost())
        .reply("order", answered(503, ""))
        .reply("order", answered(429, ""));
    assert_eq!(bench.outcome(), "failed tool order");
    assert!(bench.now > began && bench.now < began + seconds(10));
}

#[test]
fn a_read_that_is_always_told_to_come_back_later_gives_up() {
    let mut bench = Bench::start(&[ORDER, PAY], 1);
    for _ in 0..10 {
        let retry_at = Some(bench.now + seconds(3_600));
        bench.reply("order", throttled(retry_at));
        assert_eq!(
            (bench.outcome(), bench.run.deadline()),
            ("waiting".into(), retry_at)
        );
        bench.wake_at_deadline();
    }
    let retry_at = Some(bench.now + seconds(3_600));
    assert_eq!(
        bench.reply("order", throttled(retry_at)).outcome(),
        "failed tool order"
    );
}

const DAILY: &str = "\n- { id: daily, limit: { per: '${{ caller.subject }}', sum: '${{ input.amount - 5 }}', max: 100 } }";

#[test]
fn a_limit_is_met_exactly_and_a_negative_sum_fails_the_run() {
    for (used, amount, outcome) in [
        (60, 45, "completed"),
        (60, 46, "refused limit daily"),
        (0, 4, "failed expression daily"),
    ] {
        let mut bench = Bench::new(TOOLS, &[DAILY, &call("write", "keyed", "")], amount, false);
        bench.used = used.into();
        assert_eq!(bench.begun().serve().outcome(), outcome);
    }
}

#[test]
fn a_hold_is_spent_by_the_write_kept_in_doubt_and_otherwise_given_back() {
    for (reply, spent, returned) in [
        (answered(200, ""), 1, 0),
        (answered(400, ""), 0, 1),
        (lost(), 0, 0),
    ] {
        let mut bench = Bench::start(&[DAILY, &call("write", "unkeyed", "")], 10);
        bench.reply("unkeyed", reply);
        assert_eq!(
            (bench.count("budget_spent"), bench.count("budget_returned")),
            (spent, returned)
        );
        assert_eq!(bench.count("session_returned"), returned);
    }
}

#[test]
fn a_limit_repeated_after_a_wait_is_held_once() {
    let mut bench = Bench::start(&[ORDER, DAILY, REVIEW, PAY], 10);
    bench.serve().approve("review").serve();
    let kinds = bench
        .journal
        .iter()
        .map(|(_, event)| event)
        .map(Event::kind)
        .filter(|kind| kind.starts_with("budget"));
    assert_eq!(
        kinds.collect::<Vec<_>>(),
        [
            "budget_held",
            "budget_returned",
            "budget_held",
            "budget_spent"
        ]
    );
}

#[test]
fn nobody_is_asked_to_approve_what_the_session_excludes() {
    let mut bench = Bench::start(&[ORDER, REVIEW, PAY], 10);
    bench.excluded_by = Some("other".into());
    assert_eq!(
        (bench.serve().outcome(), bench.count("approval_asked")),
        ("refused excluded pay".into(), 0)
    );
}

#[test]
fn a_session_excluded_during_the_wait_stops_the_write() {
    let mut bench = Bench::start(&[ORDER, REVIEW, PAY], 10);
    bench.serve().excluded_by = Some("other".into());
    assert_eq!(
        (bench.approve("review").serve().outcome(), bench.calls()),
        ("refused excluded pay".into(), "order order".into())
    );
}

#[test]
fn arguments_too_large_to_journal_fail_the_run_and_keep_the_reply_before_them() {
    let each = "\n- { id: each, for_each: range(100), max: 100, call: keyed, with: { id: '${{ steps.first.receipt }}' } }";
    let mut bench = Bench::start(&[&call("first", "unkeyed", ""), each], 1);
    bench.reply(
        "unkeyed",
        answered(200, &format!(r#"{{"receipt": "{}"}}"#, "r".repeat(400_000))),
    );
    assert_eq!(
        (bench.outcome(), bench.standing()),
        ("failed expression each".into(), vec!["first".into()])
    );
}
