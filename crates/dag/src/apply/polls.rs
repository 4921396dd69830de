//! Reads that are repeated until they say so.

use std::collections::BTreeSet;

use interlock_core::{Time, Value};

use crate::state::{Poll, PollPhase, PollStanding, Purpose};
use crate::{Arrival, CallId, Reply, Run};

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
            standing: PollStanding::Unmet,
            backend_free_at: Time::default(),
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

    pub(super) fn reach_poll(&mut self, step: &str) {
        if let Some(poll) = self.poll_at(step) {
            poll.phase = PollPhase::First;
            if poll.standing == PollStanding::Lapsed {
                poll.standing = PollStanding::Unmet;
            }
        }
    }

    /// A lock does not stop the backend, whose change is what the run waited for. So what was read
    /// before a miss is old, even if the run never let go.
    pub(super) fn meet_poll(&mut self, step: &str, args: &Value) {
        let at = self.now;
        let Some(poll) = self.poll_at(step) else {
            return;
        };
        if poll.met_at(args).is_none() {
            let args = args.clone();
            poll.standing = PollStanding::Met { at, args };
        }
        if poll.phase != PollPhase::First {
            self.distrust_facts();
        }
    }

    /// An earlier wait may just have been excused for this one's sake, and must be judged again.
    pub(super) fn lapse_poll(&mut self, step: &str) {
        let poll = self.poll_at(step);
        if let Some(poll) = poll.filter(|it| it.standing != PollStanding::Lapsed) {
            poll.standing = PollStanding::Lapsed;
            self.distrust_facts();
        }
    }

    pub(super) fn note_retry_after(&mut self, id: CallId, reply: &Reply) {
        let call = self.calls.get(&id).filter(|it| it.purpose == Purpose::Step);
        let index = call.and_then(|call| self.index_of(&call.site.step));
        if let Some(poll) = index.and_then(|index| self.polls.get_mut(&index)) {
            poll.backend_free_at = reply.retry_at().unwrap_or_default();
        }
    }

    fn set_poll_phase(&mut self, step: &str, phase: PollPhase) {
        if let Some(poll) = self.poll_at(step) {
            poll.phase = phase;
        }
    }

    fn poll_at(&mut self, step: &str) -> Option<&mut Poll> {
        self.index_of(step).and_then(|at| self.polls.get_mut(&at))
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
                    *next_at = now.max(poll.backend_free_at).min(*next_at);
                }
            });
        }
    }
}
