//! How findings look. docs/checks.md holds one more message for each rule.

use serde_json::json;

use crate::testing::*;
use crate::{Diagnostic, Sources, check};

pub const MANY_FAULTS: &str = "\
- id: order
  call: order.get
  with:
    id: ${{ input.id }}
- id: owner
  gates: steps.order.custmer == caller.subject
- id: größe
  let: \"'größe' + inptu.id\"
- id: cancel
  needs: []
  call: order.cancel
  with:
    id: ${{ input.id }}
    reason: none
";

#[test]
fn all_findings_come_at_once() {
    insta::assert_snapshot!(rendered(&project("", MANY_FAULTS)));
}

#[test]
fn a_long_path_shows_its_ends() {
    let chain: String = (0..30)
        .map(|n| format!("- {{ id: s{n}, let: 1 }}\n"))
        .collect();
    insta::assert_snapshot!(rendered(&project("", &(chain + CANCEL))));
}

#[test]
fn a_file_without_text_is_named() {
    let found = Diagnostic::unreadable("workflows/old.yaml", "it is not UTF-8");
    insta::assert_snapshot!(found.render(&Sources::default(), false));
}

#[test]
fn json_has_the_place_the_mend_and_the_path() {
    let found = only(&format!("- {{ id: a, let: 1 }}\n{CANCEL}"));
    let expected = json!({
        "severity": "error",
        "code": "E040",
        "message": "`cancel` can run before `order.get`, which it requires",
        "file": "workflows/example.yaml",
        "line": 9,
        "column": 23,
        "help": "add a step above `cancel` that calls `order.get`, with the same `id`",
        "path": ["a", "cancel"],
    });
    assert_eq!(serde_json::to_value(found).unwrap(), expected);
}

#[test]
fn only_the_renderer_speaks_to_the_terminal() {
    let steps = "- { id: \"a\\e[2J\\x9b\", needs: [\"a\\e[2J\\x9b\"], let: 1 } # \u{9b}\u{202e}";
    let mut sources = project("", steps);
    sources.workflows[0].path = "workflows/\u{1b}[2J.yaml".to_owned();
    let found = check(&sources).diagnostics;
    assert!(!found.is_empty());
    for one in found {
        let plain = format!("{one}{}", one.render(&sources, false));
        assert!(
            !plain.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{plain:?}"
        );
        assert!(one.render(&sources, true).contains("\u{1b}[1m"));
    }
}
