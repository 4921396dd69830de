//! What runs share: lock queues, budgets and sessions. The executor asks about them, and the driver
//! answers and commits on condition that what it read has not changed.

mod budget;
mod lock;
mod session;

use std::collections::BTreeSet;

use interlock_core::{Decimal, RunId, Time};
use interlock_spec::Plan;
use serde::{Deserialize, Serialize};

pub use budget::{Budget, BudgetId};
pub use lock::LockQueue;
pub use session::Session;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Turn {
        locks: BTreeSet<String>,
    },
    Budget {
        budget: BudgetId,
        since: Option<Time>,
    },
    /// Has a workflow written in this run's session that may not write beside this one, or
    /// beside this child of it?
    Session {
        child: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Turn(Turn),
    Budget {
        budget: BudgetId,
        used: Decimal,
    },
    Session {
        excluded_by: Option<String>,
    },
    ChildSession {
        child: String,
        excluded_by: Option<String>,
    },
}

impl Answer {
    /// To `Question::Session`. `excluder` says what rules out a workflow.
    pub fn on_session(
        plan: &Plan,
        child: Option<String>,
        excluder: impl FnOnce(&Plan) -> Option<String>,
    ) -> Self {
        let excluded_by = excluder(child.as_ref().and_then(|id| plan.child(id)).unwrap_or(plan));
        match child {
            Some(child) => Self::ChildSession { child, excluded_by },
            None => Self::Session { excluded_by },
        }
    }
}

/// Where a run stands at a set of locks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The first run of a queue in which this one is not first.
    pub behind: Option<RunId>,
    /// That run is waiting or in doubt.
    pub stalled: bool,
    /// When the last holder's writes can be seen.
    pub free_at: Time,
    pub longest_queue: usize,
}
