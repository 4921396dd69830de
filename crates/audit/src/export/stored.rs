//! Reading an export's streams as the store had them, to write them again.

use std::io::BufRead;

use super::lines::Lines;
use super::{Flaw, Kind, StreamLine};

/// It checks the links between lines, and nothing else: verify the file first.
pub struct StoredStreams<R>(Lines<R>);

type Records = Vec<Vec<u8>>;

impl<R: BufRead> StoredStreams<R> {
    pub fn open(input: R) -> Result<Self, Flaw> {
        Lines::open(input).map(|(lines, _)| Self(lines))
    }

    /// `None` once, at the end.
    pub fn next_stream(&mut self) -> Result<Option<(StreamLine, Records)>, Flaw> {
        let lines = &mut self.0;
        loop {
            match lines.next()? {
                Kind::Seal => {}
                Kind::Stream => break,
                Kind::End => return lines.finish().map(|()| None),
                Kind::Export | Kind::Record => return Err(lines.flaw("it is out of place")),
            }
        }
        let (stream, mut records) = (lines.parse::<StreamLine>()?, Vec::new());
        for _ in 0..stream.records_to_follow() {
            if lines.next()? != Kind::Record {
                return Err(lines.flaw(format!("{} lacks a record", stream.name)));
            }
            records.push(lines.json().into());
        }
        lines.check_links().map(|()| Some((stream, records)))
    }
}
