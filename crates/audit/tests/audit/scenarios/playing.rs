//! What makes a case fail, and what its keys do.

use super::{PAID, RISKY, fails, failures, passes};

const PAGED: &str = "notifications: [page: { text: 'Call nobody on ' }]";

#[test]
fn a_write_that_is_not_expected_fails_the_case() {
    passes(&[PAID]);
    assert_eq!(
        failures(&["expect: { status: completed }"]),
        [r#"13: write 1: none / pay: {"amount":5,"id":"A1","note":"none"}"#]
    );
    let rejected = "replies: { pay: { status: 422 } }";
    fails(
        &[rejected, "expect: { status: failed }"],
        "14: write 1: none / pay",
    );
}

#[test]
fn writes_are_compared_in_order_and_to_the_last_digit() {
    let input = "input: { skus: [a, b], amount: 0.10 }";
    let expect = |writes: &str| format!("expect: {{ status: completed, writes: [{writes}] }}");
    let right = "take: { sku: a }, take: { sku: b }, pay: { id: A1, amount: 0.1 }";
    passes(&[input, &expect(right)]);
    for (old, new, failure) in [
        (
            "0.1",
            "0.10000000000000000001",
            "write 3, pay: args.amount: 0.10000000000000000001 / 0.10",
        ),
        (
            "a }, take: { sku: b",
            "b }, take: { sku: a",
            r#"write 1, take: args.sku: "b" / "a""#,
        ),
        ("take: { sku: b", "give: { sku: b", "write 2: give"),
        (
            "0.1 }",
            "0.1 }, give: { sku: a }",
            r#"write 4: give: {"sku":"a"} / none"#,
        ),
    ] {
        fails(
            &[input, &expect(&right.replace(old, new))],
            &format!("14: {failure}"),
        );
    }
}

#[test]
fn each_expectation_is_held_to() {
    let stranger = "subject: u2";
    fails(
        &[stranger, PAID],
        "14: status: completed / refused at `order` (tool): Not found. [`steps.order.owner",
    );
    for (reason, failure) in [
        ("kind: gate", r#"14: reason.kind: "gate" / "tool""#),
        ("step: home", r#"14: reason.step: "home" / "order""#),
        (
            "message: Gone.",
            r#"14: reason.message: "Gone." / "Not found.""#,
        ),
    ] {
        fails(
            &[
                stranger,
                &format!("expect: {{ status: refused, reason: {{ {reason} }} }}"),
            ],
            failure,
        );
    }
    let with = |more: &str| PAID.replace("status:", &format!("{more}, status:"));
    fails(
        &[&with("output: { amount: 5 }")],
        r#"13: output.at: no such field / """#,
    );
    fails(&[&with("standing: [pay]")], r#"13: standing: ["pay"] / []"#);

    let waiting = |more: &str| format!("expect: {{ status: waiting, {PAGED}, {more} }}");
    passes(&[
        RISKY,
        &waiting("approvals: [{ step: review, role: finance, show: { left: 400 } }]"),
    ]);
    for (more, failure) in [
        ("approvals: []", r#"14: open approvals: [] / ["review"]"#),
        (
            "approvals: [{ step: review, role: chief }]",
            "14: the approval `review`, role",
        ),
        (
            "approvals: [{ step: review, show: { left: 4 } }]",
            "14: the approval `review`, show.left: 4 / 400",
        ),
        (
            "waiting_for: timer",
            r#"14: waiting_for: "timer" / "approval""#,
        ),
    ] {
        fails(&[RISKY, &waiting(more)], failure);
    }
    fails(
        &[RISKY, "expect: { status: waiting }"],
        "14: notification 1: none / page",
    );
}

#[test]
fn a_call_with_no_reply_fails_the_case() {
    let lost = "replies: { pay: { error: lost } }";
    let failure =
        r#"12: a call with no reply: a reply under `replies` for payments / payments: {"id":"A1"}"#;
    fails(&[lost, &PAID.replace("completed", "in_doubt")], failure);
}

#[test]
fn what_the_run_never_asks_for_fails_the_case() {
    for decision in [
        "approve: review",
        "customer: agree",
        "resolve: not_applied",
        "operator: cancel",
        "operator: retry",
        "wait: 1h",
        "engine: restart",
        "given: { locked: true }",
        "{ wait: 1s, before_reply: 9 }",
    ] {
        fails(
            &[&format!("decisions: [{decision}]"), PAID],
            "13: a decision",
        );
    }
    fails(
        &["replies: { page: { status: 500 } }", PAID],
        "13: a reply of page",
    );
    fails(
        &["replies: { pay: [{}, { status: 500 }] }", PAID],
        "13: a reply of pay",
    );
    fails(
        &["given: { used: { take: 1 } }", PAID],
        "13: the limit `take`",
    );
}

#[test]
fn people_are_held_to_the_rules_of_an_approval() {
    let paid = PAID.replace("status:", &format!("{PAGED}, status:"));
    let decide = |list: &str| failures(&[RISKY, &format!("decisions: [{list}]"), &paid]).concat();
    assert_eq!(decide("approve: review, approve: review"), "");
    assert!(decide("approve: review").contains("completed / waiting, for: approval `review`"));
    assert!(decide("{ approve: review, by: job }").contains("cannot approve it"));
    assert!(
        decide("{ approve: review, by: a }, { approve: review, by: A }").contains("already voted")
    );
    let chief = "{ approve: review, roles: [chief] }, approve: review";
    assert!(decide(chief).contains("needs the role `finance`"));
    assert_eq!(decide(&format!("wait: 2h, {chief}")), "");
}

#[test]
fn replies_take_turns_and_the_last_repeats() {
    let failed = "expect: { status: failed, reason: { step: risk } }";
    let risk = |list: &str| format!("replies: {{ risk: [{list}] }}");
    passes(&[
        &risk("{ status: 503, times: 2 }, { result: { level: low } }"),
        PAID,
    ]);
    passes(&[&risk("{ status: 503 }"), failed]);
    let throttled = risk("{ status: 429, retry_after: 1h }, { result: { level: low } }");
    fails(
        &[&throttled, PAID],
        "14: status: completed / waiting, for: timer",
    );
    passes(&[&throttled, "decisions: [wait: 1h]", PAID]);
}

#[test]
fn a_limit_counts_what_is_given_and_the_runs_own_writes() {
    let input = "input: { skus: [a, b] }";
    let refused = "expect: { status: refused, reason: { kind: limit }, writes: [take: { sku: a }, give: { sku: a }] }";
    passes(&[input, "given: { used: { take: 99 } }", refused]);
    passes(&[input, "given: { used: { take/2: 9 } }", refused]);
    fails(
        &[input, "given: { used: { take: 9 } }", refused],
        "15: status: refused / completed",
    );
    passes(&["given: { used: { daily: 995 } }", PAID]);
    fails(
        &["given: { used: { daily: 995.01 } }", PAID],
        "14: status: completed / refused at `daily`",
    );
}

#[test]
fn other_runs_and_operators_can_hold_a_run_up() {
    for (held, freed, cause) in [
        ("paused: [pay]", "paused: []", "pause"),
        ("locked: true", "locked: false", "run"),
    ] {
        let given = format!("given: {{ {held} }}");
        passes(&[
            &given,
            &format!("expect: {{ status: waiting, waiting_for: {cause} }}"),
        ]);
        passes(&[&given, &format!("decisions: [given: {{ {freed} }}]"), PAID]);
    }
    passes(&[
        "given: { wrote: [swap] }",
        "expect: { status: refused, reason: { kind: excluded } }",
    ]);
}

#[test]
fn a_restart_with_a_write_in_flight_asks_the_probe() {
    passes(&[
        "replies: { payments: { status: 500 } }",
        "decisions: [{ engine: restart, before_reply: 3 }]",
        &PAID.replace("completed", "in_doubt"),
    ]);
}

#[test]
fn a_write_that_cannot_be_sent_is_still_one_that_the_run_tried() {
    let unsendable = "replies: { pay: { error: unsendable } }";
    passes(&[unsendable, &PAID.replace("completed", "failed")]);
    assert_eq!(
        failures(&[unsendable, "expect: { status: failed }"]).len(),
        1
    );
}
