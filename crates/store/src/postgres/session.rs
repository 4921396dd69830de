//! What one handle knows of its database: how far it has seen, and whether it has stopped.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use deadpool_postgres::{Object, Pool, PoolError};
use tokio::time::{Instant, sleep, timeout};
use tokio_postgres::types::{FromSql, ToSql};
use tokio_postgres::{Error, Row};

use super::connections::no_answer;
use super::error::{describe, will_pass};
use super::schema::FORMAT;
use super::{DatabaseProblem, PostgresAddress, Timing};
use crate::StoreError;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
const WARN_EVERY: Duration = Duration::from_secs(10);

pub(super) type Parameter<'a> = &'a (dyn ToSql + Sync);
/// Names one group, or one copy.
pub(super) type Ticket = [u8; 16];

/// The newest group that a handle knows of.
#[derive(Clone)]
pub(super) struct Seen {
    pub number: i64,
    pub ticket: Vec<u8>,
    /// When it was last found to be the newest.
    pub at: Instant,
}

pub(super) struct Session {
    pub address: PostgresAddress,
    pub readers: Pool,
    /// Only for the handle that fills a store with a copy.
    pub copy: Option<Ticket>,
    timing: Timing,
    seen: Mutex<Seen>,
    failure: OnceLock<Arc<StoreError>>,
    warned_at: Mutex<Option<Instant>>,
}

pub(super) struct Answer {
    pub rows: Vec<Row>,
    /// It may then be another server's, which lacks what this handle saw after the first sending.
    pub was_resent: bool,
}

enum Setback {
    Passing(String),
    NoAnswer,
    Lasting(Error),
}

impl Session {
    pub fn new(
        address: PostgresAddress,
        readers: Pool,
        copy: Option<Ticket>,
        timing: Timing,
    ) -> Self {
        let nothing = Seen {
            number: -1,
            ticket: Vec::new(),
            at: Instant::now(),
        };
        Self {
            address,
            readers,
            copy,
            timing,
            seen: Mutex::new(nothing),
            failure: OnceLock::new(),
            warned_at: Mutex::default(),
        }
    }

    pub fn seen(&self) -> Seen {
        locked(&self.seen).clone()
    }

    pub fn check_running(&self) -> Result<(), StoreError> {
        match self.failure.get() {
            Some(failure) => Err(StoreError::Stopped(failure.clone())),
            None => Ok(()),
        }
    }

    pub fn stop(&self, problem: DatabaseProblem) -> StoreError {
        let failure = self
            .failure
            .get_or_init(|| Arc::new(self.address.error(problem)));
        StoreError::Stopped(failure.clone())
    }

    /// A query on `head($1, $2)`, so that what it reads is known to follow from all that was seen.
    /// Its own parameters begin at `$3`.
    pub async fn read(&self, sql: &str, own: &[Parameter<'_>]) -> Result<Vec<Row>, StoreError> {
        loop {
            let seen = self.seen();
            let parameters = [&[&seen.number as Parameter, &seen.ticket], own].concat();
            let answer = self.persist(&self.readers, sql, &parameters).await?;
            if !answer.was_resent || self.seen().number == seen.number {
                self.witness(&answer.rows)?;
                return Ok(answer.rows);
            }
        }
    }

    pub async fn look(&self) -> Result<(), StoreError> {
        self.read("SELECT * FROM head($1, $2)", &[]).await.map(drop)
    }

    /// Takes in the columns of `head`, and gives the row that has them.
    pub fn witness<'a>(&self, rows: &'a [Row]) -> Result<&'a Row, StoreError> {
        let row = (rows.first()).ok_or_else(|| self.stop(DatabaseProblem::WentBack))?;
        let (found, known) = (self.column(row, "format")?, FORMAT);
        if found > known {
            return Err(self.stop(DatabaseProblem::NewerFormat { found, known }));
        }
        if found < known || self.column(row, "went_back")? {
            return Err(self.stop(DatabaseProblem::WentBack));
        }
        let arriving: Option<&[u8]> = self.column(row, "arriving")?;
        if arriving != self.copy.as_ref().map(Ticket::as_slice) {
            return Err(self.stop(match self.copy {
                Some(_) => DatabaseProblem::Overtaken,
                None => DatabaseProblem::Arriving,
            }));
        }
        let (number, ticket) = (self.column(row, "number")?, self.column(row, "ticket")?);
        let mut seen = locked(&self.seen);
        if number >= seen.number {
            let at = Instant::now();
            *seen = Seen { number, ticket, at };
        }
        self.check_running().map(|()| row)
    }

    pub fn column<'a, T: FromSql<'a>>(&self, row: &'a Row, name: &str) -> Result<T, StoreError> {
        (row.try_get(name)).map_err(|error| self.stop(DatabaseProblem::Failed(describe(&error))))
    }

    /// Sends a statement until it is answered, so it must be one that is safe to repeat. Any error
    /// has stopped the handle.
    pub async fn persist(
        &self,
        pool: &Pool,
        sql: &str,
        parameters: &[Parameter<'_>],
    ) -> Result<Answer, StoreError> {
        let (mut pause, mut limit, mut first_failure) = (FIRST_PAUSE, self.timing.answer, None);
        loop {
            self.check_running()?;
            let cause = match attempt(pool, sql, parameters, limit).await {
                Ok(rows) => {
                    let was_resent = first_failure.is_some();
                    return Ok(Answer { rows, was_resent });
                }
                Err(Setback::Lasting(error)) => {
                    return Err(self.stop(DatabaseProblem::Failed(describe(&error))));
                }
                Err(Setback::Passing(cause)) => cause,
                Err(Setback::NoAnswer) => {
                    let cause = no_answer(limit);
                    // A large commit on a slow line must get through in the end.
                    limit = (limit * 2).min(self.timing.answer * 8);
                    cause
                }
            };
            // Counted from the first failure, since this process may itself have been stalled.
            if first_failure.get_or_insert_with(Instant::now).elapsed() >= self.timing.outage {
                let seconds = self.timing.outage.as_secs();
                return Err(self.stop(DatabaseProblem::Outage { seconds, cause }));
            }
            self.warn(&cause);
            sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn warn(&self, cause: &str) {
        let mut warned_at = locked(&self.warned_at);
        if warned_at.is_none_or(|at| at.elapsed() >= WARN_EVERY) {
            *warned_at = Some(Instant::now());
            tracing::warn!("waiting for {}: {cause}", self.address);
        }
    }
}

async fn attempt(
    pool: &Pool,
    sql: &str,
    parameters: &[Parameter<'_>],
    limit: Duration,
) -> Result<Vec<Row>, Setback> {
    let client = match timeout(limit, pool.get()).await {
        Ok(Ok(client)) => client,
        Ok(Err(PoolError::Backend(error))) => return Err(Setback::Passing(describe(&error))),
        Ok(Err(other)) => return Err(Setback::Passing(other.to_string())),
        Err(_) => return Err(Setback::NoAnswer),
    };
    let query = async {
        client
            .query(&client.prepare_cached(sql).await?, parameters)
            .await
    };
    let setback = match timeout(limit, query).await {
        Ok(Ok(rows)) => return Ok(rows),
        Ok(Err(error)) if will_pass(&error) => Setback::Passing(describe(&error)),
        Ok(Err(error)) => Setback::Lasting(error),
        Err(_) => Setback::NoAnswer,
    };
    // The primary may be elsewhere by now, and the idle connections as dead as this one.
    drop(Object::take(client));
    pool.retain(|_, _| false);
    Err(setback)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
