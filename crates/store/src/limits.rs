//! The sizes that every store accepts.

use crate::{Commit, Rewrite, StoreError};

/// For a key or a stream's name. Several must fit in a block of the index.
pub const MAX_NAME_BYTES: usize = 400;
/// For one record, or one key's value.
pub const MAX_RECORD_BYTES: usize = 32 << 20;
pub const MAX_COMMIT_BYTES: usize = 128 << 20;

/// Charged for each record and key, so that empty ones count towards the limit too.
const ITEM_OVERHEAD: usize = 16;

pub(crate) fn check(commit: &Commit) -> Result<(), StoreError> {
    let mut total = within("a stream name", commit.stream.len(), MAX_NAME_BYTES)?;
    for record in &commit.records {
        total += ITEM_OVERHEAD + within("a record", record.len(), MAX_RECORD_BYTES)?;
    }
    for (key, value) in &commit.set {
        total += ITEM_OVERHEAD + within("a key", key.len(), MAX_NAME_BYTES)?;
        total += within(
            "a value",
            value.as_ref().map_or(0, Vec::len),
            MAX_RECORD_BYTES,
        )?;
    }
    within("a commit", total, MAX_COMMIT_BYTES).map(drop)
}

pub(crate) fn check_rewrites(rewrites: &[Rewrite]) -> Result<(), StoreError> {
    let mut records = rewrites.iter().flat_map(|rewrite| &rewrite.records);
    records.try_for_each(|record| within("a record", record.len(), MAX_RECORD_BYTES).map(drop))
}

pub(crate) fn within(what: &'static str, size: usize, limit: usize) -> Result<usize, StoreError> {
    if size > limit {
        return Err(StoreError::TooLarge { what, size, limit });
    }
    Ok(size)
}
