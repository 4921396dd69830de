//! `test` and `runs save`.

use std::fs;

use insta::assert_snapshot;
use interlock_shop::{Action, Fault};
use serde_json::Value;

use crate::desk::{Desk, approve, change_address, refund, run, text};

const FILE: &str = "scenarios/refund.yaml";
const REJECTION: Fault = Fault::Status {
    code: 422,
    applied: false,
};

fn starter() -> Desk {
    let desk = Desk::empty();
    desk.cli("init").exits(0);
    desk.point_at_the_shop("interlock.yaml");
    desk
}

#[test]
fn the_starters_cases_pass_with_no_backend_and_no_store() {
    let desk = starter();
    assert_snapshot!("passing", desk.cli("test --fail-on-gaps").exits(0).out);
    assert!(desk.shop.requests().is_empty() && !desk.path(".interlock").exists());
}

#[test]
fn a_loosened_workflow_fails_its_cases_and_says_where() {
    let desk = starter();
    desk.edit("workflows/refund.yaml", "== 'completed'", "!= 'cancelled'");
    desk.edit(FILE, "o-1, amount: 250 }", "o-1, amount: 250.10 }");
    assert_snapshot!("failing", desk.cli("test").exits(1).out);
    let report = desk.cli("test --json").exits(1).json();
    assert_eq!(report["passed"], false);
    assert_eq!(report["cases"][2]["failures"][0]["what"], "reason.step");
    assert_eq!(report["coverage"][0]["gaps"][0]["step"], "completed");
}

#[test]
fn gaps_and_workflows_with_no_case_fail_only_on_request() {
    let desk = starter();
    let other = "name: other\nversion: 1.0.0\nsteps: [{ id: one, let: 1 }]";
    fs::write(desk.path("workflows/other.yaml"), other).unwrap();
    assert!(
        desk.cli("test")
            .exits(0)
            .out
            .contains("other 1.0.0: no case")
    );
    desk.cli("test --fail-on-gaps").exits(1);
    desk.cli("test --fail-on-gaps --workflow refund").exits(0);
    desk.edit(
        "workflows/refund.yaml",
        "  - id: covered",
        "  - { id: new, gate: input.amount < 900 }\n  - id: covered",
    );
    let said = desk.cli("test --fail-on-gaps --workflow refund").exits(1);
    assert!(
        said.out
            .contains("workflows/refund.yaml:27: `new` has no case in which the gate refuses")
    );
}

#[test]
fn filters_choose_cases_and_no_case_at_all_is_no_pass() {
    let desk = starter();
    fs::create_dir(desk.path("scenarios/more")).unwrap();
    fs::copy(desk.path(FILE), desk.path("scenarios/more/copy.yml")).unwrap();
    let count = |flags: &str| {
        let report = desk.cli(&format!("test --json {flags}")).exits(0).json();
        report["cases"].as_array().unwrap().len()
    };
    let filters = [
        "",
        FILE,
        "scenarios/more",
        "--name FINANCE",
        ". scenarios/more",
    ];
    assert_eq!(filters.map(count), [12, 6, 6, 4, 12]);
    desk.cli("test --name nothing")
        .exits(2)
        .complains("none of 12 cases");
    desk.cli("test --workflow nothing")
        .exits(2)
        .complains("no workflow `nothing`");
    desk.cli("test nothing.yaml")
        .exits(2)
        .complains("no file or folder nothing.yaml; to test one workflow, name it with --workflow");
    desk.cli("test --name finance --fail-on-gaps").exits(2);
    fs::remove_dir_all(desk.path("scenarios")).unwrap();
    desk.cli("test").exits(2).complains("there are no cases");
}

#[test]
fn a_broken_scenario_file_stops_the_tests_and_nothing_else() {
    let desk = starter();
    desk.edit(FILE, "approve: review", "approve: reveiw");
    fs::write(desk.path("scenarios/bytes.yaml"), [0xff, 0xfe]).unwrap();
    assert_snapshot!("broken", desk.cli("test").exits(2).err);
    let found = desk.cli("test --json").exits(2).json();
    assert_eq!(found["diagnostics"][1]["code"], "E080");
    desk.cli("check").exits(0);
    desk.cli(&refund("o-1005", "5")).exits(0);
    let token = desk.token("job", "--scope start");
    assert_eq!(
        desk.serve().refund(&token, "o-1005", 5)["status"],
        "completed"
    );
}

