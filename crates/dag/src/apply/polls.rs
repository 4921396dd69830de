//! Reads that are repeated until they say so.

use std::collections::BTreeSet;

use interlock_core::Time;

use crate::state::{Poll, PollPhase};
use crate::{Arrival, CallId, Run};

impl Run {
    pub(super) fn begin_poll(&mut self, step: &str, expires_at: Time, wake_on: &Option<String>) {
        let Some(index) = self.index_of(step) else {
            return;
        };
        let poll = self.polls.entry(index).or_insert(Poll {
            began_at: self.now,
            expires_at,
            wake_on: None,
            phase: PollPhase::First,
            woken_at: None,
            woken_by: BTreeSet::new(),
        });
        poll.wake_on.clone_from(wake_on);
    }

    pub(super) fn ask_poll(&mut self, step: &str) {
        self.set_poll_phase(step, PollPhase::Again);
        if let Some(index) = self.index_of(step) {
            self.make_calls(index);
        }
    }

    pub(super) fn miss_poll(&mut self, call: CallId, step: &str, next_at: Option<Time>) {
        self.calls.remove(&call);
        if let Some(next_at) = next_at {
            self.set_poll_phase(step, PollPhase::Resting { next_at });
        }
    }

    pub(super) fn set_poll_phase(&mut self, step: &str, phase: PollPhase) {
        if let Some(poll) = self.index_of(step).and_then(|at| self.polls.get_mut(&at)) {
            poll.phase = phase;
        }
    }

    /// A read that is out may have been answered before the event, so a short pause follows it.
    pub(super) fn wake_polls(&mut self, arrival: &Arrival) {
        let now = self.now;
        let woken = self.open_polls().filter(|(_, it)| it.takes(arrival, now));
        for index in Vec::from_iter(woken.map(|(index, _)| index)) {
            self.polls.entry(index).and_modify(|poll| {
                poll.woken_at = Some(now);
                poll.woken_by.insert(arrival.digest);
                if let PollPhase::Resting { next_at } = &mut poll.phase {
                    *next_at = now;
                }
            });
        }
    }
}
