//! Torn and damaged journals.

use super::*;
use crate::embedded::format::{
    self, FRAME_HEADER_BYTES, FrameHeader, SEGMENT_HEADER_BYTES, SegmentHeader,
};

fn assert_damaged(error: &StoreError, file: &Path, at: usize) {
    let StoreError::Damaged { path, offset, .. } = error else {
        panic!("{error}");
    };
    assert_eq!((path.as_path(), *offset as usize), (file, at));
}

#[tokio::test]
async fn a_last_frame_cut_at_any_byte_is_dropped_unless_it_is_known_to_have_been_synced() {
    let whole = Site::new();
    whole.write(0..2).await;
    let before = whole.copy();
    let start = whole.write(2..3).await[0];
    for length in start..fs::read(whole.segment(1)).unwrap().len() {
        let site = whole.copy();
        edit(&site.segment(1), |bytes| bytes.truncate(length));
        assert_damaged(&site.refusal(), &site.segment(1), start);
        replace(&site.path("index"), &before.path("index"));
        assert_eq!(site.steps().await, 2);
        assert_eq!(fs::read(site.segment(1)).unwrap().len(), start);
    }
}

#[tokio::test]
async fn zeros_or_garbage_after_the_last_frame_are_dropped() {
    for tail in [vec![0; 4096], b"FRAM and more".repeat(20)] {
        let site = Site::new();
        site.write(0..2).await;
        edit(&site.segment(1), |bytes| bytes.extend(tail));
        site.write(2..3).await;
        site.drop_index();
        assert_eq!(site.steps().await, 3);
    }
}

#[tokio::test]
async fn frames_quoted_in_a_torn_record_do_not_count_as_frames() {
    let (site, other) = (Site::new(), Site::new());
    other.write(0..5).await;
    let records = vec![fs::read(other.segment(1)).unwrap()];
    site.open()
        .append(Commit { records, ..step(0) })
        .await
        .unwrap();
    site.drop_index();
    edit(&site.segment(1), |bytes| bytes.truncate(bytes.len() - 1));
    assert_eq!(site.steps().await, 0);
}

#[tokio::test]
async fn a_flipped_bit_at_any_byte_stops_the_store_and_changes_nothing() {
    let site = Site::new();
    let starts = site.write(0..3).await;
    for at in 0..fs::read(site.segment(1)).unwrap().len() {
        let flip = |bytes: &mut Vec<u8>| bytes[at] ^= 1 << (at % 8);
        let damaged = edit(&site.segment(1), flip);
        let error = site.refusal();
        if let Some(start) = starts.iter().rfind(|start| **start <= at) {
            assert_damaged(&error, &site.segment(1), *start);
        }
        assert_eq!(fs::read(site.segment(1)).unwrap(), damaged);
        edit(&site.segment(1), flip);
    }
    assert_eq!(site.steps().await, 3);
}

#[tokio::test]
async fn without_an_index_only_the_last_frame_can_pass_for_torn() {
    let site = Site::new();
    let starts = site.write(0..2).await;
    site.drop_index();
    for at in starts[0]..starts[1] {
        edit(&site.segment(1), |bytes| bytes[at] ^= 0x40);
        assert_damaged(&site.refusal(), &site.segment(1), starts[0]);
        edit(&site.segment(1), |bytes| bytes[at] ^= 0x40);
    }
    edit(&site.segment(1), |bytes| bytes[starts[1]..].fill(0));
    assert_eq!(site.steps().await, 1);
}

#[tokio::test]
async fn losing_whole_frames_is_damage() {
    let whole = Site::new();
    let starts = whole.write(0..3).await;
    for lost in [
        starts[1]..starts[2],
        starts[1]..fs::read(whole.segment(1)).unwrap().len(),
    ] {
        let site = whole.copy();
        edit(&site.segment(1), |bytes| drop(bytes.drain(lost)));
        assert_damaged(&site.refusal(), &site.segment(1), starts[1]);
    }
}

#[tokio::test]
async fn every_segment_must_be_there() {
    let whole = Site::with_segments_of(100);
    whole.write(0..3).await;
    assert_eq!(whole.steps().await, 3);
    for number in 1..=3 {
        let site = whole.copy();
        fs::remove_file(site.segment(number)).unwrap();
        assert!(
            matches!(site.refusal(), StoreError::MissingSegment { path } if path == site.segment(number))
        );
    }
}

#[tokio::test]
async fn an_older_segment_may_not_be_torn_emptied_or_foreign() {
    let (whole, other) = (Site::with_segments_of(100), Site::with_segments_of(100));
    let start = whole.write(0..3).await[0];
    other.write(0..3).await;
    whole.drop_index();
    let own = fs::read(whole.segment(2)).unwrap();
    let foreign = fs::read(other.segment(2)).unwrap();
    for (bytes, offset) in [
        (&own[..start + 9], start),
        (&own[..start], start),
        (&foreign[..], 0),
    ] {
        fs::write(whole.segment(2), bytes).unwrap();
        assert_damaged(&whole.refusal(), &whole.segment(2), offset);
    }
}

