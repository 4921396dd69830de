//! Following an export as it is copied, by the beginnings of its lines alone.

use std::io::BufRead;

use super::format::{LINE_START, LINK_BYTES};

const KIND_AT: usize = LINE_START.len() + 2 * LINK_BYTES + 2;
const RUN: &[u8] = br#""stream":{"name":"run/"#;
const ID_BYTES: usize = 36;
const ARCHIVED: &[u8] = br#"","archive":"#;

#[derive(Default)]
pub struct ExportTally {
    pub streams: u64,
    pub runs: u64,
    /// Of those, the runs whose records are in an archive.
    pub archived_runs: u64,
    /// The last line so far is the closing seal.
    pub has_ended: bool,
    /// Of the line that is not complete yet.
    beginning: Vec<u8>,
}

impl ExportTally {
    /// A chunk may end anywhere in a line.
    pub fn add(&mut self, mut chunk: &[u8]) {
        while !chunk.is_empty() {
            let whole = chunk;
            let piece = &whole[..chunk.skip_until(b'\n').unwrap_or_default()];
            let room = KIND_AT + RUN.len() + ID_BYTES + ARCHIVED.len() - self.beginning.len();
            self.beginning.extend(piece.iter().take(room));
            if piece.ends_with(b"\n") {
                let kind = self.beginning.get(KIND_AT..).unwrap_or_default();
                self.streams += u64::from(kind.starts_with(br#""stream""#));
                self.runs += u64::from(kind.starts_with(RUN));
                self.archived_runs += u64::from(kind.starts_with(RUN) && kind.ends_with(ARCHIVED));
                self.has_ended = kind.starts_with(br#""end""#);
                self.beginning.clear();
            }
        }
    }
}
