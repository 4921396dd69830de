//! Reading the store: runs, conversations, lists and counts of them, and actions.

mod actions;
mod conversations;
mod definitions;
mod explain;
mod format;
mod gone;
mod history;
mod inbox;
mod list;
mod overview;
mod page;
mod review;
mod trace;
mod transaction;
mod usage;
mod walk;

use std::str::FromStr;
use std::sync::Arc;

use interlock_core::{ApprovalId, Chain, Record, RunId, Secret, Time};
use interlock_dag::{Event, Input, Run, RunView, apply};
use interlock_store::Store;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

pub(crate) use actions::ActionPayload;
pub use actions::{Action, ActionRecord, LoadedSkill, LoadedWorkflow, SkippedSkill};
pub use conversations::{ConversationFilter, ListedConversation};
pub(crate) use definitions::{DefinitionStore, digest_of};
pub(crate) use gone::Gone;
pub use history::{DefinitionsView, History, HistoryEntry, HistoryView};
pub use inbox::{ClaimFilter, InboxFilter};
pub use list::{RunFilter, RunOrder};
pub use overview::{Outcomes, Overview, QUEUE_AGES, QueueLane, Refusals};
pub(crate) use page::shows;
pub use page::{MAX_PAGE_ITEMS, Page};
pub use trace::{Trace, TraceEntry};
pub(crate) use transaction::Transaction;
pub use usage::{SkillUsage, UsedSkill};
pub(crate) use walk::Walk;

use crate::cluster::{Fenced, Node, Turn};
use crate::index::Summary;
use crate::masking::Masking;
use crate::{Error, Host, keys};

/// What a store holds. It needs no project, drives no run and sends nothing.
#[derive(Clone)]
pub struct Journal {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) secret: Secret,
    pub(crate) definitions: Arc<DefinitionStore>,
    /// Held while sealing, so that a store has one sealer.
    pub(crate) sealing: Arc<Mutex<()>>,
    /// Held while erasing or archiving.
    pub(crate) upkeep: Arc<Mutex<()>>,
    pub(crate) masking: Arc<Masking>,
    /// Only on a shared store.
    pub(crate) node: Option<Arc<Node>>,
    pub(crate) host: Host,
}

impl Journal {
    /// Brings a store that an earlier version wrote up to date.
    pub async fn open(store: Arc<dyn Store>, host: Host) -> Result<Self, Error> {
        let meta = format::Meta::open(&*store, &host).await?;
        let node = Node::on(&store, &host).await?;
        let store = match node {
            Some(_) => Arc::new(Fenced(store)),
            None => store,
        };
        let journal = Self {
            definitions: Arc::new(DefinitionStore::new(store.clone())),
            secret: meta.secret,
            sealing: Arc::default(),
            upkeep: Arc::default(),
            masking: Arc::default(),
            host: node.as_ref().map_or(host, |node| node.timed_host()),
            node,
            store,
        };
        if meta.must_reindex {
            journal.reindex().await?;
        }
        Ok(journal)
    }

    pub fn now(&self) -> Time {
        (self.host.clock)()
    }

    pub async fn run(&self, id: RunId) -> Result<RunView, Error> {
        match self.history(id).await {
            Err(error) if error.is_gone() => {
                let run = self.view_of_gone(id, None).await?;
                self.store.sync().await?;
                Ok(run)
            }
            history => Ok(history?.run.view_at(self.now())),
        }
    }

    /// As a list has it, with its sensitive values masked.
    pub async fn listed_run(&self, id: RunId) -> Result<RunView, Error> {
        match self.history(id).await {
            Ok(history) => Ok(self.masked(&history, history.run.view_at(self.now()))),
            Err(error) if error.is_gone() => self.run(id).await,
            Err(error) => Err(error),
        }
    }

    pub async fn history(&self, id: RunId) -> Result<History, Error> {
        let history = self.load(id).await?;
        // Nobody hears of what a crash could still take back.
        self.store.sync().await?;
        Ok(history)
    }

    pub async fn run_of_approval(&self, id: ApprovalId) -> Result<RunId, Error> {
        self.value(&keys::approval(id))
            .await?
            .ok_or(Error::UnknownApproval(id))
    }

    pub(crate) async fn value<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        Ok(self
            .store
            .get(key)
            .await?
            .map(|entry| serde_json::from_slice(&entry.value))
            .transpose()?)
    }

    pub(crate) async fn summary(&self, id: RunId) -> Result<Option<Summary>, Error> {
        self.value(&keys::run(id)).await
    }

    /// Waits until no other node is at this work. `None` at once if the store is not shared.
    pub(crate) async fn turn(&self, key: &str) -> Result<Option<Turn>, Error> {
        match &self.node {
            Some(node) => node.turn(key).await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) fn walk(&self, prefix: &str) -> Walk<'_> {
        Walk::new(&*self.store, prefix.to_owned())
    }

    pub(crate) fn transaction(&self) -> Transaction<'_> {
        Transaction::new(&*self.store)
    }

    /// Verifies the run's chain and folds its events, under the files that it began with.
    pub(crate) async fn load(&self, id: RunId) -> Result<History, Error> {
        self.load_first(id, usize::MAX).await
    }

    /// The run as it stood when it had this many events.
    pub(crate) async fn load_first(&self, id: RunId, count: usize) -> Result<History, Error> {
        let mut stored = self.read_unless_gone(&keys::run(id)).await?;
        stored.truncate(count);
        self.fold(id, &stored).await
    }

    pub(crate) async fn fold(&self, id: RunId, stored: &[Vec<u8>]) -> Result<History, Error> {
        let mut chain = Chain::new(keys::run(id));
        let (mut events, mut stored_bytes) = (Vec::new(), 0);
        for bytes in stored {
            stored_bytes += bytes.len();
            let record = chain.follow(bytes)?;
            events.push((record.at, payload_of(&record)?));
        }
        let Some((_, Event::Heard(Input::Start(start)))) = events.first() else {
            return Err(Error::UnknownRun(id));
        };
        let mut run = Run::new(
            id,
            self.definitions.plan(start.definitions).await?,
            (**start).clone(),
        );
        events
            .iter()
            .for_each(|(at, event)| apply(&mut run, *at, event));
        Ok(History {
            run,
            events,
            chain,
            stored_bytes,
        })
    }
}

pub(crate) fn payload_of<T: DeserializeOwned>(record: &Record) -> Result<T, Error> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::Unreadable(format!(
            "record {} of {}: {cause}",
            record.seq, record.stream
        ))
    };
    let payload = record
        .payload
        .as_ref()
        .ok_or_else(|| unreadable(&"its payload was erased"))?;
    serde_json::from_str(payload.get()).map_err(|cause| unreadable(&cause))
}

pub(crate) fn id_in<T: FromStr>(key: &str) -> Result<T, Error> {
    let id = key.rsplit('/').next().and_then(|id| id.parse().ok());
    id.ok_or_else(|| Error::Unreadable(format!("the key {key} ends in no id")))
}
