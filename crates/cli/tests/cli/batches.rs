//! `run --batch`.

use std::fs;
use std::time::Duration;

use interlock_shop::{Action, Fault};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::desk::{Desk, Said, text, wait_until};

const RUN: &str = "run refund --batch night.csv";

/// Each row is `KEY,ORDER,AMOUNT`, for the customer c-100.
pub fn write_rows(desk: &Desk, rows: &[impl AsRef<str>]) {
    let rows = String::from_iter(rows.iter().map(|row| format!("c-100,{}\n", row.as_ref())));
    fs::write(
        desk.path("night.csv"),
        format!("subject,key,order_id,amount\n{rows}"),
    )
    .unwrap();
}

fn small_refunds(desk: &Desk, count: usize) {
    write_rows(
        desk,
        &Vec::from_iter((0..count).map(|key| format!("k{key},o-1006,1"))),
    );
}

fn statuses(said: &Said) -> String {
    Vec::from_iter(said.items().iter().map(|it| text(&it["status"]))).join(" ")
}

#[test]
fn a_rerun_by_anyone_of_a_resorted_and_longer_file_pays_only_the_new_rows() {
    let desk = Desk::new();
    write_rows(&desk, &["a,o-1005,10.50", "b,o-9999,1", "c,o-1006,2"]);
    desk.cli(&format!("{RUN} --as ann --out done.csv")).exits(3);
    let results = fs::read_to_string(desk.path("done.csv")).unwrap();
    let lines = Vec::from_iter(results.lines());
    assert!(lines[1].starts_with("2,a,c-100,completed,no,") && lines[1].contains(",10.50"));
    assert!(lines[2].starts_with("3,b,c-100,refused,no,"), "{results}");

    write_rows(&desk, &["c,o-1006,2.00", "d,o-1006,3", "a,o-1005,10.5"]);
    let _server = desk.serve();
    let again = desk.cli(&format!("{RUN} --as bob --json")).exits(0).items();
    assert_eq!(
        Vec::from_iter(again.iter().map(|it| &it["earlier"])),
        [true, false, true]
    );
    assert_eq!(desk.done(Action::Refund), 3);
    desk.cli(&format!("{RUN} --out done.csv")).exits(0);
    assert_eq!(desk.cli("runs list --batch night --json").items().len(), 4);
    assert!(desk.cli("runs list --batch day --json").items().is_empty());
}

