//! The parts of a run's state.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::{Digest, Time, Value};
use interlock_spec::{RequiredRead, Tool};

use crate::shared::Turn;
use crate::{CallId, Doubt, Prepared, Setup, Site};

#[derive(Clone, Debug)]
pub(crate) enum StepState {
    Pending,
    Calling(Vec<Arc<Item>>),
    /// Its card or its confirmation is open.
    Asking,
    Done,
    Skipped,
    Assumed,
}

impl StepState {
    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Done | Self::Skipped | Self::Assumed)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub site: Site,
    pub prepared: Prepared,
    pub result: Option<Value>,
}

/// A read or a notification that has yet to be answered.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub site: Site,
    pub purpose: Purpose,
    pub tool: Arc<Tool>,
    pub args: Value,
    pub attempt: u32,
    pub not_before: Time,
    pub epoch: u64,
    /// The reply's body, between its arrival and the event that accepts it.
    pub body: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Step,
    /// Renews the fact that this read gave.
    Recheck(Site),
    Probe,
}

/// What a read step was told.
#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub site: Site,
    pub tool: Arc<Tool>,
    pub args: Value,
    pub result: Value,
    pub epoch: u64,
}

impl Fact {
    /// Whether it is the read that a write with these arguments requires.
    pub fn answers(&self, read: &RequiredRead, write_args: &Value) -> bool {
        let agrees = |name: &String| self.args.get(name) == write_args.get(name);
        self.tool.name == read.tool && read.same.iter().all(agrees)
    }
}

/// The one write that is in flight or may have landed.
#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub site: Site,
    pub tool: Arc<Tool>,
    pub args: Value,
    pub key: String,
    pub began_at: Time,
    pub began_under: Arc<Setup>,
    /// Of the last attempt.
    pub send_by: Time,
    /// When the last attempt's reply was heard, or its process was found gone.
    pub ended_at: Time,
    /// The `send_by` of its last resend.
    pub resent_by: Option<Time>,
    /// An attempt has ended with an unknown outcome.
    pub may_have_landed: bool,
    /// A node that lost its lease has an attempt in hand, and no time limit binds a stalled process.
    pub may_yet_be_sent: bool,
    /// The backend has said that it has it.
    pub accepted: bool,
    pub phase: Phase,
}

impl Write {
    /// A write that is begun anew keeps its key, so the time is part of it.
    pub fn digest(&self) -> Digest {
        let times = [self.began_at].into_iter().chain(self.resent_by);
        Digest::of(std::iter::once(self.key.clone()).chain(times.map(|at| at.to_string())))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Phase {
    Sending(CallId),
    Unsettled { next_at: Time, cause: String },
    Probing,
    InDoubt { doubt: Doubt, cause: String },
}

#[derive(Clone, Debug)]
pub(crate) struct Landed {
    pub site: Site,
    pub tool: String,
    pub prepared: Prepared,
    pub result: Value,
    pub undone: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum UndoState {
    Idle,
    Prepared { site: Site, args: Value },
    Abandoned,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Locks {
    pub names: BTreeSet<String>,
    /// Set while the names are waited for and not held.
    pub queued_at: Option<Time>,
    pub turn: Turn,
    /// Since the last wait or write. A lock whose value keeps changing must not spin for ever.
    pub takings: u32,
}
