//! Conversations that are erased or archived.

use tempfile::TempDir;

use super::*;
use crate::gates::{GatedStore, Gates};
use crate::lab::code;
use crate::rig::{ADDRESS, HOUR, json};
use crate::upkeep::{archive, erase, keys, prove, settings, stored};

async fn stage(folder: &TempDir) -> Stage {
    let mut stage = Stage::new(vec![says("Hello.")]).await;
    stage.rig.sources.settings.text += &settings(folder, "");
    stage.project = checked(&stage.rig);
    stage
}

/// With no session of the host's.
async fn agents_talk(stage: &Stage) -> Talk {
    let engine = stage.engine_on(stage.rig.store.clone()).await.unwrap();
    let desk = engine.desk(host_named("shopfront"));
    let new = NewConversation {
        channel: Some(Channel::Agent),
        ..NewConversation::with("c-100")
    };
    let id = desk.open_conversation(&new).await.unwrap().id;
    Talk { engine, desk, id }
}

async fn propose(talk: &Talk, name: &str, args: &str) -> TurnView {
    let (name, args) = (name.into(), json(args));
    talk.desk
        .call(talk.id, ToolCall { name, args })
        .await
        .unwrap()
}

#[tokio::test]
async fn a_conversation_is_erased_in_the_store_or_an_archive_and_its_session_opens_a_new_one() {
    for is_archived in [false, true] {
        let folder = TempDir::new().unwrap();
        let stage = stage(&folder).await;
        let (talk, store) = (stage.talk().await, &*stage.rig.store);
        talk.say("order-query", "I live at Quay Road").await;
        if is_archived {
            stage.rig.move_clock(HOUR);
            assert_eq!(archive(&talk.engine).await.unwrap().conversations, 1);
            assert_eq!(code(talk.desk.news(talk.id).await), "archived");
            assert_eq!(
                prove(&talk.engine, &folder).await.contents.archived.len(),
                1
            );
        }
        assert_eq!(
            erase(&talk.engine, "c-100").await.unwrap().conversations,
            [talk.id]
        );
        assert!(!stored(store).await.contains("Quay Road") && keys(store, "talk").await.is_empty());
        assert_eq!(prove(&talk.engine, &folder).await.contents.erased, 1);
        assert_eq!(code(talk.desk.say(talk.id, "and?", None).await), "erased");

        let admin = talk
            .engine
            .desk(Principal::administrator(person("olga", "ops")));
        assert_eq!(code(admin.trace(talk.id).await), "erased");
        assert_eq!(
            admin.skill_usage(Time::default()).await.unwrap().messages,
            1
        );
        let next = stage.talk().await;
        assert_eq!(text(&next.say("order-query", "hello").await), "Hello.");
        let listed = admin
            .conversations(&ConversationFilter::default())
            .await
            .unwrap();
        assert_eq!(
            Vec::from_iter(listed.items.iter().map(|it| it.id)),
            [next.id]
        );
    }
}

#[tokio::test]
async fn a_turn_under_way_stops_an_erasure_and_a_later_one_is_turned_away() {
    let (folder, gates) = (TempDir::new().unwrap(), Gates::default());
    let stage = stage(&folder).await;
    let talk = stage
        .talk_on(GatedStore::behind(&gates), "customer")
        .await
        .unwrap();
    let say = || {
        let (desk, id) = (talk.desk.clone(), talk.id);
        tokio::spawn(async move { desk.say(id, "hello", Some("order-query")).await })
    };
    gates.shut("reopening");
    let turn = say();
    gates.until_reached("reopening", 1).await;
    let refusal = erase(&talk.engine, "c-100").await.unwrap_err().to_string();
    assert!(refusal.contains(&format!("{} has a turn under way", talk.id)));
    gates.open("reopening");
    turn.await.unwrap().unwrap();

    gates.shut("parting");
    let engine = talk.engine.clone();
    let erasing = tokio::spawn(async move { erase(&engine, "c-100").await });
    gates.until_reached("parting", 1).await;
    gates.shut("reopening");
    let turn = say();
    gates.until_reached("reopening", 1).await;
    gates.open("parting");
    erasing.await.unwrap().unwrap();
    gates.open("reopening");
    assert_eq!(code(turn.await.unwrap()), "erased");
    assert_eq!(prove(&talk.engine, &folder).await.contents.erased, 1);
}

#[tokio::test]
async fn an_agent_is_still_held_to_excludes_after_an_erasure() {
    let stage = stage(&TempDir::new().unwrap()).await;
    let talk = agents_talk(&stage).await;
    let change = format!(r#"{{"order_id": "o-1001", "address": {ADDRESS}}}"#);
    let asked = propose(&talk, "propose_address_update", &change).await;
    talk.answer(&asked, true).await.unwrap();
    assert_eq!(erase(&talk.engine, "c-100").await.unwrap().runs.len(), 1);

    let next = agents_talk(&stage).await;
    let mut turn = propose(&next, "propose_cancel_order", &order("o-1001")).await;
    if !turn.confirmations.is_empty() {
        turn = next.answer(&turn, true).await.unwrap();
    }
    let run = turn.news.iter().chain(&turn.answer).find_map(|it| it.run);
    let run = next.engine.journal().run(run.unwrap()).await.unwrap();
    assert_eq!(run.reason.map(|it| it.kind), Some(ReasonKind::Excluded));
}

#[tokio::test]
async fn a_conversation_stays_while_its_run_is_open_and_outlives_one_that_is_archived() {
    let folder = TempDir::new().unwrap();
    let stage = stage(&folder).await;
    let talk = agents_talk(&stage).await;
    let asked = propose(&talk, "propose_refund", REFUND).await;
    stage.rig.move_clock(1);
    assert_eq!(archive(&talk.engine).await.unwrap().left, 2);
    talk.answer(&asked, true).await.unwrap();

    stage.rig.move_clock(60);
    let order = ArchiveOrder {
        before: talk.engine.journal().now(),
        dry_run: false,
    };
    propose(&talk, "order_list", "{}").await;
    let moved = talk
        .engine
        .archive(&order, person("olga", "ops"))
        .await
        .unwrap();
    assert_eq!((moved.runs, moved.conversations), (1, 0));
    assert!(
        propose(&talk, "propose_refund", REFUND)
            .await
            .confirmations
            .is_empty()
    );
    assert_eq!(stage.rig.shop.ledger().len(), 1);
    prove(&talk.engine, &folder).await;
}
