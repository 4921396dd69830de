//! A read with `until`: its clocks, and the events that have woken it.

use std::collections::BTreeSet;
use std::time::Duration;

use interlock_core::{Digest, Time, Value};
use interlock_spec::StepIndex;

use super::{Call, Purpose, Run, StepState};
use crate::Arrival;

pub const MAX_EVENT_NAME_BYTES: usize = 256;

/// Each of so many events brings a read at once.
const FREE_WAKES: u64 = 10;
const FIRST_PAUSE_AFTER_AN_EVENT: Duration = Duration::from_secs(1);

/// It outlasts refreshes and edits, so that its time runs from the first asking.
#[derive(Clone, Debug)]
pub(crate) struct Poll {
    pub began_at: Time,
    pub expires_at: Time,
    pub wake_on: Option<String>,
    pub phase: PollPhase,
    pub standing: PollStanding,
    /// The `Retry-After` of its last reply, which no event shortens.
    pub backend_free_at: Time,
    pub woken_at: Option<Time>,
    pub woken_by: BTreeSet<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PollPhase {
    /// The step has just begun, and its read is like any other.
    First,
    Resting {
        next_at: Time,
    },
    /// The read is out again. It takes no lock, and repeats no other step.
    Again,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PollStanding {
    Unmet,
    Met {
        at: Time,
        args: Value,
    },
    /// The step has since been skipped, or the input edited.
    Lapsed,
}

impl Poll {
    /// When a read with these arguments first ended the wait.
    pub fn met_at(&self, with: &Value) -> Option<Time> {
        match &self.standing {
            PollStanding::Met { at, args } => (args == with).then_some(*at),
            PollStanding::Unmet | PollStanding::Lapsed => None,
        }
    }

    /// A backend's reads may lag behind its events, so after one the pauses start short and triple.
    pub fn pause(&self, every: Duration, now: Time) -> Duration {
        let after = |event| (now.since(event) * 2).max(FIRST_PAUSE_AFTER_AN_EVENT);
        self.woken_at.map_or(every, after).min(every)
    }

    /// In a flood it takes events ever further apart, some 470 in a year. One that it passes over
    /// is close behind the last, whose short pauses serve for both.
    pub fn takes(&self, arrival: &Arrival, now: Time) -> bool {
        let excess = (self.woken_by.len() as u64).saturating_sub(FREE_WAKES - 1);
        let deaf_for = Duration::from_secs(excess * excess);
        self.wake_on.as_ref() == Some(&arrival.name)
            && !self.woken_by.contains(&arrival.digest)
            && self.woken_at.is_none_or(|at| at + deaf_for <= now)
    }
}

impl Run {
    pub(crate) fn open_polls(&self) -> impl Iterator<Item = (StepIndex, &Poll)> {
        let polls = self.polls.iter().map(|(index, poll)| (*index, poll));
        polls.filter(|(index, _)| {
            self.stop.is_none() && matches!(self.steps[*index], StepState::Calling(_))
        })
    }

    /// Each step that waits for an event, with that event's name.
    pub fn awaited_events(&self) -> impl Iterator<Item = (&str, &str)> {
        self.open_polls().filter_map(|(index, poll)| {
            Some((self.plan.steps[index].id.as_str(), poll.wake_on.as_deref()?))
        })
    }

    /// Whether the step's first reply has come and was not enough, so that it is no work to be done.
    pub(crate) fn is_polling(&self, index: StepIndex) -> bool {
        let mut polls = self.open_polls();
        polls.any(|(at, poll)| at == index && poll.phase != PollPhase::First)
    }

    /// What was packed is no longer so once it is shipped. So a wait that was met need not hold
    /// again, unless it is the last before some write.
    pub(crate) fn stays_met(&self, index: StepIndex, args: &Value) -> bool {
        let is_a_later_wait = |at: &StepIndex| {
            let step = &self.plan.steps[*at];
            let has_begun =
                (self.polls.get(at)).is_some_and(|it| it.standing != PollStanding::Lapsed);
            step.until().is_some()
                && self.precedes(index, *at)
                && (has_begun || !step.is_conditional())
        };
        let later = Vec::from_iter((0..self.steps.len()).filter(is_a_later_wait));
        let mut writes = (self.unfinished_writes()).filter(|write| self.precedes(index, *write));
        (self.polls.get(&index)).is_some_and(|poll| poll.met_at(args).is_some())
            && writes.all(|write| later.iter().any(|wait| self.precedes(*wait, write)))
    }

    /// A run that waits is still `waiting` while it makes such a call.
    pub(crate) fn is_a_poll_in_a_wait(&self, call: &Call) -> bool {
        let step = || self.index_of(&call.site.step);
        self.wait.is_some()
            && call.purpose == Purpose::Step
            && step().is_some_and(|index| self.is_polling(index))
    }

    /// The read that is due first, and when.
    pub(crate) fn next_poll(&self) -> Option<(Time, StepIndex)> {
        let due = |(index, poll): (StepIndex, &Poll)| match poll.phase {
            PollPhase::Resting { next_at } => {
                Some((next_at.max(self.not_before).max(self.visible_at), index))
            }
            PollPhase::First | PollPhase::Again => None,
        };
        let first = self.open_polls().filter_map(due).min();
        first.filter(|_| !self.in_doubt())
    }
}
