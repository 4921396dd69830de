//! The sealer, beside runs that go on and a store that crashes or is tampered with.

use std::time::Duration;

use interlock_core::{Chain, Record};
use interlock_runtime::{Host, Pause, Verdict};
use interlock_store::Rewrite;

use super::*;
use crate::fragile_store::FragileStore;
use crate::gates::{GatedStore, Gates};
use crate::rig::*;

#[tokio::test]
async fn a_run_that_goes_on_is_sealed_again_and_nothing_new_makes_no_seal() {
    let rig = Rig::new().await;
    let (waiting, engine) = (rig.run(refund("o-1006", "300")).await, rig.engine().await);
    let first = engine.journal().seal().await.unwrap();
    assert_eq!(engine.journal().seal().await.unwrap(), first);
    vote(&engine, &waiting, Verdict::Approve).await.unwrap();
    let later = verified(engine.journal(), Some(&first)).await.unwrap();
    assert_eq!(
        (first.heads, later.seal.number, later.seal.heads),
        (3, 3, 1)
    );
    assert_eq!((later.contents.runs, later.contents.definitions), (1, 2));
    assert_eq!(rig.keys("unsealed/").await, []);
}

#[tokio::test]
async fn a_run_that_was_cut_off_after_its_intent_is_exported() {
    let mut rig = Rig::new().await;
    rig.cut_off_after_its_intent(refund("o-1005", "5")).await;
    let engine = rig.engine().await;
    assert!(whole_export(engine.journal()).await.contains("write_began"));
    assert_sound(engine.journal()).await;
}

#[tokio::test]
async fn what_a_run_adds_while_it_is_being_sealed_is_left_for_the_next_seal() {
    let (mut rig, gates) = (Rig::new().await, Gates::default());
    rig.store = GatedStore::behind(&gates);
    let (waiting, engine) = (rig.run(refund("o-1006", "300")).await, rig.engine().await);
    let gate = format!("sealed/run/{}", waiting.id);
    gates.shut(&gate);
    let (export, ()) = tokio::join!(whole_export(engine.journal()), async {
        gates.until_reached(&gate, 1).await;
        vote(&engine, &waiting, Verdict::Approve).await.unwrap();
        gates.open(&gate);
    });
    let key = engine.journal().public_key().await.unwrap();
    interlock_audit::verify(export.as_bytes(), key, None).unwrap();
    assert!(!export.contains("write_began"));
    assert!(whole_export(engine.journal()).await.contains("write_began"));
}

#[tokio::test]
async fn an_export_ends_at_its_own_seal_whatever_is_sealed_meanwhile() {
    let (mut rig, gates) = (Rig::new().await, Gates::default());
    rig.store = GatedStore::behind(&gates);
    let (waiting, engine) = (rig.run(refund("o-1006", "300")).await, rig.engine().await);
    let journal = engine.journal();
    gates.shut("actions");
    let (export, ()) = tokio::join!(whole_export(engine.journal()), async {
        gates.until_reached("actions", 1).await;
        vote(&engine, &waiting, Verdict::Approve).await.unwrap();
        engine.start(&refund("o-1005", "5")).await.unwrap();
        engine.journal().seal().await.unwrap();
        gates.open("actions");
    });
    let key = journal.public_key().await.unwrap();
    let export = interlock_audit::verify(export.as_bytes(), key, None).unwrap();
    assert_eq!((export.seal.number, export.contents.runs), (2, 1));
}

#[tokio::test]
async fn a_crash_at_any_point_of_sealing_more_than_one_seal_holds_loses_nothing() {
    let rig = Rig::new().await;
    let engine = rig.engine().await;
    for _ in 0..520 {
        let (pause, by) = (|| Pause::Caller("job".into()), || person("ann", "ops"));
        engine.pause(pause(), by(), None).await.unwrap();
        engine.unpause(pause(), by(), None).await.unwrap();
    }
    for changes in 0.. {
        let store = FragileStore::over(rig.store.clone(), changes);
        let journal = Journal::open(store.clone(), Host::default()).await.unwrap();
        let told = journal.seal().await.ok();
        let left = store.after_crash(told.is_none()).await;
        let journal = Journal::open(left, Host::default()).await.unwrap();
        let export = verified(&journal, told.as_ref()).await.unwrap();
        assert_eq!((export.contents.actions, export.seal.number), (1_040, 3));
        if told.is_some() {
            return;
        }
    }
}

#[tokio::test]
async fn a_run_that_is_rewritten_in_the_store_with_a_sound_chain_does_not_verify() {
    let rig = Rig::new().await;
    let (run, engine) = (rig.run(refund("o-1005", "5")).await, rig.engine().await);
    engine.journal().seal().await.unwrap();
    let stream = format!("run/{}", run.id);
    let mut chain = Chain::new(&stream);
    let forge = |bytes: Vec<u8>| {
        let text = String::from_utf8(bytes)
            .unwrap()
            .replace("\"job\"", "\"eve\"");
        let it: Record = serde_json::from_str(&text).unwrap();
        let forged = chain.extend(it.at, &it.kind, it.salt.unwrap(), it.payload.unwrap());
        serde_json::to_vec(&forged).unwrap()
    };
    let records = rig.store.read(&stream).await.unwrap();
    let records = records.into_iter().map(forge).collect();
    rig.store
        .rewrite(vec![Rewrite { stream, records }])
        .await
        .unwrap();
    assert_eq!(engine.journal().run(run.id).await.unwrap().caller, "eve");
    let flaw = verified(engine.journal(), None).await.unwrap_err();
    assert!(flaw.problem.contains(&format!("run/{} up to here", run.id)));
}

#[tokio::test]
async fn a_server_seals_by_itself_at_most_every_ten_minutes() {
    let rig = Rig::new().await;
    let engine = rig.engine().await;
    let seals_after_a_pause = async |name: &str, minutes: i64| {
        let pause = Pause::Caller(name.into());
        engine
            .pause(pause, person("ann", "ops"), None)
            .await
            .unwrap();
        rig.move_clock(minutes * 60);
        let served = tokio::time::timeout(Duration::from_millis(300), engine.keep_going());
        served.await.unwrap_err();
        rig.keys("seal/").await.len()
    };
    assert_eq!(seals_after_a_pause("a", 0).await, 2);
    assert_eq!(seals_after_a_pause("b", 9).await, 2);
    assert_eq!(seals_after_a_pause("c", 2).await, 3);
}
