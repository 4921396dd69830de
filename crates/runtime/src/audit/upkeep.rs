//! What erasing and archiving share. They take turns, and each first finishes what a crash cut off.

use interlock_audit::StreamName;
use interlock_core::{Chain, ConversationId};
use interlock_dag::{Run, pending};
use interlock_store::{Rewrite, StoreError};
use serde::de::IgnoredAny;
use tokio::runtime::Handle;

use crate::conversations::Record;
use crate::journal::{Gone, Transaction};
use crate::{Error, Journal, keys};

/// A run or conversation that is about to be erased or archived.
#[derive(Clone)]
pub(super) struct Parting {
    pub name: StreamName,
    pub gone: Gone,
    /// The key by which its session finds it.
    talk: Option<String>,
}

impl Parting {
    pub fn new(name: StreamName, gone: Gone) -> Self {
        let talk = None;
        Self { name, gone, talk }
    }

    pub fn of_run(journal: &Journal, run: &Run) -> Self {
        Self::new(StreamName::Run(run.id()), Gone::of_run(journal, run))
    }

    pub async fn of_conversation(journal: &Journal, record: &Record) -> Result<Self, Error> {
        let conversation = &record.conversation;
        let (talk, session) = record.name_and_lasting_session(journal).await?;
        let gone = Gone {
            customer: Some(keys::customer(
                &journal.secret,
                &conversation.caller.subject,
            )),
            updated_at: conversation.now,
            session,
            ..Gone::default()
        };
        Ok(Self {
            talk: talk.filter(|_| session.is_none()),
            ..Self::new(StreamName::Conversation(conversation.id), gone)
        })
    }

    pub async fn add_to(&self, keys: &mut Transaction<'_>) -> Result<(), Error> {
        if let Some(talk) = &self.talk {
            let current = keys.get::<ConversationId>(talk).await?;
            if current.map(StreamName::Conversation) == Some(self.name) {
                keys.remove(talk);
            }
        }
        keys.set(keys::gone(&self.name.to_string()), &self.gone)
    }
}

pub(super) fn is_closed(run: &Run) -> bool {
    run.status().has_ended() && !run.needs_attention() && pending(run).is_empty()
}

/// The commit then holds only if nothing is appended to the stream from now on: an append sets the
/// first of these keys, and the sealer, which removes it, changes the second.
pub(super) async fn hold_still(keys: &mut Transaction<'_>, name: StreamName) -> Result<(), Error> {
    for key in [keys::unsealed, keys::sealed] {
        keys.get::<IgnoredAny>(&key(&name.to_string())).await?;
    }
    Ok(())
}

impl Journal {
    /// On a thread of its own, since it reads and writes files. It goes on if the call is dropped.
    pub(super) async fn in_turn<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (turn, runtime) = (self.upkeep.clone().lock_owned().await, Handle::current());
        let outcome = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            runtime.block_on(work())
        });
        outcome
            .await
            .unwrap_or_else(|error| match error.try_into_panic() {
                Ok(panic) => std::panic::resume_unwind(panic),
                Err(_) => Err(Error::ShuttingDown),
            })
    }

    /// Nothing that is unfinished keeps the engine from running.
    pub(crate) async fn finish_upkeep(&self) -> Result<(), Error> {
        let is_erasing = self.walk(keys::ERASING).next().await?.is_some();
        if !is_erasing && self.store.get(keys::ARCHIVING).await?.is_none() {
            return Ok(());
        }
        let journal = self.clone();
        match self
            .in_turn(async move || journal.finish_what_can_be().await)
            .await
        {
            Err(error @ Error::Store(_)) => return Err(error),
            Err(error) => tracing::error!("an erasure or archiving is unfinished: {error}"),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Afterwards the store has no payload of an erased customer, though an archive may.
    pub(super) async fn finish_what_can_be(&self) -> Result<(), Error> {
        let mut outcomes = vec![self.finish_moving().await];
        for (number, job) in self.unfinished_erasures().await? {
            outcomes.push(job.finish(self, number, &[]).await);
        }
        outcomes.into_iter().try_for_each(put_off)
    }

    pub(super) async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), Error> {
        self.store
            .rewrite(rewrites)
            .await
            .map_err(|error| match error {
                StoreError::RewriteFailed { .. } | StoreError::Busy { .. } => {
                    Error::Unfinished(error.to_string())
                }
                stopped => stopped.into(),
            })
    }

    pub(super) async fn commit_keys(&self, keys: Transaction<'_>) -> Result<(), Error> {
        let commit = keys.into_commit(&Chain::new(keys::META));
        self.store.append(commit).await?;
        Ok(self.store.sync().await?)
    }
}

/// Work on an archive waits until the file, its folder and the signing key are at hand.
pub(super) fn put_off(outcome: Result<(), Error>) -> Result<(), Error> {
    match outcome {
        Err(
            error @ (Error::ArchiveNeeded { .. }
            | Error::ArchiveUnwritable { .. }
            | Error::CannotSign(_)),
        ) => {
            tracing::error!("an erasure or archiving is unfinished: {error}");
            Ok(())
        }
        outcome => outcome,
    }
}
