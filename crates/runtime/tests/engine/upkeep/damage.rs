//! Damage holds up the upkeep that meets it, and nothing else.

use interlock_store::Commit;

use super::*;

/// Flips a bit of the first of these words, and leaves the index as it is.
fn flip(store: &TempDir, words: &str) -> impl Fn() + use<> {
    let path = store.path().join("journal/0000000001.seg");
    let bytes = fs::read(&path).unwrap();
    let at = (bytes.windows(words.len())).position(|it| it == words.as_bytes());
    let flip = move || {
        let mut bytes = fs::read(&path).unwrap();
        bytes[at.unwrap()] ^= 1;
        fs::write(&path, bytes).unwrap();
    };
    flip();
    flip
}

/// The runs of `omar` and `mei` share the first segment, and that of `ann` is in the next.
async fn with_an_old_segment(store: &TempDir) -> (Office, Engine) {
    let office = Office::on_disk(store);
    let engine = office.lab.engine().await;
    for order in ["omar/a", "mei/a", "eve/a"] {
        engine.start(&pay(order, 5)).await.unwrap();
        office.lab.move_clock(1);
    }
    erase(&engine, "eve").await.unwrap();
    engine.start(&pay("ann/a", 5)).await.unwrap();
    office.lab.move_clock(2 * DAY);
    (office, engine)
}

#[tokio::test]
async fn no_run_begins_under_a_file_whose_stored_copy_is_damaged() {
    let store = TempDir::new().unwrap();
    let (mut office, _) = with_an_old_segment(&store).await;
    let _ = flip(&store, "effect: write");
    let refusal = office.lab.engine().await.start(&pay("ann/b", 5)).await;
    let refusal = refusal.unwrap_err().to_string();
    assert!(refusal.contains("01.seg is damaged"), "{refusal}");

    let tools = office.lab.sources.tools.as_mut().unwrap();
    tools.text += "\n# Any edit gives it a new copy.\n";
    let engine = office.lab.engine().await;
    engine.start(&pay("ann/b", 5)).await.unwrap();
}

#[tokio::test]
async fn an_erasure_that_damage_would_stop_is_not_begun() {
    let store = TempDir::new().unwrap();
    let (office, engine) = with_an_old_segment(&store).await;
    let _ = flip(&store, "omar/a");
    for (subject, dry_run) in [("mei", true), ("mei", false), ("omar", false)] {
        let order = ErasureOrder {
            dry_run,
            ..ErasureOrder::of(subject)
        };
        let refusal = engine.erase(&order, ops()).await.unwrap_err().to_string();
        assert!(refusal.contains("01.seg is damaged"), "{refusal}");
    }
    assert_eq!(keys(&*office.lab.store, "erasing/").await, []);
    erase(&engine, "ann").await.unwrap();
}

#[tokio::test]
async fn a_server_archives_around_damage() {
    let store = TempDir::new().unwrap();
    let (mut office, _) = with_an_old_segment(&store).await;
    let _ = flip(&store, "omar/a");
    office.lab.sources.settings.text = settings(&office.folder, "after: 1d");
    let engine = office.lab.engine().await;
    let going = keep_going(&engine);
    eventually(async || going.is_finished() || !office.files().is_empty()).await;
    engine.start(&pay("ann/b", 5)).await.unwrap();
    let moved = archive(&engine).await.unwrap();
    assert_eq!((moved.runs, moved.left), (0, 3));
    assert!(office.in_files().contains("ann/a"));
    engine.drain().await.unwrap();
    going.await.unwrap().unwrap();
}

#[tokio::test]
async fn an_erasure_that_meets_damage_later_waits_and_stops_nothing() {
    let store = TempDir::new().unwrap();
    let (mut office, engine) = with_an_old_segment(&store).await;
    let began = found(&engine, "mei").await[0].started_at();
    // Cut off as soon as it is decided, and damaged before the next opening.
    let disk = office.lab.store.clone();
    for changes in 0.. {
        let fragile = FragileStore::over(disk.clone(), usize::MAX);
        office.lab.store = fragile.clone();
        let engine = office.lab.engine().await;
        fragile.stop_after(changes);
        erase(&engine, "mei").await.unwrap_err();
        if !keys(&*fragile, "erasing/").await.is_empty() {
            fragile.pass_on_to(&*disk).await;
            break;
        }
    }
    office.lab.store = disk;
    let mend = flip(&store, "omar/a");
    let engine = office.lab.engine().await;
    engine.start(&pay("ann/b", 5)).await.unwrap();
    assert_eq!(code(erase(&engine, "mei").await), "unfinished");
    erase(&engine, "ann").await.unwrap();
    let filter = ExportFilter {
        since: Some(began),
        ..ExportFilter::default()
    };
    let export = engine.journal().export(filter).await.unwrap();
    assert!(!read_out(export).await.unwrap().contains("mei"));
    mend();
    office.lab.engine().await;
    assert!(!office.holds("mei").await);
    assert_eq!(office.prove(&engine).await.contents.erased, 4);
}

#[tokio::test]
async fn an_erasure_that_cannot_be_read_stands_in_no_way() {
    let office = Office::new();
    let engine = office.lab.engine().await;
    engine.start(&pay("mei/a", 5)).await.unwrap();
    let commit = Commit {
        stream: "meta".into(),
        set: vec![("erasing/7".into(), Some(b"{}".into()))],
        ..Commit::default()
    };
    office.lab.store.append(commit).await.unwrap();
    erase(&office.lab.engine().await, "mei").await.unwrap();
    assert_eq!(office.prove(&engine).await.contents.erased, 1);
}
