//! What causes a callback, and what it holds.

use interlock_dag::{Edit, Pause, Resolution, Status, Verdict};
use interlock_shop::{Action as Call, Fault};
use serde_json::json;

use super::*;
use crate::rig::{ADDRESS, HOUR, invoice, move_to, person, vote};

/// Such as `run.ended completed`, in the order of the alphabet.
fn told(receiver: &Scripted) -> Vec<String> {
    let tell = |Heard { body, .. }| format!("{} {}", body["type"], body["data"]["status"]);
    let told = heard(receiver).into_iter().map(tell);
    let mut told = Vec::from_iter(told.map(|text| text.replace('"', "")));
    told.sort();
    told
}

#[tokio::test]
async fn an_ended_run_is_posted_whole_and_signed() {
    let receiver = answering(&[204]).await;
    let post = Post::to(&receiver).await;
    let server = post.serve().await;
    lull().await;
    let run = server.start(small_refund()).await;
    post.until_owed(0).await;

    let [call] = &heard(&receiver)[..] else {
        panic!("one callback")
    };
    let run = server.engine.journal().run(run.id).await.unwrap();
    let expected = json!({"type": "run.ended", "timestamp": run.updated_at, "data": run});
    assert_eq!(call.body, expected);
    assert!(call.head.starts_with("POST /in "));
    assert_eq!(call.header("content-type"), "application/json");
    assert_eq!(call.header("webhook-timestamp"), post.seconds().to_string());
    assert!(call.is_signed_with(&KEY));
}

#[tokio::test]
async fn what_commands_caused_is_told_by_the_next_server_as_it_stood_then() {
    let receiver = answering(&[200]).await;
    let post = Post::to(&receiver).await;
    let waiting = post.run(large_refund()).await;
    let engine = post.engine().await;
    let ended = vote(&engine, &waiting, Verdict::Approve).await.unwrap();
    assert_eq!((post.owed().await.len(), heard(&receiver).len()), (2, 0));

    // Past the card's expiry, which must not take it out of the first body.
    post.rig.move_clock(100 * HOUR);
    let _server = post.serve().await;
    let mut calls = until_heard(&receiver, 2).await;
    calls.sort_by_key(|call| call.body["type"] == "run.ended");
    assert_eq!(calls[0].body["type"], "run.waiting");
    assert_eq!(calls[0].body["data"], json!(waiting));
    assert_eq!(calls[1].body["data"], json!(ended));
    assert_ne!(calls[0].header("webhook-id"), calls[1].header("webhook-id"));
}

#[tokio::test]
async fn a_doubt_is_told_and_then_its_end() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    post.rig.remove_probe();
    post.rig.shop.inject(Call::Invoice, Fault::LoseReply);
    let server = post.serve().await;
    let run = server.start(invoice("o-1005")).await;
    let calls = until_heard(&receiver, 1).await;
    let mut doubt = json!(run.in_doubt);
    doubt["args"]["invoice"] = json!("[masked]");
    assert_eq!(calls[0].body["data"]["in_doubt"], doubt);

    let (by, comment) = (person("ann", "support"), "not there".to_owned());
    let resolving = (server.engine).resolve(run.id, by, Resolution::NotApplied, comment);
    resolving.await.unwrap();
    post.until_owed(0).await;
    assert_eq!(
        told(&receiver),
        ["run.ended failed", "run.in_doubt in_doubt"]
    );
}

#[tokio::test]
async fn a_refusal_a_cancellation_and_an_expiry_are_ends() {
    let receiver = answering(&[200]).await;
    let post = Post::new(&callbacks(&[("jobs", &receiver, "events: [run.ended]")])).await;
    let server = post.serve().await;
    server.start(refund("o-2002", "1")).await;
    let run = server.start(large_refund()).await;
    let cancelling = server.engine.cancel(run.id, person("ann", "x"), None);
    cancelling.await.unwrap();
    server.start(large_refund()).await;
    post.rig.move_clock(73 * HOUR);
    until_heard(&receiver, 3).await;
    let ends = ["cancelled", "refused", "refused"].map(|end| format!("run.ended {end}"));
    assert_eq!(told(&receiver), ends);
}

#[tokio::test]
async fn a_wait_is_told_again_for_a_new_card_but_not_for_a_claim_or_a_reminder() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    let reminding = "expires: 72h\n      remind: 1h";
    post.rig.edit("refund.yaml", "expires: 72h", reminding);
    let engine = post.engine().await;
    let run = engine.start(&large_refund()).await.unwrap();
    let (card, by) = (&run.approvals[0], person("ann", "finance"));
    engine.claim(card.id, by.clone()).await.unwrap();
    post.rig.move_clock(HOUR + 60);
    engine.resume().await.unwrap();
    let events = engine.journal().history(run.id).await.unwrap().events;
    assert!(
        events
            .iter()
            .any(|(_, it)| it.kind() == "approval_reminded")
    );
    assert_eq!(post.owed().await.len(), 1);

    let edit = Edit {
        approval: card.id,
        digest: card.digest,
        input: refund("o-1006", "210").input,
        by,
        comment: None,
    };
    assert_eq!(engine.edit(edit).await.unwrap().status, Status::Waiting);
    assert_eq!(post.owed().await.len(), 2);
}

#[tokio::test]
async fn a_pause_is_a_wait() {
    let receiver = answering(&[200]).await;
    let post = Post::to(&receiver).await;
    let server = post.serve().await;
    let pause = Pause::Workflow("refund".into());
    let pausing = server.engine.pause(pause, person("ann", "x"), None);
    pausing.await.unwrap();
    server.start(small_refund()).await;
    let calls = until_heard(&receiver, 1).await;
    assert_eq!(told(&receiver), ["run.waiting waiting"]);
    let reason = json!({"pause": {"workflow": "refund"}});
    assert_eq!(calls[0].body["data"]["waiting_for"], reason);
}

#[tokio::test]
async fn each_callback_hears_only_its_events_and_workflows() {
    let (waits, refunds) = (answering(&[200]).await, answering(&[200]).await);
    let post = Post::new(&callbacks(&[
        ("waits", &waits, "events: [run.waiting]"),
        ("refunds", &refunds, "workflows: [refund]"),
    ]))
    .await;
    post.run(small_refund()).await;
    post.run(move_to("o-1001", ADDRESS)).await;
    post.run(move_to("o-1002", ADDRESS)).await;
    assert_eq!(post.owed().await.len(), 2);
    let _server = post.serve().await;
    post.until_owed(0).await;
    assert_eq!(told(&waits), ["run.waiting waiting"]);
    assert_eq!(told(&refunds), ["run.ended completed"]);
}

#[tokio::test]
async fn nothing_is_owed_without_a_destination_or_for_a_dry_run() {
    let mut post = Post::new("").await;
    post.run(large_refund()).await;
    let receiver = answering(&[200]).await;
    post.configure(&callbacks(&[("jobs", &receiver, "")]));
    let engine = post.engine().await;
    let dry = engine.dry_run(&small_refund()).await.unwrap();
    assert_eq!((dry.status, post.owed().await), (Status::Completed, vec![]));
}
