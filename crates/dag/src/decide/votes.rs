//! What people may do with a card: vote, claim it, or edit the request behind it.

use interlock_core::{ApprovalId, Value};

use super::{Decider, Denied, Flow};
use crate::state::Card;
use crate::{Actor, Edit, Event, ReasonKind, Verdict, Vote};

/// Each edit repeats the run's reads and notifications.
pub(super) const MAX_EDITS: usize = 20;
/// With releases. Each is an event, and a run is read whole whenever it is looked at.
const MAX_CLAIMS: usize = 500;

impl Decider<'_> {
    /// The card, if it is open and this person's roles let them decide it.
    fn card_open_to(&self, by: &Actor, id: ApprovalId) -> Result<&Card, Denied> {
        let card = self.run.open_card(id).ok_or(Denied::ApprovalClosed)?;
        if self.run.now >= card.asked.expires_at {
            Err(Denied::ApprovalExpired(card.asked.expires_at))
        } else if !card.may_be_decided_by(by, self.run.now) {
            Err(Denied::WrongRole(card.asked.role.clone()))
        } else {
            Ok(card)
        }
    }

    pub(super) fn admit_vote(&self, vote: &Vote) -> Result<(), Denied> {
        let (card, by) = (self.card_open_to(&vote.by, vote.approval)?, &vote.by);
        let approves = vote.verdict == Verdict::Approve;
        let is_own = by.is(&self.run.start.caller.subject)
            || self.run.requesters().any(|asker| by.is(&asker.name));
        if approves && is_own {
            Err(Denied::OwnRequest(by.name.clone()))
        } else if vote.digest != card.asked.digest {
            Err(Denied::WrongDigest)
        } else if approves && card.votes.iter().any(|cast| cast.by.is(&by.name)) {
            Err(Denied::SecondVote(by.name.clone()))
        } else {
            Ok(())
        }
    }

    pub(super) fn hear_vote(&mut self, vote: &Vote) -> Flow {
        let Some(card) = self.run.open_card(vote.approval) else {
            return Ok(());
        };
        let step = card.asked.step.clone();
        match vote.verdict {
            Verdict::Reject => {
                return Err(self.refuse(
                    ReasonKind::Rejected,
                    &step,
                    "This request was not approved.",
                    None,
                ));
            }
            Verdict::Approve if card.votes.len() >= card.asked.count as usize => {
                self.emit(Event::ApprovalGranted { step })
            }
            Verdict::Approve => {}
        }
        Ok(())
    }

    /// For taking a claim and for giving it up.
    pub(super) fn admit_claim(&self, approval: ApprovalId, by: &Actor) -> Result<(), Denied> {
        match self.card_open_to(by, approval)?.claim_at(self.run.now) {
            Some(claim) if !by.is(&claim.by) => Err(Denied::Claimed(claim.by.clone())),
            _ if self.run.claims >= MAX_CLAIMS => Err(Denied::TooManyClaims),
            Some(_) | None => Ok(()),
        }
    }

    /// Gives the new input, with its defaults.
    pub(super) fn admit_edit(&self, edit: &Edit) -> Result<Value, Denied> {
        if self.card_open_to(&edit.by, edit.approval)?.asked.digest != edit.digest {
            return Err(Denied::WrongDigest);
        }
        if self.run.may_have_written() {
            return Err(Denied::AlreadyWritten);
        }
        if self.run.editors.len() >= MAX_EDITS {
            return Err(Denied::TooManyEdits);
        }
        match self.plan.input.accept(&edit.input) {
            Ok(input) if input == self.run.input => Err(Denied::EmptyEdit),
            Ok(input) => Ok(input),
            Err(faults) => Err(Denied::BadEdit(
                faults.iter().map(ToString::to_string).collect(),
            )),
        }
    }

    pub(super) fn hear_edit(&mut self, edit: &Edit) {
        if let Ok(input) = self.admit_edit(edit) {
            self.release_locks();
            self.emit(Event::InputReplaced { input });
        }
    }
}
