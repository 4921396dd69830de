//! Connections, each set up so that no default of the server's can weaken a commit.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use deadpool_postgres::{Connect, Manager, ManagerConfig, Object, Pool, PoolError};
use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::task::JoinHandle;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{AsyncMessage, Client, Config, Connection, Error, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{DatabaseProblem, PostgresAddress};
use crate::StoreError;

/// For each host in the address.
const FIRST_CONNECTION: Duration = Duration::from_secs(10);

/// A host that takes a connection and says nothing must not keep the others from being tried.
const NEXT_HOST_AFTER: Duration = Duration::from_secs(2);

/// A statement timeout could end the wait for a synchronous replica, and pass for success. The
/// planner's settings keep plans that were made for empty tables good for full ones.
const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = 0;
    SET client_min_messages = warning;
    SET lock_timeout = '5s';
    SET idle_in_transaction_session_timeout = '10s';
    SET tcp_keepalives_idle = 10;
    SET tcp_keepalives_interval = 5;
    SET tcp_keepalives_count = 3;
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') IN ('off', 'local');";

type Wire = Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

#[derive(Clone)]
pub(super) struct Connections {
    pub address: PostgresAddress,
    tls: MakeRustlsConnect,
}

impl Connections {
    pub fn to(address: &PostgresAddress) -> Result<Self, StoreError> {
        let tls = address.tls.connector();
        Ok(Self {
            tls: tls.map_err(|cause| address.error(DatabaseProblem::Insecure(cause)))?,
            address: address.clone(),
        })
    }

    pub fn pool(&self, size: usize) -> Result<Pool, StoreError> {
        let config = self.address.config.clone();
        let manager = Manager::from_connect(config, self.clone(), ManagerConfig::default());
        let pool = Pool::builder(manager).max_size(size).build();
        pool.map_err(|cause| (self.address).error(DatabaseProblem::Failed(cause.to_string())))
    }

    /// To the first host that takes writes.
    pub async fn open(&self) -> Result<(Client, Wire), Error> {
        let (mut hosts, mut tries) = (self.address.for_each_host(), FuturesUnordered::new());
        loop {
            let tls = self.tls.clone();
            tries.extend(hosts.next().map(async move |it| it.connect(tls).await));
            match tokio::time::timeout(NEXT_HOST_AFTER, tries.next()).await {
                Ok(Some(Ok(opened))) => return Ok(opened),
                Ok(Some(failure)) if tries.is_empty() && hosts.len() == 0 => return failure,
                Ok(_) | Err(_) => {}
            }
        }
    }

    /// One try, since a fault at the start is more likely a wrong address than an outage.
    pub async fn first(&self, pool: &Pool) -> Result<Object, StoreError> {
        let limit = FIRST_CONNECTION * self.address.for_each_host().len() as u32;
        let problem = match tokio::time::timeout(limit, pool.get()).await {
            Ok(Ok(client)) => return Ok(client),
            Ok(Err(PoolError::Backend(error))) => DatabaseProblem::of_opening(&error),
            Ok(Err(other)) => DatabaseProblem::Unreachable(other.to_string()),
            Err(_) => DatabaseProblem::Unreachable(no_answer(limit)),
        };
        Err(self.address.error(problem))
    }
}

pub(super) fn no_answer(limit: Duration) -> String {
    format!("no answer in {} seconds", limit.as_secs())
}

type Connecting<'a> =
    Pin<Box<dyn Future<Output = Result<(Client, JoinHandle<()>), Error>> + Send + 'a>>;

impl Connect for Connections {
    fn connect(&self, _: &Config) -> Connecting<'_> {
        Box::pin(async {
            let (client, mut connection) = self.open().await?;
            let setup = format!("SET search_path = \"{}\"; {SETTINGS}", self.address.schema);
            // It has no task of its own yet, so that giving up on it closes it.
            tokio::select! {
                outcome = client.batch_execute(&setup) => outcome?,
                outcome = &mut connection => outcome?,
            }
            Ok((client, tokio::spawn(carry(connection))))
        })
    }
}

/// A commit whose wait for a synchronous replica is cancelled gives a warning, and then succeeds.
/// Closing the connection first makes its outcome unknown, and the next sending waits again.
async fn carry(mut wire: Wire) {
    // That warning has no code of its own, and its text may be translated.
    let source = Some("SyncRepWaitForLSN");
    // Whoever uses the client hears of a failure too.
    while let Some(Ok(message)) = poll_fn(|task| wire.poll_message(task)).await {
        if matches!(message, AsyncMessage::Notice(it) if it.routine() == source) {
            return;
        }
    }
}
