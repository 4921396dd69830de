//! A step is used before it has run.

use super::{Example, Rule, Weight};
use crate::StepIndex;
use crate::expr::Reference;
use crate::load::{Draft, Site};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E032",
    weight: Weight::Error,
    title: "A step is used before it has run",
    what: "`steps.ID` names an ancestor: a step that this one follows, directly or not. \
        That holds for `refusal` and under `has` too. An `undo` may also name its own step, \
        unless that has `for_each`.",
    why: "A step on a parallel branch may or may not have finished, so the answer would \
        depend on timing.",
    mend: "add the step to `needs`, or move it up",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: open
  needs: []
  gate: steps.order.state == 'open'
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    for (at, step) in draft.steps.iter().enumerate() {
        for (site, reference) in step.uses.iter().filter(|_| step.position.is_certain) {
            let Some(used) = draft.target(reference).filter(|used| !step.follows(*used)) else {
                continue;
            };
            let sees_reply = matches!(site, Site::Undo | Site::Until) && !step.node.has("for_each");
            if !(used == at && sees_reply) {
                complain(report, draft, at, used, *site, reference);
            }
        }
    }
}

fn complain(
    report: &mut Report,
    draft: &Draft,
    at: StepIndex,
    used: StepIndex,
    site: Site,
    reference: &Reference,
) {
    let (step, other) = (&draft.steps[at], &draft.steps[used]);
    let (id, name) = (&step.id, &other.id);
    let span = report.within(&reference.origin, &reference.range);
    if used == at {
        let help = match site {
            Site::Undo => "under `for_each`, the reply to undo is `result`",
            _ => "a step sees only the steps before it",
        };
        report
            .add(&RULE, span, format!("`{id}` uses its own result"))
            .help(help);
        return;
    }
    let (label, path, help) = match other.follows(at) {
        true => (
            format!("this comes after `{id}`"),
            draft.path(Some(at), used),
            format!("move `{name}` above `{id}`"),
        ),
        false => (
            format!("this runs in parallel with `{id}`"),
            draft.path(None, at),
            draft.add_need(at, used),
        ),
    };
    report
        .add(
            &RULE,
            span,
            format!("`{id}` uses `{name}`, which does not come before it"),
        )
        .also(other.place("id"), label)
        .path(path)
        .help(help);
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn later_parallel_and_own_results_are_refused() {
        assert_eq!(help(&format!("{OWNER}{GET}")), "move `order` above `owner`");
        let parallel = "- { id: a, needs: [], let: 1 }\n- { id: b, gate: has(steps.order) }";
        assert_eq!(
            help(&format!("{GET}{parallel}")),
            "write `needs: [a, order]` on `b`"
        );
        assert_eq!(
            codes(&GET.replace("call", "refusal: '${{ steps.order.state }}', call")),
            "E032"
        );
    }

    #[test]
    fn an_undo_sees_the_reply_that_it_undoes() {
        let undone = |more: &str, text: &str| {
            codes(&format!(
                "- {{ id: a, call: note.add, {more} undo: {{ call: note.add, with: {{ text: '{text}' }} }} }}"
            ))
        };
        let each = "for_each: input.ids, max: 2,";
        assert_eq!(
            undone(
                "if: input.amount > 1,",
                "${{ steps.a.note_id + result.note_id }}"
            ),
            ""
        );
        assert_eq!(undone(each, "${{ item + result.note_id }}"), "");
        assert_eq!(undone(each, "${{ steps.a[0].note_id }}"), "E032");
    }
}
