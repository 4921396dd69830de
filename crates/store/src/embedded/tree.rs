//! sled, held so that its panics and its late-closing files do no harm.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::fault::Fault;
use super::folder::{self, Lock};
use crate::StoreError;

const CACHE_BYTES: u64 = 32 << 20;
/// Each flush also frees up to 512 KiB of replaced pages for use again.
const FLUSHES_EVERY_MS: u64 = 500;
const CLOSING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Tree {
    pub dir: PathBuf,
    db: Option<sled::Db>,
}

impl Tree {
    pub fn closed(dir: PathBuf) -> Self {
        Self { dir, db: None }
    }

    pub fn open(&mut self) -> Result<(), Fault> {
        self.close();
        if !self.dir.exists() {
            folder::create(&self.dir)?;
        }
        let data = self.dir.join("db");
        if data.is_file() {
            // sled's threads keep its lock for a moment after it is dropped.
            Lock::wait_for(&data, CLOSING_PATIENCE, &|| false)?;
        }
        let config = sled::Config::new()
            .path(&self.dir)
            .cache_capacity(CACHE_BYTES)
            .flush_every_ms(Some(FLUSHES_EVERY_MS));
        self.db = Some(guarded(&self.dir, || config.open())?);
        // sled makes files only while opening, and with the process's default mode.
        folder::make_private(&self.dir)?;
        Ok(folder::list(&self.dir)?
            .iter()
            .try_for_each(|path| folder::make_private(path))?)
    }

    pub fn is_open(&self) -> bool {
        self.db.is_some()
    }

    pub fn with<T>(&self, action: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Result<T, Fault> {
        let db = self
            .db
            .as_ref()
            .ok_or_else(|| Fault::AtOdds("it is closed".into()))?;
        guarded(&self.dir, || action(db))
    }

    pub fn close(&mut self) {
        let db = self.db.take();
        // sled unwraps its last sync. The journal does not depend on it.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(db)));
    }

    pub fn delete(&mut self) -> Result<(), StoreError> {
        self.close();
        let removed = match fs::symlink_metadata(&self.dir) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&self.dir),
            Ok(_) => fs::remove_file(&self.dir),
            Err(_) => Ok(()),
        };
        removed.map_err(StoreError::io(&self.dir))
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.close();
    }
}

/// sled asserts on some kinds of damage to its files.
fn guarded<T>(dir: &Path, action: impl FnOnce() -> sled::Result<T>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(action)) {
        Ok(result) => result.map_err(|error| Fault::from_sled(dir, &error)),
        Err(_) => Err(Fault::AtOdds("its files are damaged".into())),
    }
}
