//! What erasing and archiving share. They take turns, and each first finishes what a crash cut off.

use interlock_audit::{Head, StreamName};
use interlock_core::{Chain, ConversationId};
use interlock_dag::{Run, pending};
use interlock_store::Rewrite;
use tokio::runtime::Handle;

use super::archive::Shelf;
use super::heads::Sealed;
use crate::conversations::Record;
use crate::journal::{Gone, Transaction};
use crate::{Error, Journal, Project, keys};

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

/// Gives its length. The commit then holds only if nothing is appended to the stream from now on: an
/// append sets the first of these keys, and the sealer, which removes it, changes the second.
pub(super) async fn hold_still(keys: &mut Transaction<'_>, name: StreamName) -> Result<u64, Error> {
    let stream = name.to_string();
    let unsealed = keys.get::<Head>(&keys::unsealed(&stream)).await?;
    let sealed = keys.get::<Sealed>(&keys::sealed(&stream)).await?;
    Ok(unsealed.map_or(sealed.unwrap_or_default().length, |head| head.length))
}

impl Journal {
    /// On a thread of its own, since it reads and writes files. It goes on if the call is dropped.
    pub(super) async fn in_turn<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (turn, runtime) = (self.upkeep.clone().lock_owned().await, Handle::current());
        let among_nodes = self.turn(keys::UPKEEP_TURN).await?;
        let outcome = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            match among_nodes {
                Some(turn) => runtime.block_on(turn.fence(work())),
                None => runtime.block_on(work()),
            }
        });
        outcome
            .await
            .unwrap_or_else(|error| match error.try_into_panic() {
                Ok(panic) => std::panic::resume_unwind(panic),
                Err(_) => Err(Error::ShuttingDown),
            })
    }

    /// Nothing that is unfinished keeps the engine from running.
    pub(crate) async fn finish_upkeep(&self, project: &Project) -> Result<(), Error> {
        if matches!(self.has_unfinished_upkeep().await, Ok(false)) {
            return Ok(());
        }
        let (journal, shelf) = (self.clone(), Shelf::of(project));
        let work = async move || journal.finish_what_can_be(&shelf).await;
        self.put_off(self.in_turn(work).await).await
    }

    pub(crate) async fn has_unfinished_upkeep(&self) -> Result<bool, Error> {
        Ok(self.is_erasing().await? || self.store.get(keys::ARCHIVING).await?.is_some())
    }

    pub(super) async fn is_erasing(&self) -> Result<bool, Error> {
        Ok(self.walk(keys::ERASING).next().await?.is_some())
    }

    pub(super) async fn finish_what_can_be(&self, shelf: &Shelf) -> Result<(), Error> {
        self.put_off(self.finish_moving(shelf).await).await?;
        let erasures = async {
            for (number, job) in self.erasures(keys::ERASING).await? {
                self.put_off(job.take_up(self, shelf, number).await).await?;
            }
            Ok(())
        };
        self.put_off(erasures.await).await
    }

    /// Upkeep that fails is tried again later, and stops nothing else.
    pub(super) async fn put_off(&self, outcome: Result<(), Error>) -> Result<(), Error> {
        if let Err(error) = outcome {
            self.need_running().await?;
            tracing::error!("an erasure or archiving has to wait: {error}");
        }
        Ok(())
    }

    pub(super) async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), Error> {
        if let Err(error) = self.store.rewrite(rewrites).await {
            self.need_running().await?;
            return Err(Error::Unfinished(error.to_string()));
        }
        Ok(())
    }

    /// The one failure that is fatal to upkeep is a store that has stopped, and that refuses a sync.
    async fn need_running(&self) -> Result<(), Error> {
        Ok(self.store.sync().await?)
    }

    pub(crate) async fn commit_keys(&self, keys: Transaction<'_>) -> Result<(), Error> {
        self.append_keys(keys).await?;
        Ok(self.store.sync().await?)
    }

    /// Without a sync.
    pub(crate) async fn append_keys(&self, keys: Transaction<'_>) -> Result<(), Error> {
        let commit = keys.into_commit(&Chain::new(keys::META));
        Ok(self.store.append(commit).await?)
    }
}
