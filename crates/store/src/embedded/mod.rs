//! The embedded store: a journal of segment files, and an index that is rebuilt from it.

mod appender;
mod backup;
mod departure;
mod entries;
mod fault;
mod folder;
mod format;
pub mod frames;
#[cfg(fuzzing)]
pub mod fuzzing;
mod index;
mod journal;
mod location;
mod recovery;
mod rewrite;
mod shared;
#[cfg(test)]
mod tests;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use async_trait::async_trait;

use self::appender::{Disk, RealDisk};
pub use self::backup::{Backup, Restoration};
pub(crate) use self::departure::Forwarding;
use self::fault::Fault;
use self::folder::Lock;
use self::rewrite::Rewriter;
use self::shared::Shared;
use self::writer::Writer;
use crate::{Commit, Entry, KeyRange, Rewrite, Store, StoreError, limits};

/// A page this short is a few blocks. Handing it to another thread would cost more than reading it.
const SCANNED_IN_PLACE: usize = 64;

/// Holds its folder against other processes until it is dropped. Dropping syncs what is left.
pub struct EmbeddedStore {
    shared: Arc<Shared>,
    writer: Option<JoinHandle<()>>,
    folder: PathBuf,
    disk: Arc<dyn Disk>,
    lock: Arc<Lock>,
}

struct Settings {
    /// Opening checks the whole of the newest segment, so segments are small.
    segment_bytes: usize,
    generation_bytes: u64,
    lock_patience: Duration,
    waiting_is_vain: Box<dyn Fn() -> bool + Send + Sync>,
    disk: Arc<dyn Disk>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            segment_bytes: 4 << 20,
            generation_bytes: index::GENERATION_BYTES,
            lock_patience: folder::PATIENCE,
            waiting_is_vain: Box::new(|| false),
            disk: Arc::new(RealDisk),
        }
    }
}

impl EmbeddedStore {
    /// Opens the store in `dir`, or makes one there. Blocks, for up to five minutes while another
    /// process has it open.
    pub fn open(dir: &Path) -> Result<Self, StoreError> {
        Self::open_with(dir, &Settings::default())
    }

    /// As `open`, but gives `Busy` as soon as the holder is known to be one that will not let go.
    pub fn open_unless(
        dir: &Path,
        waiting_is_vain: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<Self, StoreError> {
        let settings = Settings {
            waiting_is_vain: Box::new(waiting_is_vain),
            ..Settings::default()
        };
        Self::open_with(dir, &settings)
    }

    /// False only when `dir` surely holds no store. One that is damaged or unreadable exists, so
    /// that `open` can say what is wrong with it.
    pub fn exists(dir: &Path) -> bool {
        folder::has_journal(dir).unwrap_or(true) || folder::has_index(dir)
    }

    /// How many frames have been synced since the store was opened.
    pub fn syncs(&self) -> u64 {
        self.shared.progress.borrow().syncs
    }

    fn open_with(dir: &Path, settings: &Settings) -> Result<Self, StoreError> {
        let dir = &std::path::absolute(dir).map_err(StoreError::io(dir))?;
        let lock = folder::claim(dir, settings.lock_patience, &settings.waiting_is_vain)?;
        let (journal, index, appender) = recovery::open(dir, settings)?;
        let shared = Arc::new(Shared::new(journal, index));
        let writer = Writer::new(shared.clone(), appender);
        let writer = thread::Builder::new()
            .name("journal".into())
            .spawn(|| writer.run());
        Ok(Self {
            shared,
            writer: Some(writer.map_err(StoreError::io(dir))?),
            folder: dir.clone(),
            disk: settings.disk.clone(),
            lock: Arc::new(lock),
        })
    }

    /// For reads that may touch the disk many times.
    async fn off_thread<T: Send + 'static>(
        &self,
        read: impl Fn(&Shared) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, StoreError> {
        let shared = self.shared.clone();
        self.blocking(move || shared.healing(|| read(&shared)))
            .await
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        tokio::task::spawn_blocking(work)
            .await
            .map_err(|error| StoreError::io(&self.shared.journal.dir)(error.into()))?
    }
}

impl Drop for EmbeddedStore {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        self.shared.request_sync(&mut state);
        state.closing = true;
        drop(state);
        self.shared.wake_writer.notify_one();
        if let Some(writer) = self.writer.take() {
            // The writer logs its own failures.
            let _ = writer.join();
        }
    }
}

#[async_trait]
impl Store for EmbeddedStore {
    fn folder(&self) -> Option<&Path> {
        Some(&self.folder)
    }

    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        limits::check(&commit)?;
        let mut slot = Some(commit);
        loop {
            self.shared.healing(|| self.shared.offer(&mut slot))?;
            if slot.is_none() {
                return Ok(());
            }
            self.sync().await?;
        }
    }

    async fn sync(&self) -> Result<(), StoreError> {
        let wanted = self.shared.request_sync(&mut *self.shared.running()?);
        let mut progress = self.shared.progress.subscribe();
        // The sender lives as long as the store, so the wait itself cannot fail.
        let _ = progress
            .wait_for(|now| now.synced_commit >= wanted || now.failure.is_some())
            .await;
        self.shared.check_running()
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        let stream = stream.to_owned();
        self.off_thread(move |shared| shared.read(&stream)).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        limits::check_rewrites(&rewrites)?;
        self.sync().await?;
        let rewriter = Rewriter {
            shared: self.shared.clone(),
            disk: self.disk.clone(),
            _folder: self.lock.clone(),
        };
        self.blocking(move || rewriter.run(rewrites)).await
    }

    async fn find_damage(&self, streams: Vec<String>) -> Result<Vec<(String, String)>, StoreError> {
        self.off_thread(move |shared| shared.find_damage(&streams))
            .await
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.shared.healing(|| self.shared.get(key))
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        if range.limit <= SCANNED_IN_PLACE {
            return self.shared.healing(|| self.shared.scan(range));
        }
        let range = range.clone();
        self.off_thread(move |shared| shared.scan(&range)).await
    }
}
