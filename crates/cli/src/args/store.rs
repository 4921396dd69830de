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
    /// Make the store from a backup, with every write paused. Its folder must be new or empty
    Restore {
        /// The backup's folder
        dir: PathBuf,
    },
}
