//! The customer being asked, and answering.

use interlock_core::Digest;
use interlock_spec::StepIndex;

use crate::state::{CardState, Consent, StepState};
use crate::{ConfirmationAsked, Run};

impl Run {
    pub(super) fn ask_customer(&mut self, asked: &ConfirmationAsked) {
        let at = asked.step.as_ref().and_then(|step| self.index_of(step));
        let consent = Consent {
            asked: asked.clone(),
            state: CardState::Open,
        };
        self.consents.insert(at, consent);
        self.askings += 1;
        if let Some(index) = at {
            self.steps[index] = StepState::Asking;
        }
    }

    /// The step is not done yet: it must first give the same question on fresh facts.
    pub(super) fn note_answer(&mut self, digest: Digest, agreed: bool) {
        let Some((at, _)) = self.consent_with(digest) else {
            return;
        };
        let state = match agreed {
            true => CardState::Granted,
            false => CardState::Withdrawn,
        };
        self.set_consent(at, state);
        if let Some(index) = at {
            self.steps[index] = StepState::Pending;
        }
    }

    pub(super) fn set_consent(&mut self, at: Option<StepIndex>, state: CardState) {
        self.consents.entry(at).and_modify(|it| it.state = state);
    }

    /// The customer agreed to a request that is no more.
    pub(super) fn withdraw_consents(&mut self) {
        for (at, consent) in &mut self.consents {
            if std::mem::replace(&mut consent.state, CardState::Withdrawn) != CardState::Withdrawn {
                self.must_ask.extend(*at);
            }
        }
    }
}
