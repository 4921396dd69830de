//! Copying the files in a store's `archive/`, which mean nothing to the store itself.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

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

/// A file may be renamed meanwhile, so it looks again until it finds nothing new.
pub fn copy_all(from: &Path, to: &Path) -> Result<Archives, StoreError> {
    let mut copied = Archives::new();
    loop {
        let mut names = files_under(from, Path::new(""))?;
        names.retain(|name| !copied.contains_key(name));
        if names.is_empty() {
            return Ok(copied);
        }
        for name in names {
            let contents = copy(&from.join(&name), &to.join(&name))?;
            copied.extend(contents.map(|contents| (name, contents)));
        }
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
