//! A skill with rights has a value that cannot be read.

use super::ignored_value;
use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Span;

pub(crate) const RULE: Rule = Rule {
    code: "E062",
    weight: Weight::Unreadable,
    title: "A skill with rights has a value that cannot be read",
    what: "In a skill that has a tool or a workflow, each of Interlock's keys must have a form \
        that [skills.md](skills.md) gives. In any other skill such a value is left out, with \
        [W011](#w011).",
    why: "What is left out may be what keeps the skill from starting, such as a message that \
        must not match.",
    mend: "write the value as the message says",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tools: [order.get]
priority: high
---
",
    )]),
};

/// What becomes of a value that cannot be read. Other hosts give their own meanings to keys such
/// as `priority`, and their skills have no rights here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Care {
    Strict,
    Lenient,
}

impl Care {
    pub fn of(has_rights: bool) -> Self {
        Self::Lenient.or_strict(has_rights)
    }

    pub fn or_strict(self, is_needed: bool) -> Self {
        if is_needed { Self::Strict } else { self }
    }

    pub fn report(self, report: &mut Report, at: Span, message: &str, help: &str) {
        let rule = match self {
            Self::Strict => &RULE,
            Self::Lenient => &ignored_value::RULE,
        };
        report.add(rule, at, message).help(help);
    }
}
