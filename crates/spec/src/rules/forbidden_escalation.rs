//! An approval escalates to a role that a tool does not accept.

use std::collections::{BTreeMap, BTreeSet};

use super::{Example, Rule, Weight};
use crate::load::{Draft, Write};
use crate::report::Report;
use crate::{Approvers, StepIndex};

pub(crate) const RULE: Rule = Rule {
    code: "E048",
    weight: Weight::Error,
    title: "An approval escalates to a role that a tool does not accept",
    what: "Where an approval covers a write whose tool names its role in `approved_by` or \
        `or_approved_by`, it may `escalate` only to the role that the tool gives there as \
        `escalate_to`.",
    why: "Otherwise any workflow could waive the tool's rule, by escalating at once to a role \
        of its own choice. The interlock would refuse the write.",
    mend: "add `escalate_to` to the tool's demand, or remove `escalate`",
    example: Example::Steps(
        "\
- id: review
  approval:
    role: finance
    escalate: { role: manager, after: 12h }
- id: credit
  call: credit.grant
  with: { amount: \"${{ input.amount }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    let writes: BTreeMap<_, _> = draft.writes().map(|w| ((w.at, w.is_undo), w)).collect();
    for (at, step) in draft.steps.iter().enumerate() {
        let Some(approval) = step.approval() else {
            continue;
        };
        let role = &approval.approvers.role;
        // An escalation to the same role has drawn its own error.
        if let Some(to) = approval.escalation.as_ref().filter(|to| to.role != *role) {
            let covered = approval.covers.iter();
            let covered = covered.filter_map(|covered| writes.get(&(covered.step, covered.undo)));
            let mut tools = BTreeSet::new();
            for write in covered.filter(|write| tools.insert(&write.tool.name)) {
                check_write(report, draft, at, write, role, &to.role);
            }
        }
    }
}

fn check_write(
    report: &mut Report,
    draft: &Draft,
    approval: StepIndex,
    write: &Write,
    role: &str,
    second: &str,
) {
    let forbids = |by: &Approvers| by.role == role && by.escalate_to.as_deref() != Some(second);
    let forbidding: Vec<_> = demands(write).filter(|(_, _, by)| forbids(by)).collect();
    let Some((_, key, demand)) = forbidding.first() else {
        return;
    };
    let tool = &write.tool.name;
    let named = draft.steps[approval]
        .node
        .nearest(&["approval", "escalate", "role"]);
    let message = format!("`{tool}` does not let `{second}` approve in place of `{role}`");
    let diagnostic = report
        .add(&RULE, named.place(), message)
        .also(write.place(), "the approval covers this write")
        .path(draft.path(Some(approval), write.at))
        .help(mend(key, demand, second));
    for (entry, key, _) in forbidding {
        let place = draft.requirement_place(write, entry, key);
        diagnostic.also_in(
            &draft.toolbox.path,
            place,
            format!("`{tool}` requires this"),
        );
    }
}

/// Each with its place in `requires`, and its key.
fn demands<'a>(
    write: &Write<'a>,
) -> impl Iterator<Item = (usize, &'static str, &'a Approvers)> + use<'a> {
    write
        .requires()
        .iter()
        .enumerate()
        .flat_map(|(entry, requirement)| {
            let keys = [
                ("approved_by", &requirement.approved_by),
                ("or_approved_by", &requirement.or_approved_by),
            ];
            keys.into_iter()
                .filter_map(move |(key, by)| Some((entry, key, by.as_ref()?)))
        })
}

fn mend(key: &str, demand: &Approvers, second: &str) -> String {
    let role = &demand.role;
    let count = match demand.count {
        1 => String::new(),
        count => format!(" count: {count},"),
    };
    let here = match &demand.escalate_to {
        Some(allowed) => format!("escalate to `{allowed}`"),
        None => "remove `escalate`".to_owned(),
    };
    format!("{here}, or give the tool `{key}: {{ role: {role},{count} escalate_to: {second} }}`")
}

#[cfg(test)]
mod tests {
    use crate::Sources;
    use crate::testing::*;

    const REVIEW: &str =
        "- { id: a, approval: { role: clerk, escalate: { role: boss, after: 1h } } }\n";
    const WRITE: &str = "- { id: w, call: t, with: { id: x } }\n";

    fn escalating(entries: &str) -> Sources {
        project(&requiring(entries), &format!("{REVIEW}{WRITE}"))
    }

    #[test]
    fn every_demand_for_the_role_must_allow_it() {
        let allowed = "{ approved_by: { role: clerk, escalate_to: boss } }";
        for (entries, expected) in [
            ("", ""),
            (allowed, ""),
            ("{ approved_by: clerk }", "E048"),
            (
                "{ approved_by: { role: clerk, escalate_to: owner } }",
                "E048",
            ),
            ("{ holds: true, or_approved_by: clerk }", "E048"),
            (
                "{ holds: true, or_approved_by: { role: clerk, escalate_to: boss } }",
                "",
            ),
            ("{ holds: true, or_approved_by: other }", ""),
            (
                &format!("{allowed}, {{ holds: true, or_approved_by: clerk }}"),
                "E048",
            ),
        ] {
            assert_eq!(codes_in(&escalating(entries)), expected, "{entries}");
        }
    }

    #[test]
    fn an_undo_counts_and_an_earlier_write_does_not() {
        let tool = requiring("{ holds: true, or_approved_by: clerk }");
        let undone = "- { id: n, call: note.add, undo: { call: t, with: { id: x } } }";
        assert_eq!(
            codes_in(&project(&tool, &format!("{REVIEW}{undone}"))),
            "E048"
        );
        assert_eq!(codes_in(&project(&tool, &format!("{WRITE}{REVIEW}"))), "");
    }

    #[test]
    fn the_finding_shows_both_files_and_a_mend_that_works() {
        let sources = escalating("{ approved_by: clerk }");
        let shown = rendered(&sources);
        assert!(
            shown.contains("workflows/example.yaml:8:") && shown.contains("tools.yaml:"),
            "{shown}"
        );
        let help = only_in(&sources).help.unwrap();
        let mend = help.rsplit('`').nth(1).unwrap();
        assert_eq!(codes_in(&escalating(&format!("{{ {mend} }}"))), "");
    }
}
