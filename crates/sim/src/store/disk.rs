//! One node's own store. As in the embedded store, each sync writes one frame of all that was
//! appended before it began, and a crash loses the rest.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, Rewrite, Store, StoreError, frames};

use super::tables::{Replaced, Tables};
use super::{give_way, witness};
use crate::Fault;
use crate::clock::{Millis, sleep};
use crate::process::Process;
use crate::world::{World, locked};

#[derive(Default)]
pub struct Disk(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    tables: Tables,
    unsynced: VecDeque<Replaced>,
    /// How many commits have been synced.
    synced: usize,
    /// The frame that is being written.
    frame: Option<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    /// How many of the unsynced commits it has.
    commits: usize,
    done_at: Millis,
}

pub struct Handle {
    disk: Arc<Disk>,
    process: Arc<Process>,
}

impl Disk {
    pub fn open(self: &Arc<Self>, process: &Arc<Process>) -> Result<Handle, StoreError> {
        locked(&self.0).recover(&process.world)?;
        Ok(Handle {
            disk: self.clone(),
            process: process.clone(),
        })
    }

    pub(super) fn take_tables(&self, world: &World) -> Result<Tables, StoreError> {
        let mut contents = std::mem::take(&mut *locked(&self.0));
        contents.recover(world)?;
        Ok(contents.tables)
    }
}

impl Contents {
    fn recover(&mut self, world: &World) -> Result<(), StoreError> {
        let framed = self.frame.take().map_or(0, |frame| frame.commits);
        // If only the process died, and not its machine, what it had written is whole.
        let is_torn = framed > 0 && world.strikes(Fault::FrameTorn);
        let mut commits = Vec::new();
        while let Some(replaced) = self.unsynced.pop_back() {
            commits.push(self.tables.take_back(replaced));
        }
        commits.reverse();
        if commits.len() > framed {
            world.tally().faults.note(Fault::UnsyncedCommitsLost);
        }
        if framed == 0 {
            return Ok(());
        }
        let mut bytes = frames::encode(&commits[..framed]);
        if is_torn {
            tear(world, &mut bytes);
        }
        let mut found = frames::recover(&bytes)?.into_iter();
        found.try_for_each(|commit| self.tables.apply(commit).map(drop))
    }
}

/// Its end never reached the disk, or a sector in the middle did not.
fn tear(world: &World, frame: &mut Vec<u8>) {
    let from = world.dice.below(frame.len());
    match world.dice.percent(50) {
        true => frame.truncate(from),
        false => frame[from..].iter_mut().take(512).for_each(|it| *it = 0),
    }
}

impl Handle {
    async fn with_tables<T>(&self, work: impl FnOnce(&mut Tables) -> T) -> Result<T, StoreError> {
        give_way(&self.process.world).await;
        self.process.reach_store().await?;
        Ok(work(&mut locked(&self.disk.0).tables))
    }

    /// When to look again, if fewer than `wanted` commits are synced.
    fn advance_sync(&self, wanted: usize) -> Result<Option<Millis>, StoreError> {
        let (world, contents) = (&self.process.world, &mut *locked(&self.disk.0));
        let now = world.clock.now();
        if let Some(frame) = contents.frame.filter(|frame| frame.done_at <= now) {
            self.process.may_crash(Fault::CrashInSync)?;
            if world.strikes(Fault::SyncFailed) {
                return Err(self.process.lose_store());
            }
            contents.unsynced.drain(..frame.commits);
            (contents.synced, contents.frame) = (contents.synced + frame.commits, None);
            self.process.may_crash(Fault::CrashAfterSync)?;
        }
        if contents.synced >= wanted {
            return Ok(None);
        }
        let frame = contents.frame.get_or_insert_with(|| Frame {
            commits: contents.unsynced.len(),
            done_at: now + self.time_to_sync(),
        });
        Ok(Some(frame.done_at - now))
    }

    fn time_to_sync(&self) -> Millis {
        let world = &self.process.world;
        if !world.strikes(Fault::SyncSlow) {
            return world.dice.within(1..=8);
        }
        let delay = world.dice.within(500..=6_000);
        self.process.note_interruption(delay);
        delay
    }
}

#[async_trait]
impl Store for Handle {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        give_way(&self.process.world).await;
        self.process.reach_store().await?;
        self.process.may_crash(Fault::CrashBeforeAppend)?;
        witness(&self.process.world, &commit);
        let contents = &mut *locked(&self.disk.0);
        contents.unsynced.push_back(contents.tables.apply(commit)?);
        Ok(self.process.may_crash(Fault::CrashAfterAppend)?)
    }

    async fn sync(&self) -> Result<(), StoreError> {
        let wanted = {
            let contents = locked(&self.disk.0);
            contents.synced + contents.unsynced.len()
        };
        loop {
            self.process.reach_store().await?;
            match self.advance_sync(wanted)? {
                Some(pause) => sleep(pause).await,
                None => return Ok(()),
            }
        }
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.with_tables(|tables| tables.read(stream)).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        self.sync().await?;
        let mut rewrites = rewrites.into_iter();
        (self.with_tables(|tables| rewrites.try_for_each(|it| tables.rewrite(it)))).await?
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.with_tables(|tables| tables.get(key)).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.with_tables(|tables| tables.scan(range)).await
    }
}
