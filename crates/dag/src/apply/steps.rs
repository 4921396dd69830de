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
            self.entered_at.entry(step.to_owned()).or_insert(self.now);
        }
    }

    /// One record stands for a whole child, except for steps that have asked a person: those are
    /// judged by themselves, since an edit may have made them compulsory.
    fn skip_child(&mut self, first: &str) {
        let plan = self.plan.clone();
        for index in plan.skipped_with(first) {
            let has_asked =
                self.cards.contains_key(&index) || self.consents.contains_key(&Some(index));
            if matches!(self.steps[index], StepState::Pending) && !has_asked {
                self.settle_step(&plan.steps[index].id, StepState::Skipped, None);
            }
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
