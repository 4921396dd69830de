//! What callers and the writer thread share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};

use tokio::sync::watch;

use super::entries::{StoredEntry, Update, Value};
use super::fault::Fault;
use super::index::Index;
use super::journal::Journal;
use super::location::Location;
use super::{format, recovery};
use crate::overlay::Overlay;
use crate::{Commit, Entry, KeyRange, StoreError};

/// Past this many unsynced bytes the writer syncs unasked, and appends wait for it.
pub const QUEUE_BYTES: usize = 4 << 20;

pub struct Shared {
    pub journal: Journal,
    state: Mutex<State>,
    /// How many segments have been replaced. Changes only under the lock.
    swaps: AtomicU64,
    pub wake_writer: Condvar,
    pub progress: watch::Sender<Progress>,
}

/// One lock covers the overlay and the index, so a commit is never seen on its way between them.
pub struct State {
    pub index: Index,
    /// Every commit after the index's mark.
    pub overlay: Overlay,
    /// The body of the next frame.
    pub queue: Vec<u8>,
    pub last_commit: u64,
    /// The last commit that someone needs on disk.
    pub wanted: u64,
    /// How many callers have asked for the next frame.
    pub askers: usize,
    pub closing: bool,
    pub errand: Option<Errand>,
}

/// What the one rewrite under way asks of the writer.
pub struct Errand {
    pub finish: Option<u32>,
    pub done: mpsc::Sender<()>,
}

pub struct Progress {
    pub synced_commit: u64,
    pub syncs: u64,
    pub failure: Option<Arc<StoreError>>,
}

impl Shared {
    pub fn new(journal: Journal, index: Index) -> Self {
        let last_commit = index.mark.commit;
        let state = State {
            index,
            overlay: Overlay::default(),
            queue: Vec::new(),
            last_commit,
            wanted: last_commit,
            askers: 0,
            closing: false,
            errand: None,
        };
        let progress = Progress {
            synced_commit: last_commit,
            syncs: 0,
            failure: None,
        };
        Self {
            journal,
            state: Mutex::new(state),
            swaps: AtomicU64::new(0),
            wake_writer: Condvar::new(),
            progress: watch::Sender::new(progress),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state, unless the store has stopped.
    pub fn running(&self) -> Result<MutexGuard<'_, State>, StoreError> {
        let state = self.lock();
        self.check_running()?;
        Ok(state)
    }

    /// As `running`, for work that may have outlived the store.
    pub fn staying_open(&self) -> Result<MutexGuard<'_, State>, StoreError> {
        let state = self.running()?;
        if state.closing {
            return Err(StoreError::Closed);
        }
        Ok(state)
    }

    pub fn check_running(&self) -> Result<(), StoreError> {
        let failure = self.progress.borrow().failure.clone();
        failure.map_or(Ok(()), |failure| Err(StoreError::Stopped(failure)))
    }

    /// Refuses every waiter and every later call, with the first error given here.
    pub fn stop(&self, error: StoreError) -> StoreError {
        let mut first = Arc::new(error);
        self.progress
            .send_modify(|progress| first = progress.failure.get_or_insert(first.clone()).clone());
        StoreError::Stopped(first)
    }

    /// Runs `action`, and once more on a rebuilt index if it finds the index at odds.
    pub fn healing<T>(
        &self,
        mut action: impl FnMut() -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let mut rebuilt = false;
        loop {
            let swaps = self.swaps.load(SeqCst);
            let reason = match action() {
                Ok(done) => return Ok(done),
                Err(Fault::Store(error)) => return Err(self.stop_if_fatal(error)),
                Err(Fault::AtOdds(reason)) => reason,
            };
            let mut state = self.running()?;
            // An abandoned read can outlive the store, and by then the folder may be someone else's.
            if !state.index.is_open() {
                return Err(Fault::AtOdds(reason).into_error(state.index.dir()));
            }
            // It may have taken its locations before a swap, and opened the segment after it.
            if self.swaps.load(SeqCst) != swaps {
                continue;
            }
            if rebuilt {
                return Err(self.stop(Fault::AtOdds(reason).into_error(state.index.dir())));
            }
            self.rebuild(&mut state, &reason)?;
            rebuilt = true;
        }
    }

    /// Stopping under the lock keeps everyone away from a half-built index.
    fn rebuild(&self, state: &mut State, reason: &str) -> Result<(), StoreError> {
        recovery::rebuild(&self.journal, &mut state.index, reason).map_err(|error| self.stop(error))
    }

    /// Replaces a segment and its locations, which to everyone else is one step.
    pub fn swap(
        &self,
        rename: impl FnOnce() -> Result<(), StoreError>,
        moved: &Update,
    ) -> Result<(), StoreError> {
        let mut state = self.staying_open()?;
        rename()?;
        self.swaps.fetch_add(1, SeqCst);
        let doubt = Fault::doubt(state.index.relocate(moved)).map_err(|error| self.stop(error))?;
        doubt.map_or(Ok(()), |reason| self.rebuild(&mut state, &reason))
    }

