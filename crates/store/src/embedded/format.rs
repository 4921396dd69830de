//! The journal's bytes, as `docs/store.md` describes them.

use std::ops::Range;

use crate::Commit;

pub const FORMAT: u32 = 1;
pub const SEGMENT_HEADER_BYTES: usize = 36;
pub const FRAME_HEADER_BYTES: usize = 32;
const SEGMENT_MAGIC: &[u8] = b"INTRLOCK";
const FRAME_MAGIC: &[u8] = b"FRAM";

/// Reads little-endian fields; `None` means that the bytes ran out.
pub struct Fields<'a> {
    rest: &'a [u8],
    taken: usize,
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            taken: 0,
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let taken = self.rest.split_off(..count)?;
        self.taken += count;
        Some(taken)
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.take(1)?.first().copied()
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.take(4)?.try_into().ok().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.take(8)?.try_into().ok().map(u64::from_le_bytes)
    }

    /// A number that counts up. None gets this far, so adding to one never overflows.
    fn counter(&mut self) -> Option<u64> {
        self.u64().filter(|count| *count < 1 << 63)
    }

    pub fn blob(&mut self) -> Option<Blob<'a>> {
        let length = self.u32()? as usize;
        let offset = self.taken;
        Some(Blob {
            offset,
            bytes: self.take(length)?,
        })
    }

    /// A key, and its value unless it is removed.
    pub fn change(&mut self) -> Option<(Blob<'a>, Option<Blob<'a>>)> {
        let key = self.blob()?;
        match self.u8()? {
            0 => Some((key, None)),
            1 => Some((key, Some(self.blob()?))),
            _ => None,
        }
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.blob()?.bytes).ok()
    }
}

/// The CRC-32 of the parts, end to end.
pub fn checksum(parts: &[&[u8]]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    parts.iter().for_each(|part| hasher.update(part));
    hasher.finalize()
}

pub struct SegmentHeader {
    pub segment: u32,
    pub journal: u64,
    pub first_frame: u64,
}

impl SegmentHeader {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = SEGMENT_MAGIC.to_vec();
        bytes.extend(FORMAT.to_le_bytes());
        bytes.extend(self.segment.to_le_bytes());
        bytes.extend(self.journal.to_le_bytes());
        bytes.extend(self.first_frame.to_le_bytes());
        bytes.extend(checksum(&[&bytes]).to_le_bytes());
        bytes
    }

    /// Readable whatever a later format does with the rest of the header.
    pub fn format_of(bytes: &[u8]) -> Option<u32> {
        Fields::new(bytes.strip_prefix(SEGMENT_MAGIC)?).u32()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields::new(bytes.strip_prefix(SEGMENT_MAGIC)?);
        let _format = fields.u32()?;
        let header = Self {
            segment: fields.u32()?,
            journal: fields.u64()?,
            first_frame: fields.counter()?,
        };
        bytes.starts_with(&header.encode()).then_some(header)
    }
}

#[derive(Clone, Copy)]
pub struct FrameHeader {
    pub number: u64,
    /// Drawn at each opening, which tells apart two copies of a journal that went separate ways.
    pub writer: u64,
    pub body_length: u32,
    pub body_checksum: u32,
}

impl FrameHeader {
    /// The checksum covers the journal's id, so that nothing inside a record can pass for a frame.
    pub fn encode(&self, journal: u64) -> Vec<u8> {
        let mut bytes = FRAME_MAGIC.to_vec();
        bytes.extend(self.number.to_le_bytes());
        bytes.extend(self.writer.to_le_bytes());
        bytes.extend(self.body_length.to_le_bytes());
        bytes.extend(self.body_checksum.to_le_bytes());
        bytes.extend(checksum(&[&journal.to_le_bytes(), &bytes]).to_le_bytes());
        bytes
    }

    pub fn decode(bytes: &[u8], journal: u64) -> Option<Self> {
        let mut fields = Fields::new(bytes.strip_prefix(FRAME_MAGIC)?);
        let header = Self {
            number: fields.u64()?,
            writer: fields.u64()?,
            body_length: fields.u32()?,
            body_checksum: fields.u32()?,
        };
        let expected = checksum(&[&journal.to_le_bytes(), bytes.get(..FRAME_HEADER_BYTES - 4)?]);
        (fields.u32()? == expected).then_some(header)
    }
}

/// Adds a commit to a frame's body. The limits keep every length within 32 bits.
pub fn encode_commit(body: &mut Vec<u8>, number: u64, commit: &Commit) {
    body.extend(number.to_le_bytes());
    encode_blob(body, commit.stream.as_bytes());
    body.extend(commit.stream_length.to_le_bytes());
    body.extend((commit.records.len() as u32).to_le_bytes());
    for record in &commit.records {
        encode_blob(body, record);
    }
    body.extend((commit.set.len() as u32).to_le_bytes());
    for (key, value) in &commit.set {
        encode_change(body, key.as_bytes(), value.as_deref());
    }
}

pub fn encode_change(body: &mut Vec<u8>, key: &[u8], value: Option<&[u8]>) {
    encode_blob(body, key);
    body.push(u8::from(value.is_some()));
    if let Some(value) = value {
        encode_blob(body, value);
    }
}

pub fn encode_blob(body: &mut Vec<u8>, bytes: &[u8]) {
    body.extend((bytes.len() as u32).to_le_bytes());
    body.extend_from_slice(bytes);
}

/// A record or value, and where it starts in its frame's body.
pub struct Blob<'a> {
    pub offset: usize,
    pub bytes: &'a [u8],
}

impl Blob<'_> {
    /// What it takes up in the body, with its length.
    pub fn extent(&self) -> Range<usize> {
        self.offset - size_of::<u32>()..self.offset + self.bytes.len()
    }
}

pub struct StoredCommit<'a> {
    pub number: u64,
    pub stream: &'a str,
    pub stream_length: u64,
    pub records: Vec<Blob<'a>>,
    pub set: Vec<(&'a str, Option<Blob<'a>>)>,
}

impl StoredCommit<'_> {
    /// Its conditions were not stored.
    pub fn to_commit(&self) -> Commit {
        let set = (self.set.iter())
            .map(|(key, value)| ((*key).into(), value.as_ref().map(|it| it.bytes.into())));
        Commit {
            stream: self.stream.to_owned(),
            stream_length: self.stream_length,
            records: self.records.iter().map(|it| it.bytes.into()).collect(),
            expect: Vec::new(),
            set: set.collect(),
        }
    }
}

pub fn decode_commits(body: &[u8]) -> Option<Vec<StoredCommit<'_>>> {
    let mut fields = Fields::new(body);
    let mut commits = Vec::new();
    while !fields.rest().is_empty() {
        commits.push(StoredCommit {
            number: fields.counter()?,
            stream: fields.text()?,
            stream_length: fields.counter()?,
            records: (0..fields.u32()?)
                .map(|_| fields.blob())
                .collect::<Option<_>>()?,
            set: (0..fields.u32()?)
                .map(|_| decode_change(&mut fields))
                .collect::<Option<_>>()?,
        });
    }
    Some(commits)
}

fn decode_change<'a>(fields: &mut Fields<'a>) -> Option<(&'a str, Option<Blob<'a>>)> {
    let (key, value) = fields.change()?;
    Some((str::from_utf8(key.bytes).ok()?, value))
}