#[test]
fn runs_of_every_kind_are_saved_beside_a_server_and_their_cases_pass() {
    let desk = Desk::new();
    let start = |line: &str, code| desk.cli(&format!("{line} --json")).exits(code).json();
    let id = |run: &Value| text(&run["id"]).to_owned();
    start(&refund("o-1005", "5.10"), 0);
    start(&refund("o-2002", "5"), 3);
    start(&change_address("o-1001", "2 New Road"), 0);
    desk.cli(&approve(&start(&refund("o-1006", "250"), 4)))
        .exits(0);
    start(&refund("o-1006", "100"), 4);
    let withdrawn = start(&refund("o-1006", "101"), 4);
    desk.cli(&format!("runs cancel {}", id(&withdrawn)))
        .exits(1);

    let proposed = start(&format!("{} --proposed", refund("o-1005", "1")), 4);
    let digest = text(&proposed["confirmation"]["digest"]);
    desk.cli(&format!(
        "runs confirm {} --digest {digest} --as agent",
        id(&proposed)
    ))
    .exits(0);

    desk.shop.inject(Action::Cancel, REJECTION);
    start(&run("cancel-order", r#"{"order_id": "o-1001"}"#), 1);
    desk.shop.inject(Action::Refund, REJECTION);
    let failed = start(&refund("o-1005", "2"), 1);
    desk.cli(&format!("runs retry {}", id(&failed))).exits(0);
    (0..3).for_each(|_| desk.shop.inject(Action::Address, Fault::LoseReply));
    start(&change_address("o-1001", "3 New Road"), 5);
    let card = &start(&refund("o-1006", "102"), 4)["approvals"][0];
    let (card, digest) = (text(&card["id"]), text(&card["digest"]));
    let input = r#"--input '{"order_id": "o-1006", "amount": 50}'"#;
    let edit = format!("approvals edit {card} --digest {digest} {input} --as bo --role finance");
    desk.cli(&approve(&start(&edit, 4))).exits(0);
    desk.cli("pause --tool payment.refund").exits(0);
    start(&refund("o-1005", "3"), 4);

    let runs = desk.runs();
    let save = |run: &Value| {
        let said = desk.cli(&format!("runs save {}", id(run))).exits(0);
        assert!(said.out.contains("Read the file before you commit it"));
        let report = desk
            .paste(&format!("{} --json", said.hint("test")))
            .exits(0)
            .json();
        assert_eq!(report["cases"][0]["status"], run["status"]);
    };
    // A server would settle the doubt.
    let is_in_doubt = |run: &&Value| run["status"] == "in_doubt";
    runs.iter().filter(is_in_doubt).for_each(save);
    let _server = desk.serve();
    runs.iter().filter(|run| !is_in_doubt(run)).for_each(save);
    assert!(desk.cli("test").exits(0).out.contains("Passed: 12 cases"));
    let again = format!("runs save {}", id(&runs[0]));
    desk.cli(&again).exits(2).complains("it is there already");
    desk.cli("runs save 019b76da-a800-7c3e-9f2c-5d41e07a66b1")
        .exits(2)
        .complains("no run");
}

#[test]
fn a_saved_case_has_no_sensitive_value_and_a_run_that_is_gone_is_not_saved() {
    let desk = Desk::new();
    let done = desk.cli(&format!(
        "{} --json",
        change_address("o-1001", "2 New Road")
    ));
    let save = format!("runs save {}", text(&done.exits(0).json()["id"]));
    let said = desk.cli(&format!("{save} --out case.yaml")).exits(0);
    assert!(
        said.out.contains("real data: input.address.country"),
        "{}",
        said.out
    );
    let kept = said.out.lines().find(|line| line.contains("real data"));
    let mut kept = kept.unwrap().trim_end_matches('.').split(", ");
    assert!(
        kept.all(|field| field.ends_with(".country")),
        "{}",
        said.out
    );
    let saved = fs::read_to_string(desk.path("case.yaml")).unwrap();
    for real in ["New Road", "前台", "Salem", "97302", "c-100"] {
        assert!(!saved.contains(real), "{saved}");
    }
    desk.cli("test case.yaml").exits(0);
    let now = humantime::format_rfc3339_millis(std::time::SystemTime::now());
    desk.cli(&format!("audit archive --before {now}")).exits(0);
    desk.cli(&save).exits(2).complains("archive");

    let paid = desk
        .cli(&format!("{} --json", refund("o-1005", "5")))
        .exits(0)
        .json();
    desk.cli("audit erase c-100 --yes").exits(0);
    desk.cli(&format!("runs save {}", text(&paid["id"])))
        .exits(2)
        .complains("erased");
    assert!(!desk.path("scenarios").exists());
}
