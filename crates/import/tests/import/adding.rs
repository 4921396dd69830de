//! Adding to a catalogue.

use interlock_import::{Draft, Error, Existing, Options};

use crate::rig::*;

const MINE: &str = "# Mine.
look: { effect: read, http: { backend: api, method: GET, path: '/a/{mine}' }, input: { mine: {} } }
get_b: { effect: read, function: b }";

fn add_to(text: &str) -> Result<(Draft, String), Error> {
    let options = Options {
        existing: Some(Existing::read(text.to_owned())?),
        ..Options::default()
    };
    let source = source("paths: { '/a/{id}': &a { get: { summary: Show } }, /b: *a, /c: *a }");
    let draft = source.draft(&options)?;
    let addition = options.existing.unwrap().addition(&draft)?;
    Ok((draft, addition))
}

#[test]
fn what_is_there_is_not_drafted_again_under_any_name() {
    let (draft, _) = add_to(MINE).unwrap();
    assert_eq!(drafted(&draft), ["get_c"]);
    assert_eq!(why_left_out(&draft), "tools.yaml has it already, as `look`");
}

#[test]
fn the_addition_suits_the_file_however_it_was_saved() {
    let windows = format!("\u{feff}{MINE}\n").replace('\n', "\r\n");
    for text in ["", "# Nothing yet.", "---\n", MINE, &windows] {
        let (draft, addition) = add_to(text).unwrap();
        let checked = checked(&draft.settings.unwrap(), &format!("{text}{addition}"));
        assert!(checked.catalogue.unwrap().tools.contains_key("get_c"));
        assert_eq!(addition.contains("\r\n"), text == windows);
    }
}

#[test]
fn a_file_that_more_lines_would_break_is_refused() {
    for text in [
        "{}",
        r#"{"a": {}}"#,
        "  a: {}",
        "a: {}\n...\n",
        "a: [",
        "- a",
    ] {
        assert!(matches!(add_to(text), Err(Error::CannotAdd(_))), "{text}");
    }
    let full = format!("#{}\n", " ".repeat((1 << 20) - 10));
    assert_eq!(add_to(&full).unwrap_err(), Error::CatalogueTooLarge);
}
