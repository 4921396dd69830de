//! Making the schema, and bringing it up to date.

use std::time::Duration;

use tokio_postgres::{Client, Error};

use super::connections::no_answer;
use super::{DatabaseProblem, PostgresAddress};
use crate::StoreError;

/// The first makes format 1 from nothing, and each later one the next format.
const MIGRATIONS: [&str; 1] = [include_str!("format_1.sql")];
pub(super) const FORMAT: i32 = MIGRATIONS.len() as i32;

const PATIENCE: Duration = Duration::from_secs(60);
/// "INTRLOCK", as the key of an advisory lock.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"INTRLOCK");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfAbsent {
    Make,
    Refuse,
}

pub(super) async fn prepare(
    client: &Client,
    address: &PostgresAddress,
    if_absent: IfAbsent,
) -> Result<(), StoreError> {
    let mut found = at_opening(address, format(client, address)).await?;
    if found == 0 && if_absent == IfAbsent::Refuse {
        return Err(address.error(DatabaseProblem::NoStore));
    }
    if found < FORMAT {
        at_opening(address, client.batch_execute(&migration(&address.schema))).await?;
        found = at_opening(address, format(client, address)).await?;
    }
    if found > FORMAT {
        let known = FORMAT;
        return Err(address.error(DatabaseProblem::NewerFormat { found, known }));
    }
    for (setting, fault) in [
        ("fsync", "a power cut"),
        ("data_checksums", "a flipped bit"),
    ] {
        let query = format!("SELECT current_setting('{setting}')::boolean");
        if !at_opening::<bool>(address, client.query_one_scalar(&query, &[])).await? {
            tracing::warn!("{address} has {setting} off, so {fault} can make it forget a payment");
        }
    }
    Ok(())
}

/// One try, with a time limit.
pub(super) async fn at_opening<T>(
    address: &PostgresAddress,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, StoreError> {
    match tokio::time::timeout(PATIENCE, work).await {
        Ok(outcome) => outcome.map_err(|error| address.error(DatabaseProblem::of_opening(&error))),
        Err(_) => Err(address.error(DatabaseProblem::Unreachable(no_answer(PATIENCE)))),
    }
}

/// 0 where there is no store.
async fn format(client: &Client, address: &PostgresAddress) -> Result<i32, Error> {
    let schema = &address.schema;
    let exists = format!("SELECT {}", store_exists(schema));
    if !client.query_one_scalar::<bool, _>(&exists, &[]).await? {
        return Ok(0);
    }
    let format = format!("SELECT format FROM \"{schema}\".interlock_store");
    client.query_one_scalar(&format, &[]).await
}

fn store_exists(schema: &str) -> String {
    format!(
        "EXISTS (SELECT FROM pg_tables WHERE schemaname = '{schema}' AND tablename = 'interlock_store')"
    )
}

/// One message and one transaction, so a node that stalls holds no lock, and one that dies leaves
/// nothing. `CREATE SCHEMA IF NOT EXISTS` would need a right that the schema's owner may lack.
fn migration(schema: &str) -> String {
    let steps = (1..).zip(MIGRATIONS).map(|(format, step): (i32, _)| {
        format!(
            "IF stored < {format} THEN
                EXECUTE $step${step}$step$;
                UPDATE interlock_store SET format = {format};
            END IF;"
        )
    });
    format!(
        "SET LOCAL lock_timeout = '50s';
        SELECT pg_advisory_xact_lock({MIGRATION_LOCK});
        DO $migration$ DECLARE stored integer := 0; BEGIN
            IF {exists} THEN
                SELECT format INTO stored FROM interlock_store FOR UPDATE;
            ELSIF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '{schema}') THEN
                CREATE SCHEMA \"{schema}\";
            END IF;
            {steps}
        END $migration$",
        exists = store_exists(schema),
        steps = String::from_iter(steps),
    )
}
