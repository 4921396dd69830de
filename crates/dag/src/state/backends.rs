//! What a run knows of backends that are down, or at which its write stands in line.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::Time;
use interlock_spec::Tool;

use super::Run;
use crate::{BackendTerms, Outage, Site, Wait};

#[derive(Clone, Debug, Default)]
pub(crate) struct Outages {
    /// Since when each call has been failing at each backend. A backend whose reads work and whose
    /// writes fail is still down, so only the call's own success ends its entry.
    pub failing: BTreeMap<(Site, String), Time>,
    /// The last that was met, and its next try.
    pub latest: Option<(Outage, Time)>,
    pub tries: u32,
    /// What the run last parked for, if that was an outage.
    pub parked_for: Option<Outage>,
    pub is_parked_again: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    /// The backend at which the next write waits.
    pub queued_at: Option<String>,
    /// Good for one commit, like an answer.
    pub cleared_at: Option<String>,
    /// The last reply to a write turned its token down.
    pub token_was_refused: bool,
    /// The attempt that is out follows such a reply.
    pub has_new_token: bool,
    /// The backends that have answered a read or a notification since the run last parked or was cut off.
    pub visited: BTreeSet<String>,
}

impl Run {
    /// The backend for which the driver owes it an `Input::Cleared`.
    pub fn awaited_clearance(&self) -> Option<&str> {
        self.line.queued_at.as_deref()
    }

    pub(crate) fn terms_for(&self, tool: &Tool) -> BackendTerms {
        let terms = tool.backend().and_then(|it| self.setup.backends.get(it));
        terms.copied().unwrap_or_default()
    }

    /// Whether its next write may be far off, though it is neither parked nor cut off.
    pub(crate) fn may_be_held_up(&self) -> bool {
        let calls = self.plan.steps.iter().filter_map(|step| step.call());
        let mut tools =
            calls.flat_map(|call| call.undo.iter().map(|undo| &undo.tool).chain([&call.tool]));
        self.stale || tools.any(|tool| self.terms_for(tool).queues_writes)
    }

    /// The one that it is parked for.
    pub fn outage(&self) -> Option<&Outage> {
        match &self.wait {
            Some(Wait::Outage(outage)) => Some(outage),
            _ => None,
        }
    }

    /// It was parked for this very outage before its last try, too.
    pub fn is_parked_again(&self) -> bool {
        self.outage().is_some() && self.outages.is_parked_again
    }

    /// The outage that holds it back now, and its next try.
    pub(crate) fn outage_hold(&self) -> Option<(&Outage, Time)> {
        let (outage, next_try) = self.outages.latest.as_ref()?;
        (*next_try > self.now).then_some((outage, *next_try))
    }

    /// Undoing has its own time, since an outage that lasted too long may be what led to it.
    pub(crate) fn down_since(&self, backend: &str, site: &Site) -> Option<Time> {
        let failing = self.outages.failing.iter();
        let alike = failing.filter(|((at, name), _)| name == backend && at.undo == site.undo);
        alike.map(|(_, since)| *since).min()
    }
}
