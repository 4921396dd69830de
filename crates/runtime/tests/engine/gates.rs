//! Holds work at a named place until a test lets it go, so that races need no sleep.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, MemoryStore, Rewrite, Store, StoreError};
use tokio::sync::watch;

use crate::lab::in_time;

#[derive(Clone, Default)]
pub struct Gates(watch::Sender<State>);

#[derive(Default)]
struct State {
    shut: BTreeSet<String>,
    /// Shut only to those who wait there already.
    ajar: BTreeSet<String>,
    waiting: BTreeMap<String, usize>,
}

impl Gates {
    pub fn shut(&self, name: &str) {
        self.0.send_modify(|it| _ = it.shut.insert(name.into()));
    }

    pub fn open(&self, name: &str) {
        self.0.send_modify(|it| {
            it.shut.remove(name);
            it.ajar.remove(name);
            it.waiting.remove(name);
        });
    }

    pub fn open_to_newcomers(&self, name: &str) {
        self.0.send_modify(|it| _ = it.ajar.insert(name.into()));
    }

    pub async fn pass(&self, name: &str) {
        if self.0.borrow().shut.contains(name) && !self.0.borrow().ajar.contains(name) {
            (self.0).send_modify(|it| *it.waiting.entry(name.into()).or_default() += 1);
            self.until(|it| !it.shut.contains(name)).await;
        }
    }

    pub async fn until_reached(&self, name: &str, by: usize) {
        in_time(self.until(|it| it.waiting.get(name) >= Some(&by))).await;
    }

    async fn until(&self, holds: impl FnMut(&State) -> bool) {
        self.0.subscribe().wait_for(holds).await.unwrap();
    }
}

/// Has a gate before reading each key, and one named `intent` before a write's is appended.
/// `parting` is before the commit that erases or archives, and `reopening` before one that it bars.
/// `awaiting` is before one that begins or ends a wait for an event, and `reading NAME` before reading a stream.
pub struct GatedStore(MemoryStore, Gates);

impl GatedStore {
    pub fn behind(gates: &Gates) -> Arc<Self> {
        Arc::new(Self(MemoryStore::new(), gates.clone()))
    }
}

#[async_trait]
impl Store for GatedStore {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        let is_intent = |record: &Vec<u8>| String::from_utf8_lossy(record).contains("write_began");
        if commit.records.iter().any(is_intent) {
            self.1.pass("intent").await;
        }
        if commit.set.iter().any(|(key, _)| key.starts_with("gone/")) {
            self.1.pass("parting").await;
        }
        if commit
            .expect
            .iter()
            .any(|(key, _)| key.starts_with("gone/"))
        {
            self.1.pass("reopening").await;
        }
        let sets = |prefix| commit.set.iter().any(|(key, _)| key.starts_with(prefix));
        if sets("awaits/") {
            self.1.pass("awaiting").await;
        }
        self.0.append(commit).await
    }

    async fn sync(&self) -> Result<(), StoreError> {
        self.0.sync().await
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.1.pass(&format!("reading {stream}")).await;
        self.0.read(stream).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        self.0.rewrite(rewrites).await
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.1.pass(key).await;
        self.0.get(key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.0.scan(range).await
    }
}
