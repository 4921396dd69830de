//! A proposed run, at the command line and over the API.

use insta::assert_snapshot;
use interlock_shop::Action;
use serde_json::json;

use crate::desk::{Desk, refund, text};
use crate::served::new_refund;

fn propose() -> String {
    format!("{} --proposed", refund("o-1005", "12.50"))
}

#[test]
fn it_prints_what_waits_and_the_commands_that_answer() {
    let desk = Desk::new();
    let dry = desk.cli(&format!("{} --dry-run", propose())).exits(4).out;
    assert!(
        dry.contains("ask the customer") && dry.contains("payment.refund"),
        "{dry}"
    );
    let said = desk.cli(&propose()).exits(4);
    assert_snapshot!("asked", said.steady());
    let run = desk.only_run();
    let (id, digest) = (text(&run["id"]), text(&run["confirmation"]["digest"]));
    let other = desk.cli(&format!("runs confirm {id} --digest {digest} --as ann"));
    let other = other.exits(2).complains("only the caller").out;
    assert!(!other.contains("--digest"), "{other}");
    desk.cli(&format!("runs confirm {id}"))
        .exits(2)
        .complains("--digest is needed");
    assert_eq!(desk.done(Action::Refund), 0);

    desk.paste(said.hints()[0]).exits(0);
    desk.paste(said.hint("--decline"))
        .exits(2)
        .complains("not waiting");
    assert_eq!(desk.done(Action::Refund), 1);
    assert_snapshot!(
        "confirmed_timeline",
        desk.cli(&format!("runs show {id}")).steady()
    );
    desk.paste(desk.cli(&propose()).hint("--decline")).exits(3);
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn the_host_that_proposed_it_answers_once() {
    let desk = Desk::new();
    let (host, admin) = (
        desk.token("host", "--scope start"),
        desk.token("root", "--scope admin"),
    );
    let (server, mut body) = (desk.serve(), new_refund("o-1005", 10));
    body["proposed"] = json!(true);
    let run = server.post(&host, "/v1/runs?wait=60", body).is(200).json();
    assert_eq!(run["waiting_for"], "confirmation");
    assert!(server.get(&admin, "/v1/approvals").each("id").is_empty());

    let (id, digest) = (text(&run["id"]), text(&run["confirmation"]["digest"]));
    let agree = |token: &str, digest: &str| {
        let path = format!("/v1/runs/{id}/confirmation?wait=60");
        server.post(token, &path, json!({"decision": "agree", "digest": digest}))
    };
    agree(&admin, digest).fails(403, "not_the_caller", "only the caller");
    let posing = desk.cli(&format!("runs confirm {id} --digest {digest} --as host"));
    posing.exits(2).complains("only the caller");
    agree(&host, &"0".repeat(64)).fails(409, "wrong_digest", "");
    assert_eq!(desk.done(Action::Refund), 0);
    assert_eq!(agree(&host, digest).json()["status"], "completed");
    agree(&host, digest).fails(409, "nothing_to_confirm", "");
    assert_eq!(desk.done(Action::Refund), 1);
}
