//! What every store offers.

use std::io;
use std::path::PathBuf;

use async_trait::async_trait;

/// Differs after every change to a key, and is never used twice for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub version: Version,
    pub value: Vec<u8>,
}

/// All of it happens, or none. Stream names, keys and values hold no personal data; records may.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commit {
    pub stream: String,
    /// How many records the stream must hold now. This fences off a second driver of one run.
    pub stream_length: u64,
    pub records: Vec<Vec<u8>>,
    /// The version that each key must have now; `None` for a key that must be absent.
    pub expect: Vec<(String, Option<Version>)>,
    /// `None` removes the key.
    pub set: Vec<(String, Option<Vec<u8>>)>,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Nothing was changed. Read again and decide again.
    #[error("a key changed while it was being decided on")]
    KeyChanged,
    #[error("another driver appended to {stream}")]
    StreamMoved { stream: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

#[async_trait]
pub trait Store: Send + Sync {
    /// Puts a commit after all earlier ones. Reads see it at once, but it may be lost in a crash,
    /// with every later one, until `sync` returns.
    async fn append(&self, commit: Commit) -> Result<(), StoreError>;

    /// Returns once everything appended so far is on disk. After a failure the store refuses all
    /// further calls.
    async fn sync(&self) -> Result<(), StoreError>;

    /// A stream's records in order; none for a stream that was never appended to.
    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError>;

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError>;

    /// Up to `limit` keys that begin with `prefix` and sort after `after`, in byte order.
    async fn scan(
        &self,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Entry)>, StoreError>;
}
