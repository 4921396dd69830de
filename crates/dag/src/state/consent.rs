//! What the customer was asked to agree to. It is kept apart from the cards, so that nothing which
//! counts, lists or announces approvals can take it for one.

use interlock_core::Digest;
use interlock_spec::StepIndex;

use super::{CardState, Run};
use crate::ConfirmationAsked;

#[derive(Clone, Debug)]
pub(crate) struct Consent {
    pub asked: ConfirmationAsked,
    pub state: CardState,
}

impl Run {
    pub(crate) fn open_confirmations(&self) -> impl Iterator<Item = &ConfirmationAsked> {
        let is_open = |consent: &&Consent| self.stop.is_none() && consent.state == CardState::Open;
        self.consents.values().filter(is_open).map(|it| &it.asked)
    }

    pub(crate) fn consent_with(&self, digest: Digest) -> Option<(Option<StepIndex>, &Consent)> {
        let mut consents = self.consents.iter().map(|(at, consent)| (*at, consent));
        consents.find(|(_, consent)| consent.asked.digest == digest)
    }
}
