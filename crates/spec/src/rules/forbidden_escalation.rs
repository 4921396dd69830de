//! An approval escalates to a role that a tool does not accept.

use std::collections::BTreeSet;

use super::{Example, Rule, Weight};
use crate::Approvers;
use crate::load::{Draft, Write};
use crate::report::Report;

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
    let writes: Vec<_> = draft.writes().collect();
    for (at, step) in draft.steps.iter().enumerate() {
        let Some(approval) = step.approval() else {
            continue;
        };
        let role = &approval.approvers.role;
        // An escalation to the same role has drawn its own error.
        let Some(second) = approval
            .escalation
            .as_ref()
            .map(|to| &to.role)
            .filter(|to| *to != role)
        else {
            continue;
        };
        let covered = approval.covers.iter().filter_map(|covered| {
            let found =
                writes.binary_search_by_key(&(covered.step, covered.undo), |w| (w.at, w.is_undo));
            writes.get(found.ok()?)
        });
        let mut reported = BTreeSet::new();
        for write in covered {
            let forbids =
                |by: &Approvers| by.role == *role && by.escalate_to.as_ref() != Some(second);
            let mut forbidding = demands(write).filter(|(_, _, by)| forbids(by));
            let Some(first) = forbidding
                .next()
                .filter(|_| reported.insert(&write.tool.name))
            else {
                continue;
            };
            let tool = &write.tool.name;
            let place = step.node.nearest(&["approval", "escalate", "role"]).place();
            let message = format!("`{tool}` does not let `{second}` approve in place of `{role}`");
            let diagnostic = report
                .add(&RULE, place, message)
                .also(write.place(), "the approval covers this write")
                .path(draft.path(Some(at), write.at))
                .help(mend(first.1, first.2, second));
            for (entry, key, _) in [first].into_iter().chain(forbidding) {
                let place = draft.requirement_place(write, entry, key);
                diagnostic.also_in(
                    &draft.toolbox.path,
                    place,
                    format!("`{tool}` requires this"),
                );
            }
        }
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
