//! Journal format 1, written from `docs/store.md`. It shares no code with the store.

use std::path::{Path, PathBuf};

use interlock_store::Commit;

pub const SEGMENT_HEADER: usize = 36;
pub const FRAME_HEADER: usize = 32;

pub fn segment_path(journal: &Path, number: usize) -> PathBuf {
    journal.join(format!("{number:010}.seg"))
}

pub fn segment_header(number: u32, id: u64, first_frame: u64) -> Vec<u8> {
    let mut bytes = b"INTRLOCK".to_vec();
    bytes.extend([1, number].map(u32::to_le_bytes).concat());
    bytes.extend([id, first_frame].map(u64::to_le_bytes).concat());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub fn frame(id: u64, number: u64, body: &[u8]) -> Vec<u8> {
    let mut bytes = b"FRAM".to_vec();
    bytes.extend([number, 7].map(u64::to_le_bytes).concat());
    bytes.extend((body.len() as u32).to_le_bytes());
    bytes.extend(crc32fast::hash(body).to_le_bytes());
    bytes.extend(header_checksum(&id.to_le_bytes(), &bytes));
    [&bytes, body].concat()
}

pub fn commit(number: u64, commit: &Commit) -> Vec<u8> {
    let count = |count: usize| (count as u32).to_le_bytes();
    let blob = |bytes: &[u8]| [&count(bytes.len()), bytes].concat();
    let mut bytes = number.to_le_bytes().to_vec();
    bytes.extend(blob(commit.stream.as_bytes()));
    bytes.extend(commit.stream_length.to_le_bytes());
    bytes.extend(count(commit.records.len()));
    bytes.extend(commit.records.iter().flat_map(|record| blob(record)));
    bytes.extend(count(commit.set.len()));
    for (key, value) in &commit.set {
        bytes.extend(blob(key.as_bytes()));
        bytes.push(value.is_some().into());
        bytes.extend(value.iter().flat_map(|value| blob(value)));
    }
    bytes
}

/// Makes every checksum right, so that what is behind them is read.
pub fn reseal(segment: &mut [u8]) {
    let Some((header, mut rest)) = segment.split_at_mut_checked(SEGMENT_HEADER) else {
        return;
    };
    let checksum = crc32fast::hash(&header[..32]);
    header[32..].copy_from_slice(&checksum.to_le_bytes());
    let id = &header[16..24];
    while let Some((frame, after)) = rest.split_at_mut_checked(FRAME_HEADER) {
        let (body, after) = after.split_at_mut(body_length(frame).min(after.len()));
        frame[20..24].copy_from_slice(&(body.len() as u32).to_le_bytes());
        frame[24..28].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        let checksum = header_checksum(id, frame);
        frame[28..].copy_from_slice(&checksum);
        rest = after;
    }
}

/// The bodies of the frames up to the first that fails a checksum, and the bytes from there on.
pub fn sound_bodies(segment: &[u8]) -> (Vec<&[u8]>, &[u8]) {
    let (header, mut rest) = segment.split_at(SEGMENT_HEADER);
    let mut bodies = Vec::new();
    while let Some((frame, after)) = rest.split_at_checked(FRAME_HEADER)
        && is_frame_header(&header[16..24], frame)
        && let Some((body, after)) = after.split_at_checked(body_length(frame))
        && frame[24..28] == crc32fast::hash(body).to_le_bytes()
    {
        bodies.push(body);
        rest = after;
    }
    (bodies, rest)
}

pub fn is_frame_header(id: &[u8], frame: &[u8]) -> bool {
    frame.starts_with(b"FRAM") && frame[28..FRAME_HEADER] == header_checksum(id, frame)
}

fn body_length(frame: &[u8]) -> usize {
    u32::from_le_bytes(frame[20..24].try_into().unwrap()) as usize
}

fn header_checksum(id: &[u8], frame: &[u8]) -> [u8; 4] {
    crc32fast::hash(&[id, &frame[..28]].concat()).to_le_bytes()
}
