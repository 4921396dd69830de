//! Copying the files in a store's `archive/`, which mean nothing to the store itself.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::bad_backup;
use crate::StoreError;
use crate::embedded::folder;

const BUFFER_BYTES: usize = 1 << 20;

/// By their paths within the folder.
pub type Archives = BTreeMap<PathBuf, Contents>;

/// This is a stored format.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    bytes: u64,
    checksum: u32,
}

/// Tells whether a file has been replaced or written to.
type Stamp = (u64, u64, Option<SystemTime>);

/// A copy of a folder that may be changing.
pub struct Mirror {
    from: PathBuf,
    to: PathBuf,
    stamps: BTreeMap<PathBuf, Stamp>,
    pub copied: Archives,
}

impl Mirror {
    pub fn new(from: PathBuf, to: PathBuf) -> Self {
        Self {
            from,
            to,
            stamps: BTreeMap::new(),
            copied: Archives::new(),
        }
    }

    /// False if the folder has not changed since the last call, and so equals the copy.
    pub fn catch_up(&mut self) -> Result<bool, StoreError> {
        let stamp = |name: PathBuf| {
            let file = self.from.join(&name).metadata().ok()?;
            Some((name, (file.ino(), file.len(), file.modified().ok())))
        };
        let names = files_under(&self.from, Path::new(""))?;
        let now = BTreeMap::from_iter(names.into_iter().filter_map(stamp));
        let outdated = |name: &PathBuf, _: &mut Contents| now.get(name) != self.stamps.get(name);
        for (name, _) in self.copied.extract_if(.., outdated) {
            let path = self.to.join(name);
            fs::remove_file(&path).map_err(StoreError::io(&path))?;
        }
        let mut has_changed = now != self.stamps;
        for name in now.keys() {
            if !self.copied.contains_key(name) {
                let contents = copy(&self.from.join(name), &self.to.join(name))?;
                self.copied.extend(contents.map(|it| (name.clone(), it)));
                has_changed = true;
            }
        }
        self.stamps = now;
        Ok(has_changed)
    }
}

pub fn copy_listed(from: &Path, to: &Path, listed: &Archives) -> Result<(), StoreError> {
    for (name, expected) in listed {
        let path = from.join(name);
        if !name
            .components()
            .all(|it| matches!(it, Component::Normal(_)))
        {
            return Err(bad_backup(&path, "it is outside the backup's archive"));
        }
        match copy(&path, &to.join(name))? {
            Some(found) if found == *expected => {}
            Some(_) => return Err(bad_backup(&path, "it has changed since it was copied")),
            None => return Err(bad_backup(&path, "it is missing")),
        }
    }
    Ok(())
}

fn files_under(root: &Path, within: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let mut names = Vec::new();
    for path in folder::list(&root.join(within))? {
        let name = within.join(path.file_name().unwrap_or_default());
        if path.is_dir() {
            names.extend(files_under(root, &name)?);
        } else if path.is_file() {
            names.push(name);
        }
    }
    Ok(names)
}

/// `None` if there is no such file.
fn copy(from: &Path, to: &Path) -> Result<Option<Contents>, StoreError> {
    let mut source = match File::open(from) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        opened => BufReader::with_capacity(BUFFER_BYTES, opened.map_err(StoreError::io(from))?),
    };
    let (parent, unwritable) = (to.parent().unwrap_or(to), |it: io::Error| {
        StoreError::io(to)(it)
    });
    folder::create(parent)?;
    let mut copy = folder::create_file(to).map_err(unwritable)?;
    let (mut bytes, mut hasher) = (0, crc32fast::Hasher::new());
    while let piece @ [_, ..] = source.fill_buf().map_err(StoreError::io(from))? {
        copy.write_all(piece).map_err(unwritable)?;
        hasher.update(piece);
        let length = piece.len();
        source.consume(length);
        bytes += length as u64;
    }
    copy.sync_all().map_err(unwritable)?;
    folder::sync(parent)?;
    let checksum = hasher.finalize();
    Ok(Some(Contents { bytes, checksum }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_follows_a_draft_that_grows_and_takes_its_name() {
        let dir = tempfile::tempdir().unwrap();
        let (from, to) = (dir.path().join("from"), dir.path().join("to"));
        let mut mirror = Mirror::new(from.clone(), to.clone());
        assert!(!mirror.catch_up().unwrap());
        fs::create_dir(&from).unwrap();
        for text in ["half", "half and half"] {
            fs::write(from.join("a.draft"), text).unwrap();
            assert!(mirror.catch_up().unwrap() && !mirror.catch_up().unwrap());
            assert_eq!(fs::read_to_string(to.join("a.draft")).unwrap(), text);
        }
        fs::rename(from.join("a.draft"), from.join("a.jsonl")).unwrap();
        assert!(mirror.catch_up().unwrap());
        assert_eq!(folder::list(&to).unwrap(), [to.join("a.jsonl")]);
        assert_eq!(mirror.copied.len(), 1);
    }
}
