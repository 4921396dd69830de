//! Streams and keys in memory, with commits that can be taken back.

use std::collections::{BTreeMap, HashMap};

use interlock_store::{
    Commit, Entry, KeyRange, MemoryStore, Order, Rewrite, Store, StoreError, Version,
};

#[derive(Default)]
pub struct Tables {
    streams: HashMap<String, Vec<Vec<u8>>>,
    keys: BTreeMap<String, Entry>,
    commits: u64,
}

/// What a commit replaced.
pub struct Replaced {
    stream: String,
    stream_length: u64,
    entries: Vec<(String, Option<Entry>)>,
}

impl Tables {
    pub fn apply(&mut self, commit: Commit) -> Result<Replaced, StoreError> {
        let (stream, stream_length) = (commit.stream, commit.stream_length);
        if self.streams.get(&stream).map_or(0, Vec::len) as u64 != stream_length {
            return Err(StoreError::StreamMoved { stream });
        }
        let version_of = |key| self.keys.get(key).map(|entry| entry.version);
        if (commit.expect.iter()).any(|(key, version)| version_of(key) != *version) {
            return Err(StoreError::KeyChanged);
        }
        self.commits += 1;
        let version = Version(self.commits);
        let records = self.streams.entry(stream.clone()).or_default();
        records.extend(commit.records);
        let entries = commit.set.into_iter().map(|(key, value)| {
            let old = self.put(&key, value.map(|value| Entry { version, value }));
            (key, old)
        });
        Ok(Replaced {
            entries: entries.collect(),
            stream,
            stream_length,
        })
    }

    /// For the last commit only. Gives that commit, without its conditions.
    pub fn take_back(&mut self, replaced: Replaced) -> Commit {
        let records = self.streams.entry(replaced.stream.clone()).or_default();
        let records = records.split_off(replaced.stream_length as usize);
        let set = replaced.entries.into_iter().rev().map(|(key, old)| {
            let value = self.put(&key, old).map(|entry| entry.value);
            (key, value)
        });
        let mut set = Vec::from_iter(set);
        set.reverse();
        Commit {
            stream: replaced.stream,
            stream_length: replaced.stream_length,
            records,
            expect: Vec::new(),
            set,
        }
    }

    fn put(&mut self, key: &str, entry: Option<Entry>) -> Option<Entry> {
        match entry {
            Some(entry) => self.keys.insert(key.to_owned(), entry),
            None => self.keys.remove(key),
        }
    }

    pub fn rewrite(&mut self, Rewrite { stream, records }: Rewrite) -> Result<(), StoreError> {
        let stored = self.streams.get_mut(&stream);
        let old = stored.and_then(|stored| stored.get_mut(..records.len()));
        (old.ok_or(StoreError::TooFewRecords { stream })?).clone_from_slice(&records);
        Ok(())
    }

    pub async fn into_store(self) -> Result<MemoryStore, StoreError> {
        let store = MemoryStore::new();
        let streams = self.streams.into_iter().map(|(stream, records)| Commit {
            stream,
            records,
            ..Commit::default()
        });
        let keys = self.keys.into_iter().map(|(key, entry)| Commit {
            stream: "no records".to_owned(),
            set: vec![(key, Some(entry.value))],
            ..Commit::default()
        });
        for commit in streams.chain(keys) {
            store.append(commit).await?;
        }
        Ok(store)
    }

    pub fn read(&self, stream: &str) -> Vec<Vec<u8>> {
        self.streams.get(stream).cloned().unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<Entry> {
        self.keys.get(key).cloned()
    }

    pub fn scan(&self, range: &KeyRange) -> Vec<(String, Entry)> {
        let Some(bounds) = range.bounds() else {
            return Vec::new();
        };
        let found = self.keys.range(bounds);
        let owned = |(key, entry): (&String, &Entry)| (key.clone(), entry.clone());
        match range.order {
            Order::Ascending => found.take(range.limit).map(owned).collect(),
            Order::Descending => found.rev().take(range.limit).map(owned).collect(),
        }
    }
}
