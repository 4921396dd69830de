//! The one thread that writes: a frame for each sync, and the index afterwards.

use std::sync::{Arc, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use super::appender::{Appender, KEPT_ROOM};
use super::entries::Update;
use super::shared::{Errand, Shared, State};
use crate::StoreError;

/// The index waits for a lull this long, or a full update, so that it does not slow each sync.
const LULL: Duration = Duration::from_millis(50);

/// A sync costs as much work as half a run. So while callers share syncs and commits keep coming, the
/// next one waits for more: this long at a time, and this many times at most.
const GATHERING: (Duration, usize) = (Duration::from_micros(400), 4);

pub struct Writer {
    shared: Arc<Shared>,
    appender: Appender,
    /// Of the last frame. It takes turns with the queue, so that no sync allocates.
    body: Vec<u8>,
    unindexed: Update,
    /// Nothing has been synced since the index was last saved.
    has_rested: bool,
    last_sync_was_shared: bool,
}

enum Task {
    Sync,
    Index,
    Errand(Errand),
    Rest,
    Close,
}

impl Writer {
    pub fn new(shared: Arc<Shared>, appender: Appender) -> Self {
        Self {
            shared,
            appender,
            body: Vec::new(),
            unindexed: Update::default(),
            has_rested: true,
            last_sync_was_shared: false,
        }
    }

    pub fn run(mut self) {
        let served = self.serve();
        let mut state = self.shared.lock();
        match served {
            Ok(()) => {
                if let Err(fault) = state.index.close_cleanly() {
                    tracing::warn!("{}", fault.into_error(state.index.dir()));
                }
            }
            Err(StoreError::Stopped(_)) => {}
            Err(error) => {
                let stopped = self.shared.stop(error);
                // A failure while the store is dropped has no caller to go to.
                if state.closing {
                    tracing::error!("{stopped}");
                }
            }
        }
        state.errand = None;
        state.index.close();
    }

    fn serve(&mut self) -> Result<(), StoreError> {
        loop {
            match self.next_task()? {
                Task::Sync => self.sync()?,
                Task::Index => self.update_index()?,
                Task::Errand(errand) => self.run_errand(&errand)?,
                Task::Rest => {
                    self.update_index()?;
                    self.shared
                        .healing(|| self.shared.running()?.index.flush())?;
                    (self.has_rested, self.last_sync_was_shared) = (true, false);
                }
                Task::Close => return self.update_index(),
            }
        }
    }

    fn next_task(&self) -> Result<Task, StoreError> {
        if self.unindexed.is_full() {
            return Ok(Task::Index);
        }
        let synced = self.shared.progress.borrow().synced_commit;
        let idle =
            |state: &mut State| state.wanted <= synced && !state.closing && state.errand.is_none();
        let (state, wake) = (self.shared.lock(), &self.shared.wake_writer);
        let mut state = if !self.has_rested {
            wake.wait_timeout_while(state, LULL, idle)
                .unwrap_or_else(PoisonError::into_inner)
                .0
        } else {
            wake.wait_while(state, idle)
                .unwrap_or_else(PoisonError::into_inner)
        };
        self.shared.check_running()?;
        Ok(if let Some(errand) = state.errand.take() {
            Task::Errand(errand)
        } else if state.wanted > synced {
            Task::Sync
        } else if state.closing {
            Task::Close
        } else {
            Task::Rest
        })
    }

    fn gather(&self) {
        let (pause, times) = GATHERING;
        let mut seen = self.shared.lock().last_commit;
        for _ in 0..times {
            thread::sleep(pause);
            let now = self.shared.lock().last_commit;
            if mem::replace(&mut seen, now) == now {
                break;
            }
        }
    }

    fn sync(&mut self) -> Result<(), StoreError> {
        if self.last_sync_was_shared {
            self.gather();
        }
        let mut state = self.shared.running()?;
        self.body.clear();
        self.body.shrink_to(KEPT_ROOM);
        mem::swap(&mut self.body, &mut state.queue);
        let last_commit = state.last_commit;
        // Whoever asks from now on is either covered by this frame or the first to ask for the next.
        state.wanted = last_commit;
        self.last_sync_was_shared = mem::take(&mut state.askers) > 1;
        drop(state);
        self.has_rested = false;
        let frame = self.appender.append(&self.body)?;
        self.shared.progress.send_modify(|progress| {
            progress.synced_commit = last_commit;
            progress.syncs += 1;
        });
        self.unindexed.add(&self.shared.journal, &frame)
    }

    fn run_errand(&mut self, errand: &Errand) -> Result<(), StoreError> {
        if let Some(segment) = errand.finish {
            // Stopped here, while the errand's sender still waits, so that it learns why.
            self.appender
                .finish(segment)
                .map_err(|error| self.shared.stop(error))?;
        }
        self.update_index()?;
        let _ = errand.done.send(());
        Ok(())
    }

    fn update_index(&mut self) -> Result<(), StoreError> {
        let update = mem::take(&mut self.unindexed);
        self.shared.healing(|| {
            let state = &mut *self.shared.running()?;
            state.index.apply(&update)?;
            state.overlay.forget_through(state.index.mark.commit);
            Ok(())
        })
    }
}
