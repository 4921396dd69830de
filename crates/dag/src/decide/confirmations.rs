//! Asking the customer, and holding each write to what they agreed.

use std::time::Duration;

use interlock_core::{Digest, Value};
use interlock_spec::{Confirm, StepIndex};

use super::stop::refusal;
use super::{Decider, Denied, Flow, Halt};
use crate::state::CardState;
use crate::{Actor, CardWrite, ConfirmationAsked, Event, ReasonKind, Site};

impl Decider<'_> {
    /// True while a proposed run whose workflow might not ask has yet to be agreed to as a whole.
    pub(super) fn await_opening_consent(&mut self) -> bool {
        match self.run.consents.get(&None).map(|consent| consent.state) {
            Some(CardState::Granted) => return false,
            Some(CardState::Open) => {}
            None if !self.run.start.proposed || self.plan.confirms_proposals() => return false,
            Some(CardState::Withdrawn) | None => {
                let show = Value::Map(Default::default());
                self.ask_customer(None, Confirm::DEFAULT_EXPIRY, show, Vec::new());
            }
        }
        true
    }

    /// Works the question out from today's facts. An answer counts only if it is the same one.
    pub(super) fn seek_consent(
        &mut self,
        index: StepIndex,
        confirm: &Confirm,
        applies: bool,
    ) -> Flow {
        let step = self.plan.steps[index].id.clone();
        let show = self.shown(&step, confirm.show.as_ref(), applies)?;
        let writes = self.covered_writes(index, &confirm.covers)?;
        let earlier = self.run.consents.get(&Some(index));
        let same = earlier.filter(|it| it.asked.show == show && it.asked.writes == writes);
        match same.map(|consent| consent.state) {
            Some(CardState::Granted) => self.emit(Event::StepDone {
                step,
                value: true.into(),
            }),
            Some(CardState::Open) => self.emit(Event::ConfirmationKept { step }),
            Some(CardState::Withdrawn) | None => {
                self.check_sessions_of(&writes)?;
                self.ask_customer(Some(index), confirm.expires, show, writes);
            }
        }
        Ok(())
    }

    /// A question that was answered may come back days later, after an approval, and so gets its
    /// time anew. One that changes while it is open does not.
    fn ask_customer(
        &mut self,
        at: Option<StepIndex>,
        expires: Duration,
        show: Value,
        writes: Vec<CardWrite>,
    ) {
        let step = at.map(|index| self.plan.steps[index].id.clone());
        let open = self.run.open_confirmations().find(|it| it.step == step);
        // With the count, an answer that is sent twice cannot meet a later asking of the same.
        let rest = [
            "confirm".to_owned(),
            self.run.input.canonical().to_string(),
            self.run.askings.to_string(),
        ];
        let asked = ConfirmationAsked {
            digest: self.digest_of(step.as_deref().unwrap_or_default(), &writes, &show, rest),
            expires_at: open.map_or(self.run.now + expires, |it| it.expires_at),
            step,
            show,
            writes,
        };
        self.emit(Event::ConfirmationAsked(asked));
    }

    pub(super) fn admit_answer(&self, digest: Digest, by: &Actor) -> Result<(), Denied> {
        let caller = &self.run.start.caller.actor;
        // Anyone at the store's machine can assert the name of a host that proved its own.
        let is_as_proven = by.asserted_by.is_none() || caller.asserted_by.is_some();
        if !(by.is(&caller.name) && is_as_proven) {
            return Err(Denied::NotTheCaller);
        }
        let open: Vec<_> = self.run.open_confirmations().collect();
        match open.iter().find(|asked| asked.digest == digest) {
            Some(asked) if self.run.now < asked.expires_at => Ok(()),
            Some(asked) => Err(Denied::ConfirmationExpired(asked.expires_at)),
            None if open.is_empty() => Err(Denied::NothingToConfirm),
            None => Err(Denied::WrongDigest),
        }
    }

    pub(super) fn hear_answer(&self, digest: Digest, agreed: bool) -> Flow {
        match self.run.consent_with(digest).filter(|_| !agreed) {
            Some((_, consent)) => Err(self.refuse_unconfirmed(
                &consent.asked,
                ReasonKind::Rejected,
                "This request was declined, so it was not carried out.",
            )),
            None => Ok(()),
        }
    }

    pub(super) fn expire_confirmations(&self) -> Flow {
        let mut open = self.run.open_confirmations();
        match open.find(|asked| asked.expires_at <= self.run.now) {
            Some(asked) => Err(self.refuse_unconfirmed(
                asked,
                ReasonKind::Expired,
                "This request was not confirmed in time.",
            )),
            None => Ok(()),
        }
    }

    fn refuse_unconfirmed(&self, asked: &ConfirmationAsked, kind: ReasonKind, plain: &str) -> Halt {
        match &asked.step {
            Some(step) => self.refuse(kind, step, plain, None),
            None => refusal(kind, None, plain.to_owned(), None),
        }
    }

    /// By value, whatever the order of the steps was meant to ensure. An undo only takes back what
    /// was agreed, and is not shown.
    pub(super) fn check_consent(&self, site: &Site, args: &Value) -> Flow {
        let (run, mut is_agreed) = (&self.run, false);
        let Some(write) = run.index_of(&site.step) else {
            return Ok(());
        };
        let granted = (run.consents.iter()).filter(|(_, it)| it.state == CardState::Granted);
        for (at, consent) in granted {
            is_agreed |= at.is_none_or(|at| run.precedes(at, write));
            let confirm = at.and_then(|at| self.plan.steps[at].confirm());
            let is_covered = confirm.is_some_and(|it| it.covers.iter().any(|it| it.step == write));
            let is_shown = |shown: &CardWrite| shown.site == *site && shown.args == *args;
            if is_covered && !site.undo && !consent.asked.writes.iter().any(is_shown) {
                let detail = "the arguments are not those that the customer agreed to";
                return Err(self.refuse_by_interlock(&site.step, detail.to_owned()));
            }
        }
        if run.start.proposed && !is_agreed {
            let detail = "the run was proposed, and the customer has not agreed to it";
            return Err(self.refuse_by_interlock(&site.step, detail.to_owned()));
        }
        Ok(())
    }
}
