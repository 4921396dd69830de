//! What the journal holds. These shapes are a stored format: add to them, never change them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use interlock_core::{ApprovalId, Decimal, Digest, RunId, Time, Value};
use interlock_spec::Backend;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Input;
use crate::shared::BudgetId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    /// Opens every decision. The events up to the next one follow from it alone.
    Heard(Input),
    SetupSeen(Setup),

    StepDone {
        step: String,
        value: Value,
    },
    StepSkipped {
        step: String,
    },
    /// A dry run could not know this step's result, and went on without it.
    StepAssumed {
        step: String,
    },
    /// These steps are to be done again, on fresh facts.
    Refreshed {
        steps: Vec<String>,
    },

    /// Reads and notifications go out at once; each write waits for `WriteBegan`.
    CallsPrepared {
        step: String,
        tool: String,
        calls: Vec<Prepared>,
    },
    /// A required read is made again for the interlock of the write at `site`.
    RecheckAsked {
        site: Site,
        read: Site,
        tool: String,
        args: Value,
    },
    ProbeAsked {
        site: Site,
        tool: String,
        args: Value,
    },
    CallAnswered {
        call: CallId,
        site: Site,
        tool: String,
    },
    CallRetried {
        call: CallId,
        site: Site,
        tool: String,
        cause: String,
        at: Time,
    },
    CallFailed {
        call: CallId,
        site: Site,
        tool: String,
        cause: String,
    },

    /// A read with `until` is about to be made for the first time, or under another `wake_on`.
    PollBegan {
        step: String,
        expires_at: Time,
        wake_on: Option<String>,
    },
    /// Its read goes out again, with the same arguments.
    PollAsked {
        step: String,
    },
    /// The reply did not end the wait.
    PollMissed {
        call: CallId,
        site: Site,
        /// Why there was no result to judge, if there was none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<String>,
        /// `None` if the run stops here.
        next_at: Option<Time>,
    },

    /// The write is next, once its backend has a turn and a token for it.
    WriteQueued {
        site: Site,
        backend: String,
    },
    /// The backend turned the write's token down. That attempt does not count.
    TokenRefused {
        site: Site,
    },
    /// The call at `site` has spent its attempts. Nothing new begins before `next_try`.
    OutageMet {
        site: Site,
        outage: Outage,
        next_try: Time,
    },

    /// The intent, which is on disk before the write is sent.
    WriteBegan {
        site: Site,
        tool: String,
        args: Value,
        key: String,
        send_by: Time,
    },
    WriteResent {
        site: Site,
        send_by: Time,
    },
    WriteLanded {
        site: Site,
        result: Value,
        visible_at: Time,
    },
    /// It is known not to have landed.
    WriteMissed {
        site: Site,
        cause: String,
    },
    /// It may have landed. A resend or a probe follows at `next_at`.
    WriteUnsettled {
        site: Site,
        cause: String,
        next_at: Time,
    },
    WriteDoubted {
        site: Site,
        doubt: Doubt,
        cause: String,
    },
    WriteSimulated(SimulatedWrite),

    ApprovalAsked(ApprovalAsked),
    /// Fresh facts gave the same card, so its votes stand.
    ApprovalKept {
        step: String,
    },
    ApprovalGranted {
        step: String,
    },
    ApprovalReminded {
        step: String,
    },
    ApprovalEscalated {
        step: String,
        role: String,
    },
    ConfirmationAsked(ConfirmationAsked),
    /// Fresh facts gave the same question, so it stays open.
    ConfirmationKept {
        step: String,
    },
    /// An edit was accepted. Every step is to be done again, and no vote stands.
    InputReplaced {
        input: Value,
    },

    BudgetHeld {
        hold: Hold,
        counted_since: Option<Time>,
    },
    BudgetSpent(Hold),
    BudgetReturned(Hold),
    /// A limit with `then: pause` was reached.
    PausedByLimit(Pause),
    SessionClaimed,
    SessionReturned,
    /// The same for the child that the step with this id runs.
    ChildClaimed {
        child: String,
    },
    ChildReturned {
        child: String,
    },

    LocksQueued {
        locks: BTreeSet<String>,
    },
    LocksTaken {
        locks: BTreeSet<String>,
    },
    LocksReleased {
        locks: BTreeSet<String>,
        free_at: Time,
    },

    /// Nothing new begins before `until`.
    Deferred {
        until: Time,
    },
    Parked(Wait),
    Unparked,

    /// The run goes no further. `detail` is for operators, and may name rules that callers never see.
    Stopped {
        status: Status,
        reason: Reason,
        detail: Option<String>,
    },
    UndoPrepared {
        site: Site,
        tool: String,
        args: Value,
    },
    UndoAbandoned {
        cause: String,
    },
    Ended {
        status: Status,
        output: Value,
    },
    /// An ended run goes on: with its undoing if that was abandoned, otherwise from where it failed.
    Reopened,
}

impl Event {
    /// The one that it holds, spends or gives back.
    pub fn budget(&self) -> Option<&BudgetId> {
        match self {
            Self::BudgetHeld { hold, .. }
            | Self::BudgetSpent(hold)
            | Self::BudgetReturned(hold) => Some(&hold.budget),
            _ => None,
        }
    }

    pub fn is_about_session(&self) -> bool {
        matches!(
            self,
            Self::SessionClaimed
                | Self::SessionReturned
                | Self::ChildClaimed { .. }
                | Self::ChildReturned { .. }
        )
    }

