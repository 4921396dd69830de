//! All that a conversation may draw on. Of a write it holds the name, and of a workflow the input.

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::Digest;
use interlock_spec::{Catalogue, Fields, Plan, Settings, Skill, Skills};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Manifest;
use crate::names::Names;
use crate::offers::BUILT_IN;

#[derive(Debug)]
pub struct Shelf {
    /// Of `manifest`.
    pub digest: Digest,
    /// A `Manifest`, as the journal keeps it.
    pub manifest: String,
    pub has_model: bool,
    pub(crate) skills: Arc<Skills>,
    /// Some skill did not load, and its masks are not known.
    pub(crate) is_incomplete: bool,
    pub(crate) persona: Option<String>,
    pub(crate) constraints: Vec<String>,
    pub(crate) legacy_prompt: Option<String>,
    pub(crate) workflows: BTreeMap<String, Workflow>,
    /// What a model would call each tool of the catalogue, offered or not.
    pub(crate) tool_names: BTreeMap<String, String>,
    pub(crate) taken_names: Names,
}

#[derive(Debug)]
pub(crate) struct Workflow {
    pub tool_name: String,
    pub input: Fields,
}

/// Which file a skill was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SkillMark {
    pub name: String,
    /// `project`, or the name of a library.
    pub origin: String,
    pub version: Option<String>,
    pub digest: Digest,
}

impl SkillMark {
    pub fn of(skill: &Skill) -> Self {
        Self {
            name: skill.name.clone(),
            origin: skill.origin.clone(),
            version: skill.version.clone(),
            digest: Digest::of([&skill.source]),
        }
    }
}

impl Shelf {
    pub fn new<'a>(
        skills: Arc<Skills>,
        is_incomplete: bool,
        settings: &Settings,
        catalogue: &Catalogue,
        plans: impl IntoIterator<Item = &'a Arc<Plan>>,
    ) -> Self {
        let plans = Vec::from_iter(plans.into_iter().cloned());
        let marked = |skill: &Arc<Skill>| (SkillMark::of(skill), skill.references.clone());
        let manifest = Manifest {
            catalogue: Digest::of([&catalogue.source]),
            workflows: Vec::from_iter(plans.iter().map(|plan| Digest::of([&plan.source]))),
            skills: skills.values().map(marked).collect(),
            persona: settings.skills.persona.clone(),
            constraints: settings.skills.constraints.clone(),
            legacy_prompt: settings.skills.legacy_prompt.clone(),
            is_incomplete,
            has_model: settings.model.is_some(),
        };
        let text = serde_json::json!(manifest).to_string();
        Self::of(manifest, text, skills, catalogue, &plans)
    }

    /// `text` is the manifest as the journal has it, and the rest are the files that it names.
    pub fn of(
        manifest: Manifest,
        text: String,
        skills: Arc<Skills>,
        catalogue: &Catalogue,
        plans: &[Arc<Plan>],
    ) -> Self {
        let mut names = Names::default();
        BUILT_IN.iter().for_each(|name| drop(names.take(name)));
        let tools = catalogue.tools.keys();
        let tool_names = tools.map(|name| (name.clone(), names.take(name))).collect();
        let workflows = plans.iter().map(|plan| {
            let workflow = Workflow {
                tool_name: names.take(&format!("propose_{}", plan.name.replace('-', "_"))),
                input: plan.input.clone(),
            };
            (plan.name.clone(), workflow)
        });
        Self {
            digest: Digest::of([&text]),
            manifest: text,
            has_model: manifest.has_model,
            persona: manifest.persona,
            constraints: manifest.constraints,
            legacy_prompt: manifest.legacy_prompt,
            is_incomplete: manifest.is_incomplete,
            workflows: workflows.collect(),
            skills,
            tool_names,
            taken_names: names,
        }
    }

    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.skills.values().map(AsRef::as_ref)
    }

    /// Another tier's skill reads as one that is not there.
    pub fn skill(&self, name: &str, tier: &str) -> Option<&Skill> {
        let skill = self.skills.get(name)?;
        skill.serves(tier).then_some(skill)
    }

    /// Those that a model may know of, the highest priority first.
    pub fn listed(&self, tier: &str) -> Vec<&Skill> {
        let is_listed = |skill: &&Skill| skill.serves(tier) && !skill.is_by_name_only;
        let mut skills = Vec::from_iter(self.skills().filter(is_listed));
        skills.sort_by_key(|skill| std::cmp::Reverse(skill.cues.priority));
        skills
    }

    pub fn has_legacy_prompt(&self) -> bool {
        self.has_model && self.legacy_prompt.is_some()
    }

    /// The tool of the catalogue that a model means, by either of its names.
    pub fn tool_called(&self, name: &str) -> Option<&str> {
        let by_alias = self.tool_names.iter().find(|(_, alias)| *alias == name);
        let found = by_alias.or_else(|| self.tool_names.get_key_value(name));
        found.map(|(tool, _)| tool.as_str())
    }
}
