//! A store that writes nothing down.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use tokio::sync::Mutex;

use crate::overlay::Overlay;
use crate::{Commit, Entry, KeyRange, Rewrite, Store, StoreError, limits};

/// Starts above any durable store's count and is shared, so no version repeats one of a base's.
static NEXT_COMMIT: AtomicU64 = AtomicU64::new(1 << 63);

#[derive(Default)]
pub struct MemoryStore {
    base: Option<Arc<dyn Store>>,
    overlay: Mutex<Overlay>,
}

impl MemoryStore {
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads through to `base`, and never changes it.
    pub fn over(base: Arc<dyn Store>) -> Self {
        Self {
            base: Some(base),
            overlay: Mutex::default(),
        }
    }

    async fn base_records(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        match &self.base {
            Some(base) => base.read(stream).await,
            None => Ok(Vec::new()),
        }
    }

    async fn length(&self, overlay: &Overlay, stream: &str) -> Result<u64, StoreError> {
        match overlay.stream_length(stream) {
            Some(length) => Ok(length),
            None => Ok(self.base_records(stream).await?.len() as u64),
        }
    }

    async fn entry(&self, overlay: &Overlay, key: &str) -> Result<Option<Entry>, StoreError> {
        match (overlay.get(key), &self.base) {
            (None, Some(base)) => base.get(key).await,
            (own, _) => Ok(own.flatten()),
        }
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        limits::check(&commit)?;
        let mut overlay = self.overlay.lock().await;
        if self.length(&overlay, &commit.stream).await? != commit.stream_length {
            return Err(StoreError::StreamMoved {
                stream: commit.stream,
            });
        }
        for (key, expected) in &commit.expect {
            if self.entry(&overlay, key).await?.map(|entry| entry.version) != *expected {
                return Err(StoreError::KeyChanged);
            }
        }
        overlay.apply(NEXT_COMMIT.fetch_add(1, Ordering::Relaxed), commit);
        Ok(())
    }

    async fn sync(&self) -> Result<(), StoreError> {
        Ok(())
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        let overlay = self.overlay.lock().await;
        let (beneath, tail) = overlay.tail(stream);
        let base = self.base_records(stream).await?;
        Ok(base.into_iter().take(beneath).chain(tail).collect())
    }

    /// A base is never changed, so its records stay as they are.
    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        limits::check_rewrites(&rewrites)?;
        let mut overlay = self.overlay.lock().await;
        for Rewrite { stream, records } in &rewrites {
            if self.length(&overlay, stream).await? < records.len() as u64 {
                let stream = stream.clone();
                return Err(StoreError::TooFewRecords { stream });
            }
        }
        rewrites.into_iter().for_each(|it| overlay.rewrite(it));
        Ok(())
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.entry(&*self.overlay.lock().await, key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        let overlay = self.overlay.lock().await;
        let page = overlay.scan(range);
        let beneath = match &self.base {
            Some(base) => base.scan(&page.wanted_from_beneath()).await?,
            None => Vec::new(),
        };
        Ok(page.over(beneath))
    }
}
