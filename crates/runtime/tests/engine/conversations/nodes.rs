//! One conversation, reached through two nodes.

use super::*;
use crate::shared_store::SharedStore;

#[tokio::test]
async fn turns_that_come_at_once_to_two_nodes_are_taken_one_after_the_other() {
    let (stage, store) = (
        Stage::new(vec![says("Which order?")]).await,
        SharedStore::new(),
    );
    let first = stage.talk_on(store.link(), "customer").await.unwrap();
    let second = stage.talk_on(store.link(), "customer").await.unwrap();
    let (one, other) = tokio::join!(first.say("refund", "Hello"), second.say("refund", "Hello?"));
    assert_eq!([text(&one), text(&other)], ["Which order?"; 2]);
    assert_eq!(stage.bodies()[1].to_string().matches("Hello").count(), 2);
    crate::audit::assert_sound(first.engine.journal()).await;
}
