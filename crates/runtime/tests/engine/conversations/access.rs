//! Whose conversation it is.

use interlock_core::{Chain, Salt};
use interlock_store::Commit;
use serde_json::value::RawValue;

use super::*;
use crate::lab::code;
use crate::rig::{HOUR, json};

#[tokio::test]
async fn nobody_but_its_host_speaks_in_it_or_passes_on_a_confirmation() {
    let stage = Stage::new(vec![calls("propose_refund", REFUND)]).await;
    let talk = stage.talk().await;
    let asked = talk.say("refund", "pay").await;
    for principal in [
        host_named("other"),
        Principal::administrator(person("root", "finance")),
    ] {
        let (engine, id) = (talk.engine.clone(), talk.id);
        let other = Talk {
            desk: engine.desk(principal),
            engine,
            id,
        };
        assert_eq!(
            code(other.desk.say(id, "hi", None).await),
            "unknown_conversation"
        );
        assert_eq!(code(other.desk.news(id).await), "unknown_conversation");
        assert_eq!(
            code(other.answer(&asked, true).await),
            "unknown_conversation"
        );
        assert_eq!(
            other.desk.conversation(id).await.is_ok(),
            other.desk.principal().oversees()
        );
    }
    let elsewhere = talk
        .desk
        .open_conversation(&NewConversation::with("c-200"))
        .await
        .unwrap();
    let elsewhere = Talk {
        id: elsewhere.id,
        ..talk
    };
    assert_eq!(
        code(elsewhere.answer(&asked, true).await),
        "nothing_to_confirm"
    );
    assert_eq!(stage.rig.done(), []);
}

#[tokio::test]
async fn a_token_that_is_held_to_other_workflows_proposes_nothing() {
    let stage = Stage::new(vec![calls("propose_refund", REFUND)]).await;
    let talk = stage.talk().await;
    let workflows = Some(["cancel-order".to_owned()].into());
    let desk = talk.engine.desk(Principal {
        workflows,
        ..host_named("shopfront")
    });
    let turn = desk.say(talk.id, "pay", Some("refund")).await.unwrap();
    assert!(turn.notes[0].contains("held to these workflows"));
    assert!(stage.rig.runs(RunFilter::default()).await.is_empty());
}

#[tokio::test]
async fn a_session_belongs_to_its_host_customer_and_tier() {
    let stage = Stage::new(vec![says("Hello.")]).await;
    let talk = stage.talk().await;
    let open = async |host, subject, tier: &str| {
        let (tier, session) = (Some(tier.into()), Some("visit".into()));
        let new = NewConversation {
            tier,
            session,
            ..NewConversation::with(subject)
        };
        let desk = talk.engine.desk(host_named(host));
        desk.open_conversation(&new).await.unwrap().id == talk.id
    };
    assert!(open("Shopfront", "c-100", "customer").await);
    assert!(!open("other", "c-100", "customer").await);
    assert!(!open("shopfront", "c-200", "customer").await);
    assert!(!open("shopfront", "c-100", "guest").await);
}

#[tokio::test]
async fn an_agent_finds_its_conversation_again_until_that_is_idle_and_settled() {
    let stage = Stage::new(Vec::new()).await;
    let desk = stage.talk().await.desk;
    let new = NewConversation {
        channel: Some(Channel::Agent),
        ..NewConversation::with("c-100")
    };
    let id = desk.open_conversation(&new).await.unwrap().id;
    let (name, args) = ("propose_refund".into(), json(REFUND));
    desk.call(id, ToolCall { name, args }).await.unwrap();
    stage.rig.move_clock(2 * HOUR);
    assert_eq!(desk.open_conversation(&new).await.unwrap().id, id);
    assert_eq!(desk.news(id).await.unwrap().news.len(), 1);
    stage.rig.move_clock(2 * HOUR);
    assert_ne!(desk.open_conversation(&new).await.unwrap().id, id);
}

#[tokio::test]
async fn the_keys_hold_nothing_of_the_customer() {
    let stage = Stage::new(vec![calls("Secret Street", "{}"), says("So.")]).await;
    let talk = stage.talk().await;
    talk.say("order-query", "I live in Secret Street").await;
    let keys = stage.rig.keys("").await.into_iter();
    let keys = String::from_iter(keys.map(|(key, it)| key + &String::from_utf8_lossy(&it.value)));
    assert!(keys.contains("order-query"));
    for personal in ["Secret", "c-100\"", "visit", "shopfront"] {
        assert!(!keys.contains(personal), "{personal}");
    }
    assert_eq!(
        code(talk.desk.say(talk.id, &"x".repeat(50_001), None).await),
        "bad_text"
    );
    assert_eq!(code(talk.desk.say(talk.id, " ", None).await), "bad_text");
}

#[tokio::test]
async fn a_full_conversation_hands_its_session_and_proposals_on_to_the_next() {
    let stage = Stage::new(Vec::new()).await;
    let mut talk = stage.talk().await;
    let new = NewConversation {
        channel: Some(Channel::Agent),
        ..NewConversation::with("c-100")
    };
    let call = |name: &str, args| ToolCall {
        name: name.into(),
        args: json(args),
    };
    let first = talk.desk.open_conversation(&new).await.unwrap();
    talk.id = first.id;
    let asked = talk
        .desk
        .call(talk.id, call("propose_refund", REFUND))
        .await;
    talk.answer(&asked.unwrap(), true).await.unwrap();
    stage.fill(&talk).await;
    let refused = talk.desk.call(talk.id, call("list_proposals", "{}")).await;
    assert_eq!(code(refused), "conversation_is_full");

    let next = talk.desk.open_conversation(&new).await.unwrap();
    assert!(next.id != first.id && next.session == first.session);
    let again = talk
        .desk
        .call(next.id, call("propose_refund", REFUND))
        .await
        .unwrap();
    assert!(again.confirmations.is_empty() && text(&again).contains("not done a second time"));
}

impl Stage {
    /// Straight into the store: 500 real turns would each read all those before.
    async fn fill(&self, talk: &Talk) {
        let mut chain = Chain::new(format!("conversation/{}", talk.id));
        for record in self.rig.store.read(chain.stream()).await.unwrap() {
            chain.follow(&record).unwrap();
        }
        let answer = r#"{"kind": "result", "text": "", "choices": []}"#;
        let turn = [
            r#"{"heard": {"call": {"name": "x", "args": {}}}}"#.to_owned(),
            format!(r#"{{"answered": {{"answer": {answer}}}}}"#),
        ];
        let (stream, stream_length) = (chain.stream().to_owned(), chain.length());
        let now = talk.engine.journal().now();
        let records = turn.iter().cycle().take(1_000).map(|event| {
            let payload = RawValue::from_string(event.clone()).unwrap();
            serde_json::to_vec(&chain.extend(now, "x", Salt([0; 16]), payload)).unwrap()
        });
        let commit = Commit {
            stream,
            stream_length,
            records: records.collect(),
            ..Commit::default()
        };
        self.rig.store.append(commit).await.unwrap();
    }
}
