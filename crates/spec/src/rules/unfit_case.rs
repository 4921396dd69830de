//! A scenario's case does not fit the project.

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::{Node, Span};
use crate::{FieldError, Plan, Step};

pub(crate) const RULE: Rule = Rule {
    code: "E080",
    weight: Weight::Error,
    title: "A scenario's case does not fit the project",
    what: "A case names only versions, steps and limits that its workflow has. Its input passes \
        the workflow's `input`, each result passes its tool's `output`, and each write that it \
        expects passes its tool's `input`. Only `interlock test` reads scenario files, and it \
        gives the other codes for their keys, values, tools and workflows.",
    why: "Such a case would test something else than it says, or nothing.",
    mend: "correct the case, or bring it up to date with the workflow",
    example: Example::Scenario(
        "\
cases:
  - name: The order is read
    workflow: example
    subject: c-1
    input: { id: A1, ids: [], amount: 5 }
    expect: { status: refused, reason: { step: ordre } }
",
    ),
};

pub(crate) fn report(report: &mut Report, at: Span, message: &str, help: &str) {
    report.add(&RULE, at, message).help(help);
}

/// `kind` is what a message calls the steps that `fits` takes.
pub(crate) fn check_step(
    found: &mut Report,
    node: &Node,
    plan: &Plan,
    kind: &str,
    fits: impl Fn(&Step) -> bool,
) {
    let steps = plan.steps.iter().filter(|step| fits(step));
    let known = Vec::from_iter(steps.map(|step| step.id.as_str()));
    if let Some(id) = node.text().filter(|id| !known.contains(id)) {
        let message = format!(
            "`{}` is not among the {kind} of {}",
            shortened(id),
            plan.name
        );
        let help = found.suggest(id, kind, known);
        report(found, node.place(), &message, &help);
    }
}

/// Points each fault at its field, in the first of `places` that has it.
pub(crate) fn report_fields(
    found: &mut Report,
    places: &[&Node],
    faults: &[FieldError],
    what: &str,
    help: &str,
) {
    for fault in faults {
        let path = Vec::from_iter(
            fault
                .field
                .split(['.', '[', ']'])
                .filter(|it| !it.is_empty()),
        );
        let has_field = |node: &&&Node| path.first().is_some_and(|field| node.has(field));
        if let Some(node) = places.iter().find(has_field).or(places.first()) {
            let message = format!("{what}: {fault}");
            report(found, node.nearest(&path).place(), &message, help);
        }
    }
}
