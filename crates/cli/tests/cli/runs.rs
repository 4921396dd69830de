//! Starting runs, and looking at them.

use insta::assert_snapshot;
use interlock_shop::{Action, Fault};
use nix::unistd::{Uid, User};

use crate::desk::{Desk, Said, change_address, refund, run, text};

#[test]
fn a_completed_run_prints_its_output_and_later_its_timeline() {
    let desk = Desk::new();
    desk.shop.inject(
        Action::Refund,
        Fault::Status {
            code: 502,
            applied: true,
        },
    );
    let said = desk.cli(&refund("o-1005", "12.50")).exits(0);
    assert_eq!(said.err, "");
    assert_snapshot!("completed", said.steady());
    let show = format!("runs show {}", text(&desk.only_run()["id"]));
    assert_snapshot!("completed_timeline", desk.cli(&show).exits(0).steady());
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn a_refusal_exits_3_and_only_the_timeline_names_the_rule() {
    let desk = Desk::new();
    let said = desk.cli(&refund("o-2002", "5")).exits(3);
    assert_snapshot!("refused", said.steady());
    let show = format!("runs show {}", text(&desk.only_run()["id"]));
    assert_snapshot!("refused_timeline", desk.cli(&show).exits(0).steady());
}

#[test]
fn json_keeps_every_digit_of_an_amount() {
    let desk = Desk::new();
    let amount = "250.000000000000000000";
    let said = desk.cli(&format!("--json {}", refund("o-1006", amount)));
    let id = said.json()["id"].clone();
    let history = desk.cli(&format!("runs history {} --json", text(&id)));
    assert_eq!(history.items()[0]["kind"], "start");
    let lists = ["runs list --json", "approvals --json list"].map(|line| desk.cli(line));
    for said in lists.into_iter().chain([said, history]) {
        assert!(said.out.contains(amount), "{said:?}");
    }
}

#[test]
fn the_same_key_gives_the_same_run_and_other_input_is_an_error() {
    let desk = Desk::new();
    let keyed = |amount| desk.cli(&format!("{} --key k --json", refund("o-1005", amount)));
    assert_eq!(keyed("5").exits(0).json(), keyed("5").exits(0).json());
    assert_eq!(keyed("6").exits(2).complains("its own key").out, "");
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn a_dry_run_lists_its_writes_and_leaves_no_trace() {
    let desk = Desk::new();
    let dry = |line: String| desk.cli(&format!("{line} --dry-run"));
    let cancel = dry(run("cancel-order", r#"{"order_id":"o-1001"}"#));
    assert_snapshot!("dry_run", cancel.exits(0).steady());
    let held = dry(change_address("o-1002", "3 Quay Road"));
    assert_snapshot!("dry_run_that_waits", held.exits(4).steady());
    dry(refund("o-2002", "5")).exits(3);
    assert_eq!(desk.shop.ledger(), []);
    assert!(!desk.path(".interlock").exists());
}

#[test]
fn a_list_is_filtered_and_limited() {
    let desk = Desk::new();
    desk.cli(&refund("o-1005", "5")).exits(0);
    desk.cli(&refund("o-2002", "5")).exits(3);
    desk.cli(&refund("o-1006", "250")).exits(4);
    assert_snapshot!("list", desk.cli("runs list").steady());
    let statuses = |flags: &str| {
        let runs = desk.cli(&format!("runs list --json {flags}")).items();
        Vec::from_iter(runs.iter().map(|run| text(&run["status"]).to_owned()))
    };
    assert_eq!(statuses("--status waiting"), ["waiting"]);
    assert_eq!(statuses("--limit 2"), ["completed", "refused"]);
    assert!(statuses("--attention").is_empty());
    desk.cli("runs list --status done")
        .exits(2)
        .complains("in_doubt");
}

#[test]
fn a_long_workflow_name_keeps_the_columns_of_a_list_in_line() {
    let (desk, long) = (Desk::new(), "refund-part-or-all-of-an-order");
    desk.edit(
        "workflows/refund.yaml",
        "name: refund",
        &format!("name: {long}"),
    );
    desk.cli(&run("cancel-order", r#"{"order_id":"o-1001"}"#))
        .exits(0);
    desk.cli(&run(long, r#"{"order_id":"o-1005"}"#)).exits(0);
    let list = desk.cli("runs list").out;
    let last_column = Vec::from_iter(list.lines().map(|line| line.rfind(' ')));
    assert_eq!(last_column, [last_column[0]; 3], "{list}");
}

#[test]
fn the_journal_notes_the_real_system_user_whatever_the_environment_says() {
    let desk = Desk::new();
    let mut command = desk.command(&refund("o-1005", "5"));
    let forged = command.envs([("USER", "forged"), ("LOGNAME", "forged")]);
    assert!(forged.output().unwrap().status.success());
    let history = format!("runs history {} --json", text(&desk.only_run()["id"]));
    let events = desk.cli(&history).json();
    let actor = &events[0]["event"]["heard"]["start"]["caller"]["actor"];
    let uid = Uid::current();
    let user = User::from_uid(uid).unwrap();
    assert_eq!(actor["name"], "agent");
    assert_eq!(
        actor["asserted_by"],
        user.map_or(format!("uid:{uid}"), |user| user.name)
    );
}

#[test]
fn logs_go_to_standard_error_and_hold_no_address() {
    let desk = Desk::new();
    let mut command = desk.command(&format!("{} --json", refund("o-1005", "5")));
    let said = Said::from(command.env("INTERLOCK_LOG", "trace").output().unwrap());
    assert_eq!(said.json()["status"], "completed");
    let said = said.complains("write landed");
    assert!(!said.err.contains("127.0.0.1"), "{}", said.err);
}
