//! Steps settling and being repeated, and the cards of approvals.

use std::sync::Arc;

use interlock_core::Value;

use crate::state::{Card, CardState, Purpose, StepState};
use crate::{ApprovalAsked, Run, Verdict, Vote};

impl Run {
    pub(super) fn set_state(&mut self, step: &str, state: StepState) {
        if let Some(index) = self.index_of(step) {
            self.steps[index] = state;
        }
    }

    pub(super) fn settle_step(&mut self, step: &str, state: StepState, value: Option<Value>) {
        self.set_state(step, state);
        if let Value::Map(results) = &mut self.results {
            let results = Arc::make_mut(results);
            match value {
                Some(value) => results.insert(step.to_owned(), value),
                None => results.remove(step),
            };
        }
    }

    pub(super) fn skip_step(&mut self, step: &str) {
        self.settle_step(step, StepState::Skipped, None);
        if let Some(card) = self.card_mut(step) {
            card.state = CardState::Withdrawn;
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

    pub(super) fn open_card(&mut self, asked: &ApprovalAsked) {
        if let Some(index) = self.index_of(&asked.step) {
            self.steps[index] = StepState::Asking;
            self.cards.insert(
                index,
                Card {
                    asked: asked.clone(),
                    approvers: Vec::new(),
                    state: CardState::Open,
                },
            );
        }
    }

    pub(super) fn count_vote(&mut self, vote: &Vote) {
        let card = self
            .cards
            .values_mut()
            .find(|card| card.asked.id == vote.approval);
        if let (Some(card), Verdict::Approve) = (card, vote.verdict) {
            card.approvers.push(vote.by.clone());
        }
    }

    /// The step is not done yet: it must first give the same card on fresh facts.
    pub(super) fn grant_card(&mut self, step: &str) {
        self.set_state(step, StepState::Pending);
        if let Some(card) = self.card_mut(step) {
            card.state = CardState::Granted;
        }
    }

    fn card_mut(&mut self, step: &str) -> Option<&mut Card> {
        let index = self.index_of(step)?;
        self.cards.get_mut(&index)
    }
}
