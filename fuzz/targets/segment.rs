//! Any bytes as a journal's only segment: as they are, and again with their checksums made right.

#![no_main]

use std::fs;
use std::path::Path;

use interlock_fuzz::journal::{self, FRAME_HEADER};
use interlock_store::StoreError;
use interlock_store::fuzzing::read_journal;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = interlock_fuzz::scratch();
    check(folder.path(), bytes);
    let mut resealed = bytes.to_vec();
    journal::reseal(&mut resealed);
    check(folder.path(), &resealed);
});

fn check(folder: &Path, segment: &[u8]) {
    fs::write(journal::segment_path(folder, 1), segment).unwrap();
    let (commits, torn) = match read_journal(folder) {
        Ok(read) => read,
        Err(StoreError::Damaged { offset, .. }) => {
            return assert!(offset <= segment.len() as u64, "damage past the end");
        }
        Err(StoreError::NewerFormat { .. }) => return,
        Err(other) => panic!("damage is told as something else: {other}"),
    };

    let (bodies, rest) = journal::sound_bodies(segment);
    let written_again = commits
        .iter()
        .flat_map(|(number, it)| journal::commit(*number, it));
    assert!(
        written_again.eq(bodies.concat()),
        "the commits are not the frames' bytes"
    );
    assert_eq!(torn, rest.len());

    let number_at = |bytes: &[u8], at| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap());
    assert_eq!(
        number_at(segment, 24),
        1,
        "the journal's first frames are missing"
    );
    let is_later = |frame: &[u8]| {
        journal::is_frame_header(&segment[16..24], frame)
            && number_at(frame, 4) > bodies.len() as u64 + 1
    };
    assert!(
        !rest.windows(FRAME_HEADER).any(is_later),
        "damage passed for a torn end"
    );
}
