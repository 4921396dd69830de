//! How a server tells the commands on its machine that it holds the store, and how to reach it.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_server::SideDoor;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// In the store's folder, which only its administrators can read.
const FILE: &str = "server.json";
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub url: String,
    /// Absolute, with its links unresolved: a deployment may point one elsewhere.
    pub project: String,
    pub side_door: SideDoor,
}

/// The file counts only while it is locked. A killed server leaves it behind, and by then its port
/// may be another program's.
pub struct Posted {
    path: PathBuf,
    locked: File,
}

impl Announcement {
    pub fn post(&self, store: &Path) -> io::Result<Posted> {
        let (draft, path) = (
            NamedTempFile::new_in(store)?,
            std::path::absolute(store.join(FILE))?,
        );
        draft.as_file().lock()?;
        serde_json::to_writer(&draft, self)?;
        let locked = draft.persist(&path)?;
        Ok(Posted { path, locked })
    }

    pub fn find(store: &Path) -> Option<Self> {
        let file = File::open(store.join(FILE)).ok()?;
        match file.try_lock_shared() {
            Err(TryLockError::WouldBlock) => serde_json::from_reader(BufReader::new(file)).ok(),
            Ok(()) | Err(TryLockError::Error(_)) => None,
        }
    }
}

impl Posted {
    /// Returns once the store is no longer where commands look for it. They would make another,
    /// which knows of no request key, and a pause there would stop nothing.
    pub async fn until_moved(&self) {
        while self.is_in_place() {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    pub fn is_in_place(&self) -> bool {
        let identity = |file: io::Result<Metadata>| file.ok().map(|file| (file.dev(), file.ino()));
        identity(fs::metadata(&self.path)) == identity(self.locked.metadata())
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        if self.is_in_place() {
            drop(fs::remove_file(&self.path));
        }
    }
}
