//! The index: every key's value and every record's location, as of one synced frame.

mod block;
mod checkpoint;
mod cursor;
mod draft;
mod filter;
mod layers;
mod reader;
mod table;
mod tables;

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::ops::Bound;
use std::path::{Path, PathBuf};

pub use self::layers::GENERATION_BYTES;
use self::layers::Layers;
use super::entries::{self, CHUNK_RECORDS, MOVING_KEY, Mark, StoredEntry, Update};
use super::fault::Fault;
use super::folder::{self, INDEX_LAYERS};
use super::format::{self, Fields};
use super::location::{LOCATION_BYTES, Location};
use crate::{KeyRange, Order, StoreError};

/// Holds a copy of the mark, from a clean close until the next change.
const CLEAN_FILE: &str = "clean";

pub type Bytes = Vec<u8>;
/// `None` removes the entry.
pub type Changes = BTreeMap<Bytes, Option<Bytes>>;
type Bounds<'a> = (Bound<&'a [u8]>, Bound<&'a [u8]>);

pub struct Index {
    dir: PathBuf,
    generation_bytes: u64,
    /// `None` while it is closed.
    layers: Option<Layers>,
    pub mark: Mark,
    clean: bool,
}

impl Index {
    pub fn closed(dir: PathBuf, generation_bytes: u64) -> Self {
        Self {
            dir,
            generation_bytes,
            layers: None,
            mark: Mark::default(),
            clean: false,
        }
    }

    /// Where an index stood when it was closed, if it has not changed since. It needs no lock.
    pub fn closed_at(dir: &Path) -> Option<Mark> {
        let noted = fs::read(dir.join(CLEAN_FILE)).ok()?;
        Mark::decode(&mut Fields::new(&noted)).filter(|mark| clean_note(mark) == noted)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn is_open(&self) -> bool {
        self.layers.is_some()
    }

    /// Even when this fails, `mark` is either empty or names a frame that was synced.
    pub fn open(&mut self) -> Result<(), Fault> {
        let dir = self.dir.join(INDEX_LAYERS);
        let is_foreign = |path: &PathBuf| *path != dir && (!dir.is_dir() || path.ends_with("db"));
        if self.dir.is_file() || folder::list(&self.dir)?.iter().any(is_foreign) {
            return Err(Fault::AtOdds(
                "it is another version's, or was found damaged".into(),
            ));
        }
        if !dir.is_dir() {
            folder::create(&dir)?;
        }
        let layers = self
            .layers
            .insert(Layers::open(&dir, self.generation_bytes)?);
        let loaded = layers.load_checkpoint();
        self.mark = layers.mark();
        self.clean = Self::closed_at(&self.dir) == Some(self.mark);
        loaded
    }

    pub fn reset(&mut self) -> Result<(), Fault> {
        self.close();
        let removed = match fs::symlink_metadata(&self.dir) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&self.dir),
            Ok(_) => fs::remove_file(&self.dir),
            Err(_) => Ok(()),
        };
        removed.map_err(StoreError::io(&self.dir))?;
        self.open()
    }

    pub fn close_cleanly(&mut self) -> Result<(), Fault> {
        if self.clean {
            return Ok(());
        }
        let outcome = self.layers.take().ok_or_else(closed)?.close();
        let path = self.dir.join(CLEAN_FILE);
        let file = folder::create_file(&path);
        let written = file.and_then(|mut file| file.write_all(&clean_note(&self.mark)));
        written.map_err(StoreError::io(&path))?;
        if let Err(Fault::AtOdds(_)) = outcome {
            // No read may ever meet what a merge has met. This has the next opening rebuild it.
            let dir = self.dir.join(INDEX_LAYERS);
            fs::remove_dir_all(&dir).map_err(StoreError::io(&dir))?;
        }
        outcome
    }

    /// Enough to outlive the process, though not a power cut.
    pub fn flush(&mut self) -> Result<(), Fault> {
        self.layers.as_mut().ok_or_else(closed)?.save()
    }

    pub fn close(&mut self) {
        self.layers = None;
    }

    fn layers(&self) -> Result<&Layers, Fault> {
        self.layers.as_ref().ok_or_else(closed)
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

    pub(super) fn stored(&self, key: &[u8]) -> Result<Option<Bytes>, Fault> {
        self.layers()?.get(key)
    }

    pub(super) fn commit(&mut self, changes: Changes, mark: Mark) -> Result<(), Fault> {
        self.forget_clean_close()?;
        let layers = self.layers.as_mut().ok_or_else(closed)?;
        layers.commit(changes, mark)?;
        self.mark = mark;
        Ok(())
    }

    fn forget_clean_close(&mut self) -> Result<(), StoreError> {
        let path = self.dir.join(CLEAN_FILE);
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
        let bounds = (low.as_ref().map(Vec::as_slice), Bound::Excluded(&high[..]));
        let found = self.layers()?.range(bounds, range.order, range.limit)?;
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
        // Most streams have one chunk, and a look-up costs less than a scan.
        let first = self.stored(&entries::chunk_key(stream, 0))?;
        let held = records_in(&first.unwrap_or_default());
        if held < CHUNK_RECORDS {
            return Ok(held);
        }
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
        let bounds = (
            Bound::Included(&first[..]),
            Bound::Excluded(entries::PAST_STREAMS),
        );
        let chunks = self.layers()?.range(bounds, Order::Ascending, 256)?;
        let names = chunks
            .iter()
            .map(|(key, _)| entries::stream_of(key).map(str::to_owned));
        names
            .collect::<Option<_>>()
            .ok_or_else(Fault::unreadable_entry)
    }

    fn chunks(&self, stream: &str, limit: usize) -> Result<Vec<(Bytes, Bytes)>, Fault> {
        let (first, past) = (entries::stream_prefix(stream), entries::past_stream(stream));
        let bounds = (Bound::Included(&first[..]), Bound::Excluded(&past[..]));
        self.layers()?.range(bounds, Order::Ascending, limit)
    }
}

fn clean_note(mark: &Mark) -> Vec<u8> {
    let mut note = mark.encode();
    note.extend(format::checksum(&[&note]).to_le_bytes());
    note
}

fn closed() -> Fault {
    Fault::AtOdds("it is closed".into())
}

fn records_in(chunk: &[u8]) -> u64 {
    (chunk.len() / LOCATION_BYTES) as u64
}
