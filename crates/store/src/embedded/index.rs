//! The index: every key's value and every record's location, as of one synced frame.

use std::fs;
use std::io::{ErrorKind, Write};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::buckets::{self, Bytes, Changes, weight};
use super::entries::{self, CHUNK_RECORDS, MARK_KEY, MOVING_KEY, Mark, StoredEntry, Update};
use super::fault::Fault;
use super::folder;
use super::format::Fields;
use super::location::{LOCATION_BYTES, Location};
use super::tree::Tree;
use crate::{KeyRange, Order, StoreError};

/// Holds a copy of the mark, from a clean close until the next change.
const CLEAN_FILE: &str = "clean";

pub struct Index {
    tree: Tree,
    pub mark: Mark,
    sum: u64,
    clean: bool,
}

impl Index {
    pub fn closed(dir: PathBuf) -> Self {
        Self {
            tree: Tree::closed(dir),
            mark: Mark::default(),
            sum: 0,
            clean: false,
        }
    }

    /// Where an index stood when it was closed, if it has not changed since. It needs no lock.
    pub fn closed_at(dir: &Path) -> Option<Mark> {
        let noted = fs::read(dir.join(CLEAN_FILE)).ok()?;
        Mark::decode(&noted).map(|(mark, _)| mark)
    }

    pub fn dir(&self) -> &Path {
        &self.tree.dir
    }

    pub fn is_open(&self) -> bool {
        self.tree.is_open()
    }

    /// Even when this fails, `mark` is either empty or names a frame that was synced.
    pub fn open(&mut self) -> Result<(), Fault> {
        self.tree.open()?;
        if let Some(stored) = self.tree.with(|db| db.get(MARK_KEY))? {
            (self.mark, self.sum) = Mark::decode(&stored).ok_or_else(Fault::unreadable_entry)?;
        }
        let noted = fs::read(self.dir().join(CLEAN_FILE));
        self.clean = noted.is_ok_and(|noted| noted == self.mark.encode(self.sum));
        if self.clean { Ok(()) } else { self.audit() }
    }

    /// sled replays its log past a lost stretch without a word, so after a crash the mark alone
    /// does not show that everything before it is there.
    fn audit(&self) -> Result<(), Fault> {
        let sum = self.tree.with(|db| {
            db.iter().try_fold(0_u64, |sum, entry| {
                let (key, value) = entry?;
                Ok(if key == MARK_KEY {
                    sum
                } else {
                    sum.wrapping_add(weight(&key, &value))
                })
            })
        })?;
        if sum != self.sum {
            return Err(Fault::AtOdds(
                "it has lost some of its entries, or is an older version's".into(),
            ));
        }
        Ok(())
    }

    pub fn reset(&mut self) -> Result<(), Fault> {
        self.tree.delete()?;
        (self.mark, self.sum, self.clean) = (Mark::default(), 0, false);
        self.tree.open()
    }

    /// Leaves the index so that the next opening need not audit it.
    pub fn close_cleanly(&mut self) -> Result<(), Fault> {
        if self.clean {
            return Ok(());
        }
        self.flush()?;
        // sled lists its pages only on opening. Once they are listed, losing one is an error.
        self.tree.open()?;
        self.tree.close();
        let path = self.dir().join(CLEAN_FILE);
        let file = folder::create_file(&path);
        let written = file.and_then(|mut file| file.write_all(&self.mark.encode(self.sum)));
        Ok(written.map_err(StoreError::io(&path))?)
    }

    /// Enough to outlive the process, though not a power cut.
    pub fn flush(&self) -> Result<(), Fault> {
        self.tree.with(|db| db.flush()).map(drop)
    }

    pub fn close(&mut self) {
        self.tree.close();
    }

    /// Changes the entries and the mark in one batch.
    pub fn apply(&mut self, update: &Update) -> Result<(), Fault> {
        let Some(mark) = update.mark else {
            return Ok(());
        };
        let mut changes = update.values.clone();
        for (key, (held, added)) in &update.chunks {
            let old = self.stored(key)?;
            let kept = old.as_deref().unwrap_or_default();
            if records_in(kept) != *held {
                return Err(Fault::wrong_length());
            }
            changes.insert(key.clone(), Some([kept, added].concat()));
        }
        self.commit(changes, mark)
    }

    /// Notes that a segment is about to be replaced, so that after a crash only that one is read.
    pub fn expect_move(&mut self, segment: u32) -> Result<(), Fault> {
        let note = (MOVING_KEY.to_vec(), Some(segment.to_le_bytes().to_vec()));
        self.commit([note].into(), self.mark)?;
        self.flush()
    }

    pub fn expected_move(&self) -> Result<Option<u32>, Fault> {
        let stored = self.stored(MOVING_KEY)?;
        Ok(stored.and_then(|bytes| Fields::new(&bytes).u32()))
    }

