//! An operator who exports, and an auditor who has the file and the key and nothing else.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::desk::{Desk, refund, text};

fn key_of(desk: &Desk) -> String {
    desk.cli("audit key").exits(0).out.trim().to_owned()
}

fn mode(desk: &Desk, file: &str) -> u32 {
    fs::metadata(desk.path(file)).unwrap().permissions().mode() & 0o777
}

#[test]
fn an_export_verifies_and_replays_with_no_project_or_store() {
    let (desk, auditor) = (Desk::new(), Desk::empty());
    desk.cli(&refund("o-1005", "5")).exits(0);
    desk.cli(&refund("o-1006", "300")).exits(4);
    let (export, key) = (desk.cli("audit export").exits(0).out, key_of(&desk));
    fs::write(auditor.path("e.jsonl"), &export).unwrap();
    let verified = auditor.cli(&format!("audit verify e.jsonl --key {key}"));
    assert!(verified.exits(0).out.starts_with("Verified: 2 runs"));
    let replayed = auditor.cli("audit replay e.jsonl").exits(0);
    assert_eq!(
        replayed.out,
        "Replayed 2 runs and 0 conversations, with no difference.\n"
    );

    let changed = export.replace(
        r#""amount":5,"order_id":"o-1005"},"key""#,
        r#""amount":6,"order_id":"o-1005"},"key""#,
    );
    let line = changed
        .lines()
        .position(|it| it.contains(r#""amount":6"#))
        .unwrap()
        + 1;
    let verdict = auditor.typing(
        &format!("audit verify - --key {key} --json"),
        &changed[..changed.match_indices('\n').nth(line - 1).unwrap().0],
    );
    assert_eq!(verdict.exits(1).json()["line"], line);
    let told = auditor.typing("audit replay -", &changed).exits(1).out;
    assert!(
        told.contains(&format!("(line {line}), field `write_began.args.amount`")),
        "{told}"
    );
    assert_eq!(fs::read_dir(auditor.path("")).unwrap().count(), 1);
}

#[test]
fn a_later_export_is_held_to_a_kept_seal_and_a_store_put_back_is_found_out() {
    let desk = Desk::new();
    desk.cli(&refund("o-1005", "5")).exits(0);
    let key = key_of(&desk);
    desk.cli("audit export --output first.jsonl").exits(0);
    desk.cli(&refund("o-1005", "6")).exits(0);
    for (file, flags) in [("seal.json", ""), ("pretty.json", "--json")] {
        fs::write(
            desk.path(file),
            desk.cli(&format!("audit seal {flags}")).out,
        )
        .unwrap();
    }
    desk.cli("audit export --output second.jsonl").exits(0);
    let verify = |file, earlier| {
        desk.cli(&format!(
            "audit verify {file} --key {key} --extends {earlier}"
        ))
    };
    for earlier in ["first.jsonl", "seal.json", "pretty.json"] {
        assert!(
            verify("second.jsonl", earlier)
                .exits(0)
                .out
                .contains("It extends seal")
        );
    }
    assert!(
        verify("first.jsonl", "seal.json")
            .exits(1)
            .out
            .contains("earlier state")
    );
    verify("second.jsonl", "tools.yaml")
        .exits(2)
        .complains("holds no seal");
    assert_eq!(mode(&desk, "first.jsonl"), 0o600);
    desk.cli("audit export --output first.jsonl")
        .exits(2)
        .complains("there already");
}

#[test]
fn the_key_moves_out_of_the_store_while_a_server_runs() {
    let desk = Desk::new();
    let (token, old) = (desk.token("ann", "--scope audit"), key_of(&desk));
    let server = desk.serve();
    desk.cli(&refund("o-1005", "5")).exits(0);
    desk.cli("audit rotate --to .interlock/key.pem")
        .exits(2)
        .complains("store's folder");
    assert!(!desk.path(".interlock/key.pem").exists());
    desk.cli("audit rotate --to tools.yaml")
        .exits(2)
        .complains("PKCS#8");
    let seal = desk.cli("audit rotate --to key.pem --json").exits(0).json();
    assert_eq!(
        (text(&seal["key"]), mode(&desk, "key.pem")),
        (&*key_of(&desk), 0o600)
    );

    let mut from_afar = desk.command(&format!(
        "audit export --output e.jsonl --since 2020-01-01 --server {}",
        server.url
    ));
    assert!(
        from_afar
            .env("INTERLOCK_TOKEN", token)
            .status()
            .unwrap()
            .success()
    );
    let told = desk
        .cli(&format!("audit verify e.jsonl --key {old}"))
        .exits(0)
        .out;
    assert!(
        told.contains("1 run") && told.contains(text(&seal["key"])),
        "{told}"
    );
}

#[test]
fn a_slip_is_told_and_makes_no_store() {
    let desk = Desk::new();
    for line in ["audit key", "audit export", "audit seal"] {
        desk.cli(line).exits(2).complains("there is no store");
    }
    assert!(!desk.path(".interlock").exists());
    desk.cli("audit verify tools.yaml --key 12")
        .exits(2)
        .complains("64 hexadecimal");
    desk.cli("audit replay nothing.jsonl")
        .exits(2)
        .complains("nothing.jsonl");
    desk.cli("audit export --since yesterday")
        .exits(2)
        .complains("give a day");
    desk.cli(&refund("o-1005", "5")).exits(0);
    desk.cli("audit export --workflow refunds")
        .exits(0)
        .complains("no run fits");
}

#[test]
fn a_filter_is_no_way_round_an_earlier_seal() {
    let desk = Desk::new();
    desk.cli(&refund("o-1005", "5")).exits(0);
    desk.cli("audit export --since 1970-01-01 --output e.jsonl")
        .exits(0);
    let verify = format!(
        "audit verify e.jsonl --key {} --extends e.jsonl",
        key_of(&desk)
    );
    assert!(desk.cli(&verify).exits(1).out.contains("it is filtered"));
    let partly = desk.cli(&format!("{verify} --partly")).exits(0);
    assert!(partly.out.contains("in what was checked"));
}

#[test]
fn a_refused_rotation_leaves_no_file_that_could_pass_for_the_lost_key() {
    let desk = Desk::new();
    desk.cli("audit rotate --to key.pem").exits(0);
    fs::remove_file(desk.path("key.pem")).unwrap();
    desk.cli("audit rotate --to key.pem")
        .exits(2)
        .complains("--without-handover");
    assert!(!desk.path("key.pem").exists());
    desk.cli("audit rotate --to key.pem --without-handover")
        .exits(0);
}
