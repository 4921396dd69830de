//! A skill is hidden by another of its name.

use super::{Example, Rule, Weight};
use crate::SkillFile;
use crate::skill_set::Candidate;

pub(crate) const RULE: Rule = Rule {
    code: "W014",
    weight: Weight::Warning,
    title: "A skill is hidden by another of its name",
    what: "The project's skill takes the place of a library's. Of two copies, or two skills \
        without rights or restrictions, the first by path is used.",
    why: "An edit to the hidden file changes nothing.",
    mend: "remove or rename one, unless this is meant",
    example: Example::Skills(&[
        (
            "orders",
            "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
---
",
        ),
        (
            "old/orders",
            "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
---
",
        ),
    ]),
};

pub(crate) fn report(skill: &mut Candidate, winner: &SkillFile) {
    skill.report_name(
        &RULE,
        format!("`{}` is taken from {}", skill.name, winner.file.path),
    );
}
