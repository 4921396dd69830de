//! The store's folder: recognising it, keeping it private, and taking turns in it.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use super::{departure, journal};
use crate::StoreError;

pub const JOURNAL: &str = "journal";
pub const INDEX: &str = "index";
/// Within the index. The digit is the layout's version: an index without this folder is rebuilt.
pub const INDEX_LAYERS: &str = "layout3";
/// Not the store's own, but part of its backups.
pub const ARCHIVE: &str = "archive";
/// What makes a folder a finished backup.
pub const MANIFEST: &str = "backup.json";
/// How long to wait for a lock.
pub const PATIENCE: Duration = Duration::from_secs(5 * 60);
const FILE_MODE: u32 = 0o600;
const FOLDER_MODE: u32 = 0o700;
/// What a system puts in a folder that its owner thinks of as empty.
const SYSTEM_LITTER: [&str; 2] = ["lost+found", ".DS_Store"];
const QUIET_WAIT: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// An exclusive lock, which the system lets go of if the process dies.
pub struct Lock(File);

impl Lock {
    pub fn wait_for(
        path: &Path,
        patience: Duration,
        is_vain: &dyn Fn() -> bool,
    ) -> Result<Self, StoreError> {
        let file = File::open(path).map_err(StoreError::io(path))?;
        let started = Instant::now();
        let mut warned = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(cause)) => return Err(StoreError::io(path)(cause)),
                Err(TryLockError::WouldBlock) => {}
            }
            let waited = started.elapsed();
            if waited >= patience || is_vain() {
                return Err(StoreError::Busy {
                    path: path.to_owned(),
                    seconds: waited.as_secs(),
                });
            }
            if waited >= QUIET_WAIT && !warned {
                tracing::warn!(
                    "waiting for another process to finish with {}",
                    path.display()
                );
                warned = true;
            }
            thread::sleep(waited.min(LONGEST_PAUSE));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone would leave it held by a child process that is just being started.
        let _ = self.0.unlock();
    }
}

/// Locks the folder itself: there is no lock file that could be mistaken for stale and deleted.
pub fn claim(
    dir: &Path,
    patience: Duration,
    is_vain: &dyn Fn() -> bool,
) -> Result<Lock, StoreError> {
    create(dir)?;
    let lock = Lock::wait_for(dir, patience, is_vain)?;
    departure::refuse_if_moved(dir)?;
    if !has_journal(dir)? {
        check_unused(dir)?;
    }
    make_private(dir)?;
    Ok(lock)
}

pub fn has_journal(dir: &Path) -> Result<bool, StoreError> {
    let dir = dir.join(JOURNAL);
    // Listing a large store's segments would slow every command.
    Ok(journal::segment_path(&dir, journal::FIRST_SEGMENT).exists()
        || !journal::segment_numbers(&dir)?.is_empty())
}

pub fn has_index(dir: &Path) -> bool {
    let has = |name| dir.join(INDEX).join(name).exists();
    // Up to 0.6.0 the index was one sled database.
    has(INDEX_LAYERS) || has("db") && has("conf")
}

/// Accepts an empty folder, or what a crash leaves while a store is being made.
fn check_unused(dir: &Path) -> Result<(), StoreError> {
    let journal = dir.join(JOURNAL);
    if has_index(dir) {
        return Err(StoreError::JournalGone { path: journal });
    }
    if dir.join(MANIFEST).is_file() {
        return Err(StoreError::IsABackup {
            path: dir.to_owned(),
        });
    }
    let foreign = |path: &PathBuf| {
        let own = *path == journal && path.is_dir() || *path == journal.join(journal::DRAFT);
        !own && !is_litter(path)
    };
    if list(dir)?.iter().chain(&list(&journal)?).any(foreign) {
        return Err(StoreError::NotAStore {
            path: dir.to_owned(),
        });
    }
    Ok(())
}

pub fn is_litter(path: &Path) -> bool {
    SYSTEM_LITTER.iter().any(|name| path.ends_with(name))
}

/// Empty for a folder that is not there.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let paths =
        fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    match paths {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        paths => paths.map_err(StoreError::io(dir)),
    }
}

/// Makes a private folder and any missing ones above it, durably. `dir` is absolute.
pub fn create(dir: &Path) -> Result<(), StoreError> {
    let missing = dir.ancestors().take_while(|path| !path.exists()).count();
    let made = DirBuilder::new()
        .recursive(true)
        .mode(FOLDER_MODE)
        .create(dir);
    match made {
        Err(_) if dir.is_file() => {
            return Err(StoreError::NotAFolder {
                path: dir.to_owned(),
            });
        }
        made => made.map_err(StoreError::io(dir))?,
    }
    dir.ancestors().skip(1).take(missing).try_for_each(sync)
}

/// Makes a private file, or empties the one that is there.
pub fn create_file(path: &Path) -> io::Result<File> {
    File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(FILE_MODE)
        .open(path)
}

pub fn sync(path: &Path) -> Result<(), StoreError> {
    File::open(path)
        .and_then(|file| file.sync_all())
        .map_err(StoreError::io(path))
}

pub fn make_private(path: &Path) -> Result<(), StoreError> {
    let metadata = fs::metadata(path).map_err(StoreError::io(path))?;
    let mode = if metadata.is_dir() {
        FOLDER_MODE
    } else {
        FILE_MODE
    };
    if metadata.permissions().mode() & 0o777 == mode {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(mode)).map_err(StoreError::io(path))
}
