//! What the two targets for the journal share.

pub mod journal;

use std::path::Path;

use tempfile::TempDir;

/// In memory where the system has such a folder, since every input is written and synced.
pub fn scratch() -> TempDir {
    match Path::new("/dev/shm").is_dir() {
        true => tempfile::tempdir_in("/dev/shm"),
        false => tempfile::tempdir(),
    }
    .unwrap()
}
