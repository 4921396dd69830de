//! Tokens, pauses and versions at the command line.

use std::fs;

use interlock_shop::Action;
use serde_json::json;

use crate::desk::{Desk, approve, refund, text, wait_until};

#[test]
fn tokens_are_listed_without_their_secrets_and_revoked() {
    let desk = Desk::new();
    desk.cli("token create job").exits(2).complains("--scope");
    let first = desk.token("job", "--scope start --workflow refund --expires 90d");
    desk.token("job", "--scope start");
    desk.token("ann", "--scope operate --role support --role finance");
    let listed = desk.cli("token list").exits(0);
    assert!(!listed.out.contains(&first));
    insta::assert_snapshot!("tokens", listed.steady());
    assert_eq!(
        desk.cli("token revoke job --json").json(),
        json!({"ended": 2})
    );
    desk.cli("token revoke --id 1")
        .exits(2)
        .complains("token list");
    assert_eq!(desk.cli("token list --json").items().len(), 1);
}

#[test]
fn no_token_is_made_outside_a_project() {
    let desk = Desk::empty();
    desk.cli("token create job --scope start")
        .exits(2)
        .complains("not a project folder");
    assert!(!desk.path(".interlock").exists());
}

#[test]
fn a_pause_needs_a_store_and_holds_its_write_until_it_is_ended() {
    for flag in [
        "--tool payment.refund",
        "--workflow refund",
        "--caller Agent",
    ] {
        let desk = Desk::new();
        let pause = format!("pause {flag} --comment 'paying twice'");
        desk.cli(&pause).exits(2).complains("nothing was done");
        desk.cli(&format!("{pause} --store typo")).exits(2);
        desk.cli(&refund("o-1007", "5")).exits(3);
        desk.cli(&pause).exits(0).complains("no server holds");
        let held = desk.cli(&refund("o-1005", "5")).exits(4);
        assert!(desk.cli("pauses").out.contains("paying twice"));
        desk.cli("resume").exits(0);
        assert_eq!(desk.asked(Action::Refund), 0);
        let unpaused = desk.paste(held.hint("unpause")).exits(0);
        desk.paste(unpaused.hint("resume")).exits(0);
        assert_eq!(desk.done(Action::Refund), 1);
    }
}

#[test]
fn a_mistyped_pause_is_refused_and_a_server_goes_on_by_itself_after_one() {
    let desk = Desk::new();
    let _server = desk.serve();
    desk.cli("pause --tool payment.refnud")
        .exits(2)
        .complains("payment.refund");
    desk.cli("unpause --workflow refund")
        .exits(2)
        .complains("is not paused");
    desk.cli("pause --caller agnet")
        .exits(0)
        .complains("check its name");
    desk.cli("unpause --caller agnet").exits(0);
    let paused = desk.cli("pause --workflow refund").exits(0);
    desk.cli(&refund("o-1005", "5")).exits(4);
    assert!(
        desk.paste(paused.hint("unpause"))
            .exits(0)
            .hints()
            .is_empty()
    );
    wait_until(|| desk.done(Action::Refund) == 1);
}

#[test]
fn a_version_is_rolled_back_and_its_runs_cancelled() {
    let desk = Desk::new();
    let start = |amount| {
        desk.cli(&format!("{} --json", refund("o-1006", amount)))
            .json()
    };
    let old = start("250");
    fs::copy(
        desk.path("workflows/refund.yaml"),
        desk.path("workflows/refund-2.yaml"),
    )
    .unwrap();
    desk.edit(
        "workflows/refund-2.yaml",
        "version: 1.0.0",
        "version: 2.0.0",
    );
    desk.edit(
        "interlock.yaml",
        "backends:",
        "versions: {refund: {stable: 2.0.0}}\nbackends:",
    );
    assert_eq!(start("251")["version"], "2.0.0");

    let rolled_back = desk.cli("workflows rollback refund").exits(0);
    assert_eq!(start("252")["version"], "1.0.0");
    insta::assert_snapshot!("versions", desk.cli("workflows list").out);
    assert_eq!(
        desk.paste(rolled_back.hint("runs cancel")).exits(0).out,
        "Cancelled 1 run.\n"
    );
    let statuses = desk.runs().into_iter().map(|run| run["status"].clone());
    assert_eq!(
        Vec::from_iter(statuses),
        ["waiting", "cancelled", "waiting"]
    );
    desk.cli(&approve(&old)).exits(0);
    desk.paste(rolled_back.hint("restore")).exits(0);
    assert_eq!(start("1")["version"], "2.0.0");
    let newest = desk.cli("runs list --workflow refund --version 1.0.0 --newest --limit 1 --json");
    assert_eq!(
        newest.json()[0]["approvals"][0]["writes"][0]["args"]["amount"],
        252
    );
}

#[test]
fn a_card_is_claimed_and_edited_and_then_needs_somebody_else() {
    let desk = Desk::new();
    let held = desk
        .cli(&format!("{} --json", refund("o-1006", "250")))
        .json();
    let id = text(&held["approvals"][0]["id"]);
    let claimed = desk.cli(&format!("approvals claim {id} --as desk --role finance"));
    assert!(claimed.exits(0).out.contains("claimed    by desk"));
    let edit = approve(&held).replace("approve", "edit");
    let edited = desk
        .cli(&format!(
            r#"{edit} --input '{{"order_id":"o-1006","amount":210}}'"#
        ))
        .exits(4);
    assert!(edited.out.contains("edited by  desk"), "{}", edited.out);
    let vote = edited.hint("approvals approve");
    desk.paste(&vote.replace("APPROVER_NAME", "desk"))
        .exits(2)
        .complains("edited it");
    desk.paste(&vote.replace("APPROVER_NAME", "bob")).exits(0);
    assert_eq!(desk.shop.order("o-1006").unwrap().refunded, 210.into());
}