#[tokio::test]
async fn damage_in_an_older_segment_fails_only_what_needs_that_segment() {
    let site = Site::with_segments_of(100);
    let start = site.write(0..3).await[0];
    edit(&site.segment(1), |bytes| {
        let at = position(bytes, &record(0)).unwrap();
        bytes[at] ^= 1;
    });
    let store = site.open();
    assert_damaged(
        &store.read("run").await.unwrap_err(),
        &site.segment(1),
        start,
    );
    let other = Commit {
        stream: "other".into(),
        ..step(0)
    };
    store.append(other).await.unwrap();
    store.sync().await.unwrap();
    assert_eq!(store.read("other").await.unwrap(), [record(0)]);
    let found = store.find_damage(vec!["other".into(), "run".into()]).await;
    assert!(matches!(&found.unwrap()[..], [(stream, _)] if stream == "run"));
}

#[tokio::test]
async fn a_newer_format_is_refused_by_name() {
    let site = Site::new();
    site.write(0..1).await;
    edit(&site.segment(1), |bytes| bytes[8] = 2);
    assert!(matches!(
        site.refusal(),
        StoreError::NewerFormat {
            found: 2,
            known: 1,
            ..
        }
    ));
}

#[tokio::test]
async fn a_lost_journal_is_not_a_fresh_store() {
    let site = Site::new();
    site.write(0..1).await;
    fs::remove_dir_all(site.path("journal")).unwrap();
    assert!(EmbeddedStore::exists(site.dir.path()));
    assert!(matches!(site.refusal(), StoreError::JournalGone { .. }));
    assert!(!site.path("journal").exists());
}

/// Spelled out from `docs/store.md`, so that the format cannot drift from either.
#[tokio::test]
async fn a_journal_written_from_the_manual_opens() {
    let crc = |bytes: &[u8]| crc32fast::hash(bytes).to_le_bytes();
    let (long, short) = (u64::to_le_bytes, u32::to_le_bytes);
    let blob = |bytes: &[u8]| [&short(bytes.len() as u32), bytes].concat();
    let id = long(77);
    let segment = [&b"INTRLOCK"[..], &short(1), &short(1), &id, &long(1)].concat();
    let records = [&blob(b"run")[..], &long(0), &short(1), &blob(&record(0))].concat();
    let keys = [
        &short(2)[..],
        &blob(b"k000000"),
        &[1],
        &blob(&[0]),
        &blob(b"k9"),
        &[0],
    ]
    .concat();
    let body = [&long(1)[..], &records, &keys].concat();
    let frame = [
        &b"FRAM"[..],
        &long(1),
        &long(5),
        &short(body.len() as u32),
        &crc(&body),
    ]
    .concat();
    let file = [
        &segment[..],
        &crc(&segment),
        &frame,
        &crc(&[&id[..], &frame].concat()),
        &body,
    ];

    let site = Site::new();
    fs::create_dir(site.path("journal")).unwrap();
    fs::write(site.segment(1), file.concat()).unwrap();
    assert_eq!(site.steps().await, 1);
}

/// A journal of one frame, in which every checksum is right.
fn forged(first_frame: u64, commit_number: u64, stream_length: u64) -> Site {
    let (site, mut body) = (Site::new(), Vec::new());
    let commit = Commit {
        stream_length,
        ..step(0)
    };
    format::encode_commit(&mut body, commit_number, &commit);
    let segment = SegmentHeader {
        segment: 1,
        journal: 7,
        first_frame,
    };
    let frame = FrameHeader {
        number: first_frame,
        writer: 7,
        body_length: body.len() as u32,
        body_checksum: format::checksum(&[&body]),
    };
    fs::create_dir(site.path("journal")).unwrap();
    let bytes = [segment.encode(), frame.encode(7), body].concat();
    fs::write(site.segment(1), bytes).unwrap();
    site
}

#[tokio::test]
async fn a_number_that_no_store_could_have_reached_is_damage_whatever_its_checksum() {
    assert_eq!(forged(1, 1, 0).steps().await, 1);
    for first_frame in [0, 2, u64::MAX] {
        let site = forged(first_frame, 1, 0);
        assert_damaged(&site.refusal(), &site.segment(1), 0);
    }
    for site in [forged(1, u64::MAX, 0), forged(1, 1, u64::MAX)] {
        let body = SEGMENT_HEADER_BYTES + FRAME_HEADER_BYTES;
        assert_damaged(&site.refusal(), &site.segment(1), body);
    }
}
