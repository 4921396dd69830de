//! A skill has no examples.

use super::{Example, Rule, Weight};
use crate::load::SkillDraft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "W018",
    weight: Weight::Warning,
    title: "A skill has no examples",
    what: "A skill that routing may choose gives `examples` of what customers write.",
    why: "Routing then has only its name, description and triggers, and customers seldom use \
        those words.",
    mend: "add twenty or so, in each language that your customers write",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
---
",
    )]),
};

pub(crate) fn check(report: &mut Report, draft: &SkillDraft) {
    let skill = &draft.skill;
    if skill.cues.examples.is_empty() && !skill.is_by_name_only {
        let message = format!("`{}` has no `examples`", skill.name);
        report
            .add(&RULE, draft.key("name"), message)
            .help(RULE.mend);
    }
}
