//! A skill needs one that is not there.

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::Span;
use std::collections::BTreeSet;

pub(crate) const RULE: Rule = Rule {
    code: "E067",
    weight: Weight::Error,
    title: "A skill needs one that is not there",
    what: "Each name in `dependencies` is a skill of the project or of a library. A skill that \
        needs a skipped one is skipped too, without a finding of its own.",
    why: "Its instructions count on the other's tools, and it serves only the tiers that the \
        other does.",
    mend: "correct the name, or add the skill",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
dependencies: [parcels]
---
",
    )]),
};

pub(crate) fn report(report: &mut Report, name: &str, at: &Span, skills: &BTreeSet<String>) {
    let help = report.suggest(name, "skills", skills.iter().map(String::as_str));
    let message = format!("there is no skill `{}`", shortened(name));
    report.add(&RULE, at.clone(), message).help(help);
}
