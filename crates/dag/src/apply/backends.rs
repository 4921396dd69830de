//! Outages beginning and ending, and a write's place in line.

use std::sync::Arc;

use interlock_core::Time;
use interlock_spec::Tool;

use crate::effect::MAX_PARALLEL_CALLS;
use crate::state::{Outages, Phase, Purpose};
use crate::{CallId, Outage, PATIENCE, Run, Site, Wait};

impl Run {
    pub(super) fn meet_outage(&mut self, site: &Site, outage: &Outage, next_try: Time) {
        self.hold_calls_to(&outage.backend, next_try);
        self.not_before = self.not_before.max(next_try);
        let call = (site.clone(), outage.backend.clone());
        self.outages.failing.insert(call, outage.since);
        self.outages.latest = Some((outage.clone(), next_try));
        self.outages.tries += 1;
    }

    /// So a long `for_each` does not try every item. A notification that is out is heard, or it
    /// would arrive again at every try; and a probe's time says when it was asked.
    fn hold_calls_to(&mut self, backend: &str, until: Time) {
        let out = self
            .calls
            .iter()
            .filter(|(_, it)| self.is_soon(it.not_before));
        let out = Vec::from_iter(out.take(MAX_PARALLEL_CALLS).map(|(id, _)| *id));
        for (id, call) in &mut self.calls {
            let is_spared =
                call.purpose == Purpose::Probe || (call.tool.is_notify() && out.contains(id));
            if call.tool.backend() == Some(backend) && call.not_before < until && !is_spared {
                Arc::make_mut(call).not_before = until;
            }
        }
    }

    pub(super) fn end_outages(&mut self, is_over: impl Fn(&Site) -> bool) {
        self.outages.failing.retain(|(site, _), _| !is_over(site));
    }

    /// For a recheck or a probe that was answered. At the write's own backend, only the write tells.
    pub(super) fn end_outage_beside(&mut self, write: &Site, read: &Tool) {
        let mut others = self.calls.values();
        let is_last = !others.any(|it| it.site == *write && it.tool.backend() == read.backend());
        let own = self.tool_at(write).and_then(|tool| tool.backend());
        if let Some(backend) = read.backend().filter(|it| is_last && own != Some(*it)) {
            let call = (write.clone(), backend.to_owned());
            self.outages.failing.remove(&call);
        }
    }

    /// After a wait for something else, a failure is no sign that the backend has been down all along.
    pub(super) fn note_parking(&mut self, wait: &Wait) {
        self.line.visited.clear();
        let earlier = self.outages.parked_for.take();
        match wait {
            Wait::Outage(outage) => {
                self.outages.is_parked_again = earlier.as_ref() == Some(outage);
                self.outages.parked_for = Some(outage.clone());
            }
            Wait::Approval | Wait::Confirmation | Wait::Pause(_) | Wait::Until { .. } => {
                self.end_outages(|_| true)
            }
            Wait::Timer(_) | Wait::Run(_) => {}
        }
    }

    /// A parked run stays awake for its next try, which a person's retry also makes due. A run that
    /// had given up gets its whole time again, but only from a person.
    pub(super) fn retry_through_outage(&mut self, by_a_person: bool) {
        match (self.outage().is_some(), by_a_person) {
            (true, true) => self.bring_next_try_forward(),
            (true, false) => self.outages.latest = None,
            (false, true) => self.outages = Outages::default(),
            (false, false) => {}
        }
    }

    fn bring_next_try_forward(&mut self) {
        let now = self.now;
        (self.outages.latest, self.not_before) = (None, now);
        for call in self.calls.values_mut().filter(|call| call.not_before > now) {
            Arc::make_mut(call).not_before = now;
        }
        if let Some(Phase::Unsettled { next_at, .. }) = self.write.as_mut().map(|it| &mut it.phase)
        {
            *next_at = now;
        }
    }

    pub(super) fn hear_clearance(&mut self, backend: &str, waited_long: bool) {
        self.line.queued_at.take_if(|awaited| awaited == backend);
        self.line.cleared_at = Some(backend.to_owned());
        if waited_long {
            self.distrust_facts();
        }
    }

    /// What other backends told has aged while this call stood in line. Only a run's first call to a
    /// backend counts, or it could read its facts again for ever.
    pub(super) fn note_visit(&mut self, id: CallId) {
        let in_line = (self.calls.get(&id).cloned()).filter(|call| {
            call.purpose != Purpose::Probe && self.terms_for(&call.tool).queues_writes
        });
        let Some(call) = in_line else { return };
        let backend = call.tool.backend();
        if backend.is_some_and(|it| self.line.visited.insert(it.to_owned()))
            && self.now > call.not_before + PATIENCE
            && self.facts.values().any(|it| it.tool.backend() != backend)
        {
            self.distrust_facts();
        }
    }

    pub(super) fn refuse_token(&mut self, site: &Site) {
        self.line.token_was_refused = true;
        if let Some(made) = self.write_attempts.get_mut(site) {
            *made = made.saturating_sub(1);
        }
    }
}
