//! Work of many commits, which a node that has lost its turn in the middle must not go on with.

use std::sync::Arc;

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, Rewrite, Sharing, Store, StoreError, Version};

use super::Turn;
use crate::Error;

tokio::task_local! {
    static FENCE: Fence;
}

/// A turn's key, which changes only when the turn passes on.
#[derive(Clone)]
struct Fence {
    store: Arc<dyn Store>,
    key: String,
    version: Version,
}

/// The store, but each commit from within [`Turn::fence`] holds only while that turn does.
pub(crate) struct Fenced(pub Arc<dyn Store>);

impl Turn {
    pub async fn fence<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let (store, key) = (self.node.store.clone(), self.key.clone());
        let entry = store.get(&key).await?.ok_or(Error::Deposed)?;
        if serde_json::from_slice::<super::NodeId>(&entry.value)? != self.holder {
            return Err(Error::Deposed);
        }
        let version = entry.version;
        FENCE
            .scope(
                Fence {
                    store,
                    key,
                    version,
                },
                work,
            )
            .await
    }
}

/// Fails if this work has a turn, and has lost it. For what is not a commit.
pub(crate) async fn need_turn() -> Result<(), StoreError> {
    let Ok(fence) = FENCE.try_with(Fence::clone) else {
        return Ok(());
    };
    match fence.store.get(&fence.key).await? {
        Some(entry) if entry.version == fence.version => Ok(()),
        Some(_) | None => Err(StoreError::Deposed),
    }
}

#[async_trait]
impl Store for Fenced {
    async fn append(&self, mut commit: Commit) -> Result<(), StoreError> {
        (commit.expect).extend(FENCE.try_with(|it| (it.key.clone(), Some(it.version))));
        let outcome = self.0.append(commit).await;
        if let Err(StoreError::KeyChanged | StoreError::StreamMoved { .. }) = outcome {
            need_turn().await?;
        }
        outcome
    }

    async fn sync(&self) -> Result<(), StoreError> {
        self.0.sync().await
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.0.read(stream).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        need_turn().await?;
        self.0.rewrite(rewrites).await
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.0.get(key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.0.scan(range).await
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        self.0.sharing()
    }
}
