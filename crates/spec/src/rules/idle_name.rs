//! A name in a skill has no effect.

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::Span;
use crate::{Catalogue, Permit};

pub(crate) const RULE: Rule = Rule {
    code: "W012",
    weight: Weight::Warning,
    title: "A name in a skill has no effect",
    what: "`tools` or `deny` names a tool that `tools.yaml` lacks, or `excludes` or another \
        host's `dependencies` a skill that is not there. Or a skill with a `workflow` lists tools, or `permissions` allows what the \
        skill does not have.",
    why: "It grants nothing, though its author may count on it. A skill with a workflow only \
        gathers that workflow's input, and `permissions` only sets bounds.",
    mend: "correct the name, or remove it",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
allowed-tools: Bash
---
",
    )]),
};

pub(crate) fn tool(report: &mut Report, name: &str, at: Span, tools: &Catalogue) {
    let help = report.suggest(name, "tools", tools.tools.keys().map(String::as_str));
    let message = format!(
        "there is no tool `{}`, so this has no effect",
        shortened(name)
    );
    report.add(&RULE, at, message).help(help);
}

pub(crate) fn skill(report: &mut Report, name: &str, at: Span) {
    let message = format!(
        "there is no skill `{}`, so this has no effect",
        shortened(name)
    );
    report.add(&RULE, at, message).help(RULE.mend);
}

pub(crate) fn permission(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "a permission sets a bound, and grants nothing")
        .help("list the tool in `tools`, or for a write name a `workflow`");
}

pub(crate) fn check_beside_workflow(report: &mut Report, permits: &[(Permit, Span)]) {
    if let Some((_, at)) = permits.first() {
        report
            .add(
                &RULE,
                at.clone(),
                "a skill with a `workflow` can call no tool",
            )
            .help("name a skill that has the tool in `dependencies`");
    }
}
