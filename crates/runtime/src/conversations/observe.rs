//! What conversations add to the metrics.

use interlock_freeform::Tally;
use interlock_skills::DenialKind;
use interlock_spec::Skill;
use metrics::{counter, gauge};
use strum::VariantArray;

use crate::Engine;

pub(super) fn count(tally: &Tally) {
    for (name, count) in [
        ("interlock_turns_total", tally.turns),
        ("interlock_messages_total", tally.messages),
        ("interlock_messages_refused_total", tally.refused),
        ("interlock_messages_asked_about_total", tally.asked),
        ("interlock_skill_fallbacks_total", tally.fallbacks),
        ("interlock_model_turns_total", tally.model_turns),
        ("interlock_prompt_tokens_total", tally.tokens.prompt),
        ("interlock_completion_tokens_total", tally.tokens.completion),
    ] {
        counter!(name).increment(count);
    }
    for (skill, count) in &tally.triggers {
        counter!("interlock_skill_triggers_total", "skill" => skill.clone()).increment(*count);
    }
    for (kind, count) in &tally.denials {
        counter!("interlock_denials_total", "kind" => kind.to_string()).increment(*count);
    }
    for (skill, uses) in &tally.uses {
        for (grant, count) in uses {
            counter!("interlock_permission_uses_total", "skill" => skill.clone(), "grant" => grant.clone()).increment(*count);
        }
    }
}

/// The names of its workflow and its tools, for any tier.
pub(crate) fn grants_of(skill: &Skill) -> impl Iterator<Item = &String> {
    let tools = skill.tools.iter().map(|permit| &permit.tool.tool().name);
    skill.workflow.iter().chain(tools)
}

impl Engine {
    /// Adds zero to the counters of every skill in force, so that what never happened has a series.
    pub fn declare_skill_counters(&self) {
        let mut nothing = Tally {
            denials: DenialKind::VARIANTS.iter().map(|kind| (*kind, 0)).collect(),
            ..Tally::default()
        };
        for (name, skill) in self.context.loaded().project.skills.iter() {
            nothing.triggers.insert(name.clone(), 0);
            let uses = grants_of(skill).map(|grant| (grant.clone(), 0));
            nothing.uses.insert(name.clone(), uses.collect());
        }
        count(&nothing);
    }

    /// A counter outlasts a skill that was removed, so these say what is in force. They are for a
    /// fresh recorder.
    pub fn set_skill_gauges(&self) {
        let project = &self.context.loaded().project;
        for (name, skill) in project.skills.iter() {
            let (origin, version) = (skill.origin.clone(), skill.version.clone());
            gauge!("interlock_skill_loaded", "skill" => name.clone(), "origin" => origin, "version" => version.unwrap_or_default()).set(1);
            for grant in grants_of(skill) {
                gauge!("interlock_permission_granted", "skill" => name.clone(), "grant" => grant.clone()).set(1);
            }
        }
        gauge!("interlock_skills_skipped").set(project.skipped_skills.len() as f64);
    }
}
