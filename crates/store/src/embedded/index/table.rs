//! A table: the changes of some generations, sorted, in a file that never changes. It is a tree of
//! blocks and then a footer, so opening one reads the same whatever its size.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Bytes;
use super::block::{Block, Cache, Pointer};
use super::filter::Fingerprint;
use crate::embedded::entries::{MARK_BYTES, Mark};
use crate::embedded::fault::Fault;
use crate::embedded::format::{self, Fields};

pub const EXTENSION: &str = "table";
const FOOTER_BYTES: usize = 2 * (8 + MARK_BYTES) + 16 + 4 + 4;

/// Which generations a table or a checkpoint holds, and the marks before and after them.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub first: u64,
    pub last: u64,
    pub before: Mark,
    pub after: Mark,
}

impl Stretch {
    pub fn table_in(&self, dir: &Path) -> PathBuf {
        dir.join(format!("{}-{}.{EXTENSION}", self.first, self.last))
    }
}

pub struct Footer {
    pub stretch: Stretch,
    pub root: Pointer,
    /// How many levels of blocks lie below the root.
    pub height: u32,
}

impl Footer {
    pub fn encode(&self) -> Vec<u8> {
        let Stretch {
            first,
            last,
            before,
            after,
        } = self.stretch;
        let mut bytes = [first, last].map(u64::to_le_bytes).concat();
        bytes.extend(before.encode());
        bytes.extend(after.encode());
        self.root.encode(&mut bytes);
        bytes.extend(self.height.to_le_bytes());
        bytes.extend(format::checksum(&[&bytes]).to_le_bytes());
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields::new(bytes);
        let footer = Self {
            stretch: Stretch {
                first: fields.u64()?,
                last: fields.u64()?,
                before: Mark::decode(&mut fields)?,
                after: Mark::decode(&mut fields)?,
            },
            root: Pointer::decode(&mut fields)?,
            height: fields.u32()?,
        };
        (footer.encode() == bytes).then_some(footer)
    }
}

pub struct Table {
    pub path: PathBuf,
    pub stretch: Stretch,
    pub bytes: u64,
    pub root: Arc<Block>,
    pub height: usize,
    file: File,
    /// Names its blocks in a cache.
    id: u64,
}

impl Table {
    pub fn open(path: PathBuf) -> Result<Self, Fault> {
        let file = File::open(&path).map_err(Fault::io(&path))?;
        let bytes = file.metadata().map_err(Fault::io(&path))?.len();
        let mut footer = [0; FOOTER_BYTES];
        (file.read_exact_at(&mut footer, bytes.saturating_sub(FOOTER_BYTES as u64)))
            .map_err(Fault::io(&path))?;
        let footer = Footer::decode(&footer).ok_or_else(Fault::damaged_files)?;
        Ok(Self {
            root: Arc::new(read_block(&file, &path, footer.root)?),
            stretch: footer.stretch,
            height: footer.height as usize,
            id: rand::random(),
            path,
            bytes,
            file,
        })
    }

    pub fn block(&self, at: Pointer, cache: &mut Cache) -> Result<Arc<Block>, Fault> {
        cache.get_or_read((self.id, at.offset), || {
            read_block(&self.file, &self.path, at)
        })
    }

    /// `None` if it says nothing of the key.
    fn get(
        &self,
        (key, fingerprint): (&[u8], Fingerprint),
        cache: &mut Cache,
    ) -> Result<Option<Option<Bytes>>, Fault> {
        let mut block = self.root.clone();
        for _ in 0..self.height {
            let child = block.child(block.count_while(|it| it < key));
            let Some((at, _)) = child.filter(|(_, filter)| fingerprint.may_be_in(filter)) else {
                return Ok(None);
            };
            block = self.block(at, cache)?;
        }
        let found = block.entry(block.count_while(|it| it < key));
        let found = found.filter(|(held, _)| *held == key);
        Ok(found.map(|(_, value)| value.map(Vec::from)))
    }
}

/// The key's value in these tables, which are given oldest first.
pub fn look_up(
    tables: &[Arc<Table>],
    key: &[u8],
    cache: &mut Cache,
) -> Result<Option<Bytes>, Fault> {
    let wanted = (key, Fingerprint::of(key));
    for table in tables.iter().rev() {
        if let Some(value) = table.get(wanted, cache)? {
            return Ok(value);
        }
    }
    Ok(None)
}

fn read_block(file: &File, path: &Path, at: Pointer) -> Result<Block, Fault> {
    let mut bytes = vec![0; at.length as usize];
    (file.read_exact_at(&mut bytes, at.offset)).map_err(Fault::io(path))?;
    let is_sound = format::checksum(&[&bytes]) == at.checksum;
    (is_sound.then_some(bytes).and_then(Block::decode)).ok_or_else(Fault::damaged_files)
}
