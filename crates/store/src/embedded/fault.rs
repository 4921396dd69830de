//! Sorts failures by whether rebuilding the index could help.

use std::io::ErrorKind;
use std::path::Path;

use crate::StoreError;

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

    pub fn from_sled(dir: &Path, error: &sled::Error) -> Self {
        use ErrorKind::{
            FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        let sled::Error::Io(cause) = error else {
            return Self::AtOdds("its files are damaged".into());
        };
        match cause.kind() {
            kind @ (StorageFull | QuotaExceeded | FileTooLarge | PermissionDenied
            | ReadOnlyFilesystem) => Self::Store(Self::AtOdds(kind.to_string()).into_error(dir)),
            _ => Self::AtOdds(cause.to_string()),
        }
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
