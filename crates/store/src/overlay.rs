//! Commits held in memory, which hide whatever lies beneath them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use crate::{Commit, Entry, Version};

#[derive(Default)]
pub(crate) struct Overlay {
    streams: HashMap<String, Vec<Record>>,
    keys: BTreeMap<String, Change>,
}

struct Record {
    commit: u64,
    position: u64,
    bytes: Vec<u8>,
}

struct Change {
    commit: u64,
    value: Option<Vec<u8>>,
}

impl Change {
    fn entry(&self) -> Option<Entry> {
        let version = Version(self.commit);
        self.value.clone().map(|value| Entry { version, value })
    }
}

impl Overlay {
    /// `number` becomes the version of the keys that the commit sets.
    pub fn apply(&mut self, number: u64, commit: Commit) {
        if !commit.records.is_empty() {
            let records = (commit.stream_length..).zip(commit.records);
            let records = records.map(|(position, bytes)| Record {
                commit: number,
                position,
                bytes,
            });
            self.streams
                .entry(commit.stream)
                .or_default()
                .extend(records);
        }
        for (key, value) in commit.set {
            self.keys.insert(
                key,
                Change {
                    commit: number,
                    value,
                },
            );
        }
    }

    /// Lets go of the commits up to `number`, once the layer beneath has them.
    pub fn forget_through(&mut self, number: u64) {
        self.keys.retain(|_, change| change.commit > number);
        self.streams.retain(|_, records| {
            records.retain(|record| record.commit > number);
            !records.is_empty()
        });
    }

    /// `None` when only the layer beneath knows.
    pub fn stream_length(&self, stream: &str) -> Option<u64> {
        Some(self.streams.get(stream)?.last()?.position + 1)
    }

    /// How many records to take from beneath, and those that follow them.
    pub fn tail(&self, stream: &str) -> (usize, Vec<Vec<u8>>) {
        let records = self.streams.get(stream).map_or(&[][..], Vec::as_slice);
        let beneath = records
            .first()
            .map_or(usize::MAX, |first| first.position as usize);
        (
            beneath,
            records.iter().map(|record| record.bytes.clone()).collect(),
        )
    }

    /// `None` when only the layer beneath knows; `Some(None)` for a key removed here.
    pub fn get(&self, key: &str) -> Option<Option<Entry>> {
        self.keys.get(key).map(Change::entry)
    }

    pub fn scan(&self, prefix: &str, after: Option<&str>, limit: usize) -> Page {
        let mut page = Page {
            limit,
            present: Vec::new(),
            removed: Vec::new(),
        };
        let range = (scan_start(prefix, after), Bound::Unbounded);
        for (key, change) in self.keys.range::<str, _>(range) {
            if page.present.len() == limit || !key.starts_with(prefix) {
                break;
            }
            match change.entry() {
                Some(entry) => page.present.push((key.clone(), entry)),
                None => page.removed.push(key.clone()),
            }
        }
        page
    }
}

pub(crate) fn scan_start<'a>(prefix: &'a str, after: Option<&'a str>) -> Bound<&'a str> {
    match after {
        Some(after) if after >= prefix => Bound::Excluded(after),
        _ => Bound::Included(prefix),
    }
}

/// The overlay's share of a scan.
pub(crate) struct Page {
    limit: usize,
    present: Vec<(String, Entry)>,
    removed: Vec<String>,
}

impl Page {
    /// Enough to fill the page even if every removal hides one of them.
    pub fn wanted_from_beneath(&self) -> usize {
        self.limit.saturating_add(self.removed.len())
    }

    pub fn over(self, beneath: Vec<(String, Entry)>) -> Vec<(String, Entry)> {
        let mut merged = BTreeMap::from_iter(beneath);
        for key in &self.removed {
            merged.remove(key);
        }
        merged.extend(self.present);
        merged.into_iter().take(self.limit).collect()
    }
}
