//! A skill does not fit the versions in service.

use super::{Example, Rule, Weight};
use crate::Plan;
use crate::expr::shortened;
use crate::load::{Range, SkillDraft};
use crate::report::Report;
use crate::skill_set::{Candidate, version_of};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) const RULE: Rule = Rule {
    code: "E070",
    weight: Weight::Error,
    title: "A skill does not fit the versions in service",
    what: "`compatible_with` gives ranges of versions. That of the skill's workflow must hold \
        every version in `workflows/`, since a rollback can put any in service. That of \
        another skill must hold the one in service. A version that `skills.versions` names \
        must be there.",
    why: "The skill's instructions were written for other inputs or answers.",
    mend: "widen the range once the skill is tried with that version, or change the version",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
workflow: example
compatible_with: { example: '^2' }
---
",
    )]),
};

/// `serving` has the version of each skill in service, and `skills` the skipped ones too.
pub(crate) fn check(
    report: &mut Report,
    draft: &SkillDraft,
    plans: &[Arc<Plan>],
    skills: &BTreeSet<String>,
    serving: &BTreeMap<String, Option<String>>,
) {
    for Range { name, versions, at } in &draft.ranges {
        let found: Vec<_> = if draft.skill.workflow.as_ref() == Some(name) {
            plans.iter().map(|plan| Some(&plan.version)).collect()
        } else if skills.contains(name) {
            Vec::from_iter(serving.get(name).map(Option::as_ref))
        } else {
            let message = format!("`{}` is neither a skill nor its workflow", shortened(name));
            (draft.care).report(report, at.clone(), &message, "correct the name");
            continue;
        };
        for version in found {
            if !(version.and_then(|text| version_of(text))).is_some_and(|it| versions.matches(&it))
            {
                let version = version.map_or("without a version".to_owned(), |it| shortened(it));
                let message = format!("`{name}` {version} is outside `{versions}`");
                report.add(&RULE, at.clone(), message).help(RULE.mend);
            }
        }
    }
}

pub(crate) fn not_pinned(Candidate { report, draft, .. }: &mut Candidate, pinned: &str) {
    if let Some(draft) = draft {
        let message = format!(
            "interlock.yaml wants version `{}` of this skill, and no sound file has it",
            shortened(pinned)
        );
        (report.add(&RULE, draft.key("version"), message))
            .help("correct `skills.versions`, or add that version");
    }
}
