//! A skill's `tools` name a write.

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Span;

pub(crate) const RULE: Rule = Rule {
    code: "E063",
    weight: Weight::Unreadable,
    title: "A skill's `tools` name a write",
    what: "`tools` and `allowed-tools` name only tools whose `effect` is `read` or `notify`.",
    why: "A model never performs a write. It proposes a workflow, which checks and makes it.",
    mend: "remove the tool, and name a workflow that calls it in `workflow`",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tools: [order.cancel]
---
",
    )]),
};

pub(crate) fn report(report: &mut Report, tool: &str, at: Span) {
    let message = format!("`{tool}` is a write, and only a workflow can call one");
    report.add(&RULE, at, message).help(RULE.mend);
}
