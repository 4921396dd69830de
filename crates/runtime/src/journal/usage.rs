//! What recent conversations made of the skills in force, from their summaries alone.

use std::collections::BTreeMap;

use interlock_core::{ConversationId, RunId, Time};
use interlock_freeform::Tally;
use interlock_skills::{DenialKind, Usage};
use interlock_spec::Skill;
use interlock_store::Order;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Journal, SkippedSkill};
use crate::conversations::{Summary, grants_of};
use crate::{Error, Project, keys};

const MAX_COUNTED_CONVERSATIONS: u64 = 100_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SkillUsage {
    /// The conversations that began from this time on are counted, with every turn that has ended.
    pub since: Time,
    /// There were more than 100,000, so `since` is later than was asked.
    pub is_cut_short: bool,
    pub conversations: u64,
    /// Messages, and agents' calls.
    pub turns: u64,
    pub messages: u64,
    /// The messages that no skill fitted, and that answered no question.
    pub refused: u64,
    /// `refused` over `messages`. Each ratio is null where there is nothing to divide by.
    pub refusal_rate: Option<f64>,
    /// The messages that routing asked about.
    pub asked: u64,
    /// `asked` over `messages`.
    pub asked_rate: Option<f64>,
    /// The turns that ended in a skill's fallback.
    pub fallbacks: u64,
    pub denials: BTreeMap<DenialKind, u64>,
    /// The turns in which a model was asked for the answer.
    pub model_turns: u64,
    /// Those that routing spent are among them.
    pub tokens: Usage,
    pub prompt_tokens_per_turn: Option<f64>,
    pub completion_tokens_per_turn: Option<f64>,
    /// Every skill in force, the most triggered first.
    pub skills: Vec<UsedSkill>,
    pub never_triggered: Vec<String>,
    /// By skill: its tools, or its workflow, that no call used.
    pub never_used: BTreeMap<String, Vec<String>>,
    pub skipped: Vec<SkippedSkill>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UsedSkill {
    pub name: String,
    /// `project`, or the name of a library.
    pub origin: String,
    pub version: Option<String>,
    /// How often a skill of this name was routed to, chosen or requested.
    pub triggers: u64,
    /// The calls of each of its tools, or the proposals of its workflow.
    pub uses: BTreeMap<String, u64>,
}

impl Journal {
    pub(crate) async fn skill_usage(
        &self,
        since: Time,
        project: &Project,
    ) -> Result<SkillUsage, Error> {
        let first = ConversationId::new(since.max(Time::default()), [0; 10]);
        let (first, summaries) = (keys::conversation(first), self.walk(keys::CONVERSATIONS));
        let mut summaries = summaries.between(Some(first), None, Order::Descending);
        let (mut tally, mut conversations, mut cut_at) = (Tally::default(), 0, None);
        while let Some((key, summary)) = summaries.next_value::<Summary>().await? {
            if conversations == MAX_COUNTED_CONVERSATIONS {
                // Its id holds its time just as a run's does.
                cut_at = Some(super::id_in::<RunId>(&key)?.started_at());
                break;
            }
            conversations += 1;
            tally.add(summary.tally);
        }
        let skills = project.skills.values();
        let mut skills = Vec::from_iter(skills.map(|skill| UsedSkill::of(skill, &tally)));
        skills.sort_by_key(|skill| std::cmp::Reverse(skill.triggers));
        let idle = skills.iter().filter(|skill| skill.triggers == 0);
        let skipped = project.skipped_skills.iter().map(|skipped| SkippedSkill {
            path: skipped.path.clone(),
            cause: skipped.cause.clone(),
        });
        Ok(SkillUsage {
            since: cut_at.unwrap_or(since),
            is_cut_short: cut_at.is_some(),
            conversations,
            turns: tally.turns,
            messages: tally.messages,
            refused: tally.refused,
            refusal_rate: ratio(tally.refused, tally.messages),
            asked: tally.asked,
            asked_rate: ratio(tally.asked, tally.messages),
            fallbacks: tally.fallbacks,
            denials: tally.denials,
            model_turns: tally.model_turns,
            tokens: tally.tokens,
            prompt_tokens_per_turn: ratio(tally.tokens.prompt, tally.model_turns),
            completion_tokens_per_turn: ratio(tally.tokens.completion, tally.model_turns),
            never_triggered: idle.map(|skill| skill.name.clone()).collect(),
            never_used: skills.iter().filter_map(UsedSkill::unused).collect(),
            skipped: skipped.collect(),
            skills,
        })
    }
}

impl UsedSkill {
    fn of(skill: &Skill, tally: &Tally) -> Self {
        let uses = grants_of(skill).map(|grant| {
            let uses = tally.uses.get(&skill.name).and_then(|uses| uses.get(grant));
            (grant.clone(), uses.copied().unwrap_or_default())
        });
        Self {
            name: skill.name.clone(),
            origin: skill.origin.clone(),
            version: skill.version.clone(),
            triggers: tally.triggers.get(&skill.name).copied().unwrap_or_default(),
            uses: uses.collect(),
        }
    }

    fn unused(&self) -> Option<(String, Vec<String>)> {
        let unused = self.uses.iter().filter(|(_, uses)| **uses == 0);
        let unused = Vec::from_iter(unused.map(|(grant, _)| grant.clone()));
        (!unused.is_empty()).then(|| (self.name.clone(), unused))
    }
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
