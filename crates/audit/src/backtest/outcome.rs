//! Where a run came to, by which rule, and on what assumptions.

use std::fmt;

use interlock_core::RunId;
use interlock_dag::shared::BudgetId;
use interlock_dag::{Pause, Reason, ReasonKind, Run, Status, Wait, tool_rule};
use interlock_spec::{Limit, Tool};
use serde::{Serialize, Serializer};

use super::oversight::Oversight;
use super::trail::{Asking, Trail, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum After {
    Known(Status),
    /// History lacks a reply that the run needs.
    Unknown,
}

impl fmt::Display for After {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(status) => status.fmt(f),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

impl Serialize for After {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Where in a workflow, or in the catalogue, something was decided.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rule {
    pub step: Option<String>,
    pub tool: Option<String>,
    /// In words, and the same for every run that it decides.
    pub what: String,
}

/// What history could not tell, and was taken for granted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Assumption {
    WriteAccepted {
        tool: String,
    },
    LeftToDefault {
        field: String,
    },
    NotificationSent {
        tool: String,
    },
    UndoingFinished,
    DrawsAsRecorded,
    AnsweredAtAnotherTime {
        tool: String,
    },
    PartialCount {
        limit: String,
    },
    OthersAsRecorded {
        limit: String,
    },
    PartialSession {
        workflow: String,
    },
    PauseLifted {
        pause: Pause,
    },
    /// The run is left out where these are counted together.
    SameFacts {
        #[serde(skip_serializing_if = "Option::is_none")]
        despite: Option<RunId>,
    },
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WriteAccepted { tool } => {
                write!(f, "the backend accepts a call of {tool} that history lacks")
            }
            Self::LeftToDefault { field } => write!(
                f,
                "the caller left out `{field}`, since it has the value of its old default"
            ),
            Self::NotificationSent { tool } => {
                write!(f, "a call of {tool} that history lacks goes through")
            }
            Self::UndoingFinished => f.write_str("an undoing that history lacks comes to its end"),
            Self::DrawsAsRecorded => {
                f.write_str("a run that is now held or unknown draws on limits as it did")
            }
            Self::AnsweredAtAnotherTime { tool } => {
                write!(
                    f,
                    "{tool} answers as it did at another time in the same run"
                )
            }
            Self::PartialCount { limit } => write!(
                f,
                "runs that are outside the export, or cannot be followed, drew nothing on {limit}"
            ),
            Self::OthersAsRecorded { limit } => write!(
                f,
                "runs that are erased, archived or outside the export draw on {limit} as they did, though these files might decide them otherwise"
            ),
            Self::PartialSession { workflow } => {
                write!(
                    f,
                    "no run of {workflow} that is outside the export wrote in the same session"
                )
            }
            Self::PauseLifted { pause } => {
                write!(f, "a limit pauses {pause}, and that holds up no other run")
            }
            Self::SameFacts { despite } => {
                let run = despite.map_or("another run".into(), |id| format!("run {id}"));
                write!(
                    f,
                    "reads are as recorded, though {run} under the same lock would have written otherwise"
                )
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Outcome {
    pub status: After,
    /// What stopped it or holds it.
    pub rule: Option<Rule>,
    pub detail: Option<String>,
    pub writes: Vec<Write>,
    pub open: Vec<Asking>,
    pub oversight: Oversight,
}

impl Outcome {
    pub fn of(run: &Run, trail: &Trail) -> Self {
        let open = Vec::from_iter(trail.open().cloned());
        let detail = (trail.stop.as_ref()).and_then(|(_, detail)| detail.as_deref());
        let rule = match (run.reason(), &trail.unsettled, run.held_by()) {
            (Some(reason), ..) => Some(Rule::of_reason(run, reason, detail, trail)),
            (_, Some(write), _) => Some(Rule::of_write(write, "the write is not settled")),
            (.., Some(pause)) => Some(Rule::plain(None, format!("{pause} is paused"))),
            (None, None, None) => open
                .first()
                .map(Rule::of_asking)
                .or_else(|| Rule::of_until(run)),
        };
        Self {
            status: After::Known(run.status()),
            rule,
            detail: (run.reason()).map(|reason| detail.unwrap_or(&reason.message).to_owned()),
            writes: Vec::from_iter(trail.writes.iter().chain(&trail.unsettled).cloned()),
            open,
            oversight: Oversight::of(run.status(), trail),
        }
    }

    /// Nothing that is unknown is like anything.
    pub fn is_like(&self, earlier: &Self) -> bool {
        self.ends_like(earlier) && self.oversight.lost_since(&earlier.oversight).is_none()
    }

    pub fn ends_like(&self, other: &Self) -> bool {
        self.status != After::Unknown
            && self.status == other.status
            && self.writes_like(other)
            && self.asks_like(other)
    }

    pub fn writes_like(&self, other: &Self) -> bool {
        let keys = |outcome: &Self| {
            let mut keys = Vec::from_iter(outcome.writes.iter().map(|write| write.key));
            keys.sort_unstable();
            keys
        };
        keys(self) == keys(other)
    }

    fn asks_like(&self, other: &Self) -> bool {
        let is_like = |a: &Asking, b: &Asking| a.role() == b.role() && a.shows_the_same_as(b);
        let within = |these: &Self, those: &Self| {
            (these.open.iter()).all(|this| those.open.iter().any(|that| is_like(this, that)))
        };
        self.status != After::Known(Status::Waiting) || (within(self, other) && within(other, self))
    }
}

impl Rule {
    pub(super) fn plain(step: Option<&str>, what: impl Into<String>) -> Self {
        Self {
            step: step.map(str::to_owned),
            tool: None,
            what: what.into(),
        }
    }

    pub(super) fn of_write(write: &Write, what: &str) -> Self {
        Self {
            tool: Some(write.tool.clone()),
            ..Self::plain(Some(&write.site.step), what)
        }
    }

    pub(super) fn of_asking(asking: &Asking) -> Self {
        let what = match asking.role() {
            Some(role) => format!("approval by `{role}`"),
            None => "the customer's confirmation".to_owned(),
        };
        Self::plain(asking.step.as_deref(), what)
    }

    fn of_until(run: &Run) -> Option<Self> {
        let Some(Wait::Until { step, tool, .. }) = run.view().waiting_for else {
            return None;
        };
        Some(Self {
            tool: Some(tool),
            ..Self::plain(Some(&step), "its `until` is not met")
        })
    }

    fn of_reason(run: &Run, reason: &Reason, detail: Option<&str>, trail: &Trail) -> Self {
        if let Some((step, gate)) = run.refusing_gate() {
            return Self::plain(Some(step), format!("gate `{}`", gate.source()));
        }
        let (plan, detail) = (run.plan(), detail.unwrap_or_default());
        let step = reason.step.as_deref();
        let call = step.and_then(|step| plan.steps[*plan.index.get(step)?].call());
        let what = match reason.kind {
            ReasonKind::Interlock => detail,
            ReasonKind::Excluded => return Self::plain(None, "`excludes`"),
            ReasonKind::Limit => match (call, &trail.budget) {
                (Some(call), Some(budget)) => &limit_of(&call.tool, budget),
                _ => "limit",
            },
            ReasonKind::Gate => "gate",
            ReasonKind::Rejected => "a person said no",
            ReasonKind::Expired => "time ran out",
            ReasonKind::Tool => "the call did not succeed",
            ReasonKind::Expression => "an expression fails",
            ReasonKind::Cancelled => "a person cancelled it",
        };
        Self {
            tool: call.map(|call| call.tool.name.clone()),
            ..Self::plain(step, what)
        }
    }
}

fn limit_of(tool: &Tool, budget: &BudgetId) -> String {
    let mut requires = tool.requires().iter();
    let counts = |limit: &Limit| tool_rule(&tool.name, limit) == budget.rule;
    match requires.position(|entry| entry.limit.as_ref().is_some_and(counts)) {
        Some(place) => format!(
            "{} has a limit, in entry {} of its `requires`",
            tool.name,
            place + 1
        ),
        None => format!("{} has a limit", tool.name),
    }
}
