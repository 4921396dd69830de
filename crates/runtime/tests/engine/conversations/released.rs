//! Conversations that a released version stored. If this fails, the code has broken a stored format.

use super::*;
use crate::released::store_of;

#[tokio::test]
async fn those_of_0_3_0_open_whole_and_go_on() {
    let ((_folder, store), mut stage) = (store_of("0.3.0"), Stage::new(Vec::new()).await);
    stage.rig.store = store;
    let talk = stage.talk().await;
    let auditor = talk
        .engine
        .desk(Principal::administrator(person("ann", "none")));
    let listed = auditor.conversations(&ConversationFilter::default()).await;
    let [form, visit] = &listed.unwrap().items[..] else {
        panic!("it has two conversations");
    };
    assert_eq!((visit.id, visit.tally.tokens.prompt), (talk.id, 1_000));
    assert_eq!(visit.tally.denials.values().sum::<u64>(), 2);
    assert!(auditor.trace(form.id).await.is_ok() && auditor.trace(visit.id).await.is_ok());
    let bound = auditor.tokens().await.unwrap().remove(0).grant.customer;
    assert_eq!(bound.unwrap().subject, "c-100");

    let since = talk.engine.journal().now().since(visit.updated_at);
    stage.rig.move_clock(-since.as_secs().cast_signed());
    // As the card that waits shows it.
    stage
        .rig
        .shop
        .edit_order("o-1005", |order| order.refunded = 5.into());
    let asked = talk.desk.news(talk.id).await.unwrap();
    assert!(text(&talk.answer(&asked, true).await.unwrap()).contains("That is done."));
    assert_eq!(stage.rig.refunded("o-1005"), "13");
    let proposals = talk.desk.conversation(talk.id).await.unwrap().proposals;
    assert_eq!(
        Vec::from_iter(proposals.iter().map(|it| it.standing)),
        [Standing::Completed, Standing::Refused, Standing::Completed]
    );
    let turn = talk.desk.say(form.id, "20", None).await.unwrap();
    assert_eq!(
        turn.confirmations[0].confirmation.input.get("amount"),
        Some(&20.into())
    );
}
