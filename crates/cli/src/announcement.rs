//! How a server tells the commands on its machine that it holds the store, and how to reach it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use interlock_server::SideDoor;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// In the store's folder, which only its administrators can read.
const FILE: &str = "server.json";

#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub url: String,
    /// Canonical, as far as it is text.
    pub project: String,
    pub side_door: SideDoor,
}

/// The file counts only while it is locked. A killed server leaves it behind, and by then its port
/// may be another program's.
pub struct Posted {
    path: PathBuf,
    _locked: File,
}

impl Announcement {
    pub fn post(&self, store: &Path) -> io::Result<Posted> {
        let (draft, path) = (NamedTempFile::new_in(store)?, store.join(FILE));
        draft.as_file().lock()?;
        serde_json::to_writer(&draft, self)?;
        let _locked = draft.persist(&path)?;
        Ok(Posted { path, _locked })
    }

    pub fn find(store: &Path) -> Option<Self> {
        let file = File::open(store.join(FILE)).ok()?;
        match file.try_lock_shared() {
            Err(TryLockError::WouldBlock) => serde_json::from_reader(BufReader::new(file)).ok(),
            Ok(()) | Err(TryLockError::Error(_)) => None,
        }
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.path));
    }
}
