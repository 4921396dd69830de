//! The two kinds of store that a world may have. Both outlive the nodes that use them.

mod database;
mod disk;
mod tables;

use std::sync::Arc;

use interlock_store::{Commit, MemoryStore, Store, StoreError};

use self::database::Database;
use self::disk::Disk;
use crate::process::Process;
use crate::world::World;

pub enum Storage {
    Own(Arc<Disk>),
    Shared(Arc<Database>),
}

impl Storage {
    pub fn new(is_shared: bool) -> Self {
        match is_shared {
            true => Self::Shared(Arc::default()),
            false => Self::Own(Arc::default()),
        }
    }

    pub fn open(&self, process: &Arc<Process>) -> Result<Arc<dyn Store>, StoreError> {
        Ok(match self {
            Self::Own(disk) => Arc::new(disk.open(process)?),
            Self::Shared(database) => Arc::new(database.connect(process)),
        })
    }

    /// What is left once every node is dead, in a store that has no faults and takes no time.
    pub async fn remains(&self, world: &World) -> Result<MemoryStore, StoreError> {
        let tables = match self {
            Self::Own(disk) => disk.take_tables(world)?,
            Self::Shared(database) => database.take_tables(),
        };
        tables.into_store().await
    }
}

/// Salts and the signing key are not drawn from the seed, so only the lengths of bytes count.
fn witness(world: &World, commit: &Commit) {
    let bytes: usize = commit.records.iter().map(Vec::len).sum();
    let keys = Vec::from_iter(commit.set.iter().map(|(key, it)| (key, it.is_some())));
    world.witness((&commit.stream, commit.stream_length, bytes, keys));
}

/// Lets other tasks come between two calls to a store, as they do where there are threads.
async fn give_way(world: &World) {
    if world.dice.percent(10) {
        tokio::task::yield_now().await;
    }
}
