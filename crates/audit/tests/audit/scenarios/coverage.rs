//! The gates and branches that no case reaches.

use interlock_audit::scenario::Coverage;

use super::{PAID, project, run, sources, with_case};

fn gaps(cases: &[&[&str]]) -> Vec<String> {
    let mut coverage = Coverage::default();
    for lines in cases {
        run(&with_case(lines), project(), &mut coverage);
    }
    let reached = coverage.of(&project().versions["swap"][0], &sources());
    assert_eq!(reached.file, "workflows/swap.yaml");
    assert_eq!(reached.reached + reached.gaps.len(), reached.total);
    let gaps = reached.gaps.iter();
    gaps.map(|gap| format!("{} {}: {}", gap.line, gap.step, gap.missing))
        .collect()
}

#[test]
fn each_way_that_no_case_takes_is_named_with_its_line() {
    assert_eq!(
        gaps(&[&[PAID]]),
        [
            "14 owner: the gate refuses",
            "17 home: the gate refuses",
            "20 daily: the limit is reached",
            "22 agreed: its `if` is true",
            "23 agreed: the customer agrees",
            "23 agreed: the customer declines",
            "25 tell: its `if` is true",
            "29 review: its `if` is true",
            "30 review: it is approved",
            "30 review: it is rejected",
            "42 take: it is undone",
        ]
    );
}

#[test]
fn a_gate_that_refuses_as_a_call_is_told_from_that_call() {
    let (refused, gap) = (
        "expect: { status: refused }",
        "14 owner: the gate refuses".to_owned(),
    );
    assert!(gaps(&[&["replies: { order: { status: 404 } }", refused]]).contains(&gap));
    assert!(!gaps(&[&["subject: u2", refused]]).contains(&gap));
}

#[test]
fn a_failing_case_reaches_nothing() {
    assert_eq!(gaps(&[&["subject: u2", PAID]]), gaps(&[]));
}
