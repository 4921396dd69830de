//! Commits laid out as the arrays that `write_group` takes.

use super::session::Parameter;
use crate::Commit;

pub(super) const WRITE_GROUP: &str = "CALL write_group(
    $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,
    NULL, NULL, NULL, NULL, NULL, NULL)";

/// About what a row costs beside its own bytes, so that many empty ones fill a group too.
pub(super) const ROW_BYTES: usize = 512;

pub(super) struct Change {
    pub commit: Commit,
    /// Its records replace those from `stream_length` on.
    pub overwrites: bool,
}

impl Change {
    pub fn size(&self) -> usize {
        let Commit {
            records,
            expect,
            set,
            ..
        } = &self.commit;
        let values = set.iter().filter_map(|(_, value)| value.as_ref());
        let bytes: usize = records.iter().chain(values).map(Vec::len).sum();
        bytes + ROW_BYTES * (1 + records.len() + expect.len() + set.len())
    }
}

#[derive(Default)]
pub(super) struct Group<'a> {
    streams: Vec<&'a [u8]>,
    places: Vec<i64>,
    overwrites: Vec<bool>,
    record_ends: Vec<i32>,
    records: Vec<&'a [u8]>,
    expect_ends: Vec<i32>,
    expect_keys: Vec<&'a [u8]>,
    expect_versions: Vec<Option<i64>>,
    set_ends: Vec<i32>,
    set_keys: Vec<&'a [u8]>,
    set_values: Vec<Option<&'a [u8]>>,
}

impl<'a> Group<'a> {
    pub fn of(changes: &'a [Change]) -> Self {
        let mut group = Self::default();
        changes.iter().for_each(|change| group.add(change));
        group
    }

    /// A number too large for the database turns negative, and so matches nothing.
    fn add(&mut self, Change { commit, overwrites }: &'a Change) {
        self.streams.push(commit.stream.as_bytes());
        self.places.push(commit.stream_length.cast_signed());
        self.overwrites.push(*overwrites);
        self.records
            .extend(commit.records.iter().map(Vec::as_slice));
        for (key, version) in &commit.expect {
            self.expect_keys.push(key.as_bytes());
            self.expect_versions
                .push(version.map(|it| it.0.cast_signed()));
        }
        for (key, value) in &commit.set {
            self.set_keys.push(key.as_bytes());
            self.set_values.push(value.as_deref());
        }
        self.record_ends.push(self.records.len() as i32);
        self.expect_ends.push(self.expect_keys.len() as i32);
        self.set_ends.push(self.set_keys.len() as i32);
    }

    pub fn parameters(&self) -> [Parameter<'_>; 11] {
        [
            &self.streams,
            &self.places,
            &self.overwrites,
            &self.record_ends,
            &self.records,
            &self.expect_ends,
            &self.expect_keys,
            &self.expect_versions,
            &self.set_ends,
            &self.set_keys,
            &self.set_values,
        ]
    }
}
