//! Writing frames to the end of the journal.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::Settings;
use super::folder;
use super::format::{self, FRAME_HEADER_BYTES, FrameHeader, SEGMENT_HEADER_BYTES, SegmentHeader};
use super::journal::{DRAFT, End, Frame, Journal};
use crate::StoreError;

/// A buffer that one large frame has stretched shrinks back to this.
pub const KEPT_ROOM: usize = 512 << 10;

/// The calls that put frames on disk; tests make them fail.
pub trait Disk: Send + Sync {
    fn write(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        file.sync_data()
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }
}

pub struct RealDisk;

impl Disk for RealDisk {}

pub struct Appender {
    journal: Journal,
    disk: Arc<dyn Disk>,
    segment_bytes: usize,
    writer: u64,
    file: File,
    segment: u32,
    offset: usize,
    next_frame: u64,
    /// Room for a frame's bytes.
    frame: Vec<u8>,
}

/// The segment appears under its name with a whole header, or not at all.
pub fn create_segment(
    journal: &Journal,
    segment: u32,
    first_frame: u64,
) -> Result<File, StoreError> {
    let (draft, path) = (journal.dir.join(DRAFT), journal.path(segment));
    let header = SegmentHeader {
        segment,
        journal: journal.id,
        first_frame,
    };
    let create = || {
        let mut file = folder::create_file(&draft)?;
        file.write_all(&header.encode())?;
        file.sync_all()?;
        fs::rename(&draft, &path)?;
        Ok(file)
    };
    let file = create().map_err(|cause| StoreError::WriteFailed {
        path,
        offset: 0,
        cause,
    })?;
    folder::sync(&journal.dir)?;
    Ok(file)
}

impl Appender {
    pub fn at(journal: Journal, end: &End, settings: &Settings) -> Result<Self, StoreError> {
        let path = journal.path(end.segment);
        Ok(Self {
            file: File::options()
                .write(true)
                .open(&path)
                .map_err(StoreError::io(&path))?,
            journal,
            disk: settings.disk.clone(),
            segment_bytes: settings.segment_bytes,
            writer: rand::random(),
            segment: end.segment,
            offset: end.offset,
            next_frame: end.next_frame,
            frame: Vec::new(),
        })
    }

    /// Cuts off whatever follows the last good frame, and makes the rest durable.
    pub fn settle(&self) -> Result<(), StoreError> {
        let settled = self
            .file
            .set_len(self.offset as u64)
            .and_then(|()| self.disk.sync(&self.file));
        settled.map_err(|cause| self.failed(cause))?;
        folder::sync(&self.journal.dir)
    }

    /// Begins the next segment, if `segment` is the one being written.
    pub fn finish(&mut self, segment: u32) -> Result<(), StoreError> {
        if segment == self.segment {
            self.file = create_segment(&self.journal, segment + 1, self.next_frame)?;
            self.segment += 1;
            self.offset = SEGMENT_HEADER_BYTES;
        }
        Ok(())
    }

    /// Writes and syncs one frame.
    pub fn append<'a>(&mut self, body: &'a [u8]) -> Result<Frame<'a>, StoreError> {
        if self.offset >= self.segment_bytes {
            self.finish(self.segment)?;
        }
        let header = FrameHeader {
            number: self.next_frame,
            writer: self.writer,
            body_length: body.len() as u32,
            body_checksum: format::checksum(&[body]),
        };
        self.frame.extend(header.encode(self.journal.id));
        self.frame.extend_from_slice(body);
        let written = self.write(&self.frame);
        self.frame.clear();
        self.frame.shrink_to(KEPT_ROOM);
        written?;
        let frame = Frame {
            header,
            segment: self.segment,
            body_offset: self.offset + FRAME_HEADER_BYTES,
            body,
        };
        self.offset = frame.end();
        self.next_frame += 1;
        Ok(frame)
    }

    fn write(&self, bytes: &[u8]) -> Result<(), StoreError> {
        let written = self.disk.write(&self.file, bytes, self.offset as u64);
        written
            .and_then(|()| self.disk.sync(&self.file))
            .map_err(|cause| {
                // After a failed sync the kernel may go on showing bytes that it will never write,
                // and the next opening would build on them.
                let _ = self.file.set_len(self.offset as u64);
                self.failed(cause)
            })
    }

    fn failed(&self, cause: io::Error) -> StoreError {
        StoreError::WriteFailed {
            path: self.journal.path(self.segment),
            offset: self.offset as u64,
            cause,
        }
    }
}
