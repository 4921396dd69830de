//! The text of each workflow and catalogue that a run has used, stored once under its digest.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use interlock_audit::Definition;
use interlock_core::{Chain, Digest, Time};
use interlock_dag::Definitions;
use interlock_spec::{Catalogue, Plan};
use interlock_store::{Store, StoreError};
use tokio::sync::Mutex;

use super::{Transaction, payload_of};
use crate::{Error, keys};

pub(crate) struct DefinitionStore {
    store: Arc<dyn Store>,
    stored: Mutex<HashSet<Digest>>,
    plans: Mutex<HashMap<Definitions, Arc<Plan>>>,
    last_catalogue: Mutex<Option<(Digest, Arc<Catalogue>)>>,
}

pub(crate) fn digest_of(source: &str) -> Digest {
    Digest::of([source])
}

impl DefinitionStore {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            stored: Mutex::default(),
            plans: Mutex::default(),
            last_catalogue: Mutex::default(),
        }
    }

    /// Stores a file ahead of the first record that names it, so that one sync covers both.
    pub async fn keep(&self, digest: Digest, source: &str, at: Time) -> Result<(), Error> {
        let mut stored = self.stored.lock().await;
        if stored.contains(&digest) {
            return Ok(());
        }
        let mut chain = Chain::new(keys::definition(digest));
        let source = source.to_owned();
        let record = (at, "definition", &Definition { source });
        let commit = Transaction::new(&*self.store).into_commit_of(&mut chain, [record])?;
        match self.store.append(commit).await {
            Err(StoreError::StreamMoved { .. }) => {
                // A run that began under a damaged copy could write, and never be read again.
                self.source(digest).await?;
                self.bring_under_seal(digest).await?;
            }
            outcome => outcome?,
        }
        stored.insert(digest);
        Ok(())
    }

    /// A version with no seals may have stored the file, and no record that names it.
    async fn bring_under_seal(&self, digest: Digest) -> Result<(), Error> {
        let mut chain = Chain::new(keys::definition(digest));
        for key in [keys::sealed, keys::unsealed].map(|key| key(chain.stream())) {
            if self.store.get(&key).await?.is_some() {
                return Ok(());
            }
        }
        for bytes in self.store.read(chain.stream()).await? {
            chain.follow(&bytes)?;
        }
        let commit = Transaction::new(&*self.store).into_commit_of::<()>(&mut chain, [])?;
        Ok(self.store.append(commit).await?)
    }

    /// As far as this process knows.
    pub async fn has(&self, digest: Digest) -> bool {
        self.stored.lock().await.contains(&digest)
    }

    /// Spares compiling a plan again that is at hand.
    pub async fn remember(&self, definitions: Definitions, plan: &Arc<Plan>) {
        self.plans
            .lock()
            .await
            .entry(definitions)
            .or_insert_with(|| plan.clone());
    }

    pub async fn plan(&self, definitions: Definitions) -> Result<Arc<Plan>, Error> {
        let mut plans = self.plans.lock().await;
        if let Some(plan) = plans.get(&definitions) {
            return Ok(plan.clone());
        }
        let (tools, workflow) = (
            self.source(definitions.catalogue).await?,
            self.source(definitions.workflow).await?,
        );
        let plan =
            Catalogue::restore(&tools).and_then(|catalogue| Plan::restore(&workflow, catalogue));
        let plan = plan.map_err(|cause| {
            Error::Unreadable(format!("the workflow {}: {cause}", definitions.workflow))
        })?;
        plans.insert(definitions, plan.clone());
        Ok(plan)
    }

    pub async fn catalogue(&self, digest: Digest) -> Result<Arc<Catalogue>, Error> {
        let mut last = self.last_catalogue.lock().await;
        if let Some((_, catalogue)) = last.as_ref().filter(|(known, _)| *known == digest) {
            return Ok(catalogue.clone());
        }
        let catalogue = Catalogue::restore(&self.source(digest).await?)
            .map_err(|cause| Error::Unreadable(format!("the catalogue {digest}: {cause}")))?;
        Ok(last.insert((digest, catalogue)).1.clone())
    }

    pub async fn source(&self, digest: Digest) -> Result<String, Error> {
        let mut chain = Chain::new(keys::definition(digest));
        let missing =
            || Error::Unreadable(format!("the definition {digest} is missing or altered"));
        let bytes = self
            .store
            .read(chain.stream())
            .await?
            .pop()
            .ok_or_else(missing)?;
        let Definition { source } = payload_of(&chain.follow(&bytes)?)?;
        if digest_of(&source) == digest {
            Ok(source)
        } else {
            Err(missing())
        }
    }
}
