//! Of `store`.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum StoreVerb {
    /// Copy the store, whether or not a server holds it
    Backup {
        /// A new or empty folder, outside the store
        dir: PathBuf,
    },
    /// Move the store to an empty PostgreSQL database. Its folder cannot be used afterwards
    Copy {
        /// Such as postgres://interlock@db.internal/interlock, with the password in PGPASSWORD
        url: String,
    },
    /// Make the store from a backup, with every write paused. Its folder must be new or empty
    Restore {
        /// The backup's folder
        dir: PathBuf,
    },
}
