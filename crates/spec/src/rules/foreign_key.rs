//! A skill has a key that Interlock does not use.

use super::{Example, Rule, Weight};
use crate::expr::{closest, shortened};
use crate::grammar::{SKILL_KEYS, is_skill_key};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "W010",
    weight: Weight::Warning,
    title: "A skill has a key that Interlock does not use",
    what: "The key is neither of the Agent Skills format nor Interlock's. It is left out, and \
        grants nothing.",
    why: "It may be another host's, or a slip.",
    mend: "correct it or move it under `metadata`, or leave it for the other host",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
argument-hint: an order number
---
",
    )]),
};

pub(crate) fn check(report: &mut Report, tree: &Node) {
    let others = tree.entries().iter().filter(|(key, _)| !is_skill_key(key));
    for (key, node) in others {
        if !report.faults().is_within(&node.key) {
            let meant = closest(key, SKILL_KEYS).map(|meant| format!("did you mean `{meant}`?"));
            let message = format!("Interlock does not use `{}`", shortened(key));
            (report.add(&RULE, node.key.clone(), message))
                .help(meant.as_deref().unwrap_or(RULE.mend));
        }
    }
}
