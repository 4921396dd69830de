//! An approval cannot see the arguments that it approves.

use fixedbitset::FixedBitSet;

use super::missing_approval::demands;
use super::{Example, Rule, Weight};
use crate::StepIndex;
use crate::load::{Draft, DraftStep, Write};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E046",
    weight: Weight::Error,
    title: "An approval cannot see the arguments that it approves",
    what: "An approval covers a later write if the write's `with` and `for_each` use only \
        steps from before the approval. The first write after an approval must be covered by \
        some approval, and a write whose tool names a role must be covered by an approval of \
        that role, if it follows any. A write or another approval in between counts only if it \
        cannot be skipped when the approval and this write both run.",
    why: "An approval is for exact arguments. Nobody can approve an amount that has not \
        been worked out yet.",
    mend: "move the steps that the arguments use above the approval, or add a second \
        approval if they come of a write that the first one guards",
    example: Example::Steps(
        "\
- id: review
  approval: { role: finance }
- id: half
  let: input.amount / 2
- id: credit
  call: credit.grant
  with: { amount: \"${{ steps.half }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    let approvals = draft.steps_where(|step| step.approval().is_some());
    let (doubtful, timed) = (draft.doubtful_approvals(), draft.timed_values());
    for write in draft.writes() {
        let ancestors = &write.step.position.ancestors;
        let is_blind = |at: &StepIndex| !covers(&draft.steps[*at], &write);
        let relied_on = demands(draft, &write)
            .into_iter()
            .map(|demand| demand.adequate);
        let by_tool = relied_on.filter(|group| group.iter().all(is_blind));
        let by_tool = by_tool.filter_map(|group| group.last().copied()).next();
        let by_order = || approval_of_nothing(draft, &write, &approvals & ancestors);
        if let Some(at) = by_tool
            .or_else(by_order)
            .filter(|_| ancestors.is_disjoint(&doubtful))
        {
            complain(report, draft, &write, at, &timed);
        }
    }
}

/// An approval that may lead straight to the write in a run where no approval shows it.
fn approval_of_nothing(draft: &Draft, write: &Write, approvals: FixedBitSet) -> Option<StepIndex> {
    let (seeing, blind): (Vec<_>, Vec<_>) = approvals
        .ones()
        .partition(|at| covers(&draft.steps[*at], write));
    blind.into_iter().filter(|_| !write.is_undo).rfind(|at| {
        let steps_in =
            |other: &StepIndex| draft.runs_with(&draft.steps[*other], &draft.steps[*at], write);
        !seeing.iter().any(steps_in) && draft.may_come_first(*at, write)
    })
}

/// Whether moving this step above the approval would take a write along.
fn brings_a_write(draft: &Draft, used: StepIndex, approval: StepIndex) -> bool {
    let moved = draft.steps[used].position.ancestors.ones().chain([used]);
    moved
        .map(|at| &draft.steps[at])
        .any(|step| step.is_write() && step.follows(approval))
}

fn second_approval(first: &DraftStep, used: &DraftStep, write: &Write) -> String {
    let approvers = first.approval().map(|approval| &approval.approvers);
    let body = approvers.map(|by| format!("role: {}, count: {}", by.role, by.count));
    format!(
        "add a second `approval: {{ {} }}` between `{}` and `{}`",
        body.unwrap_or_default(),
        used.id,
        write.step.id
    )
}

fn covers(step: &DraftStep, write: &Write) -> bool {
    let wanted = (write.at, write.is_undo);
    step.covers()
        .binary_search_by_key(&wanted, |c| (c.step, c.undo))
        .is_ok()
}

fn complain(report: &mut Report, draft: &Draft, write: &Write, at: StepIndex, timed: &FixedBitSet) {
    let approval = &draft.steps[at];
    let Some(reference) = draft.unknown_to(approval, write, timed) else {
        return;
    };
    let span = report.within(&reference.origin, &reference.range);
    if report.faults().is_within(&span) {
        return;
    }
    let id = &approval.id;
    let help = match draft.target(reference).filter(|used| *used != write.at) {
        None => "an undo that needs approval cannot use the reply to its write".to_owned(),
        Some(used) if used == at => format!("leave `steps.{id}` out of the arguments"),
        Some(used) if approval.follows(used) => {
            format!("guard this with `has(steps.{})`", draft.steps[used].id)
        }
        Some(used) if brings_a_write(draft, used, at) => {
            second_approval(approval, &draft.steps[used], write)
        }
        Some(used) if draft.steps[used].follows(at) => {
            format!("move `{}` above `{id}`", draft.steps[used].id)
        }
        Some(used) => draft.add_need(at, used),
    };
    report
        .add(
            &RULE,
            span,
            format!(
                "`{id}` would approve {} without seeing its arguments",
                write.name()
            ),
        )
        .label(format!("this is not known yet at `{id}`"))
        .also(approval.place("id"), "people decide here")
        .path(draft.path(Some(at), write.at))
        .help(help);
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const REVIEW: &str = "- { id: review, approval: { role: finance } }\n";
    const TEXT: &str = "- { id: text, let: input.id }\n";
    const NOTE: &str = "- { id: note, call: note.add, with: { text: '${{ steps.text }}' } }\n";
    const FIRST: &str = "- { id: first, call: note.add }\n";

    #[test]
    fn the_first_write_after_an_approval_is_covered() {
        assert_eq!(codes(&[TEXT, REVIEW, NOTE].concat()), "");
        assert_eq!(
            help(&[REVIEW, TEXT, NOTE].concat()),
            "move `text` above `review`"
        );
        assert_eq!(codes(&[REVIEW, FIRST, TEXT, NOTE].concat()), "");
        let second = "- { id: second, approval: { role: other } }\n";
        assert_eq!(codes(&[REVIEW, TEXT, second, NOTE].concat()), "");
        let each = "- { id: note, call: note.add, for_each: '[steps.text]', max: 1 }";
        assert_eq!(codes(&[REVIEW, TEXT, each].concat()), "E046");
    }

    #[test]
    fn a_step_between_counts_only_if_it_is_sure_to_run() {
        let under = |step: &str, test: &str| match test {
            "" => step.to_owned(),
            _ => step.replacen(", ", &format!(", if: {test}, "), 1),
        };
        let (big, late) = ("input.amount > 1", "now > timestamp(input.id)");
        for between in [FIRST, "- { id: first, approval: { role: other } }\n"] {
            for (review, first, note, expected) in [
                ("", big, "", "E046"),
                ("", big, "input.amount > 2", "E046"),
                ("", late, late, "E046"),
                ("", big, big, ""),
                ("", big, "has(steps.first)", ""),
                (big, big, "", ""),
                (big, "has(steps.review)", "", ""),
            ] {
                let steps = [(REVIEW, review), (TEXT, ""), (between, first), (NOTE, note)];
                let steps = steps.map(|(step, test)| under(step, test)).concat();
                assert_eq!(codes(&steps), expected, "{steps}");
            }
        }
    }

    #[test]
    fn no_mend_moves_a_write_above_its_approval() {
        let credit = "- { id: w, call: t, with: { id: '${{ steps.text }}' } }";
        let tools = requiring("{ approved_by: finance }");
        let is_write = "- { id: text, call: note.add }\n";
        for (between, credit) in [
            ([FIRST, TEXT].concat(), credit.to_owned()),
            (is_write.to_owned(), credit.replace("text", "text.note_id")),
        ] {
            let found = only_in(&project(&tools, &[REVIEW, &between, &credit].concat()));
            assert_eq!(
                found.help.unwrap(),
                "add a second `approval: { role: finance, count: 1 }` between `text` and `w`"
            );
            let second = REVIEW.replace("review", "second");
            let mended = [REVIEW, &between, &second, &credit].concat();
            assert_eq!(codes_in(&project(&tools, &mended)), "");
        }
        assert_eq!(
            help(&[FIRST, REVIEW, TEXT, NOTE].concat()),
            "move `text` above `review`"
        );
    }

    #[test]
    fn a_later_write_is_covered_if_its_tool_names_the_role() {
        let write = "- { id: w, call: t, with: { id: '${{ steps.first.note_id }}' } }";
        for entry in [
            "{ approved_by: finance }",
            "{ holds: false, or_approved_by: finance }",
        ] {
            assert_eq!(
                codes_in(&project(
                    &requiring(entry),
                    &[REVIEW, FIRST, write].concat()
                )),
                "E046"
            );
        }
        let undone =
            "- { id: w, call: note.add, undo: { call: t, with: { id: '${{ result.note_id }}' } } }";
        let tools = requiring("{ approved_by: finance }");
        assert_eq!(
            codes_in(&project(&tools, &[REVIEW, undone].concat())),
            "E046"
        );
    }

    #[test]
    fn a_value_that_may_be_skipped_is_known_only_with_the_condition() {
        let steps = |condition| {
            let text = TEXT.replace("let", "if: input.amount > 1, let");
            let note = NOTE.replace("call", &format!("if: {condition}, call"));
            codes(&[&text, REVIEW, &note].concat())
        };
        assert_eq!(steps("input.amount > 1"), "");
        assert_eq!(steps("input.amount > 1 && steps.review"), "E046");
    }

    #[test]
    fn a_step_that_is_no_ancestor_is_reported_once() {
        assert_eq!(codes(&[REVIEW, NOTE, TEXT].concat()), "E032");
    }
}
