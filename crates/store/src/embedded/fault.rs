//! Sorts failures by whether rebuilding the index could help.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::StoreError;

/// Too many open files, on every Unix. `ErrorKind` has no name for it.
const ENFILE: i32 = 23;
const EMFILE: i32 = 24;

#[derive(Debug)]
pub enum Fault {
    /// The index cannot be believed, for this reason.
    AtOdds(String),
    Store(StoreError),
}

impl Fault {
    pub fn unreadable_entry() -> Self {
        Self::AtOdds("an entry is unreadable".into())
    }

    pub fn wrong_length() -> Self {
        Self::AtOdds("a stream's length differs from the journal's".into())
    }

    pub fn damaged_files() -> Self {
        Self::AtOdds("its files are damaged".into())
    }

    pub fn missing_part() -> Self {
        Self::AtOdds("it has lost some of its entries".into())
    }

    /// For a file of the index. A rebuild is no help if the machine is what refuses.
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        use ErrorKind::{
            FileTooLarge, OutOfMemory, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem,
            StorageFull, WouldBlock,
        };
        move |cause| match (cause.kind(), cause.raw_os_error()) {
            (
                kind @ (StorageFull | QuotaExceeded | FileTooLarge | PermissionDenied
                | ReadOnlyFilesystem | OutOfMemory | WouldBlock),
                _,
            ) => Self::refused(path, &kind),
            (_, Some(ENFILE | EMFILE)) => Self::refused(path, &cause),
            _ => Self::AtOdds(cause.to_string()),
        }
    }

    fn refused(path: &Path, cause: &dyn Display) -> Self {
        Self::Store(Self::AtOdds(cause.to_string()).into_error(path))
    }

    /// The reason to rebuild the index, if `outcome` gives one.
    pub fn doubt(outcome: Result<(), Self>) -> Result<Option<String>, StoreError> {
        match outcome {
            Ok(()) => Ok(None),
            Err(Self::AtOdds(reason)) => Ok(Some(reason)),
            Err(Self::Store(error)) => Err(error),
        }
    }

    /// For when a rebuild has been tried, or is what failed.
    pub fn into_error(self, index_dir: &Path) -> StoreError {
        match self {
            Self::AtOdds(problem) => StoreError::IndexFailed {
                path: index_dir.to_owned(),
                problem,
            },
            Self::Store(error) => error,
        }
    }
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}
