//! A skill cannot be loaded with those that it needs.

use super::{Example, Rule, Weight};
use crate::MAX_LOADED_SKILLS;
use crate::load::SkillDraft;
use crate::report::Report;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const RULE: Rule = Rule {
    code: "E069",
    weight: Weight::Error,
    title: "A skill cannot be loaded with those that it needs",
    what: "With all that it needs, directly or not, a skill makes at most five. None of them \
        excludes another or itself, and there is a tier that they all serve.",
    why: "A skill is loaded with its dependencies or not at all, so this one would never be.",
    mend: "remove a dependency, or what keeps it apart",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
excludes: [orders]
---
",
    )]),
};

/// `foes` has each exclusion both ways.
pub(crate) fn check(
    report: &mut Report,
    draft: &SkillDraft,
    foes: &BTreeMap<String, BTreeSet<String>>,
) {
    let skill = &draft.skill;
    let together = || [&skill.name].into_iter().chain(&skill.dependencies);
    let foe_of = |name| together().find(|other| foes.get(name).is_some_and(|f| f.contains(*other)));
    let message = if skill.dependencies.len() >= MAX_LOADED_SKILLS {
        format!("with those that it needs, this skill makes more than {MAX_LOADED_SKILLS}")
    } else if let Some((one, other)) = together().find_map(|name| Some((name, foe_of(name)?))) {
        format!("`{one}` and `{other}` must be loaded together, and exclude each other")
    } else if skill.tiers.as_ref().is_some_and(BTreeSet::is_empty) {
        "no tier may use both this skill and all that it needs".to_owned()
    } else {
        return;
    };
    let key = match skill.dependencies.is_empty() {
        true => "excludes",
        false => "dependencies",
    };
    report.add(&RULE, draft.key(key), message).help(RULE.mend);
}
