//! A store that stops at a chosen moment, and then gives back what a disk would have kept.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, MemoryStore, Rewrite, Store, StoreError};

#[derive(Default)]
pub struct FragileStore {
    inner: MemoryStore,
    /// What was on the disk to begin with.
    base: Option<Arc<dyn Store>>,
    log: Mutex<Log>,
    at_each_sync: Option<Box<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct Log {
    commits: Vec<Commit>,
    /// Each is on the disk once it is made.
    rewrites: Vec<Rewrite>,
    synced: usize,
    syncs: usize,
    changes_left: Option<usize>,
    stopped: bool,
}

impl FragileStore {
    /// Lets this many appends and syncs through, and fails from the next.
    pub fn stopping_after(changes: usize) -> Arc<Self> {
        let store = Self::default();
        store.log.lock().unwrap().changes_left = Some(changes);
        Arc::new(store)
    }

    pub fn over(base: Arc<dyn Store>, changes: usize) -> Arc<Self> {
        let store = Self {
            inner: MemoryStore::over(base.clone()),
            base: Some(base),
            ..Self::default()
        };
        store.log.lock().unwrap().changes_left = Some(changes);
        Arc::new(store)
    }

    pub fn calling_at_each_sync(hook: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            at_each_sync: Some(Box::new(hook)),
            ..Self::default()
        })
    }

    /// As `stopping_after`, from now on.
    pub fn stop_after(&self, changes: usize) {
        self.log.lock().unwrap().changes_left = Some(changes);
    }

    pub fn has_stopped(&self) -> bool {
        self.log.lock().unwrap().stopped
    }

    pub fn syncs(&self) -> usize {
        self.log.lock().unwrap().syncs
    }

    pub async fn after_crash(&self, keeps_unsynced: bool) -> Arc<dyn Store> {
        let commits = {
            let log = self.log.lock().unwrap();
            log.commits[..if keeps_unsynced {
                log.commits.len()
            } else {
                log.synced
            }]
                .to_vec()
        };
        let store = (self.base.clone()).map_or_else(MemoryStore::new, MemoryStore::over);
        for commit in commits {
            store
                .append(Commit {
                    expect: Vec::new(),
                    ..commit
                })
                .await
                .unwrap();
        }
        let rewrites = self.log.lock().unwrap().rewrites.clone();
        store.rewrite(rewrites).await.unwrap();
        Arc::new(store)
    }

    /// Gives the store that it lies over every commit that it took.
    pub async fn pass_on_to(&self, base: &dyn Store) {
        let commits = self.log.lock().unwrap().commits.clone();
        for commit in commits {
            let expect = Vec::new();
            base.append(Commit { expect, ..commit }).await.unwrap();
        }
    }

    fn admit_change(&self) -> Result<(), StoreError> {
        let mut log = self.log.lock().unwrap();
        log.stopped |= log.changes_left == Some(0);
        log.changes_left = log.changes_left.map(|left| left.saturating_sub(1));
        let full = || StoreError::Io {
            path: "journal".into(),
            cause: std::io::ErrorKind::StorageFull.into(),
        };
        if log.stopped { Err(full()) } else { Ok(()) }
    }
}

#[async_trait]
impl Store for FragileStore {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        self.admit_change()?;
        self.inner.append(commit.clone()).await?;
        self.log.lock().unwrap().commits.push(commit);
        Ok(())
    }

    async fn sync(&self) -> Result<(), StoreError> {
        self.admit_change()?;
        let mut log = self.log.lock().unwrap();
        log.syncs += usize::from(log.synced < log.commits.len());
        log.synced = log.commits.len();
        self.at_each_sync.iter().for_each(|hook| hook());
        Ok(())
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.inner.read(stream).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        self.sync().await?;
        for whole in rewrites {
            let mut half = whole.clone();
            half.records.truncate(whole.records.len() / 2);
            for part in [half, whole] {
                self.admit_change()?;
                self.inner.rewrite(vec![part.clone()]).await?;
                self.log.lock().unwrap().rewrites.push(part);
            }
        }
        Ok(())
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.inner.get(key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.inner.scan(range).await
    }
}
