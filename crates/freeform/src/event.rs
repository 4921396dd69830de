//! What is journaled of a conversation. This is a stored format.

use interlock_core::{Digest, RunId, Value};
use interlock_skills::{Denial, SkillMark};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Input;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    Heard(Input),
    /// From here on it is decided under these skills, tools and settings.
    ShelfSeen(Digest),
    /// It is now the top skill.
    SkillLoaded {
        skill: SkillMark,
        cause: LoadCause,
    },
    SkillUnloaded {
        name: String,
        cause: UnloadCause,
    },
    Began(Work),
    Denied {
        skill: Option<String>,
        /// As the catalogue has it, or else as the model wrote it.
        tool: String,
        denial: Denial,
    },
    /// All that the model gets for its oldest open call.
    Told {
        content: String,
        is_error: bool,
    },
    /// Ends the turn.
    Answered {
        answer: Answer,
        awaits: Option<Awaited>,
    },
    /// Between turns: what became of a run.
    Reported(Answer),
}

impl Event {
    /// The record's `kind`, which stays when its payload is erased.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Heard(input) => input.into(),
            other => other.into(),
        }
    }
}

/// What a turn waits for. It waits for one thing at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Routing,
    Thinking {
        /// With the legacy prompt, since no skill fits.
        falls_back: bool,
        /// The skill that keeps this turn out of later ones.
        apart: Option<String>,
    },
    Calling {
        skill: String,
        tool: String,
        args: Value,
        is_notify: bool,
    },
    Reading {
        skill: String,
        path: String,
    },
    Proposing {
        skill: String,
        workflow: String,
        input: Value,
        /// That of an earlier proposal, if this one repeats it.
        key: String,
        /// Earlier runs that it corrects, and that the customer has not yet confirmed.
        replaces: Vec<RunId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LoadCause {
    Routed,
    /// By the customer from a list, or by the host.
    Chosen,
    /// A model or an agent asked for it.
    Requested,
    Needed,
    /// It was loaded already, and the files have changed.
    Reloaded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UnloadCause {
    Switched,
    Excluded,
    /// It was the least needed of too many.
    Evicted,
    /// A denied tool was tried.
    Ended,
    FilesChanged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    pub kind: AnswerKind,
    /// For the customer, or over MCP for the agent. Show it as plain text.
    pub text: String,
    /// With `choice`: answer with a number from 1, or name the skill beside the next message.
    pub choices: Vec<Choice>,
    /// With `result`, and for an agent with `run`: what the permissions let through.
    pub data: Option<Value>,
    /// With `run`.
    pub run: Option<RunId>,
}

/// Only `model` is text that a model wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AnswerKind {
    Model,
    /// A tool's result, where no model puts it into words.
    Result,
    /// An argument is missing.
    Question,
    /// Routing was unsure.
    Choice,
    NothingFits,
    /// A call was not made, or found nothing.
    Declined,
    /// The skill could not go on.
    Fallback,
    /// How a proposed run stands.
    Run,
}

impl Answer {
    pub(crate) fn new(kind: AnswerKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            choices: Vec::new(),
            data: None,
            run: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Choice {
    pub skill: String,
    pub label: String,
}

/// What the next message is first taken to answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    Choice { skills: Vec<String>, about: String },
    Field(Filling),
}

/// Arguments that are being gathered without a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filling {
    pub skill: String,
    pub args: Value,
    /// The path of the field that was asked for.
    pub field: Vec<String>,
}
