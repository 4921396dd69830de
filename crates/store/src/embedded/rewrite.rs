//! Replacing records for good, one segment at a time.
//!
//! Only a segment that is finished and wholly in the index is replaced, so the writer never meets
//! one. Its frames and commits keep their numbers; only offsets move.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::sync::Arc;

use super::appender::Disk;
use super::entries::Update;
use super::folder::{self, Lock};
use super::format::{self, FRAME_HEADER_BYTES, FrameHeader, SegmentHeader};
use super::journal::{Frame, Journal};
use super::shared::Shared;
use crate::{Rewrite, StoreError};

/// A segment's replacement until it is on disk.
const DRAFT: &str = "rewrite.draft";
/// A location's offset has 32 bits.
const MAX_SEGMENT_BYTES: usize = u32::MAX as usize;

/// For each stream, what its first records are to be.
type NewRecords = HashMap<String, Vec<Vec<u8>>>;

pub struct Rewriter {
    pub shared: Arc<Shared>,
    pub disk: Arc<dyn Disk>,
    /// An abandoned rewrite can outlive the store, and must not meet the folder's next holder.
    pub _folder: Arc<Lock>,
}

impl Rewriter {
    /// Blocks. The records must have been synced.
    pub fn run(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        let (shared, new) = (&self.shared, by_stream(rewrites));
        // Backups wait for this lock too, in whatever process.
        let _turn = Lock::wait_for(&shared.journal.dir, folder::PATIENCE, &|| {
            shared.lock().closing
        })?;
        shared.catch_up_index(None)?;
        let segments = self.segments_holding(&new)?;
        shared.catch_up_index(segments.last().copied())?;
        let replaced = segments.iter().try_for_each(|it| self.replace(*it, &new));
        let tidied = remove_draft(&shared.journal);
        replaced.and(tidied)?;
        folder::sync(&shared.journal.dir)?;
        shared.healing(|| shared.staying_open()?.index.flush())
    }

    fn segments_holding(&self, new: &NewRecords) -> Result<BTreeSet<u32>, StoreError> {
        let (shared, mut segments) = (&self.shared, BTreeSet::new());
        for (stream, records) in new {
            let held = shared.healing(|| shared.staying_open()?.index.locations(stream))?;
            let Some(old) = held.get(..records.len()) else {
                let stream = stream.clone();
                return Err(StoreError::TooFewRecords { stream });
            };
            segments.extend(old.iter().map(|location| location.segment));
        }
        Ok(segments)
    }

    fn replace(&self, segment: u32, new: &NewRecords) -> Result<(), StoreError> {
        let shared = &self.shared;
        let Some((bytes, moved)) = redraft(&shared.journal, segment, new)? else {
            return Ok(());
        };
        let (draft, path) = (shared.journal.dir.join(DRAFT), shared.journal.path(segment));
        let write = |file: File| {
            self.disk.write(&file, &bytes, 0)?;
            self.disk.sync(&file)
        };
        let failed = |cause: io::Error| StoreError::RewriteFailed {
            path: path.clone(),
            cause,
        };
        folder::create_file(&draft)
            .and_then(write)
            .map_err(failed)?;
        shared.healing(|| shared.staying_open()?.index.expect_move(segment))?;
        // While a file is open, renaming over it does not wait for its blocks to be freed.
        let _old = File::open(&path).map_err(failed)?;
        shared.swap(|| self.disk.rename(&draft, &path).map_err(failed), &moved)
    }
}

/// Where two name the same record, the later one holds.
fn by_stream(rewrites: Vec<Rewrite>) -> NewRecords {
    let mut new = NewRecords::new();
    for Rewrite { stream, records } in rewrites {
        let earlier = new.entry(stream).or_default();
        earlier.splice(..records.len().min(earlier.len()), records);
    }
    new
}

/// The segment's new bytes and what lies where in them; `None` if nothing would change.
fn redraft(
    journal: &Journal,
    segment: u32,
    new: &NewRecords,
) -> Result<Option<(Vec<u8>, Update)>, StoreError> {
    let (mut bytes, mut moved, mut changed) = (Vec::new(), Update::default(), false);
    let end = journal.walk(segment, segment, |old| {
        if bytes.is_empty() {
            let header = SegmentHeader {
                segment,
                journal: journal.id,
                first_frame: old.header.number,
            };
            bytes = header.encode();
        }
        let body = new_body(journal, old, new)?;
        let size = bytes.len() + FRAME_HEADER_BYTES + body.len();
        crate::limits::within("a segment", size, MAX_SEGMENT_BYTES)?;
        let frame = Frame {
            header: FrameHeader {
                body_length: body.len() as u32,
                body_checksum: format::checksum(&[&body]),
                ..old.header
            },
            segment,
            body_offset: bytes.len() + FRAME_HEADER_BYTES,
            body: &body,
        };
        changed |= body != old.body;
        bytes.extend(frame.header.encode(journal.id));
        bytes.extend_from_slice(&body);
        moved.add(journal, &frame)
    })?;
    if end.torn_bytes > 0 {
        return Err(journal.damaged(
            segment,
            end.offset,
            "a finished segment ends in a bad frame",
        ));
    }
    Ok(changed.then_some((bytes, moved)))
}

fn new_body(journal: &Journal, old: &Frame, new: &NewRecords) -> Result<Vec<u8>, StoreError> {
    let (mut body, mut copied) = (Vec::with_capacity(old.body.len()), 0);
    for commit in journal.commits(old)? {
        let records = new.get(commit.stream).into_iter().flatten();
        let records = records.skip(commit.stream_length as usize);
        for (was, record) in commit.records.iter().zip(records) {
            body.extend_from_slice(&old.body[copied..was.extent().start]);
            format::encode_blob(&mut body, record);
            copied = was.extent().end;
        }
    }
    body.extend_from_slice(&old.body[copied..]);
    Ok(body)
}

/// A draft holds copies of its segment's other records, which may be the next to be erased.
pub fn remove_draft(journal: &Journal) -> Result<(), StoreError> {
    let path = journal.dir.join(DRAFT);
    match fs::remove_file(&path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(StoreError::Io { path, cause }),
        _ => Ok(()),
    }
}
