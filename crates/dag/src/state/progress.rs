//! Where a run stands in its graph, and when it must next be woken.

use std::sync::Arc;
use std::time::Duration;

use interlock_core::Time;
use interlock_spec::{StepIndex, Tool};

use super::{Card, CardState, Item, Phase, Run, StepState, Write};
use crate::{CallId, Site};

impl Run {
    /// The steps with work to do whose ancestors have all settled. Parents are not enough: a
    /// notification stays done while the steps before it are repeated.
    pub(crate) fn ready_steps(&self) -> Vec<StepIndex> {
        let mut clear = Vec::with_capacity(self.steps.len());
        let mut ready = Vec::new();
        for (index, (step, state)) in self.plan.steps.iter().zip(&self.steps).enumerate() {
            let reached = step.parents.iter().all(|parent| clear[*parent]);
            clear.push(reached && state.is_settled());
            if reached && matches!(state, StepState::Pending | StepState::Calling(_)) {
                ready.push(index);
            }
        }
        ready
    }

    pub(crate) fn unfinished_writes(&self) -> impl Iterator<Item = StepIndex> {
        (0..self.steps.len()).filter(|index| {
            !self.steps[*index].is_settled() && self.plan.steps[*index].write().is_some()
        })
    }

    pub(crate) fn precedes(&self, earlier: StepIndex, later: StepIndex) -> bool {
        self.plan.steps[later].ancestors.contains(earlier)
    }

    /// Whether this step is, or led to, a write that landed or may have.
    pub(crate) fn led_to_a_write(&self, index: StepIndex) -> bool {
        let sites = self
            .landed
            .iter()
            .map(|write| &write.site)
            .chain(self.write.iter().map(|write| &write.site));
        sites
            .filter_map(|site| self.index_of(&site.step))
            .any(|write| write == index || self.precedes(index, write))
    }

    pub(crate) fn items(&self, index: StepIndex) -> &[Arc<Item>] {
        if let StepState::Calling(items) = &self.steps[index] {
            items
        } else {
            &[]
        }
    }

    pub(crate) fn site(&self, index: StepIndex, number: usize) -> Site {
        let step = &self.plan.steps[index];
        Site {
            step: step.id.clone(),
            item: step.is_repeated().then_some(number),
            undo: false,
        }
    }

    pub(crate) fn result_is_used(&self, site: &Site) -> bool {
        !site.undo
            && self
                .index_of(&site.step)
                .is_some_and(|index| self.plan.steps[index].result_is_used)
    }

    /// Of a call that is out, be it a write or not.
    pub fn site_of(&self, call: CallId) -> Option<&Site> {
        let is_sent = |write: &&Write| matches!(write.phase, Phase::Sending(sent) if sent == call);
        let write = self.write.as_ref().filter(is_sent).map(|write| &write.site);
        write.or_else(|| Some(&self.calls.get(&call)?.site))
    }

    pub fn tool_at(&self, site: &Site) -> Option<&Arc<Tool>> {
        let call = self.plan.steps[self.index_of(&site.step)?].call()?;
        if site.undo {
            call.undo.as_ref().map(|undo| &undo.tool)
        } else {
            Some(&call.tool)
        }
    }

    /// The cards that end the run when their time is up. A granted one does so too, unless the run
    /// is already at work on the write that it was given for, with no line ahead of it.
    pub(crate) fn expiring_cards(&self) -> impl Iterator<Item = (StepIndex, &Card)> {
        let cards = self.cards.iter().map(|(index, card)| (*index, card));
        cards.filter(|(index, card)| {
            self.stop.is_none()
                && match card.state {
                    CardState::Open => true,
                    CardState::Granted => {
                        self.may_be_held_up()
                            && !self.led_to_a_write(*index)
                            && self
                                .unfinished_writes()
                                .any(|write| self.precedes(*index, write))
                    }
                    CardState::Withdrawn => false,
                }
        })
    }

    pub(crate) fn lock_deadline(&self) -> Option<Time> {
        Some(self.locks.queued_at? + Duration::from_millis(self.setup.lock_timeout_ms))
    }

    /// When the run can next go on by itself, if it is time that holds it back.
    pub(crate) fn next_move(&self) -> Option<Time> {
        let write = match self.write.as_ref().map(|write| &write.phase) {
            Some(Phase::InDoubt { .. }) => return None,
            Some(Phase::Unsettled { next_at, .. }) => Some(*next_at),
            Some(Phase::Sending(_) | Phase::Probing) | None => None,
        };
        let first_in_line = self.locks.queued_at.is_some() && self.locks.turn.behind.is_none();
        let lock = first_in_line.then_some(self.locks.turn.free_at);
        let outage = self.outage_hold().map(|(_, next_try)| next_try);
        [write, lock, outage, Some(self.not_before)]
            .into_iter()
            .flatten()
            .filter(|at| *at > self.now)
            .min()
    }

    /// When it must be woken if nothing else happens.
    pub fn deadline(&self) -> Option<Time> {
        let expiries = self.expiring_cards().map(|(_, card)| card.asked.expires_at);
        let nudges = self.open_cards().flat_map(|card| {
            let escalation = card.next_escalation().map(|(at, _)| *at);
            card.next_reminder().into_iter().chain(escalation)
        });
        let timers = (expiries.chain(nudges))
            .chain(self.open_confirmations().map(|asked| asked.expires_at))
            .chain(self.next_move())
            .chain(self.next_poll().map(|(at, _)| at))
            .chain(self.lock_deadline());
        timers.filter(|_| self.end.is_none()).min()
    }
}
