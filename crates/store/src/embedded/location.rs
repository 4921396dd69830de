//! Where a record or value lies in the journal, and reading it back.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;

use super::fault::Fault;
use super::format::{self, Blob, Fields};
use super::journal::{Frame, Journal};
use crate::StoreError;

pub const LOCATION_BYTES: usize = 16;

pub struct Location {
    segment: u32,
    offset: u32,
    length: u32,
    checksum: u32,
}

impl Location {
    pub fn of(blob: &Blob, frame: &Frame) -> Self {
        Self {
            segment: frame.segment,
            offset: (frame.body_offset + blob.offset) as u32,
            length: blob.bytes.len() as u32,
            checksum: format::checksum(&[blob.bytes]),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        [self.segment, self.offset, self.length, self.checksum]
            .map(u32::to_le_bytes)
            .concat()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields::new(bytes);
        Some(Self {
            segment: fields.u32()?,
            offset: fields.u32()?,
            length: fields.u32()?,
            checksum: fields.u32()?,
        })
    }

    /// A mismatch is blamed on the index at first. Rebuilding it then finds out whether the
    /// journal is at fault.
    pub fn fetch(&self, journal: &Journal) -> Result<Vec<u8>, Fault> {
        let path = journal.path(self.segment);
        let mut bytes = vec![0; self.length as usize];
        let read =
            File::open(&path).and_then(|file| file.read_exact_at(&mut bytes, self.offset.into()));
        let absent = |cause: &io::Error| {
            matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::UnexpectedEof)
        };
        match read {
            Ok(()) if format::checksum(&[&bytes]) == self.checksum => Ok(bytes),
            Err(cause) if !absent(&cause) => Err(StoreError::Io { path, cause }.into()),
            _ => Err(Fault::AtOdds(format!(
                "it does not match {} at offset {}",
                path.display(),
                self.offset
            ))),
        }
    }
}
