//! A table's unit of reading: a few kilobytes of entries in the order of their keys.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use crate::embedded::fault::Fault;
use crate::embedded::format::{self, Fields};

/// A key and its value, or `None` where the key was removed.
pub type Change<'a> = (&'a [u8], Option<&'a [u8]>);

/// Where a block lies. Its parent holds this, so a table's root vouches for every block in it.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub offset: u64,
    pub length: u32,
    pub checksum: u32,
}

impl Pointer {
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.offset.to_le_bytes());
        bytes.extend(self.length.to_le_bytes());
        bytes.extend(self.checksum.to_le_bytes());
    }

    pub fn decode(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            offset: fields.u64()?,
            length: fields.u32()?,
            checksum: fields.u32()?,
        })
    }
}

pub struct Block {
    bytes: Vec<u8>,
    spans: Vec<Span>,
}

/// An entry's key and value within the block.
struct Span {
    key: (u32, u32),
    value: Option<(u32, u32)>,
}

impl Block {
    pub fn decode(bytes: Vec<u8>) -> Option<Self> {
        let ends = |it: format::Blob| (it.offset as u32, (it.offset + it.bytes.len()) as u32);
        let (mut fields, mut spans) = (Fields::new(&bytes), Vec::new());
        while !fields.rest().is_empty() {
            let (key, value) = fields.change()?;
            spans.push(Span {
                key: ends(key),
                value: value.map(ends),
            });
        }
        Some(Self { bytes, spans })
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn entry(&self, at: usize) -> Option<Change<'_>> {
        let span = self.spans.get(at)?;
        Some((self.slice(span.key), span.value.map(|it| self.slice(it))))
    }

    pub fn entries(&self) -> impl Iterator<Item = Change<'_>> {
        (0..self.len()).filter_map(|at| self.entry(at))
    }

    /// How many keys at its start `holds` is true of.
    pub fn count_while(&self, holds: impl Fn(&[u8]) -> bool) -> usize {
        (self.spans).partition_point(|span| holds(self.slice(span.key)))
    }

    /// In a block above others: where that entry's block lies, and its filter if it is a leaf.
    pub fn child(&self, at: usize) -> Option<(Pointer, &[u8])> {
        let mut fields = Fields::new(self.entry(at)?.1?);
        Some((Pointer::decode(&mut fields)?, fields.rest()))
    }

    fn slice(&self, (start, end): (u32, u32)) -> &[u8] {
        &self.bytes[start as usize..end as usize]
    }
}

/// The blocks read lately, by table and offset. When the newer half is full, the older one goes.
pub struct Cache {
    half: usize,
    newer: HashMap<(u64, u64), Arc<Block>>,
    older: HashMap<(u64, u64), Arc<Block>>,
}

impl Cache {
    pub fn of(blocks: usize) -> Self {
        Self {
            half: blocks / 2,
            newer: HashMap::new(),
            older: HashMap::new(),
        }
    }

    pub fn get_or_read(
        &mut self,
        place: (u64, u64),
        read: impl FnOnce() -> Result<Block, Fault>,
    ) -> Result<Arc<Block>, Fault> {
        if let Some(block) = self.newer.get(&place) {
            return Ok(block.clone());
        }
        let block = match self.older.remove(&place) {
            Some(block) => block,
            None => Arc::new(read()?),
        };
        if self.newer.len() >= self.half {
            self.older = mem::take(&mut self.newer);
        }
        self.newer.insert(place, block.clone());
        Ok(block)
    }
}
