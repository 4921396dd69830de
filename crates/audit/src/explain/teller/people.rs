//! What approvers and customers were shown, and how approvers voted.

use interlock_core::ApprovalId;
use interlock_dag::{ConfirmationAsked, Excerpt, Vote};
use interlock_spec::StepKind;

use super::{Teller, site_of};
use crate::explain::{Ballot, CardShown, Shown, What};

impl Teller {
    /// Once the asking is applied, since the card is made from the run.
    pub(super) fn tell_card(&mut self, id: ApprovalId, step: &str) {
        if let Some(card) = self.run.card(id, self.now).map(CardShown::of) {
            self.cards.insert(step.to_owned(), card.clone());
            self.tell(site_of(step), What::Card(Box::new(card)));
        }
    }

    pub(super) fn tell_question(&mut self, asked: &ConfirmationAsked) {
        let writes = asked.writes.iter().map(|write| (write.into(), None));
        let question = What::Question {
            digest: asked.digest,
            expires_at: asked.expires_at,
            input: Excerpt::of(self.run.input()),
            shown: Shown::of(writes, &asked.show),
        };
        self.tell(asked.step.as_deref().and_then(site_of), question);
    }

    pub(super) fn tell_vote(&mut self, vote: &Vote) {
        let Some(card) = self.run.card(vote.approval, self.now) else {
            return;
        };
        let step = card.approval.step.clone();
        let further = match self.step(&step).map(|it| &it.kind) {
            Some(StepKind::Approval(approval)) => approval.escalation.as_ref(),
            _ => None,
        };
        let role = &card.approval.role;
        let further = further.filter(|_| !vote.by.roles.contains(role));
        let ballot = Ballot {
            step: step.clone(),
            by: vote.by.clone(),
            role: further.map_or(role, |to| &to.role).clone(),
            at: self.now,
            verdict: vote.verdict,
            comment: vote.comment.clone(),
            digest: vote.digest,
        };
        let card = CardShown::of(card);
        let earlier = self.cards.insert(step.clone(), card.clone());
        let card = (earlier.as_ref() != Some(&card)).then(|| Box::new(card));
        self.tell(site_of(&step), What::Vote { ballot, card });
    }
}
