//! Archives that are not where, or not as, the store left them.

use super::*;

/// Gives the archive's name.
async fn archive_two(office: &Office) -> (Engine, String) {
    let engine = office.lab.engine().await;
    for order in ["mei/a", "omar/a"] {
        engine.start(&pay(order, 5)).await.unwrap();
    }
    office.lab.move_clock(1);
    let name = archive(&engine).await.unwrap().archives.remove(0);
    (engine, name)
}

#[tokio::test]
async fn a_restored_store_erases_again_whom_its_archive_has_lost() {
    let (mut office, store) = (Office::new(), Arc::<FragileStore>::default());
    office.lab.store = store.clone();
    let (engine, _) = archive_two(&office).await;
    engine.start(&pay("mei/b", 5)).await.unwrap();
    let backup = store.after_crash(true).await;
    erase(&engine, "mei").await.unwrap();

    office.lab.store = backup;
    let engine = office.lab.engine().await;
    let erasure = erase(&engine, "mei").await.unwrap();
    assert_eq!((erasure.runs.len(), erasure.archives.len()), (2, 0));
    assert_eq!(found(&engine, "mei/a").await, []);
    assert_eq!(code(erase(&engine, "mei").await), "unknown_customer");
    erase(&engine, "omar").await.unwrap();
    assert!(!office.holds("mei").await && !office.holds("omar").await);
}

#[tokio::test]
async fn an_archive_from_before_a_folder_was_named_is_reached_and_so_is_its_copy() {
    for is_copied in [false, true] {
        let store = TempDir::new().unwrap();
        let mut office = Office::on_disk(&store);
        office.lab.sources.settings.text = "lock_timeout: 24h".into();
        let (_, name) = archive_two(&office).await;
        let own = store.path().join("archive").join(&name);
        if is_copied {
            fs::copy(&own, office.folder.path().join(&name)).unwrap();
        }
        office.lab.sources.settings.text = settings(&office.folder, "");
        let (engine, order) = (office.lab.engine().await, having_destroyed(&name, "mei"));
        assert_eq!(engine.erase(&order, ops()).await.unwrap().archives, [name]);
        let text = fs::read_to_string(own).unwrap();
        assert!(text.contains("omar/a") && !text.contains("mei") && !office.holds("mei").await);
    }
}

#[tokio::test]
async fn a_destroyed_archive_leaves_no_search_key_and_is_cleaned_if_it_turns_up() {
    let office = Office::new();
    let (engine, name) = archive_two(&office).await;
    let (path, text) = (office.files().remove(0), office.in_files());
    fs::remove_file(&path).unwrap();
    let order = having_destroyed(&name, "mei");
    let first = engine.erase(&order, ops()).await.unwrap();
    assert_eq!(found(&engine, "mei/a").await, []);
    assert_eq!(found(&engine, "omar/a").await.len(), 1);
    assert_eq!(code(erase(&engine, "mei").await), "unknown_customer");

    fs::write(path, text).unwrap();
    let again = erase(&engine, "mei").await.unwrap();
    assert_eq!((again.erasure, again.archives), (first.erasure, vec![name]));
    assert!(!office.holds("mei").await && keys(&*office.lab.store, "unreached/").await.is_empty());
    assert_eq!(office.prove(&engine).await.contents.erased, 1);
}
