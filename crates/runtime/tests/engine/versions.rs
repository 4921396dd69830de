//! Versions side by side.

use interlock_runtime::{Engine, Status, Verdict};

use crate::lab::*;
use crate::rig::{keyed, outcome, vote};

fn lab_with(rollout: &str) -> Lab {
    let mut lab = Lab::with_settings(&format!("versions: {{ refund: {{ {rollout} }} }}"));
    for version in ["1.10.0", "1.2.0"] {
        let (path, text) = (format!("{version}.yaml"), REFUND.replace("1.0.0", version));
        lab.sources.workflows.push(source_file(&path, &text));
    }
    lab
}

const CANARY: &str = "stable: 1.2.0, canary: 1.10.0, share: 30";

/// The version that each of so many customers gets.
async fn draws(engine: &Engine, customers: usize) -> Vec<String> {
    let mut versions = Vec::new();
    for customer in 0..customers {
        let request = pay(&format!("c-{customer}/a"), 5);
        versions.push(engine.start(&request).await.unwrap().version);
    }
    versions
}

async fn service(engine: &Engine) -> String {
    let versions = engine.workflows().await.unwrap().remove(1).versions;
    let told = versions
        .iter()
        .map(|it| format!("{} {}", it.service, it.share));
    Vec::from_iter(told).join(", ")
}

#[tokio::test]
async fn the_canary_gets_its_share_of_customers_and_keeps_them_as_it_grows() {
    let mut lab = lab_with(CANARY);
    let first = draws(&lab.engine().await, 300).await;
    let canaries = first.iter().filter(|version| *version == "1.10.0").count();
    // The store's secret seeds the draw. These bounds are six standard deviations out.
    assert!((42..=138).contains(&canaries), "{canaries}");
    assert!(!first.contains(&"1.0.0".into()));
    assert_eq!(draws(&lab.engine().await, 40).await, first[..40]);

    lab.sources.settings.text = lab.sources.settings.text.replace("30", "60");
    let wider = draws(&lab.engine().await, 40).await;
    assert!((first.iter().zip(wider)).all(|(old, new)| old == "1.2.0" || new == "1.10.0"));
}

#[tokio::test]
async fn a_rollback_takes_the_canary_then_the_stable_version_but_never_the_last() {
    let lab = lab_with(CANARY);
    let engine = lab.engine().await;
    assert_eq!(service(&engine).await, "standby 0, stable 70, canary 30");
    let roll_back = async || engine.roll_back("refund", None, ops()).await;
    assert_eq!(roll_back().await.unwrap(), "1.10.0");
    assert_eq!(draws(&lab.engine().await, 30).await, ["1.2.0"; 30]);
    assert_eq!(roll_back().await.unwrap(), "1.2.0");
    assert_eq!(draws(&lab.engine().await, 1).await, ["1.0.0"]);
    assert_eq!(code(roll_back().await), "nothing_to_roll_back_to");
    assert_eq!(
        service(&engine).await,
        "stable 100, rolled_back 0, rolled_back 0"
    );

    engine.restore("refund", "1.2.0", ops()).await.unwrap();
    for _ in 0..2 {
        (engine.roll_back("refund", Some("1.10.0"), ops()).await).unwrap();
    }
    assert_eq!(
        service(&engine).await,
        "standby 0, stable 100, rolled_back 0"
    );
    assert_eq!(
        code(engine.restore("refund", "9.0.0", ops()).await),
        "unknown_version"
    );
    assert_eq!(
        code(engine.roll_back("refnd", None, ops()).await),
        "unknown_workflow"
    );
}

#[tokio::test]
async fn a_version_that_was_rolled_back_is_not_served_for_want_of_another() {
    let mut lab = lab_with("stable: 1.2.0");
    let engine = lab.engine().await;
    engine.roll_back("refund", None, ops()).await.unwrap();
    lab.sources.workflows.remove(1);
    engine.load(&lab.files()).await.unwrap();
    assert_eq!(
        code(engine.start(&pay("a", 5)).await),
        "no_version_in_service"
    );
}

#[tokio::test]
async fn a_run_and_its_key_keep_their_version_and_versions_share_limits() {
    let lab = lab_with("stable: 1.2.0");
    let engine = lab.engine().await;
    let request = keyed("k", pay("a", 8_999));
    let run = engine.start(&request).await.unwrap();
    engine.roll_back("refund", None, ops()).await.unwrap();
    assert_eq!(engine.start(&request).await.unwrap().id, run.id);
    let next = engine.start(&pay("b", 2)).await.unwrap();
    assert_eq!(
        (outcome(&next), &*next.version),
        ("refused limit daily".into(), "1.0.0")
    );
    let run = vote(&engine, &run, Verdict::Approve).await.unwrap();
    assert_eq!((run.status, &*run.version), (Status::Completed, "1.2.0"));
}

#[tokio::test]
async fn cancelling_a_version_leaves_other_versions_and_writes_in_doubt() {
    let mut lab = lab_with("stable: 1.2.0");
    let engine = lab.engine().await;
    let start = async |request| engine.start(&request).await.unwrap().id;
    let waiting = start(pay("a", 500)).await;
    start(pay("b", 5)).await;
    (0..3).for_each(|_| lab.lose_next_reply("pay"));
    let in_doubt = start(pay("c", 5)).await;

    lab.sources = Lab::new().sources;
    engine.load(&lab.files()).await.unwrap();
    let spared = [start(pay("d", 500)).await, start(mark("d", true)).await];
    let cancel = async |version| engine.cancel_version("refund", version, ops(), None).await;
    let done = cancel("1.2.0").await.unwrap();
    let left = Vec::from_iter(done.left.iter().map(|left| left.run));
    assert_eq!((done.cancelled, left), (vec![waiting], vec![in_doubt]));
    assert_eq!(code(cancel("1.2").await), "unknown_version");
    assert_eq!(cancel("1.0.0").await.unwrap().cancelled, spared[..1]);
}
