//! How streams, keys and the index's own position are spelled in the index.

use std::collections::BTreeMap;

use super::format::{Blob, Fields};
use super::journal::{Frame, Journal};
use super::location::Location;
use crate::{StoreError, Version};

pub const MARK_BYTES: usize = 6 * 8;
/// Names a segment from just before it is replaced until its locations have been moved.
pub const MOVING_KEY: &[u8] = b"r";
/// Locations share an entry, so that a stream's name is not stored with each.
pub const CHUNK_RECORDS: u64 = 64;
/// A larger value stays in the journal alone, and is not written again at each merge.
const INLINE_VALUE_BYTES: usize = 1024;
const INLINE: u8 = 0;
const LOCATED: u8 = 1;

/// The last frame that the index holds. It was synced before the index heard of it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    pub journal: u64,
    /// Zero in an empty index.
    pub frame: u64,
    pub writer: u64,
    pub commit: u64,
    pub segment: u32,
    /// Where the frame ended when it was written. A rewrite may have moved it since.
    pub end: usize,
}

impl Mark {
    pub fn encode(&self) -> Vec<u8> {
        let fields = [
            self.journal,
            self.frame,
            self.writer,
            self.commit,
            self.segment.into(),
            self.end as u64,
        ];
        fields.map(u64::to_le_bytes).concat()
    }

    pub fn decode(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            journal: fields.u64()?,
            frame: fields.u64()?,
            writer: fields.u64()?,
            commit: fields.u64()?,
            segment: fields.u64()?.try_into().ok()?,
            end: fields.u64()?.try_into().ok()?,
        })
    }

    pub fn is_at(&self, frame: &Frame) -> bool {
        (self.frame, self.writer, self.segment)
            == (frame.header.number, frame.header.writer, frame.segment)
    }
}

pub const PAST_VALUE_KEYS: &[u8] = b"l";

pub fn value_key(key: &str) -> Vec<u8> {
    [b"k", key.as_bytes()].concat()
}

pub const FIRST_STREAM: &[u8] = b"s";
pub const PAST_STREAMS: &[u8] = b"t";

/// The stream that a chunk's key names.
pub fn stream_of(key: &[u8]) -> Option<&str> {
    let name = key
        .strip_prefix(FIRST_STREAM)?
        .split(|byte| *byte == 0xff)
        .next()?;
    str::from_utf8(name).ok()
}

/// 0xff is in no UTF-8 text, so one stream's prefix never begins another's.
pub fn stream_prefix(stream: &str) -> Vec<u8> {
    [FIRST_STREAM, stream.as_bytes(), &[0xff]].concat()
}

/// After all of that stream's chunks, whose numbers have 8 bytes.
pub fn past_stream(stream: &str) -> Vec<u8> {
    [&stream_prefix(stream)[..], &[0xff; 9]].concat()
}

/// The newest chunk sorts first, so a stream's length is one look-up.
pub fn chunk_key(stream: &str, chunk: u64) -> Vec<u8> {
    [
        FIRST_STREAM,
        stream.as_bytes(),
        &[0xff],
        &(!chunk).to_be_bytes(),
    ]
    .concat()
}

pub fn chunk_number(key: &[u8]) -> Option<u64> {
    key.last_chunk().map(|bytes| !u64::from_be_bytes(*bytes))
}

pub type StoredEntry = (Version, Value);

pub enum Value {
    Inline(Vec<u8>),
    Located(Location),
}

fn encode_value(commit: u64, value: &Blob, frame: &Frame) -> Vec<u8> {
    let version = &commit.to_le_bytes()[..];
    if value.bytes.len() <= INLINE_VALUE_BYTES {
        [version, &[INLINE], value.bytes].concat()
    } else {
        [version, &[LOCATED], &Location::of(value, frame).encode()].concat()
    }
}

pub fn decode_value(bytes: &[u8]) -> Option<StoredEntry> {
    let mut fields = Fields::new(bytes);
    let version = Version(fields.u64()?);
    match fields.u8()? {
        INLINE => Some((version, Value::Inline(fields.rest().to_vec()))),
        LOCATED => Some((version, Value::Located(Location::decode(fields.rest())?))),
        _ => None,
    }
}

/// The version of a value that lies in the journal.
pub fn located_version(bytes: &[u8]) -> Option<u64> {
    let mut fields = Fields::new(bytes);
    let version = fields.u64()?;
    (fields.u8()? == LOCATED).then_some(version)
}

/// Synced frames on their way into the index.
#[derive(Default)]
pub struct Update {
    pub mark: Option<Mark>,
    pub values: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    /// For each chunk, how many locations it must hold already, and those to add.
    pub chunks: BTreeMap<Vec<u8>, (u64, Vec<u8>)>,
    body_bytes: usize,
}

impl Update {
    pub fn add(&mut self, journal: &Journal, frame: &Frame) -> Result<(), StoreError> {
        let commits = journal.commits(frame)?;
        for commit in &commits {
            let (mut position, mut records) = (commit.stream_length, &commit.records[..]);
            while !records.is_empty() {
                let (chunk, held) = (position / CHUNK_RECORDS, position % CHUNK_RECORDS);
                let fitting;
                (fitting, records) =
                    records.split_at(records.len().min((CHUNK_RECORDS - held) as usize));
                let chunk = self.chunks.entry(chunk_key(commit.stream, chunk));
                let (_, added) = chunk.or_insert((held, Vec::new()));
                added.extend(
                    fitting
                        .iter()
                        .flat_map(|it| Location::of(it, frame).encode()),
                );
                position += fitting.len() as u64;
            }
            for (key, value) in &commit.set {
                let value = value
                    .as_ref()
                    .map(|value| encode_value(commit.number, value, frame));
                self.values.insert(value_key(key), value);
            }
        }
        self.body_bytes += frame.body.len();
        self.mark = Some(Mark {
            journal: journal.id,
            frame: frame.header.number,
            writer: frame.header.writer,
            commit: commits.last().map_or(0, |last| last.number),
            segment: frame.segment,
            end: frame.end(),
        });
        Ok(())
    }

    /// Bounds both the memory that waits on the index and the pause while it is updated.
    pub fn is_full(&self) -> bool {
        self.values.len() + self.chunks.len() >= 256 || self.body_bytes >= 1 << 20
    }
}
