//! A store that nodes share. A commit is durable once it is made, but its node may never hear so.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, Rewrite, Sharing, Store, StoreError};
use tokio::sync::broadcast;

use super::tables::Tables;
use super::{give_way, witness};
use crate::Fault;
use crate::clock::sleep;
use crate::process::Process;
use crate::world::locked;

const NEWS_KEPT: usize = 64;

#[derive(Default)]
pub struct Database {
    tables: Mutex<Tables>,
    listeners: Mutex<Vec<(Arc<Process>, broadcast::Sender<String>)>>,
}

pub struct Connection {
    database: Arc<Database>,
    process: Arc<Process>,
    news: broadcast::Sender<String>,
}

impl Database {
    pub fn connect(self: &Arc<Self>, process: &Arc<Process>) -> Connection {
        let (news, mut listeners) = (broadcast::Sender::new(NEWS_KEPT), locked(&self.listeners));
        listeners.retain(|(listener, _)| !listener.is_dead());
        listeners.push((process.clone(), news.clone()));
        Connection {
            database: self.clone(),
            process: process.clone(),
            news,
        }
    }

    pub(super) fn take_tables(&self) -> Tables {
        std::mem::take(&mut locked(&self.tables))
    }
}

impl Connection {
    async fn with_tables<T>(&self, work: impl FnOnce(&mut Tables) -> T) -> Result<T, StoreError> {
        give_way(&self.process.world).await;
        self.process.reach_store().await?;
        Ok(work(&mut locked(&self.database.tables)))
    }
}

#[async_trait]
impl Store for Connection {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        let (process, world) = (&self.process, &self.process.world);
        process.reach_store().await?;
        process.may_crash(Fault::CrashBeforeAppend)?;
        let mut delays = [world.dice.within(1..=4), world.dice.within(0..=1)];
        if world.strikes(Fault::CommitSlow) {
            let delay = world.dice.within(500..=8_000);
            delays[world.dice.below(2)] = delay;
            process.note_interruption(delay);
        }
        // It is on the wire, so it is made even if its node dies meanwhile.
        sleep(delays[0]).await;
        witness(world, &commit);
        let outcome = locked(&self.database.tables).apply(commit).map(drop);
        process.may_crash(Fault::CrashAfterAppend)?;
        if world.strikes(Fault::ConnectionToStoreLost) {
            return Err(process.lose_store());
        }
        sleep(delays[1]).await;
        process.reach_store().await?;
        outcome
    }

    async fn sync(&self) -> Result<(), StoreError> {
        self.process.reach_store().await
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.with_tables(|tables| tables.read(stream)).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        let mut rewrites = rewrites.into_iter();
        (self.with_tables(|tables| rewrites.try_for_each(|it| tables.rewrite(it)))).await?
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.with_tables(|tables| tables.get(key)).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.with_tables(|tables| tables.scan(range)).await
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }
}

#[async_trait]
impl Sharing for Connection {
    async fn now(&self) -> Result<u64, StoreError> {
        self.process.reach_store().await?;
        Ok(self.process.world.clock.wall().millis().unsigned_abs())
    }

    fn announce(&self, news: String) {
        let world = &self.process.world;
        for (listener, inbox) in locked(&self.database.listeners).iter() {
            let is_for_it = !Arc::ptr_eq(listener, &self.process) && !self.process.has_lost_store();
            if !is_for_it || world.strikes(Fault::NewsLost) {
                continue;
            }
            drop(inbox.send(news.clone()));
            if world.strikes(Fault::NewsRepeated) {
                let (inbox, news) = (inbox.clone(), news.clone());
                let delay = world.dice.within(1..=3_000);
                tokio::spawn(async move {
                    sleep(delay).await;
                    drop(inbox.send(news));
                });
            }
        }
    }

    fn listen(&self) -> broadcast::Receiver<String> {
        self.news.subscribe()
    }
}
