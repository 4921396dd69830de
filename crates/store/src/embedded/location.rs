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
    pub segment: u32,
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

    pub fn encode(&self) -> [u8; LOCATION_BYTES] {
        let fields = [self.segment, self.offset, self.length, self.checksum].map(u32::to_le_bytes);
        std::array::from_fn(|at| fields.as_flattened()[at])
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

    pub fn fetch(&self, journal: &Journal) -> Result<Vec<u8>, Fault> {
        self.read_from(&self.open(journal)?, journal)
    }

    /// Opens a segment once for each stretch of locations in it.
    pub fn fetch_all(locations: &[Self], journal: &Journal) -> Result<Vec<Vec<u8>>, Fault> {
        let mut all = Vec::with_capacity(locations.len());
        for stretch in locations.chunk_by(|one, next| one.segment == next.segment) {
            let file = stretch[0].open(journal)?;
            for location in stretch {
                all.push(location.read_from(&file, journal)?);
            }
        }
        Ok(all)
    }

    fn open(&self, journal: &Journal) -> Result<File, Fault> {
        File::open(journal.path(self.segment)).map_err(|cause| self.fault(cause, journal))
    }

    fn read_from(&self, file: &File, journal: &Journal) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; self.length as usize];
        file.read_exact_at(&mut bytes, self.offset.into())
            .map_err(|cause| self.fault(cause, journal))?;
        if format::checksum(&[&bytes]) != self.checksum {
            return Err(self.mismatch(journal));
        }
        Ok(bytes)
    }

    fn fault(&self, cause: io::Error, journal: &Journal) -> Fault {
        match cause.kind() {
            ErrorKind::NotFound | ErrorKind::UnexpectedEof => self.mismatch(journal),
            _ => StoreError::io(&journal.path(self.segment))(cause).into(),
        }
    }

    /// The index is to blame, unless the segment fails its own checks.
    fn mismatch(&self, journal: &Journal) -> Fault {
        if let Some(damage) = journal.damage_in(self.segment) {
            return damage.into();
        }
        Fault::AtOdds(format!(
            "it does not match {} at offset {}",
            journal.path(self.segment).display(),
            self.offset
        ))
    }
}
