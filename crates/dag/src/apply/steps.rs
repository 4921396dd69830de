//! Steps settling and being repeated.

use std::sync::Arc;

use interlock_core::Value;

use crate::Run;
use crate::state::{CardState, PollStanding, Purpose, StepState};

impl Run {
    pub(super) fn set_state(&mut self, step: &str, state: StepState) {
        if let Some(index) = self.index_of(step) {
            self.steps[index] = state;
        }
    }

    pub(super) fn settle_step(&mut self, step: &str, state: StepState, value: Option<Value>) {
        self.set_state(step, state);
        self.end_outages(|failing| failing.step == step && !failing.undo);
        if let Value::Map(results) = &mut self.results {
            let results = Arc::make_mut(results);
            match value {
                Some(value) => results.insert(step.to_owned(), value),
                None => results.remove(step),
            };
        }
    }

    pub(super) fn finish_step(&mut self, step: &str, value: &Value) {
        self.settle_step(step, StepState::Done, Some(value.clone()));
        if self.plan.child_entered_at(step).is_some() {
            self.entered.insert(step.to_owned());
            self.entered_at.entry(step.to_owned()).or_insert(self.now);
        }
    }

    /// One record stands for a whole child that has never begun. The steps of one that has are
    /// skipped one by one, since they may hold a budget, a card or a wait.
    fn skip_child(&mut self, first: &str) {
        let plan = self.plan.clone();
        let steps = plan.skipped_with(first);
        let ids = steps.iter().map(|index| plan.steps[*index].id.as_str());
        if !ids
            .clone()
            .chain([first])
            .any(|id| self.entered.contains(id))
        {
            ids.for_each(|id| self.settle_step(id, StepState::Skipped, None));
        }
    }

    pub(super) fn skip_step(&mut self, step: &str) {
        self.skip_child(step);
        self.settle_step(step, StepState::Skipped, None);
        self.lapse_poll(step);
        self.change_card(step, |card| card.state = CardState::Withdrawn);
        if let at @ Some(_) = self.index_of(step) {
            self.set_consent(at, CardState::Withdrawn);
        }
    }

    pub(super) fn refresh(&mut self, steps: &[String]) {
        for step in steps {
            self.set_state(step, StepState::Pending);
        }
        self.facts
            .retain(|_, fact| !steps.contains(&fact.site.step));
        self.calls.retain(|_, call| match call.purpose {
            Purpose::Step => !steps.contains(&call.site.step),
            Purpose::Recheck(_) => false,
            Purpose::Probe => true,
        });
        self.stale = false;
        self.refreshed_at = self.now;
    }

    /// Notifications go out again too: those that went told of a request that is no more.
    pub(super) fn replace_input(&mut self, input: &Value) {
        self.input = input.clone();
        self.steps.fill(StepState::Pending);
        self.results = Value::Map(Arc::default());
        self.entered_at.clear();
        self.facts.clear();
        self.calls.clear();
        (self.polls.values_mut()).for_each(|poll| poll.standing = PollStanding::Lapsed);
        self.locks.takings = 0;
        self.withdraw_consents();
        for (index, card) in &mut self.cards {
            if std::mem::replace(&mut card.state, CardState::Withdrawn) != CardState::Withdrawn {
                self.must_ask.insert(*index);
            }
        }
    }
}
