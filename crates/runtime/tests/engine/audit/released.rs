//! A store, an archive and an export that version 0.4.0 wrote. They are never made again: if this
//! fails, the code has broken a stored format. The store's key was made for this test alone.

use std::fs;

use interlock_audit::{replay, verify};
use interlock_runtime::{ErasureOrder, RunFilter};

use super::*;
use crate::released::{folder_of, store_of};
use crate::rig::*;

fn kept(file: &str) -> String {
    fs::read_to_string(folder_of("0.4.0").join(file)).unwrap()
}

fn kept_export() -> Verified {
    let key = kept("key").parse().unwrap();
    verify(kept("export.jsonl").as_bytes(), key, None).unwrap()
}

#[test]
fn the_export_and_the_archive_verify_and_replay() {
    let (export, key) = (kept_export(), kept("key").parse().unwrap());
    let held = &export.contents;
    assert_eq!((held.runs, held.conversations, held.erased), (5, 1, 3));
    let name = held.archived.keys().next().unwrap();
    let archive = kept(&format!("archive/{name}"));
    verify(archive.as_bytes(), key, None).unwrap();
    export.check_archive(name, archive.as_bytes()).unwrap();
    for (file, runs) in [(kept("export.jsonl"), 3), (archive, 1)] {
        let replayed = replay(file.as_bytes());
        assert!(
            replayed.is_identical() && replayed.runs == runs,
            "{replayed:#?}"
        );
    }
}

#[tokio::test]
async fn the_store_opens_whole_goes_on_and_still_extends_that_export() {
    let (_folder, store) = store_of("0.4.0");
    let rig = Rig {
        store,
        ..Rig::new().await
    };
    let runs = rig.runs(RunFilter::default()).await;
    let told = runs
        .iter()
        .map(|run| (outcome(run), run.archive.is_some(), run.erased_at.is_some()));
    assert_eq!(
        Vec::from_iter(told),
        [
            ("completed".into(), true, false),
            ("refused tool order".into(), false, true),
            ("completed".into(), false, true),
            ("completed".into(), false, false),
            ("refused gate recent".into(), false, false),
            ("waiting".into(), false, false),
        ]
    );
    let now = rig.engine().await.journal().now();
    rig.move_clock((runs[5].updated_at.millis() - now.millis()) / 1_000 + 60);

    assert_eq!(
        rig.run(keyed("first", refund("o-1005", "5"))).await.id,
        runs[0].id
    );
    assert_eq!(
        outcome(&rig.approve(&rig.runs(RunFilter::default()).await[5]).await),
        "completed"
    );
    assert_eq!(
        ["o-1005", "o-1006"].map(|order| rig.refunded(order)),
        ["0", "300"]
    );
    let (engine, earlier) = (rig.engine().await, kept_export().seal);
    assert_eq!(assert_sound(engine.journal()).await.runs, 3);

    let order = ErasureOrder {
        subject: "c-100".into(),
        dry_run: false,
        destroyed: Vec::new(),
    };
    let erasure = engine.erase(&order, person("ann", "none")).await.unwrap();
    assert_eq!((erasure.runs.len(), erasure.archives.len()), (4, 1));
    let later = verified(engine.journal(), Some(&earlier)).await.unwrap();
    assert_eq!((later.seal.key, later.contents.erased), (earlier.key, 8));
}
