//! Proving that an archive holds exactly the streams that a whole export says it has.

use std::collections::BTreeMap;
use std::io::BufRead;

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
        for head in stream.sealed.iter().filter(|_| !is_shared) {
            let digest = self.0.entry(stream.archive.clone()).or_default();
            // Every head counts, or a sealed stream could be replaced by a longer one. A hash
            // covers its stream's name and length.
            let seal = head.seal.to_be_bytes();
            *digest = Digest::of([digest.as_bytes(), &seal[..], head.hash.as_bytes()]);
        }
    }
}

impl Verified {
    pub fn is_whole(&self) -> bool {
        self.filter.is_whole() && self.archive.is_none()
    }

    /// For a whole export, and the file that it knows by this name. The file is held to the same
    /// earlier seal.
    pub fn check_archive(&self, name: &str, file: impl BufRead) -> Result<(), String> {
        let archive = super::check(file, None, self.extends.as_ref());
        let (held, told) = (
            archive.map_err(|it| it.to_string())?.contents,
            &self.contents,
        );
        let expected = told.heads.0.get(&Some(name.to_owned()));
        if held.heads.0.get(&None) == expected && held.archived.is_empty() {
            return Ok(());
        }
        Err(format!(
            "it does not hold the runs and conversations that the export puts in it ({} there, and {} in the export): it was changed or replaced, or an erasure lies between the two, and then a new export will fit",
            held.runs + held.conversations,
            told.archived.get(name).unwrap_or(&0)
        ))
    }
}
