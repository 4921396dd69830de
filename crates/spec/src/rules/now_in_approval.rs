//! An approval or confirmation depends on the time.

use fixedbitset::FixedBitSet;

use super::{Example, Rule, Weight};
use crate::expr::Reference;
use crate::load::{Draft, DraftStep, Site};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E047",
    weight: Weight::Error,
    title: "An approval or confirmation depends on the time",
    what: "`now` may not appear in an approval's `show`, or in the arguments of a write \
        that relies on an approval, whether directly or through `let` steps. A write relies on \
        one if its tool names the role, or if it may be the first write after it. Any other \
        write that uses `now` is left off the card. All this holds of a `confirm` too.",
    why: "These are worked out again after the wait. They would have changed, so the \
        approval would be asked for again and again.",
    mend: "use a time from the input or from a read, or let the backend set it",
    example: Example::Steps(
        "\
- id: review
  approval: { role: support }
- id: note
  call: note.add
  with: { text: \"Approved at ${{ now }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    let clock_values = draft.clock_values();
    let mut covered_by = vec![[None; 2]; draft.steps.len()];
    for step in &draft.steps {
        for covered in step.covers() {
            covered_by[covered.step][usize::from(covered.undo)] = Some(step);
        }
        for reference in step.references(&[Site::Show]) {
            check_one(report, draft, step, reference, &clock_values);
        }
    }
    for write in draft.writes() {
        if let Some(approval) = covered_by[write.at][usize::from(write.is_undo)] {
            for reference in write.references() {
                check_one(report, draft, approval, reference, &clock_values);
            }
        }
    }
}

fn check_one(
    report: &mut Report,
    draft: &Draft,
    approval: &DraftStep,
    reference: &Reference,
    clock_values: &FixedBitSet,
) {
    if !draft.reads_clock(reference, clock_values) {
        return;
    }
    let span = report.within(&reference.origin, &reference.range);
    let diagnostic = report
        .add(
            &RULE,
            span,
            format!("what `{}` approves depends on `now`", approval.id),
        )
        .label("this changes while the run waits")
        .also(
            approval.place("id"),
            "so this would be asked for again each time",
        )
        .help(RULE.mend);
    if let Some(value) = draft.target(reference) {
        diagnostic.also(draft.steps[value].place("let"), "this depends on `now`");
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const LETS: &str = "- { id: a, let: now }\n- { id: b, let: string(steps.a) }\n";
    const NOTE: &str = "- { id: note, call: note.add, with: { text: '${{ steps.b }}' } }\n";
    const REVIEW: &str = "- { id: review, approval: { role: x } }\n";

    #[test]
    fn it_is_found_through_values() {
        assert_eq!(codes(&[LETS, REVIEW, NOTE].concat()), "E047");
        for shown in ["now", "steps.b"] {
            let review = REVIEW.replace(
                "role",
                &format!("show: {{ at: '${{{{ {shown} }}}}' }}, role"),
            );
            assert_eq!(codes(&[LETS, &review].concat()), "E047");
        }
    }

    #[test]
    fn a_later_write_may_use_it_unless_it_relies_on_the_approval() {
        let pay = "- { id: pay, call: note.add }\n";
        assert_eq!(codes(&[LETS, REVIEW, pay, NOTE].concat()), "");
        let maybe = pay.replace("call", "if: input.amount > 1, call");
        assert_eq!(codes(&[LETS, REVIEW, &maybe, NOTE].concat()), "E047");
        let later = "- { id: w, call: t, with: { id: '${{ steps.b }}' } }";
        for (entry, expected) in [
            ("{ approved_by: x }", "E047"),
            ("{ holds: false, or_approved_by: x }", "E047"),
            ("{ holds: false, or_approved_by: y }", ""),
        ] {
            let sources = project(&requiring(entry), &[LETS, REVIEW, pay, later].concat());
            assert_eq!(codes_in(&sources), expected, "{entry}");
        }
    }

    #[test]
    fn a_confirmation_is_held_to_it_too() {
        assert_eq!(codes(&[LETS, CONFIRM, NOTE].concat()), "E047");
        let timed = CONFIRM.replace("{}", "{ show: { at: '${{ now }}' } }");
        assert_eq!(codes(&(timed + "- { id: w, call: note.add }")), "E047");
    }

    #[test]
    fn it_is_free_elsewhere() {
        assert_eq!(codes(&[LETS, NOTE, REVIEW].concat()), "");
        assert_eq!(
            codes(
                &[
                    LETS,
                    &REVIEW.replace("approval", "if: now > steps.a, approval")
                ]
                .concat()
            ),
            ""
        );
    }
}
