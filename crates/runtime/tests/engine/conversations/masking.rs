//! What a list shows of the customer's own words.

use super::*;

/// With the project in force, and with none, as a command outside it has.
async fn first_messages(stage: &Stage, talk: &Talk) -> Vec<String> {
    let bare = Engine::open(stage.rig.store.clone(), Project::absent(), stage.rig.host());
    let mut messages = Vec::new();
    for engine in [&talk.engine, &bare.await.unwrap()] {
        let desk = engine.desk(Principal::administrator(person("ann", "none")));
        let listed = desk.conversations(&ConversationFilter::default()).await;
        messages.extend(listed.unwrap().items.remove(0).first_message);
    }
    messages
}

#[tokio::test]
async fn a_first_message_is_masked_whole_once_it_may_hold_what_a_workflow_asks_for() {
    let input = format!(
        r#"{{"order_id": "o-1001", "address": {}}}"#,
        crate::rig::ADDRESS
    );
    let replies = vec![
        says("Which order?"),
        calls("propose_address_update", &input),
        says("Asked."),
    ];
    let stage = Stage::new(replies).await;
    let talk = stage.talk().await;
    talk.say("address-update", "I moved to three Quay Rd").await;
    assert_eq!(first_messages(&stage, &talk).await[0], MASKED);
    let turn = talk.say("address-update", "o-1001").await;
    assert_eq!(
        turn.confirmations[0].confirmation.input,
        crate::rig::json(&input)
    );
    assert_eq!(first_messages(&stage, &talk).await, [MASKED; 2]);
}

#[tokio::test]
async fn what_a_tool_told_is_masked_in_a_first_message() {
    let stage = Stage::new(vec![calls("order_query", &order("o-1001")), says("It is.")]).await;
    let address = serde_json::to_value(stage.rig.shop.order("o-1001").unwrap().address).unwrap();
    let (talk, street) = (stage.talk().await, address["street"].as_str().unwrap());
    talk.say("order-query", &format!("Is o-1001 going to {street}?"))
        .await;
    let masked = "Is o-1001 going to [masked]?";
    assert_eq!(first_messages(&stage, &talk).await, [masked; 2]);
}
