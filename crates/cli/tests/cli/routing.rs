//! `skills route` and `skills eval`, with no embedding model.

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, Said};

fn desk() -> Desk {
    let desk = Desk::new();
    for (name, keys) in [
        (
            "refund",
            "workflow: refund\ntiers: [customer]\nexamples: [refund me, I want a refund]",
        ),
        ("hours", "examples: [opening hours, when do you open]"),
    ] {
        fs::create_dir_all(desk.path(&format!("skills/{name}"))).unwrap();
        let text = format!("---\nname: {name}\ndescription: For {name}.\n{keys}\n---\nHelp.\n");
        fs::write(desk.path(&format!("skills/{name}/SKILL.md")), text).unwrap();
    }
    desk
}

fn on_file(desk: &Desk, verb: &str, lines: impl AsRef<[u8]>) -> Said {
    fs::write(desk.path("lines.jsonl"), lines).unwrap();
    desk.cli(&format!("skills {verb} lines.jsonl"))
}

#[test]
fn a_message_is_routed_for_its_tier_without_a_store() {
    let desk = desk();
    let said = desk.cli("skills route 'I want a refund'").exits(0);
    assert!(said.out.contains("has the keyword \"refund\""), "{said:?}");
    let guest = desk.cli("skills route 'I want a refund' --tier guest --json --store nowhere");
    assert_eq!(guest.exits(0).json()["decision"], "none");
    assert!(!desk.path(".interlock").exists() && !desk.path("nowhere").exists());
}

#[test]
fn a_batch_gives_a_line_for_each_and_says_once_what_it_lacked() {
    let lines = "\u{feff}{\"text\": \"refund me\", \"id\": 1}\r\n\r\n{\"text\": \"yes\"}";
    let said = on_file(&desk(), "route --batch", lines).exits(0);
    let routes = said.out.lines().map(|line| {
        let route: Value = serde_json::from_str(line).unwrap();
        json!([route["decision"], route["skill"]])
    });
    assert_eq!(
        Value::from_iter(routes),
        json!([["match", "refund"], ["none", null]])
    );
    assert_eq!(said.err.matches("without the embedding model").count(), 1);
}

#[test]
fn a_bad_line_is_named_before_any_is_routed() {
    let desk = desk();
    let long = json!({"text": "a".repeat(4_001), "skill": null}).to_string();
    for (verb, line, complaint) in [
        ("route --batch", &b"refund me"[..], "not a JSON object"),
        (
            "route --batch",
            br#"{"message": "hi"}"#,
            "missing field `text`",
        ),
        ("route --batch", b"{\"text\": \"caf\xe9\"}", "not UTF-8"),
        ("route --batch", long.as_bytes(), "4000 characters"),
        ("eval", long.as_bytes(), "4000 characters"),
        ("eval", br#"{"text": "hi"}"#, "missing field `skill`"),
        (
            "eval",
            br#"{"text": "hi", "skill": "refunds"}"#,
            "no skill `refunds`",
        ),
    ] {
        let lines = [b"{\"text\": \"hi\", \"skill\": \"none\"}\n\n", line].concat();
        let said = on_file(&desk, verb, lines).exits(2);
        assert_eq!(
            said.complains("lines.jsonl, line 3: ")
                .complains(complaint)
                .out,
            ""
        );
    }
    on_file(&desk, "eval", "\n")
        .exits(2)
        .complains("has no lines");
}

#[test]
fn eval_gives_both_rates_by_source_and_the_confusions() {
    let lines = r#"{"text": "refund me", "skill": "refund", "source": "chat"}
        {"text": "yes", "skill": "hours", "source": "chat"}
        {"text": "I want a refund", "skill": "none", "source": "mail"}
        {"text": "opening hours", "skill": null, "source": "mail"}
        {"text": "refund me", "skill": "none"}"#;
    let desk = desk();
    let report = on_file(&desk, "eval --json", lines).exits(0).json();
    let rates = |it: &Value| json!([it["found_rate"], it["false_write_rate"]]);
    assert_eq!(rates(&report), json!([0.5, 0.4]));
    assert_eq!(rates(&report["sources"]["chat"]), json!([0.5, 0.0]));
    assert_eq!(rates(&report["sources"]["mail"]), json!([null, 0.5]));
    insta::assert_snapshot!(on_file(&desk, "eval", lines).exits(0).out, @r"
    SOURCE                 LINES                 FOUND    FALSE WRITES   ASKED
    chat                       2        50.0% (1 of 2)        0.0% (0)       0
    mail                       2                     -       50.0% (1)       0
    (all)                      5        50.0% (1 of 2)       40.0% (2)       0

    LINES  EXPECTED            GOT                       FOR EXAMPLE
        2  none                refund (a write)          I want a refund
        1  hours               (none)                    yes
        1  none                hours                     opening hours
    ");
}
