//! Handles, commits and plain SQL.

use std::fmt::Debug;
use std::time::Duration;

use interlock_store::{
    Commit, DatabaseProblem, PostgresAddress, PostgresStore, StoreError, Timing,
};
use tokio_postgres::{Client, NoTls};

/// One store's place: a schema in a database.
#[derive(Clone)]
pub struct Place {
    pub database: String,
    pub schema: String,
}

impl Place {
    pub fn new() -> Self {
        Self::within(std::env::var("INTERLOCK_TEST_POSTGRES").expect("INTERLOCK_TEST_POSTGRES"))
    }

    pub fn within(database: String) -> Self {
        let schema = format!("test_{}", rand::random::<u64>());
        Self { database, schema }
    }

    pub fn address(&self) -> PostgresAddress {
        PostgresAddress::parse(&format!("{}?schema={}", self.database, self.schema)).unwrap()
    }

    pub async fn open(&self) -> PostgresStore {
        PostgresStore::open(&self.address()).await.unwrap()
    }

    pub async fn open_with(&self, answer_ms: u64, outage_ms: u64) -> PostgresStore {
        let [answer, outage] = [answer_ms, outage_ms].map(Duration::from_millis);
        let timing = Timing { answer, outage };
        PostgresStore::open_with(&self.address(), timing)
            .await
            .unwrap()
    }

    pub async fn sql(&self, sql: &str) -> Client {
        let (client, connection) = tokio_postgres::connect(&self.database, NoTls)
            .await
            .unwrap();
        tokio::spawn(connection);
        let sql = format!("SET search_path = {}; {sql}", self.schema);
        client.batch_execute(&sql).await.unwrap();
        client
    }

    pub async fn count(&self, rows: &str) -> i64 {
        let (client, sql) = (self.sql("").await, format!("SELECT count(*) FROM {rows}"));
        client.query_one_scalar(&sql, &[]).await.unwrap()
    }
}

pub fn record(stream: &str, stream_length: u64) -> Commit {
    Commit {
        stream: stream.into(),
        stream_length,
        records: vec![b"paid".to_vec()],
        ..Commit::default()
    }
}

pub fn set(key: &str, value: Option<&str>) -> Commit {
    Commit {
        set: vec![(key.into(), value.map(Into::into))],
        ..Commit::default()
    }
}

pub fn claim(key: &str) -> Commit {
    Commit {
        expect: vec![(key.into(), None)],
        ..set(key, Some("mine"))
    }
}

#[track_caller]
pub fn refusal<T>(outcome: Result<T, StoreError>) -> DatabaseProblem {
    match outcome.map(drop) {
        Err(StoreError::Database { problem, .. }) => problem,
        other => panic!("it was not refused: {other:?}"),
    }
}

#[track_caller]
pub fn stopped_by(outcome: Result<impl Debug, StoreError>) -> DatabaseProblem {
    if let Err(StoreError::Stopped(cause)) = &outcome
        && let StoreError::Database { problem, .. } = &**cause
    {
        return problem.clone();
    }
    panic!("it has not stopped: {outcome:?}")
}

pub async fn until(condition: impl AsyncFn() -> bool) {
    for _ in 0..1_500 {
        if condition().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("it never happened");
}
