//! A notification's `holds` names its result.

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Node;
use crate::{Expr, Tool};

pub(crate) const RULE: Rule = Rule {
    code: "E065",
    weight: Weight::Unreadable,
    title: "A notification's `holds` names its result",
    what: "On a tool with `effect: notify`, `holds` sees `args`, `caller` and `now`, but not \
        `result`.",
    why: "By the time there is a result the message has gone, and a refusal would only hide \
        that.",
    mend: "test `args`, or fill the argument in under `with`",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tools:
  support.page:
    holds: result.queue == 'open'
---
",
    )]),
};

pub(crate) fn check(report: &mut Report, tool: &Tool, node: &Node, holds: &Expr) {
    if tool.is_notify() && holds.uses("result") {
        let message = format!("`{}` has told someone before it has a `result`", tool.name);
        report.add(&RULE, node.place(), message).help(RULE.mend);
    }
}
