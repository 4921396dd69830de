//! `store backup` and `store restore`.

use std::fs;
use std::time::SystemTime;

use interlock_core::Time;
use interlock_shop::Action;

use crate::desk::{Desk, approve, change_address, refund, text};

const STREET: &str = "14 Larkspur Lane";

#[test]
fn a_restored_store_pays_nothing_until_a_person_says_so() {
    let desk = Desk::new();
    desk.cli(&refund("o-1005", "5")).exits(0);
    let server = desk.serve();
    let waiting = desk.cli(&format!("{} --json", refund("o-1006", "250")));
    let waiting = waiting.exits(4).json();
    desk.cli("store backup monday").exits(0);
    let refused = desk.cli("store restore monday").exits(2);
    refused.complains("move it aside");
    let restored = desk.cli("store restore monday --store again").exits(0);
    assert!(restored.out.contains("Unfinished runs: 1."), "{restored:?}");
    desk.cli(&refund("o-1005", "5")).exits(0);
    assert_eq!(desk.cli("pauses --json").items().len(), 0);
    drop(server);

    let again = |line: &str| desk.cli(&format!("{line} --store again"));
    assert_eq!(again("runs list --json").items().len(), 2);
    let listed = desk.paste(restored.hint("waiting")).exits(0);
    assert!(listed.out.contains(text(&waiting["id"])));
    again(&approve(&waiting)).exits(4);
    let new = again(&refund("o-1005", "7")).exits(4);
    again("resume").exits(0);
    assert_eq!(desk.asked(Action::Refund), 2);
    assert!(again("pauses").out.contains("Restored from a backup of"));

    assert_eq!(new.hint("unpause"), restored.hint("unpause"));
    desk.paste(restored.hint("unpause")).exits(0);
    again("resume").exits(0);
    assert_eq!(desk.done(Action::Refund), 4);
}

#[test]
fn a_slip_in_a_path_is_told_and_changes_nothing() {
    let desk = Desk::new();
    desk.cli("store backup monday")
        .exits(2)
        .complains("no store");
    desk.cli("store restore workflows")
        .exits(2)
        .complains("not a finished backup");
    assert!(!desk.path("monday").exists() && !desk.path(".interlock").exists());
    desk.cli(&refund("o-1005", "5")).exits(0);
    for (line, words) in [
        ("backup workflows", "not empty"),
        ("backup .interlock/copy", "is inside"),
        ("backup monday --store workflows", "no store"),
        ("backup monday --server http://127.0.0.1:1", "this machine"),
    ] {
        desk.cli(&format!("store {line}")).exits(2).complains(words);
    }
}

#[test]
fn a_restored_store_has_its_archives_and_can_erase_within_them() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1001", STREET)).exits(0);
    let now = Time::from(SystemTime::now());
    desk.cli(&format!("audit archive --before {now}")).exits(0);
    desk.cli("store backup monday").exits(0);
    desk.cli("store restore monday --store again").exits(0);
    let again = |line: &str| desk.cli(&format!("{line} --store again")).exits(0);
    let key = again("audit key").out;
    let verify = |name: &str| {
        again(&format!("audit export --output {name}"));
        again(&format!(
            "audit verify {name} --key {key} --archives again/archive"
        ));
    };
    let has_street = |store: &str| {
        let mut files = fs::read_dir(desk.path(store).join("archive")).unwrap();
        files.any(|file| {
            fs::read_to_string(file.unwrap().path())
                .unwrap()
                .contains(STREET)
        })
    };
    verify("before.jsonl");
    assert!(has_street("again"));
    again("audit erase c-100 --yes");
    verify("after.jsonl");
    assert!(!has_street("again") && has_street("monday") && has_street(".interlock"));
}
