//! A conversation in counts. It holds only names from the project's files, never personal data.
//! The store keeps one for each conversation, so its shape is a stored format.

use std::collections::BTreeMap;

use interlock_skills::{DenialKind, RouteDecision, Usage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AnswerKind, Conversation, Event, Input, LoadCause, Work};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    /// Messages, and agents' calls.
    pub turns: u64,
    pub messages: u64,
    /// The messages that no skill fitted, and that answered no question.
    pub refused: u64,
    /// The messages that routing asked about.
    pub asked: u64,
    pub fallbacks: u64,
    /// The turns in which a model was asked.
    pub model_turns: u64,
    pub tokens: Usage,
    /// By skill: how often it was routed to, chosen or requested.
    pub triggers: BTreeMap<String, u64>,
    pub denials: BTreeMap<DenialKind, u64>,
    /// By skill, and then by tool or workflow.
    pub uses: BTreeMap<String, BTreeMap<String, u64>>,
}

impl Tally {
    /// What an event adds, given the conversation as it was before it.
    pub fn of(before: &Conversation, event: &Event) -> Self {
        let mut tally = Self::default();
        match event {
            Event::Heard(Input::Message { .. }) => (tally.turns, tally.messages) = (1, 1),
            Event::Heard(Input::Call(_)) => tally.turns = 1,
            Event::Heard(Input::Routed { route, usage }) => {
                let is_refused = route.decision == RouteDecision::None;
                tally.refused = u64::from(is_refused && before.mid_task().is_none());
                tally.tokens = *usage;
            }
            Event::Heard(Input::ModelAnswered(reply)) => tally.tokens = reply.usage,
            Event::SkillLoaded {
                skill,
                cause: LoadCause::Routed | LoadCause::Chosen | LoadCause::Requested,
            } => tally.triggers = [(skill.name.clone(), 1)].into(),
            Event::Began(Work::Thinking { .. }) => {
                tally.model_turns = u64::from(before.turn.iter().any(|turn| turn.rounds == 0));
            }
            Event::Began(
                Work::Calling { skill, tool, .. }
                | Work::Proposing {
                    skill,
                    workflow: tool,
                    ..
                },
            ) => tally.uses = [(skill.clone(), [(tool.clone(), 1)].into())].into(),
            Event::Denied { denial, .. } => tally.denials = [(denial.kind, 1)].into(),
            Event::Answered { answer, .. } => {
                tally.asked = u64::from(answer.kind == AnswerKind::Choice);
                tally.fallbacks = u64::from(answer.kind == AnswerKind::Fallback);
            }
            Event::Heard(_)
            | Event::ShelfSeen(_)
            | Event::SkillLoaded { .. }
            | Event::SkillUnloaded { .. }
            | Event::Began(_)
            | Event::Told { .. }
            | Event::Reported(_) => {}
        }
        tally
    }

    pub fn add(&mut self, more: Self) {
        self.turns += more.turns;
        self.messages += more.messages;
        self.refused += more.refused;
        self.asked += more.asked;
        self.fallbacks += more.fallbacks;
        self.model_turns += more.model_turns;
        self.tokens += more.tokens;
        add_counts(&mut self.triggers, more.triggers);
        add_counts(&mut self.denials, more.denials);
        for (skill, uses) in more.uses {
            add_counts(self.uses.entry(skill).or_default(), uses);
        }
    }
}

fn add_counts<K: Ord>(counts: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    for (key, count) in more {
        *counts.entry(key).or_default() += count;
    }
}
