//! Writing a table, in one pass and with one block of each level in memory.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::mem;
use std::path::{Path, PathBuf};

use super::block::{Change, Pointer};
use super::filter::{Fingerprint, filter_of};
use super::table::{Footer, Stretch, Table};
use crate::embedded::fault::Fault;
use crate::embedded::{folder, format};

pub const EXTENSION: &str = "draft";
const BLOCK_BYTES: usize = if cfg!(test) { 900 } else { 4_000 };
/// The journal's syncs can wait behind one of these, so none may be long.
const SYNCS_EVERY_BYTES: u64 = 4 << 20;

/// Dropped unfinished, it leaves no file.
pub struct Draft {
    dir: PathBuf,
    path: PathBuf,
    stretch: Stretch,
    file: BufWriter<File>,
    written: u64,
    /// The block being filled on each level, leaves first.
    levels: Vec<Vec<u8>>,
    leaf_keys: Vec<Fingerprint>,
    last_key: Vec<u8>,
}

impl Draft {
    pub fn begin(dir: &Path, stretch: Stretch) -> Result<Self, Fault> {
        let path = stretch.table_in(dir).with_extension(EXTENSION);
        let file = folder::create_file(&path).map_err(Fault::io(&path))?;
        Ok(Self {
            dir: dir.to_owned(),
            path,
            stretch,
            file: BufWriter::with_capacity(64 << 10, file),
            written: 0,
            levels: vec![Vec::new()],
            leaf_keys: Vec::new(),
            last_key: Vec::new(),
        })
    }

    /// Keys must come in ascending order.
    pub fn add(&mut self, (key, value): Change) -> Result<(), Fault> {
        format::encode_change(&mut self.levels[0], key, value);
        self.leaf_keys.push(Fingerprint::of(key));
        key.clone_into(&mut self.last_key);
        let mut level = 0;
        while self.levels[level].len() >= BLOCK_BYTES {
            self.close_block(level).map_err(Fault::io(&self.path))?;
            level += 1;
        }
        Ok(())
    }

    /// The table appears under its name whole and synced, or not at all.
    pub fn finish(mut self) -> Result<Table, Fault> {
        let path = self.stretch.table_in(&self.dir);
        let placed = (self.write_rest())
            .and_then(|()| fs::rename(&self.path, &path))
            .and_then(|()| File::open(&self.dir)?.sync_all());
        let table = (placed.map_err(Fault::io(&path))).and_then(|()| Table::open(path.clone()));
        if table.is_err() {
            // A later merge may overlap it, and the next opening would not know which to believe.
            self.path = path;
        }
        table
    }

    fn write_rest(&mut self) -> io::Result<()> {
        let height = self.levels.len() - 1;
        for level in 0..height {
            if !self.levels[level].is_empty() {
                self.close_block(level)?;
            }
        }
        let footer = Footer {
            root: self.write_block(height)?,
            stretch: self.stretch,
            height: height as u32,
        };
        self.file.write_all(&footer.encode())?;
        self.sync()
    }

    /// Its parent gets an entry under its last key.
    fn close_block(&mut self, level: usize) -> io::Result<()> {
        let mut value = Vec::new();
        self.write_block(level)?.encode(&mut value);
        value.extend(filter_of(&mem::take(&mut self.leaf_keys)));
        if level + 1 == self.levels.len() {
            self.levels.push(Vec::new());
        }
        format::encode_change(&mut self.levels[level + 1], &self.last_key, Some(&value));
        Ok(())
    }

    fn write_block(&mut self, level: usize) -> io::Result<Pointer> {
        let block = &mut self.levels[level];
        let at = Pointer {
            offset: self.written,
            length: block.len() as u32,
            checksum: format::checksum(&[block]),
        };
        self.file.write_all(block)?;
        block.clear();
        self.written += u64::from(at.length);
        if self.written / SYNCS_EVERY_BYTES > at.offset / SYNCS_EVERY_BYTES {
            self.sync()?;
        }
        Ok(at)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        self.file.get_ref().sync_data()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // The next opening removes one that is left.
        let _ = fs::remove_file(&self.path);
    }
}
