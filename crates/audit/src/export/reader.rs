//! Reading an export a stream at a time, for what it tells. Only `verify` proves who wrote it.

use std::io::BufRead;
use std::ops::Range;

use interlock_core::{Digest, Time};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::lines::Lines;
use super::{
    Definition, Definitions, ERASED, Flaw, Header, Kind, StreamLine, StreamName, record_parts,
};

const MAX_STREAM_BYTES: usize = 1 << 30;
const USUAL_STREAM_BYTES: usize = 8 << 10;
const USUAL_RECORDS: usize = 64;

pub struct ExportReader<R> {
    lines: Lines<R>,
    pub header: Header,
    /// They come first, so all are here by the time that a stream is given.
    pub definitions: Definitions,
}

/// A run, a conversation or an action.
pub struct Stream {
    pub name: StreamName,
    pub line: u64,
    /// The archive that has its records. There are then none here.
    pub archive: Option<String>,
    /// Of its chain, as its last seal has it.
    pub head: Digest,
    pub length: u64,
    /// The kinds and payloads, end to end.
    text: String,
    places: Vec<Place>,
}

struct Place {
    line: u64,
    at: Time,
    kind: Range<usize>,
    payload: Option<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub line: u64,
    pub at: Time,
    pub kind: &'a str,
    /// JSON. `None` once erased.
    pub payload: Option<&'a str>,
}

impl<R: BufRead> ExportReader<R> {
    pub fn open(input: R) -> Result<Self, Flaw> {
        let (lines, header) = Lines::open(input)?;
        Ok(Self {
            lines,
            header,
            definitions: Definitions::default(),
        })
    }

    /// `None` once, at the end. A changed line is told only there, so that a replay can first say
    /// what the change comes to: read to the end before you rely on anything.
    pub fn next_stream(&mut self) -> Result<Option<Stream>, Flaw> {
        loop {
            let stream = match self.lines.next()? {
                Kind::Seal => continue,
                Kind::Stream => self.stream()?,
                Kind::End => return self.lines.finish().map(|()| None),
                Kind::Export | Kind::Record => return Err(self.lines.flaw("it is out of place")),
            };
            let StreamName::Definition(_) = stream.name else {
                return Ok(Some(stream));
            };
            for entry in stream.entries() {
                self.definitions.add(entry.parse::<Definition>()?.source);
            }
        }
    }

    fn stream(&mut self) -> Result<Stream, Flaw> {
        let opening: StreamLine<IgnoredAny> = self.lines.parse()?;
        let (line, mut dates) = (self.lines.number, Dates::default());
        let mut text = String::with_capacity(USUAL_STREAM_BYTES);
        let mut places = Vec::with_capacity(USUAL_RECORDS);
        for _ in 0..opening.records_to_follow() {
            if self.lines.next()? != Kind::Record {
                return Err(self.lines.flaw(format!("{} lacks a record", opening.name)));
            }
            let parts = record_parts(self.lines.json());
            let record =
                parts.and_then(|(at, kind, payload)| Some((dates.read(at)?, kind, payload)));
            let (at, kind, payload) =
                record.ok_or_else(|| self.lines.flaw("it is not a record"))?;
            let mut keep = |part: &str| {
                text.push_str(part);
                text.len() - part.len()..text.len()
            };
            places.push(Place {
                line: self.lines.number,
                at,
                kind: keep(kind),
                payload: (payload != "null").then(|| keep(payload)),
            });
            if text.len() + places.len() * size_of::<Place>() > MAX_STREAM_BYTES {
                let problem = format!("{} is larger than the limit of 1 GiB", opening.name);
                return Err(self.lines.flaw(problem));
            }
        }
        Ok(Stream {
            name: opening.name,
            head: (opening.sealed.last().map(|it| it.hash)).unwrap_or_default(),
            length: opening.length(),
            archive: opening.archive,
            line,
            text,
            places,
        })
    }
}

/// The events of one decision share their time.
#[derive(Default)]
struct Dates(String, Option<Time>);

impl Dates {
    fn read(&mut self, text: &str) -> Option<Time> {
        if self.0 != text {
            text.clone_into(&mut self.0);
            self.1 = text.parse().ok();
        }
        self.1
    }
}

impl Stream {
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = Entry<'_>> + ExactSizeIterator {
        self.places.iter().map(|place| self.entry_at(place))
    }

    pub fn entry(&self, seq: usize) -> Option<Entry<'_>> {
        self.places.get(seq).map(|place| self.entry_at(place))
    }

    fn entry_at(&self, place: &Place) -> Entry<'_> {
        Entry {
            line: place.line,
            at: place.at,
            kind: &self.text[place.kind.clone()],
            payload: place.payload.clone().map(|range| &self.text[range]),
        }
    }

    /// Its last record then has what was kept.
    pub fn is_erased(&self) -> bool {
        self.entries()
            .next_back()
            .is_some_and(|it| it.kind == ERASED)
    }

    pub fn events<E: DeserializeOwned>(&self) -> Result<Vec<(Time, E)>, Flaw> {
        self.entries().map(|it| Ok((it.at, it.parse()?))).collect()
    }
}

impl Entry<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Flaw> {
        let payload = (self.payload).ok_or_else(|| Flaw::at(self.line, "its payload is gone"))?;
        serde_json::from_str(payload)
            .map_err(|cause| Flaw::at(self.line, format!("its payload cannot be read: {cause}")))
    }
}
