//! A step that may be skipped is used unguarded.

use std::collections::BTreeSet;

use super::{Example, Rule, Weight};
use crate::expr::Reference;
use crate::load::{Draft, DraftStep};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E033",
    weight: Weight::Error,
    title: "A step that may be skipped is used unguarded",
    what: "A step with `if` has no result when it is skipped. It may be used under \
        `has(steps.ID)`, in the same expression or in the user's `if`, or by a step whose `if` \
        includes each `&&` part of its own. An `if` that uses `now` cannot be shared in that \
        way, because the time moves on.",
    why: "The expression would fail just those runs that skip the step, which tests easily \
        miss.",
    mend: "test `has(steps.ID)` first, or give both steps the same `if`",
    example: Example::Steps(
        "\
- id: order
  if: input.amount > 100
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: open
  gate: steps.order.state == 'open'
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    let unguarded = |reference: &Reference| {
        draft
            .target(reference)
            .filter(|_| !reference.only_has && !reference.guarded)
    };
    for step in &draft.steps {
        // One guard in its `if` mends all of a step's uses.
        let mut judged = BTreeSet::new();
        for (_, reference) in &step.uses {
            let used = unguarded(reference).filter(|used| step.follows(*used));
            let used = used.filter(|used| judged.insert(*used));
            let used = used.map(|used| &draft.steps[used]);
            if let Some(used) = used.filter(|used| draft.may_lack(step, used)) {
                let help = format!(
                    "put `has(steps.{})` in the `if` of `{}`, or before this in the expression",
                    used.id, step.id
                );
                complain(report, reference, used, help);
            }
        }
    }
    for reference in draft.output_references() {
        let used = unguarded(reference).map(|used| &draft.steps[used]);
        if let Some(used) = used.filter(|used| used.condition.is_some()) {
            let help = format!(
                "write `\"${{{{ has(steps.{}) ? … : null }}}}\"`, with the quotes",
                used.id
            );
            complain(report, reference, used, help);
        }
    }
}

fn complain(report: &mut Report, reference: &Reference, used: &DraftStep, help: String) {
    let span = report.within(&reference.origin, &reference.range);
    report
        .add(
            &RULE,
            span,
            format!(
                "`{}` may have been skipped, and then has no result",
                used.id
            ),
        )
        .also(used.place("if"), "it is skipped unless this is true")
        .help(help);
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn after(condition: &str, rest: &str) -> String {
        codes(&format!(
            "- {{ id: a, if: \"{condition}\", let: 1 }}\n{rest}"
        ))
    }

    #[test]
    fn a_guard_or_the_same_condition_makes_it_usable() {
        for (keys, expected) in [
            ("gate: has(steps.a) && steps.a > 0", ""),
            ("gate: '!has(steps.a) || steps.a > 0'", ""),
            ("gate: has(steps.a) || steps.a > 0", "E033"),
            ("if: has(steps.a), let: steps.a", ""),
            ("if: '!has(steps.a)', let: steps.a", "E033"),
            (
                "if: (input.amount>1) && input.id != '' && true, let: steps.a",
                "",
            ),
            ("if: input.amount > 1, let: steps.a", "E033"),
            (
                "if: input.amount > 1 || input.id != '', let: steps.a",
                "E033",
            ),
            ("gate: steps.a > 1 && steps.a < 9", "E033"),
            ("gate: true, refusal: '${{ steps.a }}'", "E033"),
        ] {
            let step = format!("- {{ id: b, {keys} }}");
            assert_eq!(
                after("input.id != '' && input.amount > 1", &step),
                expected,
                "{keys}"
            );
        }
    }

    #[test]
    fn the_same_condition_on_the_clock_proves_nothing() {
        let early = "now < timestamp('2030-01-01T00:00:00Z')";
        assert_eq!(
            after(
                early,
                &format!("- {{ id: b, if: \"{early}\", let: steps.a }}")
            ),
            "E033"
        );
    }

    #[test]
    fn output_needs_a_guard() {
        assert_eq!(after("true", "output: ${{ steps.a }}"), "E033");
        assert_eq!(
            after("true", "output: '${{ has(steps.a) ? steps.a : null }}'"),
            ""
        );
    }
}
