//! Who an explanation says proposed a run.

use interlock_audit::{Origin, Proposed, Proposer};

use super::*;
use crate::rig::{json, story};

async fn origin(engine: &Engine, turn: &TurnView) -> Proposed {
    let run = turn.answer.as_ref().unwrap().run.unwrap();
    match story(engine, run).await.request.origin {
        Some(Origin::Conversation(proposed)) => proposed,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_models_proposal_has_the_messages_before_it_and_none_after() {
    let replies = vec![
        says("Which order?"),
        calls("propose_refund", REFUND),
        says("Bye"),
    ];
    let stage = Stage::new(replies).await;
    let talk = stage.talk().await;
    talk.say("refund", "money back").await;
    let asked = talk.say("refund", "o-1005, 12.50").await;
    talk.say("refund", "thanks").await;
    let proposed = origin(&talk.engine, &asked).await;
    assert_eq!(
        (proposed.proposer, &*proposed.skill),
        (Proposer::Model, "refund")
    );
    let texts = proposed.messages.iter().map(|it| &*it.text);
    assert_eq!(
        Vec::from_iter(texts),
        ["money back", "Which order?", "o-1005, 12.50"]
    );
}

#[tokio::test]
async fn an_agents_proposal_is_found_among_the_customers_other_conversations() {
    let stage = Stage::new(vec![says("Hello")]).await;
    let talk = stage.talk().await;
    let new = NewConversation {
        channel: Some(Channel::Agent),
        ..NewConversation::with("c-100")
    };
    let id = talk.desk.open_conversation(&new).await.unwrap().id;
    let call = |name: &str, args| {
        let (name, args) = (name.to_owned(), json(args));
        talk.desk.call(id, ToolCall { name, args })
    };
    call("load_skill", r#"{"name": "refund"}"#).await.unwrap();
    let asked = call("propose_refund", REFUND).await.unwrap();
    talk.say("refund", "hello").await;
    let proposed = origin(&talk.engine, &asked).await;
    assert_eq!(
        (proposed.proposer, proposed.conversation),
        (Proposer::Agent, id)
    );
    assert!(proposed.messages.is_empty());
}
