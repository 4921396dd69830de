//! A skill needs one that is not there.

use super::idle_name;
use super::unclear_value::Care;
use super::{Example, Rule, Weight};
use crate::expr::{closest, shortened};
use crate::grammar::is_further_key;
use crate::load::SkillDraft;
use crate::report::Report;
use crate::yaml::Span;
use std::collections::BTreeSet;

pub(crate) const RULE: Rule = Rule {
    code: "E067",
    weight: Weight::Error,
    title: "A skill needs one that is not there",
    what: "Each name in `dependencies` is a skill of the project or of a library. A skill that \
        needs a skipped one is skipped too, without a finding of its own. Other hosts list \
        software here, so a name that is far from every skill's draws only [W012](#w012) if the \
        skill has no tool, needs no skill that is there, and has no key beyond the Agent Skills \
        format but `version` and `dependencies`.",
    why: "Its instructions count on the other's tools, and it serves only the tiers that the \
        other does.",
    mend: "correct the name, or add the skill",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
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

/// Whether nothing shows that the file was written for Interlock.
pub(crate) fn may_be_software(draft: &SkillDraft, skills: &BTreeSet<String>) -> bool {
    let is_ours = |key: &str| is_further_key(key) && !matches!(key, "version" | "dependencies");
    draft.care == Care::Lenient
        && !draft.tree.keys().any(is_ours)
        && draft.skill.dependencies.is_disjoint(skills)
}

/// For a name that may be software's. `own` is that of the skill that lists it.
pub(crate) fn doubt(
    found: &mut Report,
    name: &str,
    at: &Span,
    own: &str,
    skills: &BTreeSet<String>,
) {
    let others = skills
        .iter()
        .map(String::as_str)
        .filter(|other| *other != own);
    match closest(name, others) {
        Some(_) => report(found, name, at, skills),
        None => idle_name::skill(found, name, at.clone()),
    }
}
