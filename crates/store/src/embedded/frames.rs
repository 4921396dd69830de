//! For simulations only: the journal's own encoding and recovery of a frame, with no file.

use std::path::PathBuf;

use super::format::{self, FrameHeader, SEGMENT_HEADER_BYTES, StoredCommit};
use super::journal::{FIRST_FRAME, FIRST_SEGMENT, Journal};
use crate::{Commit, StoreError};

const JOURNAL_ID: u64 = 1;

/// What one sync of these commits writes.
pub fn encode(commits: &[Commit]) -> Vec<u8> {
    let mut body = Vec::new();
    for (number, commit) in (1..).zip(commits) {
        format::encode_commit(&mut body, number, commit);
    }
    let header = FrameHeader {
        number: FIRST_FRAME,
        writer: 0,
        body_length: body.len() as u32,
        body_checksum: format::checksum(&[&body]),
    };
    [header.encode(JOURNAL_ID), body].concat()
}

/// The commits that an opening finds, where a crash left these bytes of that frame.
pub fn recover(frame: &[u8]) -> Result<Vec<Commit>, StoreError> {
    let journal = Journal {
        dir: PathBuf::new(),
        id: JOURNAL_ID,
    };
    let (segment, mut found) = ([&[0; SEGMENT_HEADER_BYTES], frame].concat(), Vec::new());
    journal.walk_segment(FIRST_SEGMENT, &segment, FIRST_FRAME, &mut |frame| {
        found.extend(journal.commits(frame)?.iter().map(StoredCommit::to_commit));
        Ok(())
    })?;
    Ok(found)
}
