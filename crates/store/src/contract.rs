//! What every store offers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::broadcast;

use crate::{DatabaseProblem, KeyRange};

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

/// New bytes for the first `records.len()` records of a stream, which has at least that many.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub stream: String,
    pub records: Vec<Vec<u8>>,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Nothing was changed. Read again and decide again.
    #[error("a key changed while it was being decided on")]
    KeyChanged,
    #[error("another driver appended to {stream}")]
    StreamMoved { stream: String },
    /// Nothing was changed.
    #[error("this node lost its lease meanwhile, and another has taken the work over; try again")]
    Deposed,
    /// Nothing was changed.
    #[error("{stream} holds fewer records than were to be rewritten")]
    TooFewRecords { stream: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// Nothing was changed, and the store goes on working.
    #[error("{what} of {size} bytes is too large to store; the limit is {limit} bytes")]
    TooLarge {
        what: &'static str,
        size: usize,
        limit: usize,
    },
    #[error(
        "{} holds other files and is not an Interlock store; name a new or empty folder",
        path.display()
    )]
    NotAStore { path: PathBuf },
    #[error(
        "{} is a backup, not a store; `interlock store restore` makes a store of it",
        path.display()
    )]
    IsABackup { path: PathBuf },
    #[error("{} is a file, and a store is a folder; name a new or empty folder", path.display())]
    NotAFolder { path: PathBuf },
    #[error("there is no store at {}; name the one in use", path.display())]
    NoJournal { path: PathBuf },
    #[error("{} is not empty, and was left as it is; name a new or empty folder", path.display())]
    Occupied { path: PathBuf },
    #[error("{} is inside {}; name a folder elsewhere", path.display(), outer.display())]
    Inside { path: PathBuf, outer: PathBuf },
    #[error(
        "{} is not a finished backup; name a folder that has a backup.json",
        path.display()
    )]
    NotABackup { path: PathBuf },
    #[error(
        "the backup is damaged in {}: {problem}; nothing was restored, so try another backup",
        path.display()
    )]
    BadBackup { path: PathBuf, problem: String },
    #[error(
        "{} is still in use by another process after {seconds} seconds; \
         let that process finish, or stop it",
        path.display()
    )]
    Busy { path: PathBuf, seconds: u64 },
    #[error(
        "{} is in format {found}, and this Interlock reads up to format {known}; \
         upgrade Interlock",
        path.display()
    )]
    NewerFormat {
        path: PathBuf,
        found: u32,
        known: u32,
    },
    /// From a read or a rewrite, it fails that call alone.
    #[error(
        "{} is damaged at offset {offset}: {problem}; restore the store from a backup",
        path.display()
    )]
    Damaged {
        path: PathBuf,
        offset: u64,
        problem: &'static str,
    },
    #[error(
        "{} is missing from the journal; put it back, or restore the store from a backup",
        path.display()
    )]
    MissingSegment { path: PathBuf },
    #[error(
        "the journal in {} is gone, though the store has been used; put it back, \
         or remove the whole store to start again with no history",
        path.display()
    )]
    JournalGone { path: PathBuf },
    #[error(
        "cannot write to {} at offset {offset}: {cause}; \
         make room on the disk or repair it, then start again",
        path.display()
    )]
    WriteFailed {
        path: PathBuf,
        offset: u64,
        cause: io::Error,
    },
    /// Each record is old or new, and the store goes on working.
    #[error(
        "cannot rewrite {}: {cause}; make room on the disk or repair it, then try again",
        path.display()
    )]
    RewriteFailed { path: PathBuf, cause: io::Error },
    #[error("the store was closed before this was finished")]
    Closed,
    #[error(
        "cannot keep the index in {}: {problem}; make room on the disk or repair it, \
         then start again",
        path.display()
    )]
    IndexFailed { path: PathBuf, problem: String },
    #[error(
        "the store in {} has moved to {to}; name that with --store or INTERLOCK_STORE. \
         If the copy was cut off, run `interlock store copy` again",
        path.display()
    )]
    Moved { path: PathBuf, to: String },
    #[error("the store's URL cannot be used: {0}")]
    BadAddress(&'static str),
    #[error("{address}: {problem}")]
    Database {
        /// Without its password.
        address: String,
        problem: DatabaseProblem,
    },
    /// The answer to every call from the first fatal error on.
    #[error("the store has stopped: {0}")]
    Stopped(Arc<StoreError>),
}

impl StoreError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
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

    /// For erasing and archiving. It syncs what was appended before, and once it returns, the old
    /// bytes are in no file of the embedded store, and in no row of a database. After a crash each
    /// record is old or new: do it again.
    /// A read meanwhile may find a stream's earlier records new and its later ones old.
    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError>;

    /// Those of these streams that damage to a file keeps from being rewritten, each with the
    /// cause. Their own records may be sound.
    async fn find_damage(
        &self,
        _streams: Vec<String>,
    ) -> Result<Vec<(String, String)>, StoreError> {
        Ok(Vec::new())
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError>;

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError>;

    /// Where its files are, if on this machine, so that no script is shown them.
    fn folder(&self) -> Option<&std::path::Path> {
        None
    }

    /// `None` for a store that one engine has to itself.
    fn sharing(&self) -> Option<&dyn Sharing> {
        None
    }
}

/// What a store adds if many nodes use it at once. On such a store, a commit is on disk before any
/// node can read it, and `append` gives its true outcome or stops this node's handle for good. Once
/// `append` has returned, that commit and all before it are on any synchronous replica too.
#[async_trait]
pub trait Sharing: Send + Sync {
    /// Milliseconds since 1970, by the one clock that all nodes go by.
    async fn now(&self) -> Result<u64, StoreError>;

    /// Tells the other nodes, soon or never. News is one word of ASCII, of at most 100 bytes.
    fn announce(&self, news: String);

    /// The other nodes' news from now on. Any of it may be lost or repeated.
    fn listen(&self) -> broadcast::Receiver<String>;
}
