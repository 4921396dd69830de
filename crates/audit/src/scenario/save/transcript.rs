//! What a recorded run heard, in the terms of a case.

use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::{Decimal, Time, Value};
use interlock_dag::{Actor, CallId, Reply, RunView, Start, result_in};
use interlock_spec::Tool;

pub(super) struct Transcript {
    pub start: Start,
    pub started_at: Time,
    pub given: Changes,
    /// In the order in which the calls were made.
    pub replies: Vec<Heard>,
    pub decisions: Vec<Decided>,
    /// As of its last event.
    pub view: RunView,
    /// The tool and the arguments of every call that it prepared.
    pub calls: Vec<(String, Value)>,
    /// Each after its workflow's name.
    pub inputs_of_children: Vec<(String, Value)>,
}

impl Transcript {
    /// Each with its tool's name.
    pub fn results(&self) -> impl Iterator<Item = (&String, Value)> {
        (self.replies.iter()).filter_map(|heard| Some((&heard.tool.name, heard.result()?)))
    }
}

pub(super) struct Heard {
    pub call: CallId,
    /// Among all of the run's replies, from 1.
    pub number: usize,
    pub at: Time,
    pub tool: Arc<Tool>,
    pub args: Value,
    pub reply: Reply,
}

impl Heard {
    pub fn result(&self) -> Option<Value> {
        let Reply::Answered { body, .. } = &self.reply else {
            return None;
        };
        result_in(&self.tool, body).ok()
    }
}

pub(super) struct Decided {
    pub at: Time,
    pub before_reply: usize,
    /// The run was at work.
    pub interrupts: bool,
    pub in_line: bool,
    /// A case makes it by itself, unless it spells out the order of everything.
    pub is_implied: bool,
    pub does: Did,
}

pub(super) enum Did {
    /// `verb` is the decision's key.
    AtCard {
        verb: &'static str,
        step: String,
        by: Actor,
        has_role: bool,
        input: Option<Value>,
    },
    /// A key and its word, such as `operator: cancel`.
    Word(&'static str, &'static str),
    Applied(Arc<Tool>, Value),
    Wait,
    /// By its step, since an event's name may hold what gets a stand-in.
    Wake(String),
    Given(Changes),
}

/// As a case's `given`.
#[derive(Default, PartialEq)]
pub(super) struct Changes {
    pub used: BTreeMap<String, Decimal>,
    pub wrote: Option<Vec<String>>,
    pub paused: Option<Vec<String>>,
    pub locked: Option<bool>,
}
