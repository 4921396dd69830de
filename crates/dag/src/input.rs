//! What arrives at a run from outside. Every input that changes a run is journaled as it came.

use interlock_core::{ApprovalId, Digest, Time, Value};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::shared::Answer;
use crate::{ApprovalView, CallId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Input {
    Start(Box<Start>),
    /// The process that drove this run is gone, and whatever it had in flight with it.
    Restart,
    /// As `Restart`, but that process lost its lease and may only be stalled, about to send.
    Takeover,
    /// A timer may be due, or a lock free.
    Wake,
    /// An event that a step waits for. It is a hint to read again, and tells nothing more.
    Woken(Arrival),
    Reply {
        call: CallId,
        reply: Reply,
    },
    /// A write to this backend can leave at once, if it is begun in this commit.
    Cleared {
        backend: String,
        /// It stood in line for so long that the run's facts are old.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        waited_long: bool,
    },
    Answer(Answer),
    Vote(Vote),
    Edit(Edit),
    /// The customer's answer, as the run's caller passes it on.
    Confirm {
        digest: Digest,
        agreed: bool,
        by: Actor,
    },
    /// Tells other operators that someone is working on a card. It bars no vote.
    Claim {
        approval: ApprovalId,
        by: Actor,
    },
    Release {
        approval: ApprovalId,
        by: Actor,
    },
    Resolve {
        by: Actor,
        resolution: Resolution,
        comment: String,
        /// Of the doubt that the person looked into. Without it, whichever write is in doubt is meant.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        digest: Option<Digest>,
    },
    Cancel {
        by: Actor,
        comment: Option<String>,
    },
    /// Without `by`, the engine itself tries again, and only where attempts ran out.
    Retry {
        by: Option<Actor>,
    },
    Acknowledge {
        by: Actor,
        comment: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub workflow: String,
    pub version: String,
    pub definitions: Definitions,
    /// Already validated, with its defaults.
    pub input: Value,
    pub caller: Caller,
    pub dry_run: bool,
    /// A model asked for it, so it writes nothing until the customer has agreed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proposed: bool,
    /// The W3C `traceparent` of the request, which the run's calls carry on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traceparent: Option<String>,
    /// The id of the event that started it. Its caller is that event's webhook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// The name of the batch that it is a row of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    /// As `wake_on` gives it.
    pub name: String,
    pub webhook: String,
    /// The sender's own. `None` if the event came before the wait, since only `digest` was kept.
    pub id: Option<String>,
    /// The same for each delivery of one event.
    pub digest: Digest,
    pub received_at: Time,
}

/// The digests of the files that a run began with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definitions {
    pub workflow: Digest,
    pub catalogue: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Actor {
    pub name: String,
    pub roles: Vec<String>,
    /// Set where the name was only claimed: the system user who claimed it.
    pub asserted_by: Option<String>,
}

impl Actor {
    /// Someone whose name and roles the calling program has made sure of.
    pub fn new(name: &str, roles: &[&str]) -> Self {
        Self {
            name: name.to_owned(),
            roles: roles.iter().map(|role| (*role).to_owned()).collect(),
            asserted_by: None,
        }
    }

    /// `Ann` and `ann ` are one person, or one person could fill a quorum.
    pub fn is(&self, name: &str) -> bool {
        Self::plain_name(&self.name) == Self::plain_name(name)
    }

    /// The same for all spellings of one person's name.
    pub fn plain_name(name: &str) -> String {
        name.trim().to_lowercase()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub actor: Actor,
    pub subject: String,
    pub tier: Option<String>,
    pub session: String,
}

impl Caller {
    /// `caller`, as expressions see it.
    pub(crate) fn to_value(&self, proposed: bool) -> Value {
        let roles = self.actor.roles.iter().map(|role| role.as_str().into());
        Value::map([
            ("name", self.actor.name.as_str().into()),
            ("roles", Value::list(roles)),
            ("subject", self.subject.as_str().into()),
            (
                "tier",
                self.tier.as_deref().map_or(Value::Null, Value::from),
            ),
            ("session", self.session.as_str().into()),
            ("proposed", proposed.into()),
        ])
    }
}

/// What became of one attempt at a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// A function, a script or an MCP tool has no status, and is given the nearest.
    Answered {
        status: u16,
        body: Body,
        retry_at: Option<Time>,
    },
    /// Nothing left this machine, and a later attempt may do better.
    NotSent { cause: String },
    /// The same, but no attempt can do better before this time.
    Postponed { cause: String, retry_at: Time },
    /// Nothing left this machine, and nothing ever could.
    Unsendable { cause: String },
    /// A function said no, and changed nothing.
    Declined { cause: String },
    /// It may have arrived.
    Lost { cause: String },
}

impl Reply {
    /// The time that a `Retry-After` gave.
    pub fn retry_at(&self) -> Option<Time> {
        match self {
            Self::Answered { retry_at, .. } => *retry_at,
            Self::Postponed { retry_at, .. } => Some(*retry_at),
            Self::NotSent { .. }
            | Self::Unsendable { .. }
            | Self::Declined { .. }
            | Self::Lost { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Empty,
    Json(Value),
    /// The tool's result, as a scenario gives it in place of a reply to judge and pick from.
    #[serde(skip)]
    Picked(Value),
    Unreadable {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub approval: ApprovalId,
    pub digest: Digest,
    pub verdict: Verdict,
    pub by: Actor,
    pub comment: Option<String>,
}

impl Vote {
    /// For the card as it was seen, with no comment.
    pub fn on(card: &ApprovalView, verdict: Verdict, by: Actor) -> Self {
        Self {
            approval: card.id,
            digest: card.digest,
            verdict,
            by,
            comment: None,
        }
    }
}

/// A new input for a run that waits at this card, in place of the whole of the old.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub approval: ApprovalId,
    pub digest: Digest,
    pub input: Value,
    pub by: Actor,
    pub comment: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Reject,
}

/// A person's word on a write in doubt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    /// `result` is null where none was given.
    Applied {
        result: Value,
    },
    NotApplied,
}

impl Input {
    /// It only takes stock, and the input that sets the run going is the next.
    pub fn is_restart(&self) -> bool {
        matches!(self, Self::Restart | Self::Takeover)
    }
}
