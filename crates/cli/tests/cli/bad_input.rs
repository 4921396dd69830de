//! Input and paths that are wrong, and input as people really save it.

use std::fs::{self, File};

use crate::desk::{Desk, Said, refund};

const FROM_FILE: &str = "run refund --subject c-100 --json --input";

#[test]
fn bad_input_names_its_cause_and_makes_no_run() {
    let desk = Desk::new();
    let with = |field: &str| format!(r#"{{"order_id": "o-1005", {field}}}"#).into_bytes();
    let utf16 = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes);
    for (bytes, words) in [
        (
            with(&format!(r#""note": "{}""#, "x".repeat(5 << 20))),
            "`note`",
        ),
        (
            with(&format!(r#""deep": {}{}"#, "[".repeat(64), "]".repeat(64))),
            "`deep` is nested",
        ),
        (with(r#""amonut": 5"#), "`amonut`"),
        (with(r#""amount": "5""#), "`amount`"),
        (
            with(r#""amount": 5, "amount": 50"#),
            "`amount` is given twice",
        ),
        (with(r#""amount": 5,"#), "line 1 column"),
        (b"[]".to_vec(), "object"),
        (b"```json\n{}\n```".to_vec(), "code fences"),
        (Vec::new(), "it is empty"),
        (utf16.collect(), "save it as UTF-8"),
    ] {
        fs::write(desk.path("in.json"), bytes).unwrap();
        let said = desk
            .cli(&format!("{FROM_FILE} in.json"))
            .exits(2)
            .complains(words);
        assert!(said.out.is_empty() && said.err.len() < 500, "{said:?}");
    }
    desk.cli(&format!("{FROM_FILE} typo.json"))
        .exits(2)
        .complains("typo.json cannot be read");
    desk.cli("run refnud --subject c-100")
        .exits(2)
        .complains("invoice-update, refund");
    assert!(desk.runs().is_empty() && desk.shop.requests().is_empty());
}

#[test]
fn endless_input_is_refused() {
    let said = Desk::new().cli(&format!("{FROM_FILE} /dev/zero"));
    said.exits(2).complains("larger than the limit of 1 MiB");
}

#[test]
fn input_saved_on_windows_reads_the_same_from_a_file_and_from_standard_input() {
    let desk = Desk::new();
    let saved = "\u{feff}{\r\n\t\"order_id\": \"o-1005\",\r\n\t\"amount\": 1.25\r\n}\r\n";
    fs::write(desk.path("in.json"), saved).unwrap();
    for source in ["in.json", "-"] {
        let mut command = desk.command(&format!("{FROM_FILE} {source}"));
        command.stdin(File::open(desk.path("in.json")).unwrap());
        let said = Said::from(command.output().unwrap()).exits(0);
        assert_eq!(said.json()["output"]["amount"], 1.25);
    }
}

#[test]
fn a_database_url_is_never_repeated_with_its_password() {
    let desk = Desk::new();
    let nobody_listens = desk.path("sockets");
    let url = format!(
        "postgres://admin:hunter2@/runs?host={}",
        nobody_listens.display()
    );
    let from_env = |line: &str| {
        Said::from(
            desk.command(line)
                .env("INTERLOCK_STORE", &url)
                .output()
                .unwrap(),
        )
    };
    let with = |store: &str| desk.cli(&format!("{} --store {store}", refund("o-1005", "5")));
    for (said, exit, complaint) in [
        (with(&url), 1, "postgres://admin@/runs?host="),
        (from_env("runs list"), 1, "cannot connect"),
        (from_env("store backup monday"), 2, "pg_dump"),
        (from_env("store restore monday"), 2, "pg_restore"),
        (
            with("postgres://admin:hunter2"),
            2,
            "a port is not a number",
        ),
        (with("postgres:/admin:hunter2@db"), 2, "must begin with"),
        (with("mysql://admin:hunter2@db"), 2, "must begin with"),
        (with("password=hunter2"), 2, "must begin with"),
        (desk.cli(&format!("store backup {url}")), 2, "store copy"),
        (desk.cli(&format!("runs list {url}")), 2, "unexpected"),
    ] {
        assert!(
            !said
                .exits(exit)
                .complains(complaint)
                .err
                .contains("hunter2")
        );
    }
    assert!(!from_env("--help").exits(0).out.contains("hunter2"));
    assert!(!desk.path("postgres:").exists());
}

#[test]
fn looking_makes_no_store_and_a_mistyped_path_is_not_an_empty_list() {
    let desk = Desk::new();
    desk.cli("resume").exits(0);
    fs::write(desk.path("tools.yaml"), "{").unwrap();
    for list in ["runs list --json", "approvals list --json"] {
        assert_eq!(desk.cli(list).exits(0).out, "[]\n");
        for (flag, words) in [
            ("--project typo", "typo is not a project folder"),
            ("--project workflows", "workflows is not a project folder"),
            ("--store typo", "no store at typo"),
            ("--store workflows", "not an Interlock store"),
            ("--store tools.yaml", "is a file"),
        ] {
            assert_eq!(
                desk.cli(&format!("{list} {flag}"))
                    .exits(2)
                    .complains(words)
                    .out,
                ""
            );
        }
    }
    assert!(!desk.path(".interlock").exists() && !desk.path("typo").exists());
}

#[test]
fn an_unknown_or_malformed_id_is_bad_usage() {
    let desk = Desk::new();
    let id = "019b76da-a800-7c3e-9f2c-5d41e07a66b1";
    for verb in ["runs show", "runs history", "runs retry", "approvals show"] {
        desk.cli(&format!("{verb} {id}"))
            .exits(2)
            .complains("this store has no");
        desk.cli(&format!("{verb} 7"))
            .exits(2)
            .complains("not an id");
    }
}
