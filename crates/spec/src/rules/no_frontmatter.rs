//! A SKILL.md has no frontmatter.

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Span;

pub(crate) const RULE: Rule = Rule {
    code: "E060",
    weight: Weight::Unreadable,
    title: "A SKILL.md has no frontmatter",
    what: "A SKILL.md begins with a line of `---`, then keys and values in YAML, then another \
        line of `---`.",
    why: "Without both lines, nothing tells the skill's restrictions from its instructions.",
    mend: "put the keys between two lines of `---`",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
",
    )]),
};

pub(crate) fn absent(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "this file does not begin with frontmatter")
        .help("begin it with a line of `---`, then `name` and `description`, then `---` again");
}

pub(crate) fn unclosed(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "this frontmatter is never closed")
        .help("add a line of `---`, not indented, after its last key");
}

pub(crate) fn without_keys(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "this frontmatter has no keys")
        .help("give `name` and `description`, each as `key: value` on a line of its own");
}
