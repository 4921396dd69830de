//! The signing key: in the store, in a file, and rotated.

use std::path::Path;

use interlock_audit::{SigningKey, verify};
use interlock_runtime::{Host, Rotation};
use interlock_store::Commit;

use super::*;
use crate::fragile_store::FragileStore;
use crate::rig::*;

fn key_at(file: &Path, seed: u8) -> Rotation {
    std::fs::write(file, SigningKey::from_seed(&[seed; 32]).to_pem().unwrap()).unwrap();
    Rotation {
        file: Some(file.into()),
        without_handover: false,
    }
}

#[tokio::test]
async fn a_key_in_a_file_is_needed_to_sign_and_for_nothing_else() {
    let (rig, folder) = (Rig::new().await, tempfile::tempdir().unwrap());
    let (engine, file) = (rig.engine().await, folder.path().join("key.pem"));
    let (journal, old) = (
        engine.journal(),
        engine.journal().public_key().await.unwrap(),
    );
    let new = journal
        .rotate_key(&key_at(&file, 9), &person("ann", "none"))
        .await
        .unwrap()
        .key;
    let stored = rig.keys("").await.into_iter().flat_map(|(_, it)| it.value);
    assert!(!String::from_utf8_lossy(&Vec::from_iter(stored)).contains(&"09".repeat(32)));

    let moved = folder.path().join("moved.pem");
    std::fs::rename(&file, &moved).unwrap();
    assert_eq!(outcome(&rig.run(refund("o-1005", "5")).await), "completed");
    assert_eq!(journal.public_key().await.unwrap(), new);
    assert!(
        journal
            .seal()
            .await
            .unwrap_err()
            .to_string()
            .contains("key.pem")
    );
    key_at(&file, 8);
    assert_eq!(journal.seal().await.unwrap_err().code(), "cannot_sign");

    journal
        .rotate_key(&key_at(&moved, 9), &person("ann", "none"))
        .await
        .unwrap();
    let export = whole_export(journal).await;
    for key in [old, new] {
        let verified = verify(export.as_bytes(), key, None).unwrap();
        assert_eq!((verified.contents.runs, verified.seal.key), (1, new));
    }
}

#[tokio::test]
async fn a_lost_key_is_replaced_only_openly() {
    let (rig, folder) = (Rig::new().await, tempfile::tempdir().unwrap());
    let (engine, file) = (rig.engine().await, folder.path().join("key.pem"));
    let journal = engine.journal();
    let before = journal
        .rotate_key(&key_at(&file, 9), &person("ann", "none"))
        .await
        .unwrap();
    std::fs::remove_file(file).unwrap();
    journal
        .rotate_key(&Rotation::default(), &person("ann", "none"))
        .await
        .unwrap_err();
    let openly = Rotation {
        without_handover: true,
        ..Rotation::default()
    };
    journal
        .rotate_key(&openly, &person("ann", "none"))
        .await
        .unwrap();
    verify(whole_export(journal).await.as_bytes(), before.key, None).unwrap_err();
    let export = verified(journal, Some(&before)).await.unwrap();
    assert_eq!(export.unannounced_keys, [before.number + 1]);
}

#[tokio::test]
async fn the_sealer_does_not_sign_on_from_a_seal_that_someone_changed() {
    let rig = Rig::new().await;
    let engine = rig.engine().await;
    engine.journal().seal().await.unwrap();
    let state = String::from_utf8(rig.keys("sealer").await.remove(0).1.value).unwrap();
    let forged = state.replace(r#""heads":0"#, r#""heads":1"#).into();
    let commit = Commit {
        set: vec![("sealer".into(), Some(forged))],
        ..Commit::default()
    };
    rig.store.append(commit).await.unwrap();
    assert_eq!(
        engine.journal().seal().await.unwrap_err().code(),
        "cannot_sign"
    );
}

#[tokio::test]
async fn a_crash_while_rotating_leaves_the_old_key_or_the_new() {
    let rig = Rig::new().await;
    let old = rig.engine().await.journal().public_key().await.unwrap();
    for (changes, keeps_unsynced) in [(0, true), (1, false), (1, true)] {
        let store = FragileStore::over(rig.store.clone(), changes);
        let journal = Journal::open(store.clone(), Host::default()).await.unwrap();
        journal
            .rotate_key(&Rotation::default(), &person("ann", "none"))
            .await
            .unwrap_err();
        let left = store.after_crash(keeps_unsynced).await;
        let export = whole_export(&Journal::open(left, Host::default()).await.unwrap()).await;
        let is_new = verify(export.as_bytes(), old, None).unwrap().seal.key != old;
        assert_eq!(is_new, changes == 1 && keeps_unsynced);
    }
}

#[tokio::test]
async fn a_rotation_seals_what_waited_and_leaves_no_retired_key_on_the_disk() {
    let (mut rig, folder) = (Rig::new().await, tempfile::tempdir().unwrap());
    let (store, ann) = (folder.path().join("store"), person("ann", "none"));
    rig.store = std::sync::Arc::new(interlock_store::EmbeddedStore::open(&store).unwrap());
    let keys_on_disk = || {
        let files = std::fs::read_dir(store.join("journal")).unwrap();
        let bytes = files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap());
        String::from_utf8_lossy(&Vec::from_iter(bytes))
            .matches("BEGIN PRIVATE")
            .count()
    };
    let engine = rig.engine().await;
    let journal = engine.journal();
    journal.public_key().await.unwrap();
    rig.run(refund("o-1005", "5")).await;
    rig.move_clock(3 * HOUR);
    let seal = journal
        .rotate_key(&Rotation::default(), &ann)
        .await
        .unwrap();
    assert_eq!(keys_on_disk(), 1);
    assert_eq!(
        verified(journal, Some(&seal))
            .await
            .unwrap()
            .contents
            .actions,
        1
    );

    let [first, second] = [1, 2].map(|seed| key_at(&folder.path().join(seed.to_string()), seed));
    for rotation in [&first, &second] {
        journal.rotate_key(rotation, &ann).await.unwrap();
        assert_eq!(keys_on_disk(), 0);
    }
    let again = journal.rotate_key(&first, &ann).await.unwrap_err();
    assert!(again.to_string().contains("retired"));
}
