//! What can go wrong with a database, in words that never hold its password.

use std::error::Error as _;
use std::fmt::Write;

#[derive(Clone, Debug, thiserror::Error)]
pub enum DatabaseProblem {
    #[error("cannot connect: {0}; check the address, and that PostgreSQL is running there")]
    Unreachable(String),
    #[error(
        "cannot connect: {0}; check the user, the database's name, and the password or PGPASSWORD"
    )]
    TurnedAway(String),
    #[error(
        "cannot connect securely: {0}; name the server's authority with sslrootcert=FILE, \
         or set sslmode if the network is trusted"
    )]
    Insecure(String),
    #[error("it is a standby or read-only; name the primary")]
    ReadOnly,
    #[error("{0}; the role must own the schema, or be allowed to create it")]
    Forbidden(String),
    #[error("there is no store in it, so nothing was done; name the database and schema in use")]
    NoStore,
    #[error(
        "its schema is in format {found}, and this Interlock reads up to format {known}; \
         upgrade Interlock"
    )]
    NewerFormat { found: i32, known: i32 },
    #[error("a copy into it is not finished; wait for `interlock store copy`, or run that again")]
    Arriving,
    #[error("it holds a store already, and was left as it is; name an empty database or schema")]
    Occupied,
    #[error("another copy into it has begun; run one at a time")]
    Overtaken,
    #[error(
        "{0} was read back changed, so the store was not moved; check the database, and copy again"
    )]
    Differs(String),
    #[error("it does not hold this store, which has moved to {to} and cannot be copied twice")]
    NotTheCopy { to: String },
    #[error(
        "it has lost commits that this node has seen, as after a restore or a failover to a \
         replica that lagged. Writes may have been made that it knows nothing of: keep everything \
         paused until you have compared it with the backends"
    )]
    WentBack,
    #[error("a commit was held up for so long that its outcome is no longer kept; start again")]
    OutcomeForgotten,
    #[error("it has been out of reach for {seconds} seconds: {cause}; mend that, then start again")]
    Outage { seconds: u64, cause: String },
    #[error("{0}; look in PostgreSQL's log, mend that, then start again")]
    Failed(String),
}

impl DatabaseProblem {
    /// Why a store could not be opened.
    pub(super) fn of_opening(error: &tokio_postgres::Error) -> Self {
        let cause = describe(error);
        // The client has no accessor for the kind of its own errors.
        match error.code().map(|state| state.code()) {
            Some("25006") => Self::ReadOnly,
            Some("42501") => Self::Forbidden(cause),
            Some(code) if code.starts_with("28") || code == "3D000" => Self::TurnedAway(cause),
            Some(_) if !will_pass(error) => Self::Failed(cause),
            None if cause.contains("does not allow writes") => Self::ReadOnly,
            None if cause.contains("TLS") => Self::Insecure(cause),
            None if cause.contains("password") => Self::TurnedAway(cause),
            _ => Self::Unreachable(cause),
        }
    }
}

/// A lost connection, a deadlock, a lack of room, a restart, a fault of the disk, a read-only
/// server or a lock that is held too long.
pub(super) fn will_pass(error: &tokio_postgres::Error) -> bool {
    const PASSING: [&str; 7] = ["08", "40", "53", "57", "58", "25006", "55P03"];
    let passes = |code: &str| PASSING.iter().any(|start| code.starts_with(start));
    error.code().is_none_or(|state| passes(state.code()))
}

/// Leaves out the server's detail, which may quote a row.
pub(super) fn describe(error: &tokio_postgres::Error) -> String {
    if let Some(error) = error.as_db_error() {
        return error.message().to_owned();
    }
    let mut text = error.to_string();
    if let Some(cause) = error.source() {
        // Writing to a string cannot fail.
        let _ = write!(text, ": {cause}");
    }
    text
}
