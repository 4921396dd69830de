//! A write lacks the approval that its tool demands.

use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep, Write};
use crate::report::Report;
use crate::{Approvers, Diagnostic, StepIndex};

pub(crate) const RULE: Rule = Rule {
    code: "E045",
    weight: Weight::Error,
    title: "A write lacks the approval that its tool demands",
    what: "For each `approved_by`, an ancestor of the write must be an approval with that \
        role, at least that count, and no `if` but the write's own. `or_approved_by` demands no \
        approval; but if the write follows approvals of that role, one of them must have the \
        count.",
    why: "The interlock would refuse the write, perhaps after people had spent time \
        approving it.",
    mend: "add the approval before the write, or correct its `role`, `count` or `if`",
    example: Example::Steps(
        "\
- id: credit
  call: credit.grant
  with: { amount: \"${{ input.amount }}\" }
",
    ),
};

/// An `approved_by` or `or_approved_by` of a write, and the ancestors that answer it.
pub(super) struct Demand<'a> {
    approvers: &'a Approvers,
    entry: usize,
    key: &'static str,
    of_role: Vec<StepIndex>,
    /// Those with the count, and that are not skipped if the demand is made every time.
    pub adequate: Vec<StepIndex>,
}

pub(super) fn demands<'a>(draft: &Draft, write: &Write<'a>) -> Vec<Demand<'a>> {
    let mut demands = Vec::new();
    for (entry, requirement) in write.requires().iter().enumerate() {
        let always = requirement.approved_by.iter().map(|by| ("approved_by", by));
        // The approvals before a step are there for its own write, not for its undo.
        let fallback = requirement.or_approved_by.iter().filter(|_| !write.is_undo);
        for (key, approvers) in always.chain(fallback.map(|by| ("or_approved_by", by))) {
            let given = |at: &StepIndex| draft.steps[*at].approval().map(|a| &a.approvers);
            let ancestors = write.step.position.ancestors.ones();
            let of_role =
                ancestors.filter(|at| given(at).is_some_and(|by| by.role == approvers.role));
            let of_role: Vec<_> = of_role.collect();
            let adequate = (of_role.iter().copied())
                .filter(|at| given(at).is_some_and(|by| by.count >= approvers.count))
                .filter(|at| key != "approved_by" || !draft.may_lack(write.step, &draft.steps[*at]))
                .collect();
            demands.push(Demand {
                approvers,
                entry,
                key,
                of_role,
                adequate,
            });
        }
    }
    demands
}

pub(super) fn check(report: &mut Report, draft: &Draft) {
    let doubtful = draft.doubtful_approvals();
    let writes = draft.writes();
    for write in writes.filter(|write| write.step.position.ancestors.is_disjoint(&doubtful)) {
        for demand in demands(draft, &write)
            .iter()
            .filter(|d| d.adequate.is_empty())
        {
            let diagnostic = match demand.of_role.last() {
                Some(at) => inadequate(report, &write, &draft.steps[*at], demand.approvers),
                None if demand.key == "approved_by" => absent(report, &write, demand.approvers),
                None => continue,
            };
            let place = draft.requirement_place(&write, demand.entry, demand.key);
            diagnostic
                .also_in(
                    &draft.toolbox.path,
                    place,
                    format!("`{}` requires this", write.tool.name),
                )
                .path(draft.path(demand.of_role.last().copied(), write.at));
        }
    }
}

fn absent<'r>(report: &'r mut Report, write: &Write, wanted: &Approvers) -> &'r mut Diagnostic {
    let Approvers { role, count, .. } = wanted;
    report
        .add(
            &RULE,
            write.place(),
            format!("{} needs an approval by `{role}`", write.name()),
        )
        .label("no step before this asks for one")
        .help(format!(
            "add a step above `{}` with `approval: {{ role: {role}, count: {count} }}`",
            write.step.id
        ))
}

fn inadequate<'r>(
    report: &'r mut Report,
    write: &Write,
    step: &DraftStep,
    wanted: &Approvers,
) -> &'r mut Diagnostic {
    let (id, name, count) = (&step.id, write.name(), wanted.count);
    let diagnostic = if step
        .approval()
        .is_some_and(|given| given.approvers.count < count)
    {
        let message = format!("`{id}` asks for too few approvers: {name} needs {count}");
        report
            .add(
                &RULE,
                step.node.nearest(&["approval", "count"]).place(),
                message,
            )
            .help(format!("give this approval `count: {count}`"))
    } else {
        report
            .add(
                &RULE,
                step.place("if"),
                format!("`{id}` may be skipped, but {name} always needs it"),
            )
            .help(step.share_condition(write.step))
    };
    diagnostic.also(write.place(), "the write that relies on it")
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn after(approval: &str, entry: &str, write: &str) -> String {
        let steps = format!(
            "- {{ id: a, {approval} }}\n- {{ id: w, call: t, with: {{ id: x }}, {write} }}"
        );
        codes_in(&project(&requiring(entry), &steps))
    }

    #[test]
    fn approved_by_needs_role_count_and_certainty() {
        let entry = "{ approved_by: { role: boss, count: 2 } }";
        for (approval, write, expected) in [
            ("approval: { role: boss, count: 2 }", "", ""),
            ("approval: { role: boss, count: 3 }", "", ""),
            ("approval: { role: boss }", "", "E045"),
            ("approval: { role: clerk, count: 2 }", "", "E045"),
            (
                "approval: { role: boss, count: 2 }, if: input.amount > 1",
                "",
                "E045",
            ),
            (
                "approval: { role: boss, count: 2 }, if: input.amount > 1",
                "if: input.amount > 1",
                "",
            ),
            (
                "approval: { role: boss, count: 2 }, if: input.amount > 1",
                "if: has(steps.a)",
                "",
            ),
            ("approval: { role: boss, count: two }", "", "E006"),
        ] {
            assert_eq!(
                after(approval, entry, write),
                expected,
                "{approval} {write}"
            );
        }
    }

    #[test]
    fn or_approved_by_demands_none_but_wants_an_adequate_one() {
        let entry = "{ holds: false, or_approved_by: { role: boss, count: 2 } }";
        assert_eq!(after("let: 1", entry, ""), "");
        assert_eq!(after("approval: { role: clerk }", entry, ""), "");
        assert_eq!(
            after("approval: { role: boss, count: 2 }, if: false", entry, ""),
            ""
        );
        assert_eq!(after("approval: { role: boss }", entry, ""), "E045");
    }

    #[test]
    fn an_undo_needs_its_approval_too() {
        let step = "- { id: w, call: note.add, undo: { call: credit.grant, with: { amount: 1 } } }";
        assert_eq!(codes(step), "E045");
        assert_eq!(
            codes(&format!(
                "- {{ id: a, approval: {{ role: finance }} }}\n{step}"
            )),
            ""
        );
    }
}
