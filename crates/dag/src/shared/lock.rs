//! One entity's queue. A run joins all its queues in one commit, so any two runs stand in the same
//! order in every queue, and none can wait for another in a circle.

use interlock_core::{RunId, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LockQueue {
    runs: Vec<RunId>,
    free_at: Time,
}

impl LockQueue {
    /// In order. The first holds the lock, or has the next turn.
    pub fn runs(&self) -> &[RunId] {
        &self.runs
    }

    pub fn free_at(&self) -> Time {
        self.free_at
    }

    pub fn ahead_of(&self, run: RunId) -> Option<RunId> {
        self.runs.first().copied().filter(|first| *first != run)
    }

    pub fn join(&mut self, run: RunId) {
        if !self.runs.contains(&run) {
            self.runs.push(run);
        }
    }

    pub fn leave(&mut self, run: RunId, free_at: Time, now: Time) {
        self.runs.retain(|queued| *queued != run);
        // A time already past is forgotten, so that an idle lock leaves nothing in the store.
        self.free_at = Some(self.free_at.max(free_at))
            .filter(|at| *at > now)
            .unwrap_or_default();
    }
}
