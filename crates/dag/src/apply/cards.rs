//! The cards of approvals.

use interlock_core::ApprovalId;
use interlock_spec::{StepIndex, StepKind};

use crate::state::{Card, CardClocks, CardState, StepState};
use crate::{Actor, ApprovalAsked, CLAIM_LASTS, CastVote, Claim, Run, Verdict, Vote};

impl Run {
    pub(super) fn ask(&mut self, asked: &ApprovalAsked) {
        let Some(index) = self.index_of(&asked.step) else {
            return;
        };
        let earlier = self.cards.remove(&index);
        let card = Card {
            asked: asked.clone(),
            votes: Vec::new(),
            state: CardState::Open,
            claim: None,
            clocks: earlier.map_or_else(|| self.start_clocks(index), |card| card.clocks),
        };
        self.steps[index] = StepState::Asking;
        self.cards.insert(index, card);
    }

    fn start_clocks(&self, index: StepIndex) -> CardClocks {
        let approval = match &self.plan.steps[index].kind {
            StepKind::Approval(approval) => Some(approval),
            StepKind::Call(_)
            | StepKind::Gate(_)
            | StepKind::Let(_)
            | StepKind::Limit(_)
            | StepKind::Confirm(_)
            | StepKind::Passage(_) => None,
        };
        let escalation = approval.and_then(|approval| approval.escalation.as_ref());
        CardClocks {
            first_asked: self.now,
            last_reminded: self.now,
            remind_every: approval.and_then(|approval| approval.remind),
            escalation: escalation.map(|to| (self.now + to.after, to.role.clone())),
            escalated: false,
        }
    }

    pub(super) fn count_vote(&mut self, vote: &Vote) {
        let at = self.now;
        if let (Some(card), Verdict::Approve) = (self.card_with(vote.approval), vote.verdict) {
            card.claim.take_if(|claim| vote.by.is(&claim.by));
            card.votes.push(CastVote {
                by: vote.by.clone(),
                at,
                comment: vote.comment.clone(),
            });
        }
    }

    pub(super) fn set_claim(&mut self, approval: ApprovalId, by: Option<&Actor>) {
        let until = self.now + CLAIM_LASTS;
        self.claims += 1;
        if let Some(card) = self.card_with(approval) {
            card.claim = by.map(|by| Claim {
                by: by.name.clone(),
                until,
            });
        }
    }

    /// The step is not done yet: it must first give the same card on fresh facts.
    pub(super) fn grant_card(&mut self, step: &str) {
        self.set_state(step, StepState::Pending);
        self.change_card(step, |card| card.state = CardState::Granted);
    }

    pub(super) fn change_card(&mut self, step: &str, change: impl FnOnce(&mut Card)) {
        if let Some(card) = self.index_of(step).and_then(|at| self.cards.get_mut(&at)) {
            change(card);
        }
    }

    fn card_with(&mut self, id: ApprovalId) -> Option<&mut Card> {
        self.cards.values_mut().find(|card| card.asked.id == id)
    }
}
