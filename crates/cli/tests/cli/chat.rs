//! Conversations with no model, at the terminal and over HTTP.

use interlock_shop::Action;
use serde_json::json;

use crate::desk::{Desk, approve, text};

const CHAT: &str = "chat --subject c-100";

#[test]
fn the_demo_routes_asks_for_the_fields_and_runs_the_workflow() {
    let typed = "where is order o-1004\nwhere is order o-2001\nI want a refund for o-1005\n12.50\ny\n\
                 tell me a joke\n取消订单 o-1010\n否\n";
    let said = Desk::empty().typing("demo --chat", typed).exits(0);
    insta::assert_snapshot!(
        "demo_chat",
        said.complains("without the embedding model").steady()
    );
}

#[test]
fn only_a_yes_to_the_card_is_a_yes() {
    let desk = Desk::with_skills();
    let ask = "/refund o-1005\r\n10\r\n";
    for not_a_yes in ["", "\n", "no\n", "yes but make it 20\n", "ok?\n"] {
        let said = desk
            .typing(CHAT, &format!("\u{feff}{ask}{not_a_yes}"))
            .exits(0);
        assert!(said.out.contains("└ Go ahead?"), "{said:?}");
    }
    assert_eq!(desk.done(Action::Refund), 0);
    desk.typing(CHAT, &format!("{ask}是的。\n{ask}")).exits(0);
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn a_session_is_taken_up_again_with_its_news() {
    let desk = Desk::with_skills();
    let chat = format!("{CHAT} --session visit --as shopfront");
    desk.typing(&chat, "/refund o-1006\n300\n").exits(0);
    let agreed = desk.typing(&chat, "y\n").exits(0);
    assert!(agreed.out.contains("A person has to approve"), "{agreed:?}");
    desk.cli(&approve(&desk.only_run())).exits(0);
    let news = desk.typing(&format!("{chat} --json"), "").exits(0).json();
    assert_eq!(news["news"][0]["data"]["output"]["amount"], 300);
}

#[test]
fn a_host_holds_a_conversation_over_http_and_cannot_start_a_run_without_the_customer() {
    let desk = Desk::with_skills();
    let (host, server) = (desk.token("shopfront", "--scope chat"), desk.serve());
    let opened = server.post(&host, "/v1/conversations", json!({"subject": "c-100"}));
    let path = format!("/v1/conversations/{}", text(&opened.is(200).json()["id"]));
    let post = |verb, body| server.post(&host, &format!("{path}/{verb}"), body);

    let turn = post("messages", json!({"text": "please cancel order o-1001"}))
        .is(200)
        .json();
    let open = &turn["confirmations"][0];
    assert_eq!(
        (&open["workflow"], &turn["answer"]["kind"]),
        (&json!("cancel-order"), &json!("run"))
    );
    let word = |digest| json!({"run": open["run"], "decision": "agree", "digest": digest});
    post("confirmation", word(json!("0".repeat(64)))).is(409);
    assert!(desk.shop.ledger().is_empty());
    let done = post("confirmation", word(open["confirmation"]["digest"].clone())).json();
    assert_eq!(done["news"][0]["data"]["standing"], "completed");

    post("messages", json!({"text": "x", "subject": "c-200"})).fails(422, "invalid", "subject");
    post("calls", json!({"name": "x", "args": {}})).fails(409, "wrong_channel", "chat");
    server
        .post(&host, "/v1/runs", crate::served::new_refund("o-1005", 10))
        .is(403);
}
