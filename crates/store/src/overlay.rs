//! Commits held in memory, which hide whatever lies beneath them.

use std::collections::{BTreeMap, HashMap};

use crate::{Commit, Entry, KeyRange, Rewrite, Version};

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

    pub fn rewrite(&mut self, Rewrite { stream, records }: Rewrite) {
        for record in self.streams.get_mut(&stream).into_iter().flatten() {
            if let Some(bytes) = records.get(record.position as usize) {
                record.bytes.clone_from(bytes);
            }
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

    pub fn streams(&self) -> impl Iterator<Item = &String> {
        self.streams.keys()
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

    pub fn scan<'a>(&self, range: &'a KeyRange) -> Page<'a> {
        let mut page = Page {
            range,
            present: Vec::new(),
            removed: Vec::new(),
        };
        let Some(bounds) = range.bounds() else {
            return page;
        };
        for (key, change) in range.order.walk(self.keys.range(bounds)) {
            if page.present.len() == range.limit {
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

/// The overlay's share of a scan.
pub(crate) struct Page<'a> {
    range: &'a KeyRange,
    present: Vec<(String, Entry)>,
    removed: Vec<String>,
}

impl Page<'_> {
    /// Enough to fill the page even if every removal hides one of them.
    pub fn wanted_from_beneath(&self) -> KeyRange {
        KeyRange {
            limit: self.range.limit.saturating_add(self.removed.len()),
            ..self.range.clone()
        }
    }

    pub fn over(self, beneath: Vec<(String, Entry)>) -> Vec<(String, Entry)> {
        let mut merged = BTreeMap::from_iter(beneath);
        for key in &self.removed {
            merged.remove(key);
        }
        merged.extend(self.present);
        let ordered = self.range.order.walk(merged.into_iter());
        ordered.take(self.range.limit).collect()
    }
}
