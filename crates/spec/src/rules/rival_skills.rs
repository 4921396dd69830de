//! Two skills have one name.

use super::{Example, Rule, Weight};
use crate::SkillFile;
use crate::expr::shortened;
use crate::report::Report;
use crate::skill_set::Candidate;
use crate::yaml::Span;

pub(crate) const RULE: Rule = Rule {
    code: "E071",
    weight: Weight::Error,
    title: "Two skills have one name",
    what: "Files that share a `name` each have a `version` of their own. Otherwise none of them \
        loads, unless they are copies, or none has rights or restrictions. A file without a `name` \
        in a folder such as `orders-2.0.0` may be meant to share that of `orders`.",
    why: "The one that happened to be found first might allow more.",
    mend: "rename one, or give each its own `version`",
    example: Example::Skills(&[
        (
            "orders",
            "\
---
name: orders
description: Tell where an order is.
tools: [order.get]
---
",
        ),
        (
            "old/orders",
            "\
---
name: orders
description: Tell where an order is.
tiers: [agent]
---
",
        ),
    ]),
};

pub(crate) fn report(skill: &mut Candidate, other: &SkillFile) {
    skill.report_name(
        &RULE,
        format!("{} is also named `{}`", other.file.path, skill.name),
    );
}

pub(crate) fn unnamed(report: &mut Report, at: Span, meant: &str) {
    let message = format!(
        "this skill has no `name`, and may be a version of `{}`",
        shortened(meant)
    );
    (report.add(&RULE, at, message)).help("add `name`, at the start of a line");
}
