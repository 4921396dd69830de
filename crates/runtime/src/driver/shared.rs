//! What a run's commit reads and changes of the keys that runs share.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::{Digest, RunId, Time};
use interlock_dag::shared::{Answer, Budget, LockQueue, Question, Session, Turn};
use interlock_dag::{Arrival, Event, Pause, Run, Status};
use interlock_spec::Catalogue;

use super::Context;
use crate::cluster::Node;
use crate::engine::{PauseMark, PauseMarks};
use crate::index::Summary;
use crate::journal::Transaction;
use crate::keys::RequestKey;
use crate::webhooks::Recent;
use crate::{Error, keys};

pub(super) struct Shared<'a> {
    context: &'a Context,
    pub keys: Transaction<'a>,
    /// To be woken once the commit is made.
    pub next_in_line: BTreeSet<RunId>,
}

impl<'a> Shared<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            keys: context.journal.transaction(),
            next_in_line: BTreeSet::new(),
        }
    }

    /// Every commit reads them, so none that begins a write can follow the pause that forbids it.
    pub async fn pauses_on(&mut self, run: &Run) -> Result<BTreeSet<Pause>, Error> {
        let marks: Option<PauseMarks> = self.keys.get(keys::PAUSES).await?;
        let mut pauses = marks.map_or_else(BTreeSet::new, |marks| {
            let is_marked = |pause: &Pause| {
                marks.contains_key(&keys::pause(&self.context.journal.secret, pause))
            };
            run.pausable_by().into_iter().filter(is_marked).collect()
        });
        pauses.extend(self.context.is_draining().then_some(Pause::Shutdown));
        Ok(pauses)
    }

    /// The store's current catalogue, on a node that has another.
    pub async fn newer_catalogue(
        &mut self,
        own: Digest,
    ) -> Result<Option<(Digest, Arc<Catalogue>)>, Error> {
        let journal = &self.context.journal;
        if journal.node.is_some()
            && let Some(newer) = Node::newer_than(&mut self.keys, own).await?
        {
            return Ok(Some((newer, journal.definitions.catalogue(newer).await?)));
        }
        Ok(None)
    }

    /// A run that waits for a lock is on no node, and only this says that its turn has come.
    async fn call_if_waiting(&mut self, id: RunId) -> Result<(), Error> {
        let waits = format!("{}{id}", keys::QUEUED);
        if self.context.journal.node.is_some() && self.keys.get::<()>(&waits).await?.is_some() {
            self.keys.set(keys::called(id), &())?;
        }
        Ok(())
    }

    pub async fn answer(&mut self, run: &Run, question: Question) -> Result<Answer, Error> {
        let secret = &self.context.journal.secret;
        Ok(match question {
            Question::Turn { locks } => Answer::Turn(self.turn(run.id(), &locks).await?),
            Question::Budget { budget, since } => {
                let counted: Budget = self
                    .keys
                    .get(&keys::budget(secret, &budget))
                    .await?
                    .unwrap_or_default();
                Answer::Budget {
                    budget,
                    used: counted.used(since),
                }
            }
            Question::Session { child } => {
                let session: Session = self
                    .keys
                    .get(&self.session_key(run))
                    .await?
                    .unwrap_or_default();
                Answer::on_session(run.plan(), child, |it| session.excluder_of(it))
            }
        })
    }

    async fn turn(&mut self, id: RunId, locks: &BTreeSet<String>) -> Result<Turn, Error> {
        let mut turn = Turn::default();
        for lock in locks {
            let queue: LockQueue = self
                .keys
                .get(&keys::lock(&self.context.journal.secret, lock))
                .await?
                .unwrap_or_default();
            turn.free_at = turn.free_at.max(queue.free_at());
            turn.longest_queue = turn.longest_queue.max(queue.runs().len());
            if let Some(ahead) = queue.ahead_of(id).filter(|_| !turn.stalled) {
                let summary: Option<Summary> = self.keys.get(&keys::run(ahead)).await?;
                turn.stalled = summary.is_none_or(|ahead| ahead.status != Status::Running)
                    || self.context.registry.is_stuck(ahead);
                turn.behind = Some(ahead);
            }
        }
        Ok(turn)
    }

    /// Makes the changes to shared keys that an event stands for. `run` has had the whole decision.
    pub async fn apply(&mut self, run: &Run, event: &Event) -> Result<(), Error> {
        let (secret, id, now) = (&self.context.journal.secret, run.id(), run.updated_at());
        match event {
            Event::LocksQueued { locks } | Event::LocksTaken { locks } => {
                for lock in locks {
                    self.keys
                        .update(&keys::lock(secret, lock), |queue: &mut LockQueue| {
                            queue.join(id)
                        })
                        .await?;
                }
            }
            Event::LocksReleased { locks, free_at } => {
                for lock in locks {
                    let queue = self
                        .keys
                        .update(&keys::lock(secret, lock), |queue: &mut LockQueue| {
                            queue.leave(id, *free_at, now)
                        })
                        .await?;
                    if let Some(&next) = queue.runs().first() {
                        self.next_in_line.insert(next);
                        self.call_if_waiting(next).await?;
                    }
                }
            }
            Event::BudgetHeld {
                hold,
                counted_since,
            } => {
                self.keys
                    .update(
                        &keys::budget(secret, &hold.budget),
                        |budget: &mut Budget| budget.hold(hold.amount, *counted_since),
                    )
                    .await?;
            }
            Event::BudgetSpent(hold) => {
                self.keys
                    .update(
                        &keys::budget(secret, &hold.budget),
                        |budget: &mut Budget| budget.spend(hold.amount, now),
                    )
                    .await?;
            }
            Event::BudgetReturned(hold) => {
                self.keys
                    .update(
                        &keys::budget(secret, &hold.budget),
                        |budget: &mut Budget| budget.give_back(hold.amount),
                    )
                    .await?;
            }
            Event::SessionClaimed
            | Event::SessionReturned
            | Event::ChildClaimed { .. }
            | Event::ChildReturned { .. } => {
                let count = |session: &mut Session| session.count(run.plan(), event);
                self.keys.update(&self.session_key(run), count).await?;
            }
            Event::ApprovalAsked(asked) => self.keys.set(keys::approval(asked.id), &id)?,
            Event::PausedByLimit(pause) => {
                let mark = PauseMark::Limit {
                    pause: pause.clone(),
                    run: id,
                    at: now,
                };
                self.keys
                    .update(keys::PAUSES, |marks: &mut PauseMarks| {
                        marks.entry(keys::pause(secret, pause)).or_insert(mark);
                    })
                    .await?;
            }
            Event::Heard(_)
            | Event::SetupSeen(_)
            | Event::StepDone { .. }
            | Event::StepSkipped { .. }
            | Event::StepAssumed { .. }
            | Event::Refreshed { .. }
            | Event::CallsPrepared { .. }
            | Event::RecheckAsked { .. }
            | Event::ProbeAsked { .. }
            | Event::CallAnswered { .. }
            | Event::CallRetried { .. }
            | Event::CallFailed { .. }
            | Event::PollBegan { .. }
            | Event::PollAsked { .. }
            | Event::PollMissed { .. }
            | Event::WriteQueued { .. }
            | Event::TokenRefused { .. }
            | Event::OutageMet { .. }
            | Event::WriteBegan { .. }
            | Event::WriteResent { .. }
            | Event::WriteLanded { .. }
            | Event::WriteMissed { .. }
            | Event::WriteUnsettled { .. }
            | Event::WriteDoubted { .. }
            | Event::WriteSimulated(_)
            | Event::ApprovalKept { .. }
            | Event::ConfirmationAsked(_)
            | Event::ConfirmationKept { .. }
            | Event::ApprovalGranted { .. }
            | Event::ApprovalReminded { .. }
            | Event::ApprovalEscalated { .. }
            | Event::InputReplaced { .. }
            | Event::Deferred { .. }
            | Event::Parked(_)
            | Event::Unparked
            | Event::Stopped { .. }
            | Event::UndoPrepared { .. }
            | Event::UndoAbandoned { .. }
            | Event::Ended { .. }
            | Event::Reopened => {}
        }
        Ok(())
    }

    /// The commit that begins a wait holds only if this is unchanged. So either it sees an event, or
    /// that event's delivery finds the run in the index.
    pub async fn recent_event(&mut self, name: &str, now: Time) -> Result<Option<Arrival>, Error> {
        let key = keys::recent(&self.context.journal.secret, name);
        let recent: Option<Recent> = self.keys.get(&key).await?;
        Ok(recent.and_then(|recent| recent.arrival(name, now)))
    }

    pub async fn claim_request(&mut self, key: &str, request: &RequestKey) -> Result<(), Error> {
        match self.keys.get::<RequestKey>(key).await? {
            Some(earlier) => Err(Error::KeyReused(earlier.run)),
            None => self.keys.set(key, request),
        }
    }

    fn session_key(&self, run: &Run) -> String {
        keys::session(&self.context.journal.secret, &run.start().caller.session)
    }
}
