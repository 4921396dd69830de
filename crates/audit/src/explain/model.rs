//! What an explanation holds. These shapes are the API's: add to them, never change them.

use interlock_core::{ConversationId, Digest, RunId, Time};
use interlock_dag::{
    Actor, Check, Event, Excerpt, GroundKind, Reason, Seen, Site, Status, Verdict, Wait,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Erased, PublicKey};

/// It holds what the run has read, so it is for operators and auditors and never for the caller.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Explanation {
    pub run: RunId,
    pub account: Account,
    /// The hash of the run's last record, as an export has it.
    pub head: Digest,
    pub records: u64,
    pub source: Provenance,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    Store,
    /// Its signature was not checked.
    Export,
    VerifiedExport {
        key: PublicKey,
        seal: u64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Account {
    Story(Box<Story>),
    Erased(Box<Remains>),
    Archived { archive: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Story {
    pub summary: Gist,
    pub request: Asking,
    pub happenings: Vec<Happening>,
}

/// What an erasure left of a run.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Remains {
    pub began_at: Time,
    pub erased: Erased,
    pub writes_left_out: usize,
}

/// How the run stands as of its last record, and why.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Gist {
    pub status: Status,
    pub as_of: Time,
    /// As its caller is told.
    pub reason: Option<Reason>,
    pub stopped_by: Option<Check>,
    /// Of the reason, for operators.
    pub detail: Option<String>,
    pub cancelled_by: Option<Actor>,
    pub waiting_for: Option<Wait>,
    /// Those of its open cards.
    pub awaited_roles: Vec<String>,
    pub writes: Vec<WritesOfStep>,
    /// Those that were cast on each card as it last stood.
    pub votes: Vec<Ballot>,
    /// The rules of tools that were not met for a write that was sent, each once.
    pub waived: Vec<Check>,
    /// The customer's last answer, unless they were asked again or the input was edited since.
    pub customer_agreed: Option<bool>,
    pub edited_by: Vec<String>,
    /// Those who settled a write in doubt.
    pub settled_by: Vec<Actor>,
    /// It had stopped, and was tried again.
    pub was_reopened: bool,
    /// False if this version would not decide all of it as recorded.
    pub is_decided_alike: bool,
}

/// What became of one step's writes. Each is counted once.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WritesOfStep {
    pub step: String,
    pub first: ToolUse,
    pub standing: usize,
    pub undone: usize,
    /// It landed, and nothing has told whether its undo did.
    pub undo_unsettled: usize,
    /// Sent, and nothing has told whether it landed.
    pub unsettled: usize,
    pub missed: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolUse {
    pub tool: String,
    pub description: Option<String>,
    pub args: Excerpt,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Asking {
    pub at: Time,
    pub workflow: String,
    pub version: String,
    pub description: Option<String>,
    pub by: Actor,
    pub subject: String,
    pub input: Excerpt,
    /// The id of the event that started it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// Null unless it was proposed.
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Conversation(Proposed),
    /// The reader may not see conversations.
    Withheld,
    NotFound,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Proposed {
    pub conversation: ConversationId,
    pub proposer: Proposer,
    pub skill: String,
    pub skill_version: Option<String>,
    /// The last that came before the proposal, oldest first.
    pub messages: Vec<Utterance>,
    pub earlier_messages: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Proposer {
    Model,
    /// It runs elsewhere, so the customer's words are not on record.
    Agent,
    /// The skill gathered the fields, with no model.
    Skill,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Utterance {
    pub at: Time,
    pub is_the_customers: bool,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Happening {
    /// Of its record in the run's history.
    pub seq: usize,
    pub at: Time,
    pub site: Option<Site>,
    /// It was done again later, on fresh facts or an edited input.
    pub is_superseded: bool,
    pub what: What,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum What {
    Call {
        purpose: CallPurpose,
        call: ToolUse,
        /// Numbers the reads that were answered, from 1.
        reading: Option<usize>,
        /// Null if none is on record.
        reply: Option<Returned>,
    },
    Check {
        check: Box<Check>,
        /// Of a `let`.
        value: Option<Excerpt>,
        /// Of an `if` that is false, where the step asks all the same since an edit or a retry.
        is_overruled: bool,
    },
    Card(Box<CardShown>),
    Vote {
        ballot: Ballot,
        /// The card at that moment, unless it is the same as the last that is given for this step.
        card: Option<Box<CardShown>>,
    },
    /// To the customer.
    Question {
        digest: Digest,
        expires_at: Time,
        input: Excerpt,
        shown: Shown,
    },
    Write(Box<WriteJudged>),
    /// To a write.
    Reply(Returned),
    Event {
        /// As the journal holds it, but with its input, result or output moved to `data`.
        #[schema(value_type = Value)]
        event: Box<Event>,
        data: Option<Excerpt>,
    },
    /// This version would decide otherwise, so the rest of this decision has no checks.
    Differs,
    /// Of a step's `for_each`.
    ItemsLeftOut {
        items: usize,
        /// Those of them that were retried, waived, refused or in doubt.
        notable: usize,
    },
    LeftOut {
        happenings: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallPurpose {
    Read,
    /// A read made again, for a write's rules alone.
    Recheck,
    Probe,
    Notify,
}

/// With neither, no reply came.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Returned {
    pub status: Option<u16>,
    pub body: Option<Excerpt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Ballot {
    pub step: String,
    pub by: Actor,
    /// The one of their roles that let them decide.
    pub role: String,
    pub at: Time,
    pub verdict: Verdict,
    pub comment: Option<String>,
    pub digest: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CardShown {
    pub step: String,
    pub digest: Digest,
    pub role: String,
    pub count: u32,
    pub expires_at: Time,
    pub shown: Shown,
    /// The tools of writes that might follow, with arguments that were not known yet.
    pub later_writes: Vec<String>,
    /// The run's input, where it had been edited.
    pub edited_input: Option<Excerpt>,
    pub grounds: Vec<GroundShown>,
    /// What the writes' required reads gave, each under its tool's name.
    pub facts: Vec<Seen>,
    /// Grounds and facts.
    pub left_out: usize,
}

/// What a vote or a customer's answer is bound to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Shown {
    pub writes: Vec<WriteShown>,
    pub writes_left_out: usize,
    pub show: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WriteShown {
    pub tool: String,
    pub args: Excerpt,
    pub is_undo: bool,
    /// The values that it would replace.
    pub present: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GroundShown {
    pub kind: GroundKind,
    pub tool: Option<String>,
    pub rule: Option<String>,
    pub values: Vec<Seen>,
}

/// A write at the interlock.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WriteJudged {
    pub call: ToolUse,
    /// The write's key. Null if it was not sent.
    pub key: Option<String>,
    pub checks: Vec<Check>,
    pub checks_left_out: usize,
    /// The readings that the steps before it went by.
    pub rests_on: Vec<Readings>,
    /// Those that were made again for its rules.
    pub renewed: Vec<Readings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Readings {
    pub first: usize,
    pub last: usize,
}
