//! A folder that is filled out of sight, and takes its place only once it is whole.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::StoreError;
use crate::embedded::folder::{self, Lock};

const UNFINISHED: &str = "unfinished";

/// Dropping it removes whatever has not been published.
pub struct Draft {
    pub dir: PathBuf,
    target: PathBuf,
    /// Held where the draft is inside its target.
    held: Option<Held>,
}

struct Held {
    was_made: bool,
    _lock: Lock,
}

impl Draft {
    /// Beside a target that is not there yet. One that is there may be a mount point, which
    /// nothing can be renamed over.
    pub fn of(target: &Path) -> Result<Self, StoreError> {
        if target.symlink_metadata().is_ok() {
            return Self::inside(target);
        }
        let target = std::path::absolute(target).map_err(StoreError::io(target))?;
        let mut name = target.file_name().unwrap_or_default().to_owned();
        name.push(format!(".{UNFINISHED}-{:08x}", rand::random::<u32>()));
        let dir = target.with_file_name(name);
        folder::create(&dir)?;
        let held = None;
        Ok(Self { dir, target, held })
    }

    /// Holds the target as a store's holder does, so nobody makes a store there meanwhile.
    pub fn inside(target: &Path) -> Result<Self, StoreError> {
        let target = std::path::absolute(target).map_err(StoreError::io(target))?;
        let occupied = || StoreError::Occupied {
            path: target.clone(),
        };
        let was_made = !target.exists();
        if !was_made && !target.is_dir() {
            return Err(occupied());
        }
        folder::create(&target)?;
        let _lock = match Lock::wait_for(&target, Duration::ZERO, &|| true) {
            Err(StoreError::Busy { .. }) => return Err(occupied()),
            lock => lock?,
        };
        if !folder::list(&target)?
            .iter()
            .all(|path| folder::is_litter(path))
        {
            return Err(occupied());
        }
        folder::make_private(&target)?;
        let draft = Self {
            dir: target.join(UNFINISHED),
            held: Some(Held { was_made, _lock }),
            target,
        };
        folder::create(&draft.dir)?;
        Ok(draft)
    }

    /// Where they cannot all appear at once, the parts that it has do so in this order.
    pub fn publish(self, parts: &[&str]) -> Result<(), StoreError> {
        folder::sync(&self.dir)?;
        if self.held.is_none() {
            return rename(&self.dir, &self.target);
        }
        let mut present = parts.iter().filter(|part| self.dir.join(part).exists());
        present.try_for_each(|part| rename(&self.dir.join(part), &self.target.join(part)))
    }
}

fn rename(from: &Path, to: &Path) -> Result<(), StoreError> {
    fs::rename(from, to).map_err(StoreError::io(to))?;
    to.parent().map_or(Ok(()), folder::sync)
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
        if self.held.as_ref().is_some_and(|held| held.was_made) {
            // This fails, as it should, once the folder holds anything.
            let _ = fs::remove_dir(&self.target);
        }
    }
}
