//! Any bytes as an export: as they are, and again with the links between their lines made right.

#![no_main]

use interlock_audit::{ExportReader, Flaw, StoredStreams, Stream, replay, verify};
use interlock_core::{Digest, Record};

const KEY: &str = include_str!("../../crates/runtime/tests/stores/0.4.0/key");
/// All that this key has signed.
const SIGNED: [&str; 2] = [
    include_str!("../../crates/runtime/tests/stores/0.4.0/export.jsonl"),
    include_str!("../../crates/runtime/tests/stores/0.4.0/archive/2027-01-01-f7c6233f84e2.jsonl"),
];
const BEFORE_REST: usize = r#"{"link":"0123456789abcdef","#.len();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let relinked = relinked(&text);
    if read(bytes).is_ok() {
        assert!(
            lines(&text).eq(lines(&relinked)),
            "a wrong link was passed over"
        );
    }
    let is_signed = SIGNED
        .iter()
        .any(|signed| lines(signed).eq(lines(&relinked)));
    let verified = verify(relinked.as_bytes(), KEY.parse().unwrap(), None);
    assert_eq!(verified.is_ok(), is_signed, "{verified:?}");
    match read(relinked.as_bytes()) {
        Ok(streams) => {
            compare_with_a_full_parse(&streams, &relinked);
            let replayed = replay(relinked.as_bytes());
            assert!(replayed.flaw.is_none() && (replayed.is_identical() || !is_signed));
        }
        Err(flaw) => assert!(!is_signed, "{flaw}"),
    }
});

/// Line ends, empty lines and byte-order marks are no part of an export.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split('\n').map(|it| it.trim_start_matches('\u{feff}'));
    lines
        .filter(|it| !it.trim().is_empty())
        .map(str::trim_ascii_end)
}

/// By `docs/export-format.md`.
fn relinked(text: &str) -> String {
    let mut digest = Digest::default();
    let relink = |line: &str| {
        let rest = line.get(BEFORE_REST..).unwrap_or_default();
        digest = Digest::of([digest.as_bytes().as_slice(), rest.as_bytes()]);
        format!("{{\"link\":\"{}\",{rest}\n", &digest.to_string()[..16])
    };
    lines(text).map(relink).collect()
}

fn read(bytes: &[u8]) -> Result<Vec<Stream>, Flaw> {
    let mut reader = ExportReader::open(bytes)?;
    std::iter::from_fn(|| reader.next_stream().transpose()).collect()
}

/// The reader steps over a record's fields by their places. Where the record is as the engine
/// would write it, that must find what a JSON parser does.
fn compare_with_a_full_parse(streams: &[Stream], export: &str) {
    let mut stored = StoredStreams::open(export.as_bytes()).unwrap();
    let mut streams = streams.iter();
    while let Ok(Some((opening, records))) = stored.next_stream() {
        if matches!(opening.name, interlock_audit::StreamName::Definition(_)) {
            continue;
        }
        let stream = streams.next().expect("a stream was passed over");
        assert_eq!(
            (&stream.name, stream.entries().len()),
            (&opening.name, records.len())
        );
        for (entry, bytes) in stream.entries().zip(records) {
            if let Ok(record) = serde_json::from_slice::<Record>(&bytes)
                && serde_json::to_vec(&record).unwrap() == bytes
                && !record
                    .kind
                    .contains(|it: char| it.is_control() || "\\\"".contains(it))
            {
                let payload = record.payload.as_ref().map(|it| it.get());
                assert_eq!(
                    (entry.at, entry.kind, entry.payload),
                    (record.at, &*record.kind, payload)
                );
            }
        }
    }
}
