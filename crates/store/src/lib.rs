//! The store: streams of opaque records and versioned keys, changed in one way only.

mod contract;

pub use contract::{Commit, Entry, Store, StoreError, Version};