    /// Takes the locations from a whole segment, all of whose frames it holds already.
    pub fn relocate(&mut self, segment: &Update) -> Result<(), Fault> {
        let mut changes = Changes::default();
        for (key, value) in &segment.values {
            let Some(version) = value.as_deref().and_then(entries::located_version) else {
                continue;
            };
            let old = self.stored(key)?;
            if old.as_deref().and_then(entries::located_version) == Some(version) {
                changes.insert(key.clone(), value.clone());
            }
        }
        for (key, (first, moved)) in &segment.chunks {
            let mut new = self.stored(key)?.ok_or_else(Fault::wrong_length)?;
            let start = *first as usize * LOCATION_BYTES;
            let place = new.get_mut(start..start + moved.len());
            place
                .ok_or_else(Fault::wrong_length)?
                .copy_from_slice(moved);
            changes.insert(key.clone(), Some(new));
        }
        changes.insert(MOVING_KEY.to_vec(), None);
        self.commit(changes, self.mark)
    }

    fn stored(&self, key: &[u8]) -> Result<Option<Bytes>, Fault> {
        self.tree.with(|db| buckets::get(db, key))
    }

    fn commit(&mut self, changes: Changes, mark: Mark) -> Result<(), Fault> {
        self.forget_clean_close()?;
        let (mut batch, gain) = self.tree.with(|db| buckets::batch(db, &changes))?;
        let sum = self.sum.wrapping_add(gain);
        batch.insert(MARK_KEY, mark.encode(sum));
        self.tree.with(|db| db.apply_batch(batch))?;
        (self.mark, self.sum) = (mark, sum);
        Ok(())
    }

    fn forget_clean_close(&mut self) -> Result<(), StoreError> {
        let path = self.dir().join(CLEAN_FILE);
        if std::mem::take(&mut self.clean)
            && let Err(cause) = fs::remove_file(&path)
            && cause.kind() != ErrorKind::NotFound
        {
            return Err(StoreError::Io { path, cause });
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Result<Option<StoredEntry>, Fault> {
        let stored = self.stored(&entries::value_key(key))?;
        stored
            .map(|bytes| entries::decode_value(&bytes).ok_or_else(Fault::unreadable_entry))
            .transpose()
    }

    pub fn scan(&self, range: &KeyRange) -> Result<Vec<(String, StoredEntry)>, Fault> {
        let Some((low, high)) = range.bounds() else {
            return Ok(Vec::new());
        };
        let low = low.map(|key| entries::value_key(&key));
        let high = match high {
            Bound::Excluded(key) => entries::value_key(&key),
            Bound::Included(_) | Bound::Unbounded => entries::PAST_VALUE_KEYS.to_vec(),
        };
        let bounds = (low.as_ref().map(Vec::as_slice), &high[..]);
        let found = (self.tree).with(|db| buckets::range(db, bounds, range.order, range.limit))?;
        let decoded = found.iter().map(|(key, value)| {
            Some((
                str::from_utf8(key.get(1..)?).ok()?.to_owned(),
                entries::decode_value(value)?,
            ))
        });
        decoded
            .collect::<Option<_>>()
            .ok_or_else(Fault::unreadable_entry)
    }

    pub fn stream_length(&self, stream: &str) -> Result<u64, Fault> {
        let Some((key, newest)) = self.chunks(stream, 1)?.pop() else {
            return Ok(0);
        };
        let full_chunks = entries::chunk_number(&key).ok_or_else(Fault::unreadable_entry)?;
        Ok(full_chunks * CHUNK_RECORDS + records_in(&newest))
    }

    pub fn locations(&self, stream: &str) -> Result<Vec<Location>, Fault> {
        let chunks = self.chunks(stream, usize::MAX)?;
        let encoded = chunks
            .iter()
            .rev()
            .flat_map(|(_, chunk)| chunk.chunks(LOCATION_BYTES));
        encoded
            .map(Location::decode)
            .collect::<Option<_>>()
            .ok_or_else(Fault::unreadable_entry)
    }

    /// A long stream is named more than once.
    pub fn streams_after(&self, last: Option<&str>) -> Result<Vec<String>, Fault> {
        let first = last.map_or(entries::FIRST_STREAM.to_vec(), entries::past_stream);
        let bounds = (Bound::Included(&first[..]), entries::PAST_STREAMS);
        let chunks = (self.tree).with(|db| buckets::range(db, bounds, Order::Ascending, 256))?;
        let names = chunks
            .iter()
            .map(|(key, _)| entries::stream_of(key).map(str::to_owned));
        names
            .collect::<Option<_>>()
            .ok_or_else(Fault::unreadable_entry)
    }

    fn chunks(&self, stream: &str, limit: usize) -> Result<Vec<(Bytes, Bytes)>, Fault> {
        let (first, past) = (entries::stream_prefix(stream), entries::past_stream(stream));
        let bounds = (Bound::Included(&first[..]), &past[..]);
        (self.tree).with(|db| buckets::range(db, bounds, Order::Ascending, limit))
    }
}

fn records_in(chunk: &[u8]) -> u64 {
    (chunk.len() / LOCATION_BYTES) as u64
}