    /// The record's `kind`, which stays when its payload is erased.
    pub fn kind(&self) -> &'static str {
        if let Self::Heard(input) = self {
            input.into()
        } else {
            self.into()
        }
    }
}

/// What a decision depends on outside the run's own files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Today's catalogue.
    pub catalogue: Digest,
    /// A keyed digest of each `Tool::place`'s address, so that a resend can tell that it moved.
    pub places: BTreeMap<String, Digest>,
    pub lock_timeout_ms: u64,
    /// The pauses in force that bear on this run.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub paused: BTreeSet<Pause>,
    /// Those of which there is anything to say.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub backends: BTreeMap<String, BackendTerms>,
    /// A stalled process sends after its send-by time, so an attempt may have left as late as it was
    /// seen to end. And a person's word on a doubt may be held up, so a resend changes its digest.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allows_for_stalls: bool,
}

/// What the executor needs of a backend's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BackendTerms {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outage_ms: Option<u64>,
    /// A write waits for `Input::Cleared` before its intent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub queues_writes: bool,
    /// After a 401, the next attempt has another token.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub renews_token: bool,
}

impl BackendTerms {
    pub fn of_each(backends: &BTreeMap<String, Backend>) -> BTreeMap<String, Self> {
        let terms = |backend: &Backend| Self {
            outage_ms: (backend.outage).and_then(|span| span.as_millis().try_into().ok()),
            queues_writes: backend.has_a_line(),
            renews_token: backend.oauth2.is_some(),
        };
        let all = backends.iter().map(|(name, it)| (name.clone(), terms(it)));
        all.filter(|(_, terms)| *terms != Self::default()).collect()
    }
}

/// A backend that is down, as one run has found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Outage {
    pub backend: String,
    pub since: Time,
    /// The run gives up if a try from this time on fails.
    pub until: Time,
}

/// What may begin no new write.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    Tool(String),
    Workflow(String),
    Caller(String),
    /// Every write. A restored store begins with it.
    Everything,
    /// Everything, while the engine stops.
    Shutdown,
    /// Everything, on a node whose tools.yaml is not the store's current one.
    OldCatalogue,
}

impl Pause {
    /// Nobody ordered it, and another node can go on with what it holds.
    pub fn is_one_nodes(&self) -> bool {
        matches!(self, Self::Shutdown | Self::OldCatalogue)
    }
}

impl fmt::Display for Pause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tool(name) => write!(f, "the tool `{name}`"),
            Self::Workflow(name) => write!(f, "the workflow `{name}`"),
            Self::Caller(name) => write!(f, "the caller `{name}`"),
            Self::Everything => f.write_str("everything"),
            Self::Shutdown => f.write_str("the engine"),
            Self::OldCatalogue => f.write_str("a node whose tools.yaml is not the current one"),
        }
    }
}

/// Numbers a run's attempts, so that a late reply to an old one is not taken for the new one's.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct CallId(pub u64);

/// One call of a workflow: a step, an item of its `for_each`, or the undo of either.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Site {
    pub step: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undo: bool,
}

/// Idempotency keys are made from this text, so it must not change.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.step)?;
        if let Some(item) = self.item {
            write!(f, "[{item}]")?;
        }
        f.write_str(if self.undo { ".undo" } else { "" })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prepared {
    /// Null without `for_each`.
    pub item: Value,
    pub args: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// Nothing has told, and nothing more could safely be tried.
    Unanswered,
    /// A later attempt was rejected, which says nothing of an earlier one.
    RejectedLater,
    /// The backend has it, but its result is not known. It is never taken for missed.
    ResultUnknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SimulatedWrite {
    pub site: Site,
    pub tool: String,
    pub args: Value,
    /// Arguments that depend on what an earlier write would have returned.
    pub unknown_args: Vec<String>,
    /// False after the first write, whose effect on the backend a dry run cannot see.
    pub checked: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovalAsked {
    pub step: String,
    pub id: ApprovalId,
    pub digest: Digest,
    pub role: String,
    pub count: u32,
    pub expires_at: Time,
    pub show: Value,
    pub writes: Vec<CardWrite>,
    /// The `holds` that the card said it would stand in for. Version 0.1.0 did not note them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waives: Option<BTreeSet<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfirmationAsked {
    /// `None` where a proposed run asks before its first step.
    pub step: Option<String>,
    pub digest: Digest,
    pub expires_at: Time,
    pub show: Value,
    pub writes: Vec<CardWrite>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardWrite {
    pub site: Site,
    pub tool: String,
    pub args: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub holder: Holder,
    pub budget: BudgetId,
    pub amount: Decimal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    /// A `limit` step.
    Step(String),
    /// A write, for a `limit` in its tool's `requires`.
    Write(Site),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    Approval,
    /// The customer has been asked to agree.
    Confirmation,
    Timer(Time),
    /// This step repeats a read until its reply meets a condition.
    Until {
        step: String,
        tool: String,
        expires_at: Time,
    },
    /// This run holds a lock that is needed here, and cannot go on by itself.
    Run(RunId),
    Pause(Pause),
    Outage(Outage),
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    PartialOrd,
    Ord,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Running,
    Waiting,
    InDoubt,
    Completed,
    Refused,
    Failed,
    Cancelled,
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting | Self::InDoubt)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reason {
    pub kind: ReasonKind,
    pub step: Option<String>,
    pub message: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReasonKind {
    Gate,
    Limit,
    Excluded,
    Rejected,
    Expired,
    Interlock,
    Tool,
    Expression,
    Cancelled,
}