    /// Blocks until the index has every synced frame, and no more will be added to `finish`.
    pub fn catch_up_index(&self, finish: Option<u32>) -> Result<(), StoreError> {
        let (done, answer) = mpsc::channel();
        self.staying_open()?.errand = Some(Errand { finish, done });
        self.wake_writer.notify_one();
        if answer.recv().is_err() {
            // The writer has ended, and left the reason in the state.
            drop(self.running()?);
            return Err(StoreError::Closed);
        }
        Ok(())
    }

    fn stop_if_fatal(&self, error: StoreError) -> StoreError {
        match error {
            StoreError::IndexFailed { .. } => self.stop(error),
            error => error,
        }
    }

    /// Takes the commit out of `slot`, unless the queue is full or the commit is refused.
    pub fn offer(&self, slot: &mut Option<Commit>) -> Result<(), Fault> {
        let mut state = self.running()?;
        let Some(commit) = slot.as_ref().filter(|_| state.queue.len() < QUEUE_BYTES) else {
            return Ok(());
        };
        state.check_conditions(commit)?;
        if let Some(commit) = slot
            .take()
            .filter(|it| !it.records.is_empty() || !it.set.is_empty())
        {
            state.enqueue(commit);
        }
        if state.queue.len() >= QUEUE_BYTES {
            self.request_sync(&mut state);
        }
        Ok(())
    }

    /// Returns the commit to wait for.
    pub fn request_sync(&self, state: &mut State) -> u64 {
        if state.wanted < state.last_commit {
            state.wanted = state.last_commit;
            state.askers += 1;
            if state.askers == 1 {
                self.wake_writer.notify_one();
            }
        }
        state.wanted
    }

    pub fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, Fault> {
        let state = self.running()?;
        let (locations, (_, tail)) = (state.index.locations(stream)?, state.overlay.tail(stream));
        drop(state);
        let mut records = Location::fetch_all(&locations, &self.journal)?;
        records.extend(tail);
        Ok(records)
    }

    pub fn find_damage(&self, streams: &[String]) -> Result<Vec<(String, String)>, Fault> {
        let (mut checked, mut found) = (HashMap::new(), Vec::new());
        for stream in streams {
            let locations = self.running()?.index.locations(stream)?;
            let cause = locations.iter().find_map(|&Location { segment, .. }| {
                let check = || self.journal.damage_in(segment);
                let damage = checked.entry(segment).or_insert_with(check);
                damage.as_ref().map(ToString::to_string)
            });
            found.extend(cause.map(|cause| (stream.clone(), cause)));
        }
        Ok(found)
    }

    pub fn get(&self, key: &str) -> Result<Option<Entry>, Fault> {
        let state = self.running()?;
        if let Some(recent) = state.overlay.get(key) {
            return Ok(recent);
        }
        let stored = state.index.get(key)?;
        drop(state);
        stored.map(|stored| self.entry(stored)).transpose()
    }

    pub fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, Fault> {
        let state = self.running()?;
        let page = state.overlay.scan(range);
        let stored = state.index.scan(&page.wanted_from_beneath())?;
        drop(state);
        let entries = stored
            .into_iter()
            .map(|(key, stored)| Ok((key, self.entry(stored)?)));
        Ok(page.over(entries.collect::<Result<_, Fault>>()?))
    }

    fn entry(&self, (version, value): StoredEntry) -> Result<Entry, Fault> {
        let value = match value {
            Value::Inline(bytes) => bytes,
            Value::Located(location) => location.fetch(&self.journal)?,
        };
        Ok(Entry { version, value })
    }
}

impl State {
    fn check_conditions(&self, commit: &Commit) -> Result<(), Fault> {
        let length = match self.overlay.stream_length(&commit.stream) {
            Some(length) => length,
            None => self.index.stream_length(&commit.stream)?,
        };
        if length != commit.stream_length {
            return Err(StoreError::StreamMoved {
                stream: commit.stream.clone(),
            }
            .into());
        }
        for (key, expected) in &commit.expect {
            let version = match self.overlay.get(key) {
                Some(recent) => recent.map(|entry| entry.version),
                None => self.index.get(key)?.map(|(version, _)| version),
            };
            if version != *expected {
                return Err(StoreError::KeyChanged.into());
            }
        }
        Ok(())
    }

    fn enqueue(&mut self, commit: Commit) {
        self.last_commit += 1;
        format::encode_commit(&mut self.queue, self.last_commit, &commit);
        self.overlay.apply(self.last_commit, commit);
    }
}
