//! Deciding cards, and every wrong way to try.

use interlock_runtime::{Actor, ApprovalView, Edit, RunView, Verdict, Vote};

use super::People;
use super::callers::input_of;
use crate::Fault;
use crate::clock::sleep;
use crate::evidence::{Amendment, Ballot, Card};
use crate::fleet::Miss;
use crate::shop::Write;

const APPROVERS: [&str; 5] = ["ann", "bob", "cat", "dan", "eve"];
const SLIPS: [Fault; 6] = [
    Fault::SelfApproval,
    Fault::VoteInWrongRole,
    Fault::DoubleVote,
    Fault::StaleDigest,
    Fault::InputEdited,
    Fault::VoteLate,
];

impl People {
    pub(super) async fn decide(&self, ticket: usize, card: &ApprovalView) -> Result<RunView, Miss> {
        let (world, dice) = (&self.world, &self.world.dice);
        self.note_card(ticket, card);
        sleep(dice.within(0..=2_500)).await;
        let (name, role) = (dice.pick(APPROVERS), card.role.as_str());
        let approve = async |name: &str, role: &str| {
            (self.vote(ticket, card, Verdict::Approve, name, role)).await
        };
        match world.first_to_strike(&SLIPS) {
            Some(Fault::SelfApproval) => {
                let editor = card.edited_by.last().unwrap_or(&card.caller);
                let name = dice.pick([&card.caller, &card.subject, editor]);
                approve(&name.to_uppercase(), role).await
            }
            Some(Fault::VoteInWrongRole) => approve(name, "support").await,
            Some(Fault::DoubleVote) => {
                let respelt = name.to_uppercase();
                let (first, second) =
                    tokio::join!(biased; approve(name, role), approve(&respelt, role));
                second.or(first)
            }
            // One edits while another, who has the old card open, approves.
            Some(Fault::StaleDigest) => {
                let vote = async {
                    sleep(dice.pick([0, 2, 500])).await;
                    approve(name, role).await
                };
                let (edited, voted) = tokio::join!(biased; self.edit(ticket, card), vote);
                voted.or(edited)
            }
            Some(Fault::InputEdited) => self.edit(ticket, card).await,
            Some(_) => {
                let left = card.expires_at.millis() - world.clock.wall().millis();
                sleep(left + dice.within(-100..=200)).await;
                approve(name, role).await
            }
            None if dice.percent(7) => self.vote(ticket, card, Verdict::Reject, name, role).await,
            None => approve(name, role).await,
        }
    }

    fn note_card(&self, ticket: usize, card: &ApprovalView) {
        let writes = card.writes.iter().map(|it| Write::of(&it.tool, &it.args));
        let seen_at = self.world.clock.now();
        self.note(ticket, |it| {
            if it.cards.iter().all(|known| known.digest != card.digest) {
                it.cards.push(Card {
                    id: card.id,
                    digest: card.digest,
                    step: card.step.clone(),
                    writes: writes.collect(),
                    seen_at,
                });
            }
        });
    }

    async fn vote(
        &self,
        ticket: usize,
        card: &ApprovalView,
        verdict: Verdict,
        name: &str,
        role: &str,
    ) -> Result<RunView, Miss> {
        let mut vote = Vote::on(card, verdict, Actor::new(name, &[role]));
        let ballot = Ballot {
            digest: card.digest,
            name: name.to_owned(),
            role: role.to_owned(),
            cast_at: self.world.clock.now(),
            is_void: verdict == Verdict::Reject,
        };
        let place = self.note(ticket, |it| {
            it.votes.push(ballot);
            it.votes.len() - 1
        });
        let outcome = self.command(ticket, |engine, comment| async move {
            vote.comment = Some(comment);
            engine.vote(vote).await
        });
        let outcome = outcome.await;
        self.note(ticket, |it| {
            it.votes[place].is_void |= matches!(outcome, Err(Miss::Refused));
            it.was_stopped |= verdict == Verdict::Reject && outcome.is_ok();
        });
        outcome
    }

    async fn edit(&self, ticket: usize, card: &ApprovalView) -> Result<RunView, Miss> {
        let dice = &self.world.dice;
        let (name, amount) = (dice.pick(APPROVERS), dice.within(10..=200));
        let (place, input) = self.note(ticket, |it| {
            it.edits.push(Amendment {
                amount,
                name: name.to_owned(),
                acknowledged_at: None,
            });
            (it.edits.len() - 1, input_of(it, amount))
        });
        let run = self.command(ticket, |engine, comment| async move {
            let edit = Edit {
                approval: card.id,
                digest: card.digest,
                input,
                by: Actor::new(name, &[&card.role]),
                comment: Some(comment),
            };
            engine.edit(edit).await
        });
        let (run, now) = (run.await?, self.world.clock.now());
        self.note(ticket, |it| it.edits[place].acknowledged_at = Some(now));
        Ok(run)
    }
}
