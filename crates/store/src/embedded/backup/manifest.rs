//! The file that says that a backup is finished, and what it must hold.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::archive::Archives;
use super::{bad_backup, write_file};
use crate::StoreError;
use crate::embedded::folder::MANIFEST;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// This is a stored format.
#[derive(Debug, Serialize, Deserialize)]
pub struct Backup {
    format: u32,
    taken_at_ms: u64,
    pub(super) frames: u64,
    pub(super) archives: Archives,
}

impl Backup {
    pub(super) fn new(taken_at: SystemTime, frames: u64, archives: Archives) -> Self {
        let since = taken_at.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            format: FORMAT,
            taken_at_ms: since.as_millis() as u64,
            frames,
            archives,
        }
    }

    /// It has all that was synced by then.
    pub fn taken_at(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.taken_at_ms)
    }

    pub fn archive_files(&self) -> usize {
        self.archives.len()
    }

    pub(super) fn write(&self, dir: &Path) -> Result<(), StoreError> {
        let path = dir.join(MANIFEST);
        let text = serde_json::to_string_pretty(self);
        let text = text.map_err(|cause| StoreError::io(&path)(cause.into()))?;
        write_file(&path, format!("{text}\n").as_bytes())
    }

    pub(super) fn read(dir: &Path) -> Result<Self, StoreError> {
        let path = dir.join(MANIFEST);
        let file = File::open(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => StoreError::NotABackup {
                path: dir.to_owned(),
            },
            _ => StoreError::io(&path)(cause),
        })?;
        let backup: Self = serde_json::from_reader(BufReader::new(file.take(MAX_BYTES)))
            .map_err(|cause| bad_backup(&path, cause.to_string()))?;
        if backup.format > FORMAT {
            return Err(StoreError::NewerFormat {
                path,
                found: backup.format,
                known: FORMAT,
            });
        }
        Ok(backup)
    }
}
