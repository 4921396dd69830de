//! An approval step's card: its votes, its claim and its clocks.

use std::time::Duration;

use interlock_core::Time;

use crate::{Actor, ApprovalAsked, CastVote, Claim};

/// A claim lapses by itself, so that a card is not left to someone who has gone home.
pub const CLAIM_LASTS: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Debug)]
pub(crate) struct Card {
    pub asked: ApprovalAsked,
    /// Those in favour. One against ends the run.
    pub votes: Vec<CastVote>,
    pub state: CardState,
    pub claim: Option<Claim>,
    pub clocks: CardClocks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CardState {
    Open,
    Granted,
    /// Its step was skipped on fresh facts, or the input was edited. It is kept for its expiry and
    /// its clocks, should the step ask again.
    Withdrawn,
}

/// These run from the first asking, as expiry does, whatever becomes of the digest.
#[derive(Clone, Debug)]
pub(crate) struct CardClocks {
    pub first_asked: Time,
    pub last_reminded: Time,
    pub remind_every: Option<Duration>,
    pub escalation: Option<(Time, String)>,
    pub escalated: bool,
}

impl Card {
    pub fn may_be_decided_by(&self, actor: &Actor, now: Time) -> bool {
        let escalation = self.clocks.escalation.iter();
        let mut roles = escalation
            .filter(|(at, _)| *at <= now)
            .map(|(_, role)| role);
        actor.roles.contains(&self.asked.role) || roles.any(|role| actor.roles.contains(role))
    }

    pub fn claim_at(&self, now: Time) -> Option<&Claim> {
        self.claim.as_ref().filter(|claim| now < claim.until)
    }

    pub fn escalated_to(&self) -> Option<&String> {
        let (_, role) = self.clocks.escalation.as_ref()?;
        self.clocks.escalated.then_some(role)
    }

    pub fn next_escalation(&self) -> Option<&(Time, String)> {
        let escalation = self.clocks.escalation.as_ref();
        escalation.filter(|_| !self.clocks.escalated)
    }

    /// Reminders that were missed while nothing ran come as one.
    pub fn next_reminder(&self) -> Option<Time> {
        let (first, every) = (self.clocks.first_asked, self.clocks.remind_every?);
        let made =
            (self.clocks.last_reminded.since(first).as_millis()).checked_div(every.as_millis())?;
        Some(first + every.saturating_mul(u32::try_from(made + 1).ok()?))
    }
}
