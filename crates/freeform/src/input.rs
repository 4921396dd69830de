//! What arrives at a conversation. Every input is journaled as it came, so this is a stored format.

use interlock_core::{RunId, Value};
use interlock_skills::{Caller, ModelReply, Route, ToolCall, Usage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Proposal;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Input {
    Open(Opening),
    /// Begins a turn. With `skill`, the host has chosen, and nothing is routed.
    Message {
        text: String,
        skill: Option<String>,
    },
    /// Begins a turn of an agent, which is that one call.
    Call(ToolCall),

    Routed {
        route: Route,
        usage: Usage,
    },
    ModelAnswered(ModelReply),
    ToolAnswered(ToolOutcome),
    ReferenceRead {
        text: String,
    },
    /// Of the run that was just proposed, or between turns, of an earlier one.
    RunSeen(RunNews),
    /// What was asked for could not be done, or not in time, or the process died meanwhile.
    Failed {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub caller: Caller,
    pub channel: Channel,
    /// Those of the full conversation that it continues.
    pub proposals: Vec<Proposal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Channel {
    /// The customer's messages come in, and the loop runs here.
    Chat,
    /// An agent elsewhere runs the loop, and its calls come in.
    Agent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolOutcome {
    /// The whole result, before permissions.
    Done(Value),
    /// The backend said no, as for an order that it does not have.
    Rejected { cause: String },
}

/// All that a conversation learns of a run. It has no digest, so a model never sees one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunNews {
    pub run: RunId,
    pub standing: Standing,
    /// What the workflow tells a customer whom it refuses.
    pub refusal: Option<String>,
    pub output: Value,
    /// It has ended for good with nothing written, so the same may be proposed anew.
    pub came_to_nothing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    AwaitsConfirmation,
    AwaitsApproval,
    UnderWay,
    Completed,
    Refused,
    /// It failed, and no write of it stands.
    NotDone,
    /// It was cancelled or replaced, and no write of it stands.
    Withdrawn,
    /// A write is in doubt, or stands although the run stopped short.
    WithOperators,
}
