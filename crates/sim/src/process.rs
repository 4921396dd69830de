//! One life of a node. Its store handle and its network both go through it, so a task that
//! outlives it can do nothing more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use interlock_store::StoreError;
use tokio::sync::Notify;

use crate::Fault;
use crate::clock::Millis;
use crate::world::World;

pub struct Process {
    pub world: Arc<World>,
    is_dead: AtomicBool,
    died: Notify,
    has_lost_store: AtomicBool,
    stalled_until: AtomicI64,
}

pub struct Dead;

impl From<Dead> for StoreError {
    fn from(Dead: Dead) -> Self {
        Self::Closed
    }
}

impl Process {
    pub fn new(world: &Arc<World>) -> Arc<Self> {
        Arc::new(Self {
            world: world.clone(),
            is_dead: AtomicBool::new(false),
            died: Notify::new(),
            has_lost_store: AtomicBool::new(false),
            stalled_until: AtomicI64::new(0),
        })
    }

    pub fn kill(&self) {
        if !self.is_dead.swap(true, Ordering::Relaxed) {
            self.note_interruption(0);
            self.died.notify_waiters();
        }
    }

    pub fn may_crash(&self, fault: Fault) -> Result<(), Dead> {
        if !self.is_dead() && self.world.strikes(fault) {
            self.kill();
        }
        self.alive()
    }

    pub fn is_dead(&self) -> bool {
        self.is_dead.load(Ordering::Relaxed)
    }

    fn alive(&self) -> Result<(), Dead> {
        if self.is_dead() { Err(Dead) } else { Ok(()) }
    }

    pub async fn death(&self) {
        let died = self.died.notified();
        if !self.is_dead() {
            died.await;
        }
    }

    /// As under SIGSTOP. Most stalls outlast a lease.
    pub fn stall(&self) {
        let length = self.world.dice.within(2_000..=14_000);
        let until = self.world.clock.now() + length;
        self.stalled_until.fetch_max(until, Ordering::Relaxed);
        self.note_interruption(length);
    }

    /// Returns once it is not stalled.
    pub async fn running(&self) -> Result<(), Dead> {
        loop {
            self.alive()?;
            let until = self.stalled_until.load(Ordering::Relaxed);
            if until == 0 || until <= self.world.clock.now() {
                return Ok(());
            }
            self.world.clock.sleep_until(until).await;
        }
    }

    /// Its store refuses all calls from now on. Its network still works.
    pub fn lose_store(&self) -> StoreError {
        self.has_lost_store.store(true, Ordering::Relaxed);
        self.note_interruption(0);
        StoreError::Closed
    }

    pub fn has_lost_store(&self) -> bool {
        self.has_lost_store.load(Ordering::Relaxed) || self.is_dead()
    }

    pub async fn reach_store(&self) -> Result<(), StoreError> {
        self.running().await?;
        match self.has_lost_store() {
            true => Err(StoreError::Closed),
            false => Ok(()),
        }
    }

    pub fn note_interruption(&self, length: Millis) {
        let now = self.world.clock.now();
        self.world.evidence().interruptions.push(now..now + length);
    }
}
