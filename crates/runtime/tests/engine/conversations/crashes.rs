//! The store stops at each append and each sync of a refund by chat.

use super::*;
use crate::fragile_store::FragileStore;

async fn ask_and_agree(stage: &Stage, store: Arc<dyn Store>) -> Result<(), Error> {
    let talk = stage.talk_on(store, "customer").await?;
    let mut turn = talk.desk.say(talk.id, "12.50 back", Some("refund")).await?;
    while !turn.confirmations.is_empty() {
        turn = talk.answer(&turn, true).await?;
    }
    talk.engine.idle().await;
    Ok(())
}

#[tokio::test]
async fn the_customer_asks_again_after_any_crash_and_is_paid_once() {
    let stage = Stage::new(vec![calls("propose_refund", REFUND)]).await;
    let mut changes = 0;
    loop {
        for keeps_unsynced in [false, true] {
            stage.rig.add_completed("o-1005", "59.50");
            let store = FragileStore::stopping_after(changes);
            if ask_and_agree(&stage, store.clone()).await.is_ok() {
                return assert!(changes > 20);
            }
            ask_and_agree(&stage, store.after_crash(keeps_unsynced).await)
                .await
                .unwrap();
            assert_eq!(
                stage.rig.refunded("o-1005"),
                "12.5",
                "after {changes} changes"
            );
        }
        changes += 1;
    }
}
