//! `audit backtest`, on the shipped workflows.

use std::fs;

use crate::desk::{Desk, approve, change_address, refund, run};

const REFUND: &str = "workflows/refund.yaml";

/// The history of the example in docs/backtest.md.
fn refunds() -> Desk {
    let desk = Desk::new();
    desk.cli(&refund("o-1005", "12.50")).exits(0);
    desk.cli(&refund("o-1006", "120")).exits(0);
    desk.cli(&refund("o-1006", "60.25")).exits(0);
    desk.cli(&refund("o-1007", "20")).exits(3);
    desk
}

fn export(desk: &Desk) {
    desk.cli("audit export --output month.jsonl").exits(0);
    fs::remove_dir_all(desk.path(".interlock")).unwrap();
}

#[test]
fn unchanged_files_change_nothing_and_need_no_store() {
    let desk = refunds();
    desk.cli(&change_address("o-1001", "3 Quay Road")).exits(0);
    let cancel = run("cancel-order", r#"{"order_id":"o-1003"}"#) + " --json";
    desk.cli(&approve(&desk.cli(&cancel).exits(4).json()))
        .exits(0);
    desk.cli(&refund("o-1006", "300")).exits(4);
    export(&desk);
    let asked = desk.shop.requests().len();
    let piped = desk.paste("interlock audit backtest - --fail-on-change < month.jsonl");
    assert_eq!(
        piped.exits(0).out,
        "Played 7 runs. None would go otherwise.\n"
    );
    assert!(desk.shop.requests().len() == asked && !desk.path(".interlock").exists());
}

#[test]
fn edits_are_told_by_rule_with_their_money() {
    let desk = refunds();
    export(&desk);
    desk.edit(REFUND, "steps.amount > 200", "steps.amount > 100");
    desk.edit(REFUND, "max: 1000", "max: 160");
    desk.edit(REFUND, "duration('30d')", "duration('60d')");
    insta::assert_snapshot!(desk.cli("audit backtest month.jsonl").exits(0).steady());
    let found = desk
        .cli("audit backtest month.jsonl --json --fail-on-change")
        .exits(1)
        .json();
    let changes = found["changed"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(changes.map(|it| format!("{} {}", it["before"], it["after"]))),
        [
            r#""completed" "waiting""#,
            r#""completed" "refused""#,
            r#""refused" "unknown""#
        ]
    );
    assert_eq!(found["sums"][0]["before"]["sum"], 180.25);
}

#[test]
fn bad_input_gets_no_report() {
    let desk = refunds();
    export(&desk);
    let whole = fs::read_to_string(desk.path("month.jsonl")).unwrap();
    fs::write(desk.path("changed.jsonl"), whole.replace("60.25", "6.25")).unwrap();
    let refuses = |flags: &str, code, words| {
        let said = desk.cli(&format!("audit backtest {flags}"));
        assert_eq!(said.exits(code).complains(words).out, "");
    };
    refuses("changed.jsonl", 1, "changed.jsonl, line ");
    refuses("none.jsonl", 2, "cannot read none.jsonl");
    refuses("month.jsonl --sum amuont", 2, "takes `amuont`");
    refuses("month.jsonl --canary", 2, "no workflow has a canary");
    desk.edit(REFUND, "call: risk.order", "call: risk.nothing");
    refuses("month.jsonl", 2, "fails its check");
}

#[test]
fn a_check_fails_on_a_card_that_is_gone_and_on_an_empty_export() {
    let desk = Desk::new();
    let waiting = desk.cli(&(refund("o-1006", "300") + " --json"));
    desk.cli(&approve(&waiting.exits(4).json())).exits(0);
    desk.cli("audit export --workflow cancel-order --output none.jsonl")
        .exits(0);
    export(&desk);
    let said = desk.cli("audit backtest none.jsonl --fail-on-change");
    assert!(said.exits(1).out.contains("since no run was played"));
    desk.edit(REFUND, "steps.amount > 200", "steps.amount > 500");
    desk.edit("tools.yaml", "<= 200", "<= 500");
    let said = desk.cli("audit backtest month.jsonl --fail-on-change");
    insta::assert_snapshot!(said.exits(1).steady());
}

#[test]
fn a_cancellation_is_not_paid_past_rules_that_history_cannot_judge() {
    let desk = Desk::new();
    let cancel = run("cancel-order", r#"{"order_id":"o-1002"}"#) + " --json";
    let reject = approve(&desk.cli(&cancel).exits(4).json()).replace("approve", "reject");
    desk.cli(&reject).exits(3);
    export(&desk);
    desk.edit("workflows/cancel-order.yaml", "!= 'low'", "== 'high'");
    let found = desk
        .cli("audit backtest month.jsonl --json")
        .exits(0)
        .json();
    assert_eq!(found["changed"][0]["after"], "unknown");
    assert_eq!(found["sums"], serde_json::json!([]));
}
