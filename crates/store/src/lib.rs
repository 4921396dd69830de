//! The store: streams of opaque records and versioned keys, changed in one way only.

mod contract;
mod embedded;
mod limits;
mod memory;
mod overlay;
mod postgres;
mod range;

pub use contract::{Commit, Entry, Rewrite, Sharing, Store, StoreError, Version};
#[doc(hidden)]
pub use embedded::frames;
#[cfg(fuzzing)]
pub use embedded::fuzzing;
pub use embedded::{Backup, EmbeddedStore, Restoration};
pub use limits::{MAX_COMMIT_BYTES, MAX_NAME_BYTES, MAX_RECORD_BYTES};
pub use memory::MemoryStore;
pub use postgres::{DatabaseProblem, PostgresAddress, PostgresStore, Relocation, Tally, Timing};
pub use range::{KeyRange, Order};
