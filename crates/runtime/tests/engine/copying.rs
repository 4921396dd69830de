//! Stores that released versions wrote, in PostgreSQL or moved there. `tests/postgres/run` runs these.

use std::path::Path;
use std::sync::Arc;

use interlock_runtime::*;
use tempfile::TempDir;

use crate::audit::assert_sound;
use crate::released::{RELEASED_STORES, folder_of, store_of};
use crate::rig::*;

pub fn new_schema() -> PostgresAddress {
    let database = std::env::var("INTERLOCK_TEST_POSTGRES").expect("INTERLOCK_TEST_POSTGRES");
    PostgresAddress::parse(&format!("{database}?schema=test_{}", rand::random::<u64>())).unwrap()
}

pub async fn moved(folder: &Path, sources: &Sources, host: Host) -> Result<Arc<dyn Store>, Error> {
    let (address, files) = (new_schema(), ProjectFiles::check(sources.clone()));
    copy(folder, &address, &files.project().unwrap(), host).await?;
    Ok(Arc::new(PostgresStore::open_existing(&address).await?))
}

/// With the folder that now has its archives.
async fn rig_of(version: &str) -> (TempDir, Rig) {
    let ((folder, _), shelf) = (store_of(version), TempDir::new().unwrap());
    let mut rig = Rig::new().await;
    rig.sources.settings.text +=
        &format!("\narchive: {{ folder: {:?} }}", shelf.path().join("new"));
    rig.store = moved(folder.path(), &rig.sources, Host::default())
        .await
        .unwrap();
    (shelf, rig)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn each_release_verifies_and_replays_in_postgres() {
    for (version, runs, conversations) in RELEASED_STORES {
        let (_shelf, rig) = rig_of(version).await;
        let journal = Journal::open(rig.store, Host::default()).await.unwrap();
        let replayed = assert_sound(&journal).await;
        assert_eq!(
            (replayed.runs, replayed.conversations),
            (runs, conversations)
        );
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_waiting_run_a_request_key_the_seals_and_an_archive_go_on_in_postgres() {
    let (_shelf, rig) = rig_of("0.4.0").await;
    let runs = rig.runs(RunFilter::default()).await;
    let now = rig.engine().await.journal().now();
    rig.move_clock((runs[5].updated_at.millis() - now.millis()) / 1_000 + 60);

    assert_eq!(
        rig.run(keyed("first", refund("o-1005", "5"))).await.id,
        runs[0].id
    );
    let waiting = &rig.runs(RunFilter::default()).await[5];
    assert_eq!(outcome(&rig.approve(waiting).await), "completed");
    assert_eq!(
        ["o-1005", "o-1006"].map(|order| rig.refunded(order)),
        ["0", "300"]
    );

    let order = ErasureOrder {
        subject: "c-100".into(),
        dry_run: false,
        destroyed: Vec::new(),
    };
    let engine = rig.engine().await;
    let erasure = engine.erase(&order, person("ann", "none")).await.unwrap();
    assert_eq!((erasure.runs.len(), erasure.archives.len()), (4, 1));
    let kept = |file| std::fs::read_to_string(folder_of("0.4.0").join(file)).unwrap();
    let key = kept("key").parse().unwrap();
    let earlier = interlock_audit::verify(kept("export.jsonl").as_bytes(), key, None).unwrap();
    let later = crate::audit::verified(engine.journal(), Some(&earlier.seal)).await;
    assert_eq!(later.unwrap().seal.key, earlier.seal.key);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_store_whose_archives_would_be_lost_stays_out_of_postgres() {
    let ((folder, _), shelf) = (store_of("0.4.0"), TempDir::new().unwrap());
    let own = folder.path().join("archive");
    let archive = own.read_dir().unwrap().next().unwrap().unwrap();
    let same_size = vec![b' '; archive.metadata().unwrap().len() as usize];
    std::fs::write(shelf.path().join(archive.file_name()), same_size).unwrap();
    for (setting, complaint) in [
        (String::new(), "need a new home"),
        (format!("archive: {{ folder: {own:?} }}"), "need a new home"),
        (
            format!("archive: {{ folder: {:?} }}", shelf.path()),
            "differs from",
        ),
    ] {
        let mut sources = Rig::new().await.sources;
        sources.settings.text += &format!("\n{setting}");
        let refused = moved(folder.path(), &sources, Host::default())
            .await
            .err()
            .unwrap();
        assert!(refused.to_string().contains(complaint), "{refused}");
        EmbeddedStore::open(folder.path()).unwrap();
    }
}

/// The dump is never made again: if this fails, the code has broken a stored format.
#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_postgres_store_of_0_6_0_opens_whole_and_goes_on() {
    let database = std::env::var("INTERLOCK_TEST_POSTGRES").unwrap();
    let restored = std::process::Command::new("pg_restore")
        .args([
            "--clean",
            "--if-exists",
            "--no-owner",
            "--dbname",
            &database,
        ])
        .arg(folder_of("0.6.0").join("postgres.dump"))
        .status();
    assert!(restored.unwrap().success());
    let address = PostgresAddress::parse(&format!("{database}?schema=released_0_6_0")).unwrap();
    let mut rig = Rig::new().await;
    rig.store = Arc::new(PostgresStore::open_existing(&address).await.unwrap());
    let (runs, engine) = (rig.runs(RunFilter::default()).await, rig.engine().await);
    rig.move_clock((runs[3].updated_at.millis() - engine.journal().now().millis()) / 1_000 + 60);
    assert_eq!(assert_sound(engine.journal()).await.runs, 4);

    let again = keyed("t3", refund("o-1005", "1"));
    assert_eq!(engine.start(&again).await.unwrap().id, runs[2].id);
    engine.begin_serving().await.unwrap();
    let waiting = engine.journal().run(runs[1].id).await.unwrap();
    let ended = vote(&engine, &waiting, Verdict::Approve).await.unwrap();
    assert_eq!(
        (outcome(&ended), rig.refunded("o-1006")),
        ("completed".into(), "300".into())
    );
}
