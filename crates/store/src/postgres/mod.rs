//! The store that many nodes share: four tables in one schema of a PostgreSQL database.

mod address;
mod connections;
mod copy;
mod error;
mod getter;
mod group;
mod news;
mod reads;
mod rewrite;
mod schema;
mod session;
mod tls;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::broadcast;

pub use self::address::PostgresAddress;
use self::connections::Connections;
pub use self::copy::{Relocation, Tally};
pub use self::error::DatabaseProblem;
use self::getter::Getter;
use self::group::Change;
use self::news::News;
use self::schema::IfAbsent;
use self::session::{Session, Ticket};
use self::writer::Writer;
use crate::{Commit, Entry, KeyRange, Rewrite, Sharing, Store, StoreError, limits};

const READERS: usize = 6;

/// One node's handle. It must be used within the tokio runtime that opened it.
pub struct PostgresStore {
    connections: Connections,
    session: Arc<Session>,
    getter: Getter,
    writer: Writer,
    news: News,
}

/// How long a handle waits for its database.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// For an answer, before it tries a new connection. It doubles with each try, three times.
    pub answer: Duration,
    /// Of failed tries, before the handle stops for good.
    pub outage: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            answer: Duration::from_secs(10),
            outage: Duration::from_secs(300),
        }
    }
}

impl PostgresStore {
    /// Opens the store at `address`, or makes one there. The database itself must exist.
    pub async fn open(address: &PostgresAddress) -> Result<Self, StoreError> {
        Self::open_with(address, Timing::default()).await
    }

    pub async fn open_with(address: &PostgresAddress, timing: Timing) -> Result<Self, StoreError> {
        let store = Self::connect(address, IfAbsent::Make, None, timing).await?;
        store.checked().await
    }

    /// As `open`, but makes nothing: where there is no store it gives `DatabaseProblem::NoStore`.
    pub async fn open_existing(address: &PostgresAddress) -> Result<Self, StoreError> {
        let store = Self::connect(address, IfAbsent::Refuse, None, Timing::default()).await?;
        store.checked().await
    }

    async fn connect(
        address: &PostgresAddress,
        if_absent: IfAbsent,
        copy: Option<Ticket>,
        timing: Timing,
    ) -> Result<Self, StoreError> {
        let connections = Connections::to(address)?;
        let readers = connections.pool(READERS)?;
        let client = connections.first(&readers).await?;
        schema::prepare(&client, address, if_absent).await?;
        let session = Arc::new(Session::new(address.clone(), readers, copy, timing));
        Ok(Self {
            getter: Getter::start(session.clone()),
            writer: Writer::start(session.clone(), connections.pool(1)?),
            news: News::start(connections.clone()),
            connections,
            session,
        })
    }

    /// A store that never opened has not "stopped", so this gives the cause alone.
    async fn checked(self) -> Result<Self, StoreError> {
        match self.session.look().await {
            Ok(()) => Ok(self),
            Err(StoreError::Stopped(cause)) => match &*cause {
                StoreError::Database { problem, .. } => {
                    Err(self.session.address.error(problem.clone()))
                }
                _ => Err(StoreError::Stopped(cause)),
            },
            Err(other) => Err(other),
        }
    }
}

impl PostgresAddress {
    fn error(&self, problem: DatabaseProblem) -> StoreError {
        let address = self.to_string();
        StoreError::Database { address, problem }
    }
}

#[async_trait]
impl Store for PostgresStore {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        limits::check(&commit)?;
        let overwrites = false;
        self.writer
            .queue(Change { commit, overwrites })
            .await?
            .await
    }

    /// Whatever `append` has accepted is durable already.
    async fn sync(&self) -> Result<(), StoreError> {
        self.session.check_running()
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.session.records(stream).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        limits::check_rewrites(&rewrites)?;
        self.replace(rewrites).await
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.getter.get(key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        self.session.scan(range).await
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }
}

#[async_trait]
impl Sharing for PostgresStore {
    async fn now(&self) -> Result<u64, StoreError> {
        self.session.now().await
    }

    fn announce(&self, news: String) {
        self.news.announce(news);
    }

    fn listen(&self) -> broadcast::Receiver<String> {
        self.news.listen()
    }
}
