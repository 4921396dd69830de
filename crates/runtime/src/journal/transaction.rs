//! The keys that one commit reads and changes. The commit holds only if all it read is unchanged,
//! which is what makes locks, limits, `excludes`, pauses and request keys atomic.

use std::collections::BTreeMap;

use interlock_core::{Chain, Salt, Time};
use interlock_store::{Commit, Entry, Store, StoreError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::index::Entries;
use crate::{Error, audit, keys};

/// About. Room for it spares growing each record's buffer several times.
const RECORD_BYTES_BESIDE_PAYLOAD: usize = 384;

pub(crate) struct Transaction<'a> {
    store: &'a dyn Store,
    read: BTreeMap<String, Option<Entry>>,
    changed: BTreeMap<String, Option<Vec<u8>>>,
}

impl<'a> Transaction<'a> {
    pub fn new(store: &'a dyn Store) -> Self {
        Self {
            store,
            read: BTreeMap::new(),
            changed: BTreeMap::new(),
        }
    }

    pub async fn get<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Error> {
        if !self.read.contains_key(key) {
            self.read.insert(key.to_owned(), self.store.get(key).await?);
        }
        let stored = || self.read.get(key)?.as_ref().map(|entry| &entry.value);
        let bytes = self.changed.get(key).map_or_else(stored, Option::as_ref);
        Ok(bytes
            .map(|bytes| serde_json::from_slice(bytes))
            .transpose()?)
    }

    pub fn set(&mut self, key: impl Into<String>, value: &impl Serialize) -> Result<(), Error> {
        self.changed
            .insert(key.into(), Some(serde_json::to_vec(value)?));
        Ok(())
    }

    /// The commit then holds only if there is no such key yet.
    pub fn insert(&mut self, key: String, value: &impl Serialize) -> Result<(), Error> {
        self.read.insert(key.clone(), None);
        self.set(key, value)
    }

    pub fn remove(&mut self, key: impl Into<String>) {
        self.changed.insert(key.into(), None);
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// An absent key stands for the default value, and the other way round.
    pub async fn update<T>(&mut self, key: &str, change: impl FnOnce(&mut T)) -> Result<T, Error>
    where
        T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let before: T = self.get(key).await?.unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        match &after {
            same if *same == before => {}
            empty if *empty == T::default() => self.remove(key),
            changed => self.set(key, changed)?,
        }
        Ok(after)
    }

    /// A run's own keys need no condition: the length of its stream already fences them.
    pub fn reindex(&mut self, before: &Entries, after: &Entries) -> Result<(), Error> {
        let gone = before.keys().filter(|key| !after.contains_key(*key));
        gone.for_each(|key| self.remove(key));
        let mut changed = after
            .iter()
            .filter(|(key, held)| before.get(*key) != Some(held));
        changed.try_for_each(|(key, held)| self.set(key, held))
    }

    /// With records that follow on from `chain`, which then ends in them. The sealer is told.
    pub fn into_commit_of<'r, P: Serialize + 'r>(
        self,
        chain: &mut Chain,
        records: impl IntoIterator<Item = (Time, &'r str, &'r P)>,
    ) -> Result<Commit, Error> {
        let mut commit = self.into_commit(chain);
        for (at, kind, payload) in records {
            let payload = serde_json::value::to_raw_value(payload)?;
            let size = payload.get().len();
            let record = chain.extend(at, kind, Salt(rand::random()), payload);
            let mut bytes = Vec::with_capacity(size + RECORD_BYTES_BESIDE_PAYLOAD);
            serde_json::to_writer(&mut bytes, &record)?;
            commit.records.push(bytes);
        }
        audit::mark_unsealed(&mut commit, chain)?;
        Ok(commit)
    }

    /// Appends its keys alone, without a sync. False if something that it read has changed.
    pub async fn try_commit(self) -> Result<bool, Error> {
        let store = self.store;
        match store
            .append(self.into_commit(&Chain::new(keys::META)))
            .await
        {
            Ok(()) => Ok(true),
            Err(StoreError::KeyChanged) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    /// With no record. It holds only while the stream is as long as `chain`.
    pub fn into_commit(self, chain: &Chain) -> Commit {
        let versions = self.read.into_iter();
        Commit {
            stream: chain.stream().to_owned(),
            stream_length: chain.length(),
            records: Vec::new(),
            expect: (versions.map(|(key, entry)| (key, entry.map(|it| it.version)))).collect(),
            set: self.changed.into_iter().collect(),
        }
    }
}
