//! A skill needs one that only the host can choose.

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::Span;

pub(crate) const RULE: Rule = Rule {
    code: "W019",
    weight: Weight::Warning,
    title: "A skill needs one that only the host can choose",
    what: "One that it needs, directly or not, has `disable-model-invocation: true`. That then \
        holds for this skill too.",
    why: "Routing or a model could otherwise load the other by choosing this one.",
    mend: "add `disable-model-invocation: true`, or remove the dependency",
    example: Example::Skills(&[
        (
            "orders",
            "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
dependencies: [audit]
---
",
        ),
        (
            "audit",
            "\
---
name: audit
description: Go through the books.
disable-model-invocation: true
---
",
        ),
    ]),
};

pub(crate) fn report(report: &mut Report, needed: &str, at: &Span) {
    let message = format!(
        "only the host can choose `{}`, and so this skill too",
        shortened(needed)
    );
    report.add(&RULE, at.clone(), message).help(RULE.mend);
}
