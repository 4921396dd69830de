//! The changes of the generation under way, kept in sled until they are in a table. sled reads all
//! that it has written when it opens after a crash, so each generation has a database of its own.
//! A generation that fills before it is saved never needs one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, mem};

use super::Changes;
use super::block::Block;
use super::table::Stretch;
use crate::embedded::entries::Mark;
use crate::embedded::fault::Fault;
use crate::embedded::folder::{self, Lock};
use crate::embedded::format::{self, Fields};

const EXTENSION: &str = "checkpoint";
/// Sorts after the pieces, which are under their offsets.
const HEAD_KEY: &[u8] = b"head";
/// sled moves pages of larger values to files that it never syncs.
const PIECE_BYTES: usize = 2_048;
const CACHE_BYTES: u64 = 512 << 10;
const CLOSING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Checkpoint {
    pub stretch: Stretch,
    /// The length of the saved pieces, end to end.
    saved_bytes: u64,
    checksum: crc32fast::Hasher,
    unsaved: Vec<u8>,
    pub is_saved: bool,
    dir: PathBuf,
    /// `None` until it has something to hold.
    db: Option<sled::Db>,
}

impl Checkpoint {
    pub fn after(index: &Path, (generation, mark): (u64, Mark)) -> Self {
        let generation = generation + 1;
        Self {
            stretch: Stretch {
                first: generation,
                last: generation,
                before: mark,
                after: mark,
            },
            saved_bytes: 0,
            unsaved: Vec::new(),
            is_saved: true,
            checksum: crc32fast::Hasher::new(),
            dir: index.join(format!("{generation}.{EXTENSION}")),
            db: None,
        }
    }

    /// Gives this one back without what is unsaved, whose buffer goes to the next.
    pub fn replace_with_next(&mut self, index: &Path) -> Self {
        let mut next = Self::after(index, (self.stretch.last, self.stretch.after));
        self.unsaved.clear();
        mem::swap(&mut next.unsaved, &mut self.unsaved);
        mem::replace(self, next)
    }

    /// The generations that have one, in order, each with its folder.
    pub fn list(index: &Path) -> Result<Vec<(u64, PathBuf)>, Fault> {
        let numbered = |path: PathBuf| {
            let stem = path
                .file_stem()
                .filter(|_| path.extension() == Some(EXTENSION.as_ref()));
            Some((stem?.to_str()?.parse().ok()?, path))
        };
        let mut found = Vec::from_iter(folder::list(index)?.into_iter().filter_map(numbered));
        found.sort();
        Ok(found)
    }

    /// Even when this fails, `stretch.after` is a mark that was synced.
    pub fn load(&mut self) -> Result<Changes, Fault> {
        let Some(head) = self.with(|db| db.get(HEAD_KEY))? else {
            self.with(|db| db.clear())?;
            return Ok(Changes::new());
        };
        let mut fields = Fields::new(&head);
        let marks = Mark::decode(&mut fields).zip(Mark::decode(&mut fields));
        self.stretch.after = marks.ok_or_else(Fault::unreadable_entry)?.1;
        let pieces: Vec<_> = self.with(|db| db.range(..HEAD_KEY).values().collect())?;
        let bytes = pieces.concat();
        self.count(&bytes);
        // sled replays its log past a lost stretch without a word.
        let whole = (head == self.head())
            .then_some(bytes)
            .and_then(Block::decode);
        let mut changes = Changes::new();
        for (key, value) in whole.ok_or_else(Fault::missing_part)?.entries() {
            changes.insert(key.to_vec(), value.map(Vec::from));
        }
        Ok(changes)
    }

    pub fn bytes(&self) -> u64 {
        self.saved_bytes + self.unsaved.len() as u64
    }

    pub fn add(&mut self, changes: &Changes, mark: Mark) {
        for (key, value) in changes {
            format::encode_change(&mut self.unsaved, key, value.as_deref());
        }
        self.stretch.after = mark;
        self.is_saved = false;
    }

    /// The changes and the mark go in one batch. They outlive the process, though not a power cut.
    pub fn save(&mut self) -> Result<(), Fault> {
        // Opening can fail and be tried again, so it comes before anything is counted as saved.
        self.with(|_| Ok(()))?;
        let mut batch = sled::Batch::default();
        for piece in mem::take(&mut self.unsaved).chunks(PIECE_BYTES) {
            batch.insert(&self.saved_bytes.to_be_bytes(), piece);
            self.count(piece);
        }
        batch.insert(HEAD_KEY, self.head());
        self.with(|db| db.apply_batch(batch).and_then(|()| db.flush()))?;
        self.is_saved = true;
        Ok(())
    }

    pub fn delete(self) -> Result<(), Fault> {
        let dir = self.db.as_ref().map(|_| self.dir.clone());
        drop(self);
        dir.map_or(Ok(()), |dir| remove(&dir))
    }

    fn count(&mut self, bytes: &[u8]) {
        self.checksum.update(bytes);
        self.saved_bytes += bytes.len() as u64;
    }

    fn head(&self) -> Vec<u8> {
        let mut head = [self.stretch.before, self.stretch.after]
            .map(|it| it.encode())
            .concat();
        head.extend(self.saved_bytes.to_le_bytes());
        head.extend(self.checksum.clone().finalize().to_le_bytes());
        head
    }

    fn with<T>(&mut self, action: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Result<T, Fault> {
        let db = match &self.db {
            Some(db) => db,
            None => self.db.insert(open(&self.dir)?),
        };
        guarded(&self.dir, || action(db))
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        let db = self.db.take();
        // sled unwraps its last sync. The journal does not depend on it.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(db)));
    }
}

pub fn remove(dir: &Path) -> Result<(), Fault> {
    fs::remove_dir_all(dir).map_err(Fault::io(dir))
}

fn open(dir: &Path) -> Result<sled::Db, Fault> {
    let data = dir.join("db");
    if data.is_file() {
        // sled's threads keep its lock for a moment after it is dropped.
        Lock::wait_for(&data, CLOSING_PATIENCE, &|| false)?;
    } else if !dir.exists() {
        // sled would make the index's folder too, and hide that it was deleted.
        fs::create_dir(dir).map_err(Fault::io(dir))?;
    }
    let config = sled::Config::new()
        .path(dir)
        .cache_capacity(CACHE_BYTES)
        .flush_every_ms(None);
    let db = guarded(dir, || config.open())?;
    // sled makes files only while opening, and with the process's default mode.
    folder::make_private(dir)?;
    (folder::list(dir)?.iter()).try_for_each(|path| folder::make_private(path))?;
    Ok(db)
}

/// sled asserts on some kinds of damage to its files.
fn guarded<T>(dir: &Path, action: impl FnOnce() -> sled::Result<T>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(action)) {
        Ok(Ok(done)) => Ok(done),
        Ok(Err(sled::Error::Io(cause))) => Err(Fault::io(dir)(cause)),
        Ok(Err(_)) | Err(_) => Err(Fault::damaged_files()),
    }
}
