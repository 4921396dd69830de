//! Cards and votes, without a terminal.

use std::fs;

use insta::assert_snapshot;
use interlock_shop::Action;
use serde_json::{Value, json};

use crate::desk::{Desk, approve, change_address, refund, text, wait_until};

#[test]
fn a_waiting_run_prints_its_card_and_a_command_that_approves_it() {
    let desk = Desk::new();
    let said = desk.cli(&change_address("o-1002", "青竹路 18 号")).exits(4);
    assert_snapshot!("waiting", said.steady());
    assert_snapshot!("approvals_list", desk.cli("approvals list").steady());
    assert_eq!(desk.done(Action::Address), 0);
    let approve = format!("{} --comment 'rang them'", said.hint("approve "));
    desk.paste(&approve).exits(0);
    assert_eq!(desk.done(Action::Address), 1);
    let show = format!("runs show {}", text(&desk.only_run()["id"]));
    assert_snapshot!("approved_timeline", desk.cli(&show).steady());
    desk.paste(said.hint("reject "))
        .exits(2)
        .complains("no longer open");
}

#[test]
fn offered_commands_carry_awkward_folders_and_names() {
    let desk = Desk::new();
    let folders = r#"--project ./ --store="-it's a \$tore; 店""#;
    desk.cli(&format!("{} {folders}", refund("o-1006", "250")))
        .exits(4);
    let list = desk.cli(&format!(r#"{folders} approvals list"#));
    let card = desk.paste(&format!(r#"{} --as "O'Neil (night)""#, list.hint("show")));
    let reject = card.hint("reject ");
    assert!(
        reject.contains("--project ./ ") && reject.contains("Neil"),
        "{reject}"
    );
    desk.paste(reject).exits(3);
    assert!(!desk.path(".interlock").exists());
}

#[test]
fn a_vote_that_does_not_count_exits_2_and_says_why() {
    let desk = Desk::new();
    let run = desk
        .cli(&format!("{} --json", refund("o-1006", "250")))
        .json();
    let card = &run["approvals"][0];
    let (id, digest) = (text(&card["id"]), text(&card["digest"]));
    let stale = "0".repeat(64);
    for (flags, words) in [
        ("--role finance".to_owned(), "--digest is needed"),
        (format!("--digest {digest}"), "--role"),
        (
            format!("--digest {digest} --role finance --as agent"),
            "--as",
        ),
        (
            format!("--digest {stale} --role finance"),
            "look at the card again",
        ),
        (
            "--digest 9f2c --role finance".to_owned(),
            "64 hexadecimal digits",
        ),
    ] {
        desk.cli(&format!("approvals approve {id} {flags}"))
            .exits(2)
            .complains(words);
    }
    assert_eq!(desk.done(Action::Refund), 0);
    let vote = format!("--role finance approvals --role a approve {id} --digest {digest} --role b");
    desk.cli(&vote).exits(0);
}

#[test]
fn a_broken_workflow_stops_new_runs_but_not_votes() {
    let desk = Desk::new();
    let said = desk.cli(&refund("o-1006", "250")).exits(4);
    fs::write(desk.path("workflows/refund.yaml"), "steps: [").unwrap();
    desk.cli(&refund("o-1005", "5"))
        .exits(2)
        .complains("workflows/refund.yaml");
    desk.cli("resume").exits(0);
    desk.paste(said.hint("approve ")).exits(0);
}

#[test]
fn the_card_that_expires_first_is_listed_first() {
    let desk = Desk::new();
    desk.cli(&refund("o-1006", "250")).exits(4);
    desk.cli(&change_address("o-1002", "3 Quay Road")).exits(4);
    let cards = desk.cli("approvals list --json").items();
    let roles = Vec::from_iter(cards.iter().map(|card| text(&card["role"])));
    assert_eq!(roles, ["support", "finance"]);
}

/// A run whose card expired while no process was there to see it.
fn overdue() -> (Desk, Value) {
    let desk = Desk::new();
    desk.edit("workflows/refund.yaml", "expires: 72h", "expires: 1s");
    let asked = desk
        .cli(&format!("{} --json", refund("o-1006", "250")))
        .exits(4)
        .json();
    wait_until(|| desk.cli("approvals list --json").items().is_empty());
    assert_eq!(desk.only_run()["status"], "waiting");
    (desk, asked)
}

#[test]
fn a_passed_deadline_is_shown_with_the_command_that_fires_it() {
    let (desk, _) = overdue();
    let shown = desk.cli(&format!("runs show {}", text(&desk.only_run()["id"])));
    assert!(shown.out.contains("deadline passed"), "{}", shown.out);
    assert_eq!(shown.hints(), ["interlock resume"]);
    desk.paste(shown.hint("resume")).exits(0);
    assert_eq!(desk.only_run()["reason"]["kind"], "expired");
}

#[test]
fn a_new_run_fires_passed_deadlines_and_a_dry_run_does_not() {
    let (desk, _) = overdue();
    desk.cli(&format!("{} --dry-run", refund("o-1005", "5")))
        .exits(0);
    assert_eq!(desk.only_run()["status"], "waiting");
    desk.cli(&refund("o-1005", "5")).exits(0);
    assert_eq!(desk.runs()[0]["reason"]["kind"], "expired");
}

#[test]
fn a_late_vote_prints_the_run_as_it_ended() {
    let (desk, asked) = overdue();
    assert_eq!(desk.only_run()["approvals"], json!([]));
    let vote = approve(&asked);
    let said = desk
        .cli(&format!("{vote} --json"))
        .exits(2)
        .complains("expired");
    assert_eq!(said.json()["status"], "refused");
}
