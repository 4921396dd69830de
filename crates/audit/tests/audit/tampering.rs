//! Changes to an export by someone who has no key.

use std::sync::LazyLock;

use interlock_audit::{ExportTally, kept_seal};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::ledger::*;

static EXPORT: LazyLock<String> = LazyLock::new(|| Ledger::sample().export(1));

#[derive(Clone, Debug)]
enum Change {
    SetByte(Index, u8),
    InsertByte(Index, u8),
    DropByte(Index),
    CutOff(Index),
    DropLines(Index, usize),
    RepeatLine(Index, Index),
    MoveLine(Index, Index),
    BlankPayload(Index),
}

fn change() -> impl Strategy<Value = Change> {
    let place = any::<Index>;
    // Random bytes mostly break the JSON, and these mostly keep it whole.
    let byte = || {
        prop_oneof![
            any::<u8>(),
            prop::sample::select(b"0123456789abcdef \r\n".to_vec())
        ]
    };
    prop_oneof![
        4 => (place(), byte()).prop_map(|(at, byte)| Change::SetByte(at, byte)),
        2 => (place(), byte()).prop_map(|(at, byte)| Change::InsertByte(at, byte)),
        1 => place().prop_map(Change::DropByte),
        1 => place().prop_map(Change::CutOff),
        2 => (place(), 1..5usize).prop_map(|(at, count)| Change::DropLines(at, count)),
        1 => (place(), place()).prop_map(|(from, to)| Change::RepeatLine(from, to)),
        1 => (place(), place()).prop_map(|(from, to)| Change::MoveLine(from, to)),
        1 => place().prop_map(Change::BlankPayload),
    ]
}

impl Change {
    fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let mut lines =
            Vec::from_iter(bytes.split_inclusive(|it| *it == b'\n').map(<[u8]>::to_vec));
        let (size, count) = (bytes.len().max(1), lines.len().max(1));
        match self {
            _ if bytes.is_empty() => {}
            Self::SetByte(at, byte) => bytes[at.index(size)] = *byte,
            Self::InsertByte(at, byte) => bytes.insert(at.index(size), *byte),
            Self::DropByte(at) => drop(bytes.remove(at.index(size))),
            Self::CutOff(at) => bytes.truncate(at.index(size)),
            Self::DropLines(at, more) => {
                lines.drain(at.index(count)..count.min(at.index(count) + more));
                return lines.concat();
            }
            Self::RepeatLine(from, to) => {
                lines.insert(to.index(count + 1), lines[from.index(count)].clone());
                return lines.concat();
            }
            Self::MoveLine(from, to) => {
                let line = lines.remove(from.index(count));
                lines.insert(to.index(count), line);
                return lines.concat();
            }
            Self::BlankPayload(at) => {
                let line = String::from_utf8_lossy(&lines[at.index(count)]).into_owned();
                if let (Some(start), Some(end)) = (line.find(r#""salt""#), line.find(r#""digest""#))
                {
                    let blank = [
                        &line[..start],
                        r#""salt":null,"payload":null,"#,
                        &line[end..],
                    ];
                    lines[at.index(count)] = blank.concat().into();
                }
                return lines.concat();
            }
        }
        bytes
    }
}

/// Each line that says something, with its number.
fn said(export: &[u8]) -> Vec<(u64, &[u8])> {
    let lines = export
        .split(|byte| *byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty())
        .collect()
}

/// Nothing signs the closing line's own spelling.
fn meaning(export: &[u8]) -> Vec<Vec<u8>> {
    let mut lines = Vec::from_iter(said(export).into_iter().map(|(_, line)| line.to_vec()));
    if let Some(last) = lines.last_mut()
        && let Ok(value) = serde_json::from_slice::<serde_json::Value>(last)
    {
        *last = value["end"].to_string().to_lowercase().into();
    }
    lines
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_first_line_that_differs_is_named(changes in prop::collection::vec(change(), 1..4)) {
        let changed = changes.iter().fold(EXPORT.clone().into_bytes(), |bytes, it| it.apply(bytes));
        let (was, is) = (said(EXPORT.as_bytes()), said(&changed));
        let first = (0..was.len().max(is.len())).find(|at| was.get(*at).map(|it| it.1) != is.get(*at).map(|it| it.1));
        let named = check(&changed, 1, None).err().map(|flaw| flaw.line);
        match first.map(|at| is.get(at)) {
            None => prop_assert_eq!(named, None),
            Some(Some((number, _))) => prop_assert_eq!(named, Some(*number)),
            Some(None) => prop_assert!(named > Some(is.last().map_or(0, |it| it.0))),
        }
    }

    #[test]
    fn linking_the_lines_anew_hides_no_change_of_meaning(changes in prop::collection::vec(change(), 1..3)) {
        let changed = changes.iter().fold(EXPORT.clone().into_bytes(), |bytes, it| it.apply(bytes));
        let changed = link_anew(&changed);
        prop_assert!(check(&changed, 1, None).is_err() || meaning(&changed) == meaning(EXPORT.as_bytes()));
    }
}

#[test]
fn a_change_that_is_linked_anew_is_still_named_by_its_line() {
    assert_eq!(link_anew(EXPORT.as_bytes()), EXPORT.as_bytes());
    for (old, new) in [
        (r#""amount":80"#, r#""amount":8"#),
        (r#""heads":3"#, r#""heads":2"#),
        (r#""position":2"#, r#""position":1"#),
    ] {
        let changed = link_anew(EXPORT.replacen(old, new, 1).as_bytes());
        assert_eq!(
            check(changed, 1, None).unwrap_err().line,
            line_with(&EXPORT, old)
        );
    }
}

#[test]
fn an_export_as_editors_save_it_still_verifies() {
    let last = Ledger::sample().seals.pop();
    for saved in [
        EXPORT.replace('\n', "\r\n"),
        format!("\u{feff}{}", *EXPORT),
        EXPORT.replace('\n', "\n\n"),
        EXPORT.trim_end().into(),
    ] {
        let held = check(&saved, 1, None).unwrap().contents;
        assert_eq!(
            (held.runs, held.actions, held.records, held.erased),
            (4, 1, 10, 1)
        );
        assert_eq!(kept_seal(&saved), last);
    }
}

#[test]
fn what_is_no_export_is_told_its_cause() {
    let utf_16 = Vec::from_iter(
        format!("\u{feff}{}", *EXPORT)
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    for (file, cause) in [
        (Vec::new(), "empty"),
        (utf_16, "UTF-16"),
        (EXPORT.replace("\":", "\": ").into(), "formatted anew"),
        (EXPORT.repeat(2).into(), "follows the closing seal"),
        (
            link_anew(
                EXPORT
                    .replacen("\"format\":1", "\"format\":2", 1)
                    .as_bytes(),
            ),
            "upgrade",
        ),
        (vec![b'x'; 34 << 20], "limit of 33 MiB"),
    ] {
        let problem = check(file, 1, None).unwrap_err().problem;
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_copy_is_followed_wherever_its_chunks_end() {
    for size in [1, 7, 100, usize::MAX] {
        let mut tally = ExportTally::default();
        for chunk in EXPORT.as_bytes().chunks(size) {
            assert!(!tally.has_ended);
            tally.add(chunk);
        }
        assert_eq!((tally.streams, tally.runs, tally.has_ended), (5, 4, true));
    }
}
