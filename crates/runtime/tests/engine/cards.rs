//! Edits and votes, where they meet what runs share.

use interlock_runtime::{
    Actor, Edit, Engine, Error, RunFilter, RunView, StartRequest, Verdict, Vote,
};

use crate::lab::*;
use crate::rig::{keyed, outcome, person, vote};

pub async fn edit(
    engine: &Engine,
    run: &RunView,
    to: StartRequest,
    by: Actor,
) -> Result<RunView, Error> {
    let card = &run.approvals[0];
    let edit = Edit {
        approval: card.id,
        digest: card.digest,
        input: to.input,
        by,
        comment: None,
    };
    engine.edit(edit).await
}

fn eve() -> Actor {
    person("eve", "finance")
}

#[tokio::test]
async fn a_lowered_refund_is_paid_once_and_a_new_request_is_judged_afresh() {
    let lab = Lab::new();
    let (engine, asked) = (lab.engine().await, keyed("k", pay("a", 500)));
    let run = engine.start(&asked).await.unwrap();
    let edited = edit(&engine, &run, pay("a", 60), eve()).await.unwrap();
    let engine = lab.engine().await;
    assert_eq!(
        code(vote(&engine, &run, Verdict::Approve).await),
        "wrong_digest"
    );
    vote(&engine, &edited, Verdict::Approve).await.unwrap();

    let again = engine.start(&asked).await.unwrap();
    assert_eq!(
        (again.id, outcome(&again), again.edited_by),
        (run.id, "completed".into(), vec!["eve".into()])
    );
    assert_eq!(
        code(engine.start(&keyed("k", pay("a", 60))).await),
        "key_reused"
    );
    assert_eq!(
        outcome(&engine.start(&pay("a", 500)).await.unwrap()),
        "waiting"
    );
    let paid = lab.calls_to("pay").into_iter().map(|call| call.args);
    assert_eq!(Vec::from_iter(paid), [pay("a", 60).input]);
}

#[tokio::test]
async fn an_edit_moves_the_hold_and_the_lock_and_never_the_customer() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let fare = async |request| outcome(&engine.start(&request).await.unwrap());
    let run = engine.start(&pay("a", 9_000)).await.unwrap();
    lab.lose_next_reply("mark");
    assert_eq!(fare(mark("taken", false)).await, "in_doubt");

    let run = edit(&engine, &run, pay("b", 8_990), eve()).await.unwrap();
    for order in ["a", "b"] {
        let search = RunFilter {
            search: Some(order.into()),
            ..RunFilter::default()
        };
        let found = engine.journal().runs(&search).await.unwrap().items;
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.id)), [run.id]);
    }
    assert_eq!(fare(pay("a", 10)).await, "completed");
    assert_eq!(fare(pay("b", 1)).await, "refused limit daily");
    let run = edit(&engine, &run, pay("c-2/a", 500), eve()).await.unwrap();
    assert_eq!(outcome(&run), "refused gate owner");

    let run = engine.start(&pay("a", 8_990)).await.unwrap();
    let run = edit(&engine, &run, pay("taken", 500), eve()).await.unwrap();
    assert!(matches!(
        run.waiting_for,
        Some(interlock_runtime::Wait::Run(_))
    ));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_a_vote_and_an_edit_that_race_one_is_taken_and_the_other_told() {
    for _ in 0..20 {
        let lab = Lab::new();
        let engine = lab.engine().await;
        let run = engine.start(&pay("a", 500)).await.unwrap();
        let (editing, seen) = (engine.clone(), run.clone());
        let edited = tokio::spawn(async move { edit(&editing, &seen, pay("a", 900), eve()).await });
        let voted = vote(&engine, &run, Verdict::Approve).await.is_ok();
        assert_ne!(edited.await.unwrap().is_ok(), voted);
        let paid = lab.calls_to("pay").pop().map(|call| call.args);
        assert_eq!(paid, voted.then(|| pay("a", 500).input));
    }
}

#[tokio::test]
async fn with_single_sign_on_an_asserted_name_can_only_reject() {
    let lab = Lab::with_settings(OIDC);
    let engine = lab.engine().await;
    let run = engine.start(&pay("a", 500)).await.unwrap();
    let by = Actor {
        asserted_by: Some("root".into()),
        ..eve()
    };
    let decide = async |verdict| {
        engine
            .vote(Vote::on(&run.approvals[0], verdict, by.clone()))
            .await
    };
    assert_eq!(code(decide(Verdict::Approve).await), "forbidden");
    assert_eq!(
        code(edit(&engine, &run, pay("a", 60), by.clone()).await),
        "forbidden"
    );
    assert_eq!(code(decide(Verdict::Reject).await), "ok");
}
