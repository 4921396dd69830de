//! Stores that released versions wrote, in `tests/stores`. They are never made again: if this fails,
//! the code has broken a stored format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_core::Time;
use interlock_runtime::{
    Host, InboxFilter, Journal, Pause, RunFilter, Service, Verdict, Vote, Wait,
};
use interlock_store::{Commit, EmbeddedStore, KeyRange, MemoryStore, Store};
use tempfile::TempDir;

use crate::fragile_store::FragileStore;
use crate::rig::*;

/// The embedded ones, each with how many runs and conversations replay.
pub const RELEASED_STORES: [(&str, u64, u64); 5] = [
    ("0.1.0", 4, 0),
    ("0.2.0", 3, 0),
    ("0.3.0", 3, 2),
    ("0.4.0", 3, 1),
    ("0.5.0", 3, 0),
];

pub fn folder_of(version: &str) -> PathBuf {
    let stores = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores");
    stores.join(version)
}

pub fn store_of(version: &str) -> (TempDir, Arc<dyn Store>) {
    let folder = tempfile::tempdir().unwrap();
    for part in ["journal", "archive"] {
        for file in folder_of(version)
            .join(part)
            .read_dir()
            .into_iter()
            .flatten()
        {
            let (file, copy) = (file.unwrap(), folder.path().join(part));
            std::fs::create_dir_all(&copy).unwrap();
            std::fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
    }
    let store = Arc::new(EmbeddedStore::open(folder.path()).unwrap());
    (folder, store)
}

async fn keys_once_opened(store: Arc<dyn Store>) -> Vec<(String, Vec<u8>)> {
    Journal::open(store.clone(), Host::default()).await.unwrap();
    let everything = KeyRange {
        limit: usize::MAX,
        ..KeyRange::default()
    };
    let keys = store.scan(&everything).await.unwrap().into_iter();
    keys.map(|(key, entry)| (key, entry.value)).collect()
}

#[tokio::test]
async fn a_store_of_0_1_0_opens_whole_and_goes_on() {
    let (_folder, store) = store_of("0.1.0");
    let rig = Rig {
        store,
        ..Rig::new().await
    };

    let runs = rig.runs(RunFilter::default()).await;
    assert_eq!(
        runs.iter().map(outcome).collect::<Vec<_>>(),
        ["completed", "waiting", "refused gate recent", "completed"]
    );
    rig.move_clock(
        (runs[3].updated_at.millis() - Time::from(std::time::SystemTime::now()).millis()) / 1_000,
    );

    let engine = rig.engine().await;
    let cards = engine.journal().inbox(&InboxFilter::default()).await;
    let cards = cards.unwrap().items;
    assert_eq!(Vec::from_iter(cards.iter().map(|it| it.run)), [runs[1].id]);
    let by_order = RunFilter {
        search: Some("o-1007".into()),
        ..RunFilter::default()
    };
    assert_eq!(rig.runs(by_order).await[0].id, runs[2].id);

    assert_eq!(
        rig.run(keyed("k", move_to("o-1001", ADDRESS))).await.id,
        runs[0].id
    );
    assert_eq!(
        outcome(&rig.run(in_session("s", move_to("o-1001", ADDRESS))).await),
        "refused limit twice"
    );
    assert_eq!(
        outcome(&rig.run(in_session("s", cancel("o-1010"))).await),
        "refused excluded hold"
    );
    let vote = Vote::on(&cards[0], Verdict::Approve, person("ann", &cards[0].role));
    let approved = rig.engine().await.vote(vote).await.unwrap();
    assert_eq!(outcome(&approved), "completed");
    for index in ["asking/", "inbox/", "due/", "status/waiting/"] {
        assert_eq!(rig.keys(index).await, []);
    }
}

#[tokio::test]
async fn a_store_of_0_2_0_keeps_its_tokens_pauses_and_cards() {
    let (_folder, store) = store_of("0.2.0");
    let mut rig = Rig {
        store,
        ..Rig::new().await
    };
    let runs = rig.runs(RunFilter::default()).await;
    rig.move_clock(
        (runs[2].updated_at.millis() - Time::from(std::time::SystemTime::now()).millis()) / 1_000
            + 60,
    );
    assert_eq!(
        Vec::from_iter(runs.iter().map(outcome)),
        ["completed", "waiting", "waiting"]
    );
    let refund = rig
        .sources
        .workflows
        .iter()
        .find(|file| file.path.ends_with("refund.yaml"));
    let mut newer = refund.unwrap().clone();
    (newer.path, newer.text) = (
        "workflows/newer.yaml".into(),
        newer.text.replace("version: 1.0.0", "version: 2.0.0"),
    );
    rig.sources.workflows.push(newer);
    rig.sources.settings.text += "\nversions: { refund: { stable: 2.0.0 } }";
    let engine = rig.engine().await;

    let actions = engine.journal().actions(None, None).await.unwrap().items;
    let kinds = actions
        .iter()
        .rev()
        .map(|record| <&str>::from(&record.action));
    assert_eq!(
        Vec::from_iter(kinds),
        [
            "token_created",
            "token_created",
            "revoked",
            "rolled_back",
            "restored",
            "rolled_back",
            "loaded",
            "signed_in",
            "paused",
            "unpaused",
            "paused",
            "load_refused"
        ]
    );
    // These secrets open that store alone, which was made for this test.
    let ann = engine
        .authenticate("ilk_d2fa3f6ac9af132e618b881628316965410cbfe1eb10f1f880bb8dec9f3be851")
        .await
        .unwrap();
    assert_eq!(
        engine
            .signed_in("9785c578deb5e8a8699ede8c9013af3b045cf058f2b1f5aabac03acf8ac40e0d")
            .await
            .unwrap(),
        ann
    );
    assert!(
        engine
            .authenticate("ilk_9494b2bb407487c6807af19cd8c34e40ac5fbfa7da6bcbd94dd9e52ef427c5a9")
            .await
            .is_err()
    );
    let workflows = engine.workflows().await.unwrap();
    assert_eq!(
        workflows.last().unwrap().versions[1].service,
        Service::RolledBack
    );

    let card = &engine
        .journal()
        .inbox(&InboxFilter::default())
        .await
        .unwrap()
        .items[0];
    assert_eq!(
        (&*card.edited_by[0], &*card.claim.as_ref().unwrap().by),
        ("bob", "ann")
    );
    let vote = Vote::on(card, Verdict::Approve, ann.actor.clone());
    assert_eq!(outcome(&engine.vote(vote).await.unwrap()), "waiting");
    let pause = Pause::Tool("payment.refund".into());
    engine.unpause(pause, ann.actor, None).await.unwrap();
    engine.fire_timers().await.unwrap();
    assert_eq!(
        ["o-1005", "o-1006"].map(|order| rig.refunded(order)),
        ["7", "210"]
    );
}

#[tokio::test]
async fn a_store_of_0_5_0_opens_with_its_batch_its_wait_and_its_outage() {
    let (_folder, store) = store_of("0.5.0");
    let journal = Journal::open(store, Host::default()).await.unwrap();
    let waits = async |batch: Option<&str>| {
        let filter = RunFilter {
            batch: batch.map(str::to_owned),
            ..RunFilter::default()
        };
        let runs = journal.runs(&filter).await.unwrap().items.into_iter();
        let mut waits = Vec::from_iter(runs.map(|run| match run.waiting_for {
            Some(Wait::Until { step, .. }) => step,
            Some(Wait::Outage(outage)) => outage.backend,
            _ => outcome(&run),
        }));
        waits.sort();
        waits
    };
    assert_eq!(waits(None).await, ["completed", "settled", "shop"]);
    assert_eq!(waits(Some("rows")).await, ["completed", "settled"]);
}

#[tokio::test]
async fn a_crash_at_any_point_of_reindexing_is_mended_by_the_next_opening() {
    let (_folder, released) = store_of("0.1.0");
    let whole = keys_once_opened(Arc::new(MemoryStore::over(released.clone()))).await;
    for changes in 0.. {
        let store = FragileStore::over(released.clone(), changes);
        let opened = Journal::open(store.clone(), Host::default()).await;
        for keeps_unsynced in [false, true] {
            let left = store.after_crash(keeps_unsynced).await;
            assert_eq!(keys_once_opened(left).await, whole);
        }
        if opened.is_ok() {
            return assert!(changes > 4, "each of the four runs is a change");
        }
    }
}

#[tokio::test]
async fn a_run_that_cannot_be_read_leaves_the_store_to_be_reindexed_again() {
    let (_folder, released) = store_of("0.1.0");
    let store = Arc::new(MemoryStore::over(released));
    let runs = KeyRange {
        prefix: "run/".into(),
        limit: 1,
        ..KeyRange::default()
    };
    let stream = store.scan(&runs).await.unwrap().remove(0).0;
    let damage = Commit {
        stream_length: store.read(&stream).await.unwrap().len() as u64,
        records: vec![b"{}".to_vec()],
        stream,
        ..Commit::default()
    };
    store.append(damage).await.unwrap();
    let keys = BTreeMap::from_iter(keys_once_opened(store).await);
    assert!(keys.keys().any(|key| key.starts_with("inbox/")));
    assert!(String::from_utf8_lossy(&keys["meta"]).contains("must_reindex"));
}

#[tokio::test]
async fn every_run_of_a_released_version_is_explained_with_all_its_checks() {
    for version in ["0.1.0", "0.2.0", "0.3.0", "0.5.0"] {
        let (_folder, store) = store_of(version);
        let rig = Rig {
            store,
            ..Rig::new().await
        };
        let (runs, engine) = (rig.runs(RunFilter::default()).await, rig.engine().await);
        assert!(!runs.is_empty());
        for run in runs {
            let story = story(&engine, run.id).await;
            assert!(story.summary.is_decided_alike, "{version}: {story:?}");
        }
    }
}
