//! Proving that an archive holds exactly the streams that a whole export says it has.

use std::collections::BTreeMap;

use interlock_core::Digest;

use super::Verified;
use crate::{StreamLine, StreamName};

/// Running digests of the names and heads of runs and conversations, which every file has in one
/// order. They are by archive, and under `None` for those whose records are here.
#[derive(Clone, Debug, Default)]
pub(super) struct Heads(BTreeMap<Option<String>, Digest>);

impl Heads {
    pub fn add(&mut self, stream: &StreamLine) {
        let is_shared =
            matches!(stream.name, StreamName::Definition(_)) && stream.archive.is_none();
        if let Some(head) = stream.sealed.last().filter(|_| !is_shared) {
            let digest = self.0.entry(stream.archive.clone()).or_default();
            // A head's hash covers its stream's name and length.
            *digest = Digest::of([digest.as_bytes(), head.hash.as_bytes()]);
        }
    }
}

impl Verified {
    pub fn is_whole(&self) -> bool {
        self.filter.is_whole() && self.archive.is_none()
    }

    /// For a whole export, and the file that it knows by this name.
    pub fn check_archive(&self, name: &str, archive: &Self) -> Result<(), String> {
        let (held, told) = (&archive.contents, &self.contents);
        let expected = told.heads.0.get(&Some(name.to_owned()));
        if held.heads.0.get(&None) == expected && held.archived.is_empty() {
            return Ok(());
        }
        Err(format!(
            "its {} runs and conversations are not the {} that the export says it has: it was changed or replaced, or an erasure lies between the two, and then a new export will fit",
            held.runs + held.conversations,
            told.archived.get(name).unwrap_or(&0)
        ))
    }
}
