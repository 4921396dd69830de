//! What is wrong with a file, and where.

use interlock_spec::check_scenarios;

use super::{HEAD, PAID, file, project, with_case};

fn findings(text: &str) -> Vec<String> {
    let found = check_scenarios(&file("cases.yaml", text), project()).err();
    let tell = |it: interlock_spec::Diagnostic| {
        format!(
            "{} {}: {}; {}",
            it.line,
            it.code,
            it.message,
            it.help.unwrap()
        )
    };
    found.into_iter().flatten().map(tell).collect()
}

#[test]
fn each_fault_draws_one_finding_with_its_line_and_mend() {
    for (line, code, words) in [
        ("decision: []", "E003", "did you mean `decisions`?"),
        ("name: again", "E004", "given twice"),
        ("workflow: swop", "E015", "did you mean `swap`?"),
        ("version: 2.0.0", "E080", "name one of `1.0.0`"),
        ("now: 01/02/2027", "E006", "not a time"),
        ("run_id: 7", "E006", "not an id"),
        ("proposed: yes", "E006", "`true` or `false`"),
        ("input: { amount: five }", "E080", "`amount` must be"),
        ("input: { amont: 5 }", "E080", "did you mean `amount`?"),
        ("replies: { ordre: {} }", "E014", "did you mean `order`?"),
        ("replies: { order: {} }", "E005", "needs `result`"),
        (
            "replies: { order: { owner: u1 } }",
            "E003",
            "not a key of a reply",
        ),
        (
            "replies: { order: { result: { owner: u1 } } }",
            "E080",
            "`left` is required",
        ),
        (
            "replies: { order: { result: { owner: u1, left: 1,000 } } }",
            "E006",
            "without commas",
        ),
        (
            "replies: { order: { change: { lefr: 1 } } }",
            "E080",
            "did you mean `left`?",
        ),
        (
            "replies: { payments: { change: { keys: [] } } }",
            "E080",
            "no earlier result",
        ),
        (
            "replies: { pay: { error: lost, status: 500 } }",
            "E008",
            "both",
        ),
        ("replies: { pay: { status: 42 } }", "E006", "three digits"),
        (
            "replies: { pay: { when: { ib: A1 } } }",
            "E080",
            "did you mean `id`?",
        ),
        (
            "replies: { pay: { after: owner } }",
            "E080",
            "not among the approvals",
        ),
        (
            "decisions: [approve: revew]",
            "E080",
            "did you mean `review`?",
        ),
        (
            "decisions: [approve: agreed]",
            "E080",
            "not among the approvals",
        ),
        ("decisions: [{ approve: review, wait: 1h }]", "E008", "both"),
        (
            "decisions: [{ wait: 1h, by: ann }]",
            "E008",
            "`by` goes only with",
        ),
        ("decisions: [{ by: ann }]", "E005", "does nothing"),
        ("decisions: [edit: review]", "E005", "needs `input`"),
        (
            "decisions: [{ edit: review, input: { id: A1 } }]",
            "E080",
            "`amount` is required",
        ),
        (
            "given: { used: { dayly: 5 } }",
            "E080",
            "did you mean `daily`?",
        ),
        ("given: { used: { daily: -5 } }", "E006", "zero or more"),
        ("given: { wrote: [other] }", "E015", "no workflow"),
        ("given: { paused: [order] }", "E080", "cannot hold this run"),
    ] {
        let found = findings(&with_case(&[line, PAID]));
        let fits = |it: &String| it.starts_with(&format!("13 {code}")) && it.contains(words);
        assert!(found.len() == 1 && fits(&found[0]), "{line}: {found:#?}");
    }
}

#[test]
fn a_case_must_expect_something_that_can_happen() {
    for (expect, words) in [
        ("tier: gold", "a case needs `expect`"),
        ("expect: {}", "needs `status`"),
        ("expect: { status: done }", "one of `completed`"),
        (
            "expect: { status: refused, reason: { step: ownr } }",
            "did you mean `owner`?",
        ),
        (
            "expect: { status: completed, writes: [order: { id: A1 }] }",
            "reads are not listed",
        ),
        (
            "expect: { status: completed, writes: [pay: { id: A1 }] }",
            "`amount` is required",
        ),
        (
            "expect: { status: completed, writes: [{}] }",
            "exactly one tool",
        ),
    ] {
        let found = findings(&with_case(&[expect]));
        assert!(
            found.len() == 1 && found[0].contains(words),
            "{expect}: {found:#?}"
        );
    }
}

#[test]
fn a_file_has_from_one_case_to_a_thousand_each_with_its_own_name() {
    let of = |names: Vec<usize>| {
        let cases = names
            .iter()
            .map(|name| format!("  - {{ name: {name}, {PAID} }}\n"));
        findings(&format!("{HEAD}    {PAID}\n{}", String::from_iter(cases))).concat()
    };
    assert_eq!(of((1..1000).collect()), "");
    assert!(of((0..1000).collect()).contains("limit of 1000 cases"));
    assert!(of(vec![1, 1]).contains("two cases have this name"));
    assert!(findings("").concat().contains("needs `cases`"));
    assert!(findings("cases: []").concat().contains("has no cases"));
    let bare = findings(&format!("cases: [{{ name: a, {PAID} }}]")).concat();
    assert!(bare.contains("needs `workflow`") && bare.contains("needs `subject`"));
}
