//! `tools import`.

use std::fs;

use insta::assert_snapshot;

use crate::desk::{Desk, run};

/// A folder with the shop's OpenAPI document, and nothing else.
fn desk() -> Desk {
    let desk = Desk::empty();
    let fetch = async {
        reqwest::get(desk.shop.url() + "/openapi.yaml")
            .await?
            .text()
            .await
    };
    fs::write(desk.path("api.yaml"), desk.runtime.block_on(fetch).unwrap()).unwrap();
    desk
}

fn read(desk: &Desk, file: &str) -> String {
    fs::read_to_string(desk.path(file)).unwrap()
}

#[test]
fn a_draft_fails_the_check_until_its_writes_have_rules_and_then_works() {
    let desk = desk();
    let said = desk
        .typing("tools import -", &read(&desk, "api.yaml"))
        .exits(0);
    assert_snapshot!("draft", said.out);
    let (_, settings) = said.err.split_once("needs this:").unwrap();
    fs::write(desk.path("interlock.yaml"), settings).unwrap();
    fs::write(desk.path("tools.yaml"), &said.out).unwrap();
    let findings = desk.cli("check --json").exits(1).json();
    assert_eq!(findings["diagnostics"].as_array().unwrap().len(), 4);

    desk.edit(
        "tools.yaml",
        "effect: write",
        "effect: write\n  lock: all\n  requires: []",
    );
    fs::create_dir(desk.path("workflows")).unwrap();
    let workflow = "name: all\nversion: 1.0.0\noutput: ${{ steps.one.refunded }}\nsteps:
      - { id: all, call: list_orders }
      - { id: pay, call: refund_order, with: { order_id: &id '${{ steps.all.items[0].id }}', amount: 1.5 } }
      - { id: end, call: cancel_order, with: { order_id: o-1002 } }
      - { id: one, call: get_order, with: { order_id: *id } }";
    fs::write(desk.path("workflows/all.yaml"), workflow).unwrap();
    let done = desk
        .cli(&format!("{} --json", run("all", "{}")))
        .exits(0)
        .json();
    assert_eq!(
        (done["output"].as_f64(), desk.shop.ledger().len()),
        (Some(1.5), 2)
    );
}

#[test]
fn no_file_loses_what_it_held() {
    let desk = desk();
    desk.cli("tools import api.yaml --add")
        .exits(2)
        .complains("interlock init");
    assert!(!desk.path("tools.yaml").exists());
    desk.cli("init").exits(0);
    let mine = read(&desk, "tools.yaml");
    desk.cli("tools import api.yaml --out tools.yaml")
        .exits(2)
        .complains("there already");

    desk.cli("tools import api.yaml --add")
        .exits(2)
        .complains("add `--backend shop`");
    let added = desk
        .cli("tools import api.yaml --add --backend shop")
        .exits(0);
    assert!(
        added
            .err
            .contains("tools.yaml has it already, as `payment.refund`")
    );
    assert!(!added.err.contains("interlock.yaml needs"));
    let both = read(&desk, "tools.yaml");
    assert!(
        both.strip_prefix(&mine)
            .unwrap()
            .contains("\ncancel_order:\n")
    );
    desk.cli("tools import api.yaml --add --backend shop")
        .exits(2)
        .complains("nothing was written");
    assert_eq!(read(&desk, "tools.yaml"), both);

    desk.cli("tools import api.yaml --only getOrder --backend shop --out one.yaml")
        .exits(0);
    assert!(read(&desk, "one.yaml").starts_with("get_order:\n"));
}

#[test]
fn operations_are_listed_and_mistakes_are_named() {
    let desk = desk();
    assert_snapshot!(
        "list",
        desk.cli("tools import api.yaml --list").exits(0).out
    );
    desk.cli("init").exits(0);
    for (arguments, words) in [
        ("api.yaml --only refund", "--list shows what there is"),
        ("gone.yaml", "cannot read gone.yaml"),
        ("http://localhost/api.yaml", "nothing is fetched"),
        ("--mcp bank", "interlock.yaml lacks it"),
        ("api.yaml --mcp bank", "cannot be used with"),
    ] {
        desk.cli(&format!("tools import {arguments}"))
            .exits(2)
            .complains(words);
    }
}

#[test]
fn our_own_api_can_be_imported() {
    let document = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schemas/openapi.json");
    let draft = Desk::empty()
        .cli(&format!("tools import '{document}' --json"))
        .exits(0)
        .json();
    let operations = draft["operations"].as_array().unwrap();
    let start = operations
        .iter()
        .find(|it| it["origin"] == "POST /v1/runs")
        .unwrap();
    assert_eq!(
        (start["effect"].as_str(), start["left_out"].as_str()),
        (Some("write"), None)
    );
    for words in ["would fail the check", "counts as a write"] {
        assert!(!draft.to_string().contains(words), "{words}");
    }
}
