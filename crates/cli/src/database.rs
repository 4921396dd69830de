//! A store in PostgreSQL, which every command joins as one more node.

use std::sync::Arc;

use interlock_dag::{Actor, Pause};
use interlock_runtime::{Engine, Host, Project};
use interlock_store::{
    DatabaseProblem, MemoryStore, PostgresAddress, PostgresStore, Store, StoreError,
};
use tokio::sync::Mutex;

use crate::failure::Failure;
use crate::folders::IfMissing;

const WHY_PAUSED: &str = "The database has lost commits. Compare the unfinished runs with the backend, and erase and revoke again what has been since, before ending this pause.";

pub struct Database {
    address: PostgresAddress,
    /// Kept from one call to the next, for its connections and for what it has seen.
    handle: Mutex<Option<Arc<PostgresStore>>>,
}

impl Database {
    pub fn at(url: &str) -> Result<Self, Failure> {
        Ok(Self {
            address: PostgresAddress::parse(url)?,
            handle: Mutex::default(),
        })
    }

    /// A database is always named, so one without a store is a mistake, and never "no runs".
    pub async fn join(&self, if_missing: IfMissing) -> Result<Arc<dyn Store>, Failure> {
        let mut handle = self.handle.lock().await;
        if let Some(store) = &*handle
            && store.sync().await.is_ok()
        {
            return Ok(store.clone());
        }
        let opened = match if_missing {
            IfMissing::Make if handle.is_none() => PostgresStore::open(&self.address).await,
            _ => PostgresStore::open_existing(&self.address).await,
        };
        match opened {
            Err(StoreError::Database {
                problem: DatabaseProblem::NoStore,
                ..
            }) if if_missing == IfMissing::Pretend => Ok(Arc::new(MemoryStore::default())),
            opened => Ok(handle.insert(Arc::new(opened?)).clone()),
        }
    }

    /// Only this process may know of the loss. A supervisor would start it again, and it would go
    /// on from the old state as if nothing had happened.
    pub async fn pause_if_gone_back(&self, by: &Actor, host: &Host) -> Result<(), Failure> {
        let mut handle = self.handle.lock().await;
        let Some(store) = &*handle else {
            return Ok(());
        };
        if !store.sync().await.is_err_and(|error| went_back(&error)) {
            return Ok(());
        }
        let pause = async {
            let store = Arc::new(PostgresStore::open_existing(&self.address).await?);
            let engine = Engine::open(store.clone(), Project::absent(), host.clone()).await?;
            let why = Some(WHY_PAUSED.to_owned());
            engine.pause(Pause::Everything, by.clone(), why).await?;
            Ok::<_, Failure>(store)
        };
        *handle = Some(
            pause
                .await
                .map_err(|cause| Failure::NotPaused(cause.into()))?,
        );
        tracing::error!(
            "{} has lost commits, so everything is now paused",
            self.address
        );
        Ok(())
    }
}

fn went_back(error: &StoreError) -> bool {
    match error {
        StoreError::Stopped(cause) => went_back(cause),
        StoreError::Database { problem, .. } => matches!(problem, DatabaseProblem::WentBack),
        _ => false,
    }
}
