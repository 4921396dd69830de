//! A conversation, as its events have left it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use interlock_core::{ConversationId, Digest, RunId, Time, Value};
use interlock_skills::{Caller, ToolCall};
use serde::{Deserialize, Serialize};

use crate::history::History;
use crate::{Awaited, Channel, Language, Opening, RunNews, Standing, Tally, Work};

#[derive(Clone, Debug)]
pub struct Conversation {
    pub id: ConversationId,
    pub caller: Caller,
    pub channel: Channel,
    pub started_at: Time,
    /// Of its last event.
    pub now: Time,
    pub language: Language,
    pub proposals: Vec<Proposal>,
    pub tally: Tally,
    pub(crate) shelf: Digest,
    /// The top one first.
    pub(crate) loaded: Vec<Loaded>,
    pub(crate) history: History,
    pub(crate) awaited: Option<Awaited>,
    pub(crate) turn: Option<Turn>,
    /// Orders the uses of skills.
    pub(crate) events: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub name: String,
    pub last_used: u64,
    /// It has not got what it was loaded for, so the next message probably answers it.
    pub is_mid_task: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Turn {
    /// Once routed: fetching the embedding model is not a skill's time.
    pub began_at: Time,
    pub text: String,
    pub awaited: Option<Awaited>,
    pub work: Option<Work>,
    /// The calls that have no result yet, each with its id.
    pub open_calls: VecDeque<(String, ToolCall)>,
    pub rounds: u32,
    pub falls_back: bool,
    pub references_read: u32,
    /// A notification has gone out, and this is what the model was told of it, if anything yet.
    pub receipt: Option<Option<String>>,
    /// By skill.
    pub calls_made: BTreeMap<String, u32>,
    /// All that were loaded at some point of it. Evicting one lifts none of its limits.
    pub skills: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub workflow: String,
    pub input: Value,
    pub key: String,
    /// `None` if the run was not started, or its start was not heard of.
    pub news: Option<RunNews>,
}

impl Conversation {
    pub fn new(
        id: ConversationId,
        Opening {
            caller,
            channel,
            proposals,
        }: Opening,
    ) -> Self {
        Self {
            id,
            caller,
            channel,
            started_at: Time::default(),
            now: Time::default(),
            language: Language::English,
            proposals,
            tally: Tally::default(),
            shelf: Digest::default(),
            loaded: Vec::new(),
            history: History::default(),
            awaited: None,
            turn: None,
            events: 0,
        }
    }

    /// The top one first.
    pub fn loaded_skills(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.loaded.iter().map(|skill| skill.name.as_str())
    }

    pub fn is_in_a_turn(&self) -> bool {
        self.turn.is_some()
    }

    pub fn runs(&self) -> impl Iterator<Item = &RunNews> {
        self.proposals.iter().filter_map(|it| it.news.as_ref())
    }

    /// Those that may have moved since they were last seen.
    pub fn unsettled_runs(&self) -> impl Iterator<Item = RunId> {
        let may_move =
            |news: &&RunNews| !(news.came_to_nothing || news.standing == Standing::Completed);
        self.runs().filter(may_move).map(|news| news.run)
    }

    pub(crate) fn work(&self) -> Option<&Work> {
        self.turn.as_ref()?.work.as_ref()
    }

    pub(crate) fn mid_task(&self) -> Option<&str> {
        let top = self.loaded.first().filter(|top| top.is_mid_task);
        top.map(|top| top.name.as_str())
    }
}
