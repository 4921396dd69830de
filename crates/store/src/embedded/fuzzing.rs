//! The journal's reader without sled, which would take nearly all of a fuzzer's time.

use std::path::Path;

use super::entries::Update;
use super::journal::{FIRST_SEGMENT, Journal};
use crate::{Commit, StoreError};

/// Each commit with its number, and how many torn bytes follow the last.
pub fn read_journal(dir: &Path) -> Result<(Vec<(u64, Commit)>, usize), StoreError> {
    let (journal, last) = Journal::open(dir.to_owned())?;
    let (mut commits, mut update) = (Vec::new(), Update::default());
    let end = journal.walk(FIRST_SEGMENT, last, |frame| {
        update.add(&journal, frame)?;
        for stored in journal.commits(frame)? {
            commits.push((stored.number, stored.to_commit()));
        }
        Ok(())
    })?;
    Ok((commits, end.torn_bytes))
}
