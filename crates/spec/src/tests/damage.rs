//! Whatever is done to a file, the check ends in plans or in errors that can be shown.

use proptest::sample::{Index, select};

use super::{full_project, seeded_runner};
use crate::{Diagnostic, Sources, check};

pub(super) const SCRAPS: &[&str] = &[
    "", "é", "\n", "\t", " #", ": ", "- ", "!", "&a ", "*text", "[", "]", "{}", "[]", "'", "\"",
    "${{", "}}", "null", "0", "-1", "true", "---\n", "<<", "? ", "|", "now", "\u{feff}", "\0",
];

/// Puts a scrap in place of a character, a word, the rest of a line, or a value.
pub(super) fn damaged(text: &str, place: Index, reach: usize, scrap: &str) -> String {
    let mut start = place.index(text.len());
    if reach == 3 {
        start = text[..start].rfind(": ").map_or(0, |at| at + 2);
    }
    let ends: &[char] = [&[][..], &[' ', '\n', ':'], &['\n'], &['\n', ',']][reach];
    let end = start + text[start..].find(ends).unwrap_or(1);
    format!("{}{scrap}{}", &text[..start], &text[end..])
}

fn judge(sources: &Sources) {
    let checked = check(sources);
    let failed = checked.diagnostics.iter().any(Diagnostic::is_error);
    assert_eq!(checked.plans.is_none(), failed);
    for found in &checked.diagnostics {
        let shown = found.render(sources, false);
        assert!(found.help.is_some(), "{shown}");
        let place = format!("{}:{}:", found.file, found.line);
        assert!(
            found.span.end == 0 || shown.contains(&place),
            "{place} {shown}"
        );
    }
}

#[test]
fn damage_never_passes_in_silence_or_panics() {
    let edits = (
        0..5usize,
        proptest::arbitrary::any::<Index>(),
        0..4usize,
        select(SCRAPS),
    );
    let outcome = seeded_runner(150).run(&edits, |(which, place, reach, scrap)| {
        let mut sources = full_project();
        let file = match which {
            0 => &mut sources.settings,
            1 | 2 => sources.tools.as_mut().unwrap(),
            _ => &mut sources.workflows[0],
        };
        file.text = damaged(&file.text, place, reach, scrap);
        judge(&sources);
        Ok(())
    });
    outcome.unwrap();
}
