//! `audit erase` and `audit archive`, on the disk.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::SystemTime;

use interlock_core::Time;

use crate::desk::{Desk, approve, change_address, refund, text, wait_until};

fn holds(path: &Path, words: &str) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), words)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(words),
    }
}

fn archive_all() -> String {
    format!("audit archive --before {}", Time::from(SystemTime::now()))
}

/// Gives the command that verifies it.
fn export(desk: &Desk) -> String {
    fs::write(
        desk.path("all.jsonl"),
        desk.cli("audit export").exits(0).out,
    )
    .unwrap();
    let key = desk.cli("audit key").exits(0).out;
    format!("audit verify all.jsonl --key {}", key.trim())
}

#[test]
fn an_erasure_leaves_no_trace_on_the_disk_and_the_books_readable() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1001", "3 Quay Road")).exits(0);
    let line = format!("{} --key k --json", refund("o-1006", "250"));
    let held = desk.cli(&line).exits(4).json();
    let id = text(&held["id"]);
    desk.cli("audit erase c-100")
        .exits(2)
        .complains(id)
        .complains("runs cancel");
    desk.cli(&approve(&held)).exits(0);
    desk.cli("audit erase C-100")
        .exits(2)
        .complains("nothing of that customer");
    desk.cli("audit erase c-100 --dry-run").exits(0);
    assert!(holds(&desk.path(".interlock"), "Quay Road"));

    let erased = desk.cli("audit erase c-100 --as ann").exits(0);
    let shown = desk.cli(&format!("runs show {id}")).exits(0);
    let listed = desk.cli("runs list").exits(0);
    insta::assert_snapshot!(
        "erased",
        [erased, shown, listed].map(|it| it.steady()).join("\n")
    );
    for words in ["Quay Road", "c-100"] {
        assert!(!holds(&desk.path(".interlock"), words), "{words}");
    }
    for verb in ["history", "retry"] {
        desk.cli(&format!("runs {verb} {id}"))
            .exits(2)
            .complains("was erased");
    }
    assert_eq!(desk.cli(&line).exits(0).json()["id"], id);
    desk.cli(&export(&desk)).exits(0);
    desk.cli("audit replay all.jsonl").exits(0);
}

#[test]
fn a_server_archives_and_erases_and_the_archives_are_held_to_an_export() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1001", "3 Quay Road")).exits(0);
    desk.cli(&refund("o-2001", "5").replace("c-100", "c-200"))
        .exits(3);
    let _server = desk.serve();
    desk.cli("audit archive --before 2999-01-01")
        .exits(2)
        .complains("in the future");
    let counted = desk
        .cli(&format!("{} --dry-run --json", archive_all()))
        .exits(0);
    assert!(counted.json()["runs"] == 2 && !desk.path(".interlock/archive").exists());
    let moved = desk
        .cli(&format!("{} --json", archive_all()))
        .exits(0)
        .json();
    let name = text(&moved["archives"][0]);
    assert!(!holds(&desk.path(".interlock/journal"), "Quay Road"));
    let shown = desk.cli(&format!("runs show {}", text(&desk.runs()[0]["id"])));
    assert!(shown.exits(0).out.contains(name));
    desk.cli("audit export --subject c-100")
        .exits(0)
        .complains("1 archived run");

    let (file, verify) = (format!(".interlock/archive/{name}"), export(&desk));
    let alone = desk.cli(&verify.replace("all.jsonl", &file)).exits(0).out;
    assert!(
        alone.contains("2 runs") && !alone.contains("It is whole"),
        "{alone}"
    );
    desk.cli(&format!("audit replay {file}")).exits(0);
    let together = format!("{verify} --archives .interlock/archive");
    desk.cli(&together).exits(0);

    fs::rename(desk.path(&file), desk.path("away")).unwrap();
    desk.cli(&together).exits(1);
    desk.cli("audit erase c-100").exits(2).complains(name);
    fs::rename(desk.path("away"), desk.path(&file)).unwrap();
    desk.cli("audit erase c-100").exits(0);
    assert!(!holds(&desk.path(".interlock"), "Quay Road"));
    assert!(
        desk.cli(&together)
            .exits(1)
            .out
            .contains("a new export will fit")
    );
    export(&desk);
    desk.cli(&together).exits(0);
}

#[test]
fn a_piped_no_erases_nothing_and_a_silent_pipe_holds_nothing_up() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1001", "3 Quay Road")).exits(0);
    for answer in ["n\n", "no", "\n"] {
        desk.typing("audit erase c-100", answer)
            .exits(2)
            .complains("nothing was erased");
    }
    desk.typing("audit erase c-999", "y\n")
        .exits(2)
        .complains("nothing of that customer");
    let mut command = desk.command("audit erase c-100");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[test]
fn what_an_erasure_kept_is_still_told_once_it_is_archived() {
    let desk = Desk::new();
    desk.cli(&refund("o-1006", "5")).exits(0);
    let show = format!("runs show {}", text(&desk.only_run()["id"]));
    desk.cli("audit erase c-100").exits(0);
    desk.cli(&archive_all()).exits(0);
    let shown = desk.cli(&show).exits(0).out;
    assert!(
        shown.contains(".jsonl") && shown.contains("o-1006"),
        "{shown}"
    );
    desk.cli(&format!("{} --archives .interlock/archive", export(&desk)))
        .exits(0);
}

#[test]
fn the_rows_of_actions_are_short() {
    let desk = Desk::with_skills();
    let _server = desk.serve();
    desk.edit("workflows/refund.yaml", "version: 1.0.0", "version: 1.1.0");
    wait_until(|| desk.cli("actions").out.contains("loaded"));
    let rows = desk.cli("actions").exits(0).out;
    assert!(rows.lines().all(|row| row.len() < 130), "{rows}");
}
