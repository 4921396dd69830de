//! Actions that name a customer in a roundabout way.

use super::*;

async fn pause(engine: &Engine, caller: &str, comment: &str) {
    let paused = engine.pause(Pause::Caller(caller.into()), ops(), Some(comment.into()));
    paused.await.unwrap();
}

#[tokio::test]
async fn an_action_that_names_two_customers_loses_each_in_turn() {
    let office = Office::new();
    let engine = office.lab.engine().await;
    pause(&engine, "mei", "shares a card with omar").await;
    erase(&engine, "omar").await.unwrap();
    assert!(office.holds("mei").await && !office.holds("omar").await);
    erase(&engine, "mei").await.unwrap();
    assert!(!office.holds("mei").await);
    assert_eq!(engine.pauses().await.unwrap().len(), 1);
    assert_eq!(office.prove(&engine).await.contents.erased, 1);
}

#[tokio::test]
async fn a_name_that_only_the_customers_tokens_have_goes_too() {
    let office = Office::new();
    let engine = office.lab.engine().await;
    for (name, subject) in [("ms-lin", "mei"), ("helper", "mei"), ("helper", "omar")] {
        let grant = agent_of(subject, name);
        engine.create_token(grant, ops()).await.unwrap();
    }
    pause(&engine, "ms-lin", "abuse").await;
    pause(&engine, "web", "MEI abuses it").await;
    pause(&engine, "app", "Ms-Lin does too").await;
    pause(&engine, "helper", "it loops").await;
    erase(&engine, "mei").await.unwrap();
    let all = stored(&*office.lab.store).await.to_lowercase();
    assert!(!all.contains("ms-lin") && !all.contains("mei") && all.contains("it loops"));
}
