//! A scenario file's cases, checked against the workflows that they run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::{Decimal, Map, RunId, Time, Value};

use crate::load::{self, Lines};
use crate::report::Report;
use crate::{Checked, Diagnostic, Plan, SourceFile, Sources, yaml};

/// A part of a case, with the line of the file at which it is written.
#[derive(Clone, Debug)]
pub struct Placed<T> {
    pub line: usize,
    pub value: T,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Case {
    pub file: String,
    pub line: usize,
    pub name: String,
    pub plan: Arc<Plan>,
    /// Validated, with its defaults.
    pub input: Value,
    pub subject: String,
    pub tier: Option<String>,
    pub session: Option<String>,
    pub caller: String,
    pub roles: Vec<String>,
    pub proposed: bool,
    pub now: Time,
    pub run_id: Option<RunId>,
    pub lock_timeout: Duration,
    pub backends: BTreeMap<String, crate::Backend>,
    pub given: Given,
    pub replies: Replies,
    /// The file's, which answer the calls that the case's own do not.
    pub shared_replies: Arc<Replies>,
    pub decisions: Vec<CaseDecision>,
    pub expect: Expected,
}

/// What other runs and operators have done. What it leaves out stays as it was.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// By a step's id, or by `name_of_limit`.
    pub used: BTreeMap<String, Placed<Decimal>>,
    pub wrote: Option<Vec<Arc<Plan>>>,
    /// Tools, or the case's workflow.
    pub paused: Option<Vec<String>>,
    pub locked: Option<bool>,
}

impl Given {
    /// A child's limit has one budget however many steps run that child, so it goes by its workflow.
    pub fn name_of_step_limit(plan: &Plan, workflow: &str, step: &str) -> String {
        match plan.name == workflow {
            true => step.to_owned(),
            false => format!("{workflow}/{step}"),
        }
    }

    /// The key in `used` of a tool's limit with this number, from 1.
    pub fn name_of_limit(tool: &str, number: usize) -> String {
        match number {
            1 => tool.to_owned(),
            _ => format!("{tool}/{number}"),
        }
    }
}

/// By tool, in order.
pub type Replies = BTreeMap<String, Vec<CaseReply>>;

#[derive(Debug)]
#[non_exhaustive]
pub struct CaseReply {
    pub line: usize,
    pub when: Map,
    /// A step's id.
    pub after: Option<String>,
    pub times: u32,
    /// Its place among all of the run's replies, from 1.
    pub number: Option<u32>,
    pub at: Option<Time>,
    pub says: Says,
}

#[derive(Debug)]
pub enum Says {
    Answer {
        status: u16,
        result: Option<Value>,
        retry_after: Option<Duration>,
    },
    /// A body as the backend sends it, for the tool to judge and pick from.
    Raw {
        status: u16,
        body: Value,
        retry_after: Option<Duration>,
    },
    Lost,
    NotSent,
    Unsendable,
    Declined,
    Unreadable,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct CaseDecision {
    pub line: usize,
    pub at: Option<Time>,
    pub before_reply: Option<u32>,
    /// It comes before the turn of a write that waits for one.
    pub in_line: bool,
    pub does: Move,
}

#[derive(Debug)]
pub enum Move {
    Approve(AtCard),
    Reject(AtCard),
    Edit(AtCard, Value),
    Confirm {
        agreed: bool,
    },
    /// With the result, which is null where none is given.
    Applied(Value),
    NotApplied,
    Cancel,
    Retry,
    Wait(Duration),
    /// By its name.
    Event(String),
    /// The event that this step waits for.
    Wake(String),
    Restart,
    Takeover,
    Given(Given),
}

/// A person at an approval's card.
#[derive(Debug)]
#[non_exhaustive]
pub struct AtCard {
    pub step: String,
    pub by: Option<String>,
    pub roles: Option<Vec<String>>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Expected {
    pub status: Placed<Value>,
    pub reason_kind: Option<Placed<Value>>,
    pub reason_step: Option<Placed<Value>>,
    pub reason_message: Option<Placed<Value>>,
    pub output: Option<Placed<Value>>,
    pub waiting_for: Option<Placed<Value>>,
    /// Each with its `step`, and any of `role` and `show`.
    pub approvals: Option<Placed<Vec<Map>>>,
    pub standing: Option<Placed<Value>>,
    pub writes: Placed<Vec<Placed<ExpectedCall>>>,
    pub notifications: Placed<Vec<Placed<ExpectedCall>>>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct ExpectedCall {
    pub tool: String,
    /// With the tool's defaults.
    pub args: Value,
}

/// Gives a file's cases, or every finding. `project` must have passed its check.
pub fn check_scenarios(file: &SourceFile, project: &Checked) -> Result<Vec<Case>, Vec<Diagnostic>> {
    let mut report = Report::new(&file.path, &file.text);
    let cases = load::scenarios(&mut report, project);
    let found = report.finish_briefly();
    match found.is_empty() {
        true => Ok(cases),
        false => Err(found),
    }
}

/// Where a workflow is written.
#[derive(Debug)]
pub struct Whereabouts {
    pub file: String,
    /// By a step's id and one of its keys.
    pub lines: BTreeMap<(String, String), usize>,
}

impl Plan {
    pub fn whereabouts(&self, sources: &Sources) -> Whereabouts {
        let mut files = sources.workflows.iter();
        let own = self
            .source
            .split(load::BETWEEN_FILES)
            .next()
            .unwrap_or_default();
        let file = files.find(|file| yaml::normalised(&file.text) == own);
        let tree = yaml::parse(&mut Report::new("", own));
        let (numbers, mut lines) = (Lines::of(own), BTreeMap::new());
        for step in tree.items_of("steps") {
            let id = step.text_of("id").unwrap_or_default();
            for (key, node) in step.entries() {
                lines.insert((id.to_owned(), key.to_string()), numbers.at(node));
            }
        }
        Whereabouts {
            file: file.map(|file| file.path.clone()).unwrap_or_default(),
            lines,
        }
    }
}
