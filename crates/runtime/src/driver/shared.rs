//! The keys that one commit reads and changes. The commit holds only if all it read is unchanged,
//! which is what makes locks, limits, `excludes` and request keys atomic.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{Chain, RunId};
use interlock_dag::shared::{Answer, Budget, LockQueue, Question, Session, Turn};
use interlock_dag::{Event, Run, Status};
use interlock_store::{Commit, Entry};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;
use crate::keys::RequestKey;
use crate::{Error, keys};

pub(super) struct Keys<'a> {
    context: &'a Context,
    read: BTreeMap<String, Option<Entry>>,
    changed: BTreeMap<String, Option<Vec<u8>>>,
    next_in_line: BTreeSet<RunId>,
}

impl<'a> Keys<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            read: BTreeMap::new(),
            changed: BTreeMap::new(),
            next_in_line: BTreeSet::new(),
        }
    }

    pub async fn answer(&mut self, run: &Run, question: Question) -> Result<Answer, Error> {
        let secret = &self.context.secret;
        Ok(match question {
            Question::Turn { locks } => Answer::Turn(self.turn(run.id(), &locks).await?),
            Question::Budget { budget, since } => {
                let counted: Budget = self
                    .get(&keys::budget(secret, &budget))
                    .await?
                    .unwrap_or_default();
                Answer::Budget {
                    budget,
                    used: counted.used(since),
                }
            }
            Question::Session => {
                let session: Session = self.get(&self.session_key(run)).await?.unwrap_or_default();
                Answer::Session {
                    excluded_by: session.excluder_of(run.plan()).map(str::to_owned),
                }
            }
        })
    }

    async fn turn(&mut self, id: RunId, locks: &BTreeSet<String>) -> Result<Turn, Error> {
        let mut turn = Turn::default();
        for lock in locks {
            let queue: LockQueue = self
                .get(&keys::lock(&self.context.secret, lock))
                .await?
                .unwrap_or_default();
            turn.free_at = turn.free_at.max(queue.free_at());
            turn.longest_queue = turn.longest_queue.max(queue.runs().len());
            if let Some(ahead) = queue.ahead_of(id).filter(|_| !turn.stalled) {
                let status: Option<Status> = self.get(&keys::run(ahead)).await?;
                turn.stalled =
                    status != Some(Status::Running) || self.context.registry.is_stuck(ahead);
                turn.behind = Some(ahead);
            }
        }
        Ok(turn)
    }

    /// Makes the changes to shared keys that an event stands for.
    pub async fn apply(&mut self, run: &Run, event: &Event) -> Result<(), Error> {
        let (secret, id, now) = (&self.context.secret, run.id(), run.updated_at());
        match event {
            Event::LocksQueued { locks } | Event::LocksTaken { locks } => {
                for lock in locks {
                    self.update(keys::lock(secret, lock), |queue: &mut LockQueue| {
                        queue.join(id)
                    })
                    .await?;
                }
            }
            Event::LocksReleased { locks, free_at } => {
                for lock in locks {
                    let queue = self
                        .update(keys::lock(secret, lock), |queue: &mut LockQueue| {
                            queue.leave(id, *free_at, now)
                        })
                        .await?;
                    self.next_in_line.extend(queue.runs().first());
                }
            }
            Event::BudgetHeld {
                hold,
                counted_since,
            } => {
                self.update(keys::budget(secret, &hold.budget), |budget: &mut Budget| {
                    budget.hold(hold.amount, *counted_since)
                })
                .await?;
            }
            Event::BudgetSpent(hold) => {
                self.update(keys::budget(secret, &hold.budget), |budget: &mut Budget| {
                    budget.spend(hold.amount, now)
                })
                .await?;
            }
            Event::BudgetReturned(hold) => {
                self.update(keys::budget(secret, &hold.budget), |budget: &mut Budget| {
                    budget.give_back(hold.amount)
                })
                .await?;
            }
            Event::SessionClaimed => {
                self.update(self.session_key(run), |session: &mut Session| {
                    session.claim(run.plan())
                })
                .await?;
            }
            Event::SessionReturned => {
                self.update(self.session_key(run), |session: &mut Session| {
                    session.give_back(run.plan())
                })
                .await?;
            }
            Event::ApprovalAsked(asked) => self.set(keys::approval(asked.id), Some(&id))?,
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
            | Event::WriteBegan { .. }
            | Event::WriteResent { .. }
            | Event::WriteLanded { .. }
            | Event::WriteMissed { .. }
            | Event::WriteUnsettled { .. }
            | Event::WriteDoubted { .. }
            | Event::WriteSimulated(_)
            | Event::ApprovalKept { .. }
            | Event::ApprovalGranted { .. }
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

    pub async fn claim_request(&mut self, key: &str, request: &RequestKey) -> Result<(), Error> {
        match self.get::<RequestKey>(key).await? {
            Some(earlier) => Err(Error::KeyReused(earlier.run)),
            None => self.set(key.to_owned(), Some(request)),
        }
    }

    /// A run's own keys need no condition: the length of its stream already fences them.
    pub fn reindex(
        &mut self,
        mut before: BTreeMap<String, Status>,
        after: BTreeMap<String, Status>,
    ) -> Result<(), Error> {
        for (key, status) in after {
            if before.remove(&key) != Some(status) {
                self.set(key, Some(&status))?;
            }
        }
        self.changed
            .extend(before.into_keys().map(|key| (key, None)));
        Ok(())
    }

    /// The commit without its records, and the runs to wake once it is made.
    pub fn into_commit(self, chain: &Chain) -> (Commit, BTreeSet<RunId>) {
        let commit = Commit {
            stream: chain.stream().to_owned(),
            stream_length: chain.length(),
            records: Vec::new(),
            expect: self
                .read
                .into_iter()
                .map(|(key, entry)| (key, entry.map(|entry| entry.version)))
                .collect(),
            set: self.changed.into_iter().collect(),
        };
        (commit, self.next_in_line)
    }

    fn session_key(&self, run: &Run) -> String {
        keys::session(&self.context.secret, &run.start().caller.session)
    }

    async fn get<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Error> {
        if !self.read.contains_key(key) {
            self.read
                .insert(key.to_owned(), self.context.journal.store.get(key).await?);
        }
        let stored = || self.read.get(key)?.as_ref().map(|entry| &entry.value);
        let bytes = self.changed.get(key).map_or_else(stored, Option::as_ref);
        Ok(bytes
            .map(|bytes| serde_json::from_slice(bytes))
            .transpose()?)
    }

    fn set(&mut self, key: String, value: Option<&impl Serialize>) -> Result<(), Error> {
        self.changed
            .insert(key, value.map(serde_json::to_vec).transpose()?);
        Ok(())
    }

    /// An absent key stands for the default value, and the other way round.
    async fn update<T>(&mut self, key: String, change: impl FnOnce(&mut T)) -> Result<T, Error>
    where
        T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let before: T = self.get(&key).await?.unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            self.set(key, Some(&after).filter(|value| **value != T::default()))?;
        }
        Ok(after)
    }
}