#[test]
fn a_row_that_was_run_by_itself_is_known_to_all_once_its_caller_has_run_the_batch() {
    let desk = Desk::new();
    let input = r#"'{"order_id": "o-1006", "amount": 2}'"#;
    desk.cli(&format!(
        "run refund --subject c-100 --input {input} --key t-07 --as ann"
    ))
    .exits(0);
    write_rows(&desk, &["t-07,o-1006,2"]);
    for caller in ["ann", "bob"] {
        let rows = desk
            .cli(&format!("{RUN} --as {caller} --json"))
            .exits(0)
            .items();
        assert_eq!(rows[0]["earlier"], true);
    }
    write_rows(&desk, &["T-7,o-1006,2"]);
    (desk
        .cli(RUN)
        .exits(2)
        .complains("row 2, column `key`: run "))
    .complains("other capitals");
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn results_outlast_a_dry_run_and_a_faulty_file() {
    let desk = Desk::new();
    small_refunds(&desk, 1);
    let run = format!("{RUN} --out done.csv");
    desk.cli(&run).exits(0);
    let results = fs::read(desk.path("done.csv")).unwrap();
    (desk.cli(&format!("{run} --dry-run")).exits(2)).complains("a dry run replaces no file");
    write_rows(&desk, &["a,o-1006,some"]);
    desk.cli(&run)
        .exits(2)
        .complains("done.csv is from an earlier go");
    assert_eq!(fs::read(desk.path("done.csv")).unwrap(), results);
}

#[test]
fn one_fault_keeps_every_row_from_starting_and_all_are_told_from_afar_too() {
    let desk = Desk::new();
    let [job, other] = ["job", "other"].map(|name| desk.token(name, "--scope start"));
    let server = desk.serve();
    let run = format!("run refund --batch {}", desk.path("night.csv").display());
    write_rows(&desk, &["a,o-1005,1"]);
    server.remotely(&job, &run).exits(0);
    (server.remotely(&other, &run).exits(2)).complains("row 2, column `key`: another caller");

    write_rows(
        &desk,
        &[
            "ok,o-1006,1",
            "a,o-1005,2",
            "b,o-1005,\"1,234\"",
            "c,o-1005,-1",
            "ok,o-1006,1",
        ],
    );
    (server
        .remotely(&job, &run)
        .exits(2)
        .complains("has 4 faults"))
    .complains("row 3, column `key`: the key belongs to run")
    .complains("row 4, column `amount`: `1,234` could be")
    .complains("row 5, column `amount`: `amount` must be")
    .complains("row 6, column `key`: it has the key of row 2");
    assert_eq!(desk.runs().len(), 1);
}

#[test]
fn it_stops_after_its_failures_and_goes_on_when_run_again() {
    let desk = Desk::new();
    small_refunds(&desk, 4);
    (0..2).for_each(|_| {
        desk.shop.inject(
            Action::Query,
            Fault::Status {
                code: 401,
                applied: false,
            },
        )
    });
    let line = format!("{RUN} --concurrency 1 --max-failures 2 --json");
    let stopped = desk.cli(&line).exits(1).complains("after 2 failures");
    assert_eq!(statuses(&stopped), "failed failed not_started not_started");
    assert_eq!(
        statuses(&desk.cli(&line).exits(1)),
        "failed failed completed completed"
    );
    desk.cli(&format!("{line} --retry")).exits(0);
    assert_eq!(desk.done(Action::Refund), 4);
}

#[test]
fn ctrl_c_hears_out_the_rows_under_way_and_starts_no_more() {
    let desk = Desk::new();
    small_refunds(&desk, 3);
    desk.shop
        .inject(Action::Refund, Fault::Delay(Duration::from_secs(3)));
    let child = desk
        .command(&format!("{RUN} --concurrency 1 --json"))
        .spawn()
        .unwrap();
    wait_until(|| desk.asked(Action::Refund) == 1);
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    let stopped = Said::from(child.wait_with_output().unwrap()).exits(1);
    assert_eq!(statuses(&stopped), "completed not_started not_started");
    desk.cli(RUN).exits(0);
    assert_eq!(desk.done(Action::Refund), 3);
}

#[test]
fn rows_that_a_busy_server_turns_away_are_sent_again() {
    let desk = Desk::new();
    desk.edit(
        "interlock.yaml",
        "backends:",
        "server: { max_live_runs: 1 }\nbackends:",
    );
    small_refunds(&desk, 6);
    let _server = desk.serve();
    desk.cli(&format!("{RUN} --max-failures 1")).exits(0);
    assert_eq!(desk.done(Action::Refund), 6);
}

#[test]
fn results_replace_no_other_file_and_a_dry_run_writes_nothing() {
    let desk = Desk::new();
    small_refunds(&desk, 2);
    desk.cli(&format!("{RUN} --out ./night.csv"))
        .exits(2)
        .complains("the batch's own file");
    desk.cli(&format!("{RUN} --out tools.yaml"))
        .exits(2)
        .complains("not a file of results");
    let dry = desk.cli(&format!("{RUN} --dry-run")).exits(0);
    assert_eq!(
        dry.out.matches("payment.refund {").count(),
        2,
        "{}",
        dry.out
    );
    assert_eq!(dry.out.matches(",would_be_completed,").count(), 2);
    assert!(desk.shop.ledger().is_empty() && !desk.path(".interlock").exists());
}

#[test]
fn results_mask_what_is_sensitive_also_in_a_key() {
    let desk = Desk::new();
    let file = "subject,order_id,address.recipient,address.street,address.city,address.region,address.postal_code,address.country
c-100,o-1001,Front desk,3 Quay Road,Salem,OR,97302,US";
    fs::write(desk.path("night.csv"), file).unwrap();
    for flags in ["--dry-run", "--dry-run --json", "--json", "--json", ""] {
        let said = desk.cli(&format!(
            "run address-update --batch night.csv --key 'to {{address.street}}' {flags}"
        ));
        assert!(
            said.out.contains("to [masked]") && !said.out.contains("Quay"),
            "{said:?}"
        );
    }
    assert_eq!(desk.runs().len(), 1);
}
