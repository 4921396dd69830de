//! Reading runs back from the store.

mod definitions;

use std::sync::Arc;

use interlock_core::{ApprovalId, Chain, Record, RunId, Time};
use interlock_dag::{Event, Input, Run, RunView, Status, apply};
use interlock_store::Store;
use serde::de::DeserializeOwned;

pub(crate) use definitions::{DefinitionStore, digest_of};

use crate::{Error, keys};

/// The runs in a store. It needs no project, and changes nothing.
#[derive(Clone)]
pub struct Journal {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) definitions: Arc<DefinitionStore>,
}

/// A run, and the events that made it what it is.
pub struct History {
    pub run: Run,
    pub events: Vec<(Time, Event)>,
    pub(crate) chain: Chain,
}

#[derive(Clone, Copy, Debug)]
pub enum RunFilter {
    All,
    Status(Status),
    WithOpenApproval,
    /// In doubt, or with a standing write that nobody has acknowledged.
    NeedingAttention,
}

impl Journal {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            definitions: Arc::new(DefinitionStore::new(store.clone())),
            store,
        }
    }

    pub async fn run(&self, id: RunId) -> Result<RunView, Error> {
        Ok(self.history(id).await?.run.view())
    }

    pub async fn history(&self, id: RunId) -> Result<History, Error> {
        let history = self.load(id).await?;
        // Nobody hears of what a crash could still take back.
        self.store.sync().await?;
        Ok(history)
    }

    /// Up to `limit` runs, oldest first, from the one after `after`.
    pub async fn runs(
        &self,
        filter: RunFilter,
        after: Option<RunId>,
        limit: usize,
    ) -> Result<Vec<RunView>, Error> {
        let prefix = match filter {
            RunFilter::All => keys::RUNS.to_owned(),
            RunFilter::Status(status) => keys::with_status(status),
            RunFilter::WithOpenApproval => keys::ASKING.to_owned(),
            RunFilter::NeedingAttention => keys::ATTENTION.to_owned(),
        };
        let after = after.map(|id| format!("{prefix}{id}"));
        let mut views = Vec::new();
        for (key, _) in self.store.scan(&prefix, after.as_deref(), limit).await? {
            views.push(self.load(id_in(&key)?).await?.run.view());
        }
        self.store.sync().await?;
        Ok(views)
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

    /// The runs under an index, as far as the key `before`.
    pub(crate) async fn ids(
        &self,
        prefix: &str,
        before: Option<&str>,
    ) -> Result<Vec<RunId>, Error> {
        const PAGE: usize = 256;
        let (mut ids, mut after) = (Vec::new(), None);
        loop {
            let mut page = self.store.scan(prefix, after.as_deref(), PAGE).await?;
            page.retain(|(key, _)| before.is_none_or(|before| key.as_str() < before));
            for (key, _) in &page {
                ids.push(id_in(key)?);
            }
            if page.len() < PAGE {
                return Ok(ids);
            }
            after = page.pop().map(|(key, _)| key);
        }
    }

    /// Verifies the run's chain and folds its events, under the files that it began with.
    pub(crate) async fn load(&self, id: RunId) -> Result<History, Error> {
        let mut chain = Chain::new(keys::run(id));
        let mut events = Vec::new();
        for bytes in self.store.read(chain.stream()).await? {
            let record = chain.follow(&bytes)?;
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
        Ok(History { run, events, chain })
    }
}

fn payload_of<T: DeserializeOwned>(record: &Record) -> Result<T, Error> {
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

/// The next record of a stream, as it is stored.
pub(crate) fn seal(
    chain: &mut Chain,
    at: Time,
    kind: &str,
    payload: &impl serde::Serialize,
) -> Result<Vec<u8>, Error> {
    let record = chain.extend(
        at,
        kind,
        interlock_core::Salt(rand::random()),
        serde_json::value::to_raw_value(payload)?,
    );
    Ok(serde_json::to_vec(&record)?)
}

fn id_in(key: &str) -> Result<RunId, Error> {
    let id = key.rsplit('/').next().and_then(|id| id.parse().ok());
    id.ok_or_else(|| Error::Unreadable(format!("the key {key} names no run")))
}
