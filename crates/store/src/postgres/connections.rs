//! Connections, each set up so that no default of the server's can weaken a commit.

use std::pin::Pin;
use std::time::Duration;

use deadpool_postgres::{Connect, Manager, ManagerConfig, Object, Pool, PoolError};
use tokio::task::JoinHandle;
use tokio_postgres::{Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{DatabaseProblem, PostgresAddress};
use crate::StoreError;

/// For each host in the address.
const FIRST_CONNECTION: Duration = Duration::from_secs(10);

/// A statement timeout could end the wait for a synchronous replica, and pass for success. The
/// planner's settings keep plans that were made for empty tables good for full ones.
const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = 0;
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

#[derive(Clone)]
pub(super) struct Connections {
    pub address: PostgresAddress,
    pub tls: MakeRustlsConnect,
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

    /// One try, since a fault at the start is more likely a wrong address than an outage.
    pub async fn first(&self, pool: &Pool) -> Result<Object, StoreError> {
        let limit = FIRST_CONNECTION * self.address.config.get_hosts().len() as u32;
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
            let (client, mut connection) = self.address.config.connect(self.tls.clone()).await?;
            let setup = format!("SET search_path = \"{}\"; {SETTINGS}", self.address.schema);
            // It has no task of its own yet, so that giving up on it closes it.
            tokio::select! {
                outcome = client.batch_execute(&setup) => outcome?,
                outcome = &mut connection => outcome?,
            }
            // Whoever uses the client hears of a failure too.
            Ok((client, tokio::spawn(async { drop(connection.await) })))
        })
    }
}
