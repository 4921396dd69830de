//! What each shipped skill lets through.

use interlock_shop::{Action, Fault};

use super::*;
use crate::rig::{ADDRESS, HOUR, json};

async fn seen(tier: &str, skill: &str, tool: &str, args: &str) -> String {
    let stage = Stage::new(vec![calls(tool, args), says("So.")]).await;
    assert_eq!(
        text(&stage.talk_as(tier).await.say(skill, "well?").await),
        "So."
    );
    stage.told()
}

fn fields(result: &str) -> String {
    Vec::from_iter(json(result).as_map().unwrap().keys().cloned()).join(" ")
}

#[tokio::test]
async fn a_guest_sees_a_recent_status_a_customer_their_own_order_and_an_agent_all() {
    let look = async |tier, id| seen(tier, "order-query", "order_query", &order(id)).await;
    let nothing = look("customer", "o-9999").await;
    assert_eq!(look("guest", "o-2001").await, r#"{"status":"pending"}"#);
    assert_eq!(look("guest", "o-1007").await, nothing);
    assert_eq!(look("customer", "o-2001").await, nothing);
    assert_eq!(
        fields(&look("customer", "o-1001").await),
        "address lines paid phone placed_at refunded status"
    );
    let whole = look("agent", "o-2001").await;
    assert!(whole.contains("555 0177") && whole.contains("c-200") && whole.contains("invoice"));
}

#[tokio::test]
async fn the_other_queries_give_their_own_part() {
    let listed = seen("customer", "order-query", "order_list", "{}").await;
    assert!(listed.contains("o-1010") && !listed.contains("o-200"));
    let invoice = seen("customer", "invoice", "order_query", &order("o-1005")).await;
    assert_eq!(fields(&invoice), "invoice lines paid refunded");
    let coupon = seen(
        "guest",
        "coupon-explain",
        "coupon_query",
        r#"{"code": "spring15"}"#,
    )
    .await;
    assert!(coupon.contains(r#""expired":true"#));
}

#[tokio::test]
async fn a_guest_has_no_skill_that_writes() {
    let stage = Stage::new(vec![says("No.")]).await;
    let talk = stage.talk_as("guest").await;
    for skill in ["refund", "cancel-order", "address-update"] {
        let error = talk
            .desk
            .say(talk.id, "do it", Some(skill))
            .await
            .unwrap_err();
        assert_eq!(error.code(), "unknown_skill");
    }
}

#[tokio::test]
async fn a_transfer_carries_the_models_summary_and_the_hosts_word_on_who_it_is() {
    let summary = r#"{"topic": "refund", "request": "Wants 20 back.", "order_id": "o-1005"}"#;
    let stage = Stage::new(vec![calls("support_transfer", summary), says("Sent.")]).await;
    stage
        .talk()
        .await
        .say("human-transfer", "a person, please")
        .await;
    let whole = summary.replace('{', r#"{"customer_id": "c-100", "session": "visit", "#);
    assert_eq!(stage.rig.shop.ledger()[0].body, json(&whole));
}

#[tokio::test]
async fn a_read_is_tried_again_and_then_the_fallback_is_given() {
    let look = calls("order_query", &order("o-1001"));
    let stage = Stage::new(vec![look.clone(), says("So."), look]).await;
    let (talk, down) = (
        stage.talk().await,
        Fault::Status {
            code: 503,
            applied: false,
        },
    );
    stage.rig.shop.inject(Action::Query, down);
    assert_eq!(text(&talk.say("order-query", "where").await), "So.");
    stage.rig.shop.inject(
        Action::Query,
        Fault::Status {
            code: 401,
            applied: false,
        },
    );
    let turn = talk.say("order-query", "我的订单呢").await;
    assert!(text(&turn).starts_with("暂时查不到") && turn.notes[0].contains("answered 401"));
}

#[tokio::test]
async fn a_proposal_that_was_declined_or_has_expired_can_be_made_again() {
    let stage = Stage::new(vec![calls("propose_refund", REFUND)]).await;
    let talk = stage.talk().await;
    let first = talk.say("refund", "pay").await;
    assert!(text(&talk.answer(&first, false).await.unwrap()).contains("That was not done."));
    let second = talk.say("refund", "pay").await;
    stage.rig.move_clock(HOUR);
    let third = talk.say("refund", "pay").await;
    assert_eq!((third.news.len(), third.confirmations.len()), (1, 1));
    assert!(talk.answer(&second, true).await.is_err());
    talk.answer(&third, true).await.unwrap();
    assert_eq!(stage.rig.refunded("o-1005"), "12.5");
}

#[tokio::test]
async fn a_repeat_of_a_proposal_that_failed_retries_that_run() {
    let stage = Stage::new(vec![calls("propose_refund", REFUND)]).await;
    let talk = stage.talk().await;
    stage.rig.shop.inject(
        Action::Query,
        Fault::Status {
            code: 401,
            applied: false,
        },
    );
    let failed = talk.say("refund", "pay").await;
    assert_eq!(
        text(&failed),
        "That could not be done, and nothing was changed."
    );
    stage.rig.move_clock(1);
    let again = talk.say("refund", "pay").await;
    assert_eq!(Some(again.confirmations[0].run), failed.answer.unwrap().run);
}

#[tokio::test]
async fn a_correction_withdraws_what_it_corrects_and_frees_its_budget() {
    let to = |order, number| {
        let address = ADDRESS.replace("3 Quay", &format!("{number} Quay"));
        calls(
            "propose_address_update",
            &format!(r#"{{"order_id": "{order}", "address": {address}}}"#),
        )
    };
    let stage = Stage::new(vec![
        to("o-1001", 1),
        to("o-1001", 2),
        to("o-1001", 3),
        to("o-1009", 4),
    ])
    .await;
    let talk = stage.talk().await;
    let first = talk.say("address-update", "1").await;
    talk.say("address-update", "no, 2").await;
    let third = talk.say("address-update", "no, 3").await;
    assert!(text(&third).starts_with("address-update o-1001: That request was withdrawn"));
    assert_eq!(third.confirmations.len(), 1);
    assert!(talk.answer(&first, true).await.is_err());
    assert_eq!(
        talk.say("address-update", "and o-1009")
            .await
            .confirmations
            .len(),
        2
    );
}

#[tokio::test]
async fn a_long_message_is_routed_by_its_ends() {
    let stage = Stage::new(vec![says("So.")]).await;
    let talk = stage.talk().await;
    let pasted = format!("{}\nI need the invoice", "0123456789 ".repeat(1_000));
    let turn = talk.desk.say(talk.id, &pasted, None).await.unwrap();
    assert_eq!(turn.skills, ["invoice"]);
}
