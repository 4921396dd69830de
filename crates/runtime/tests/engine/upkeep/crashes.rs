//! An erasure and a move, stopped at every append, sync and part of a rewrite.

use super::*;

/// The first run is in an archive if that is asked for.
async fn fragile(has_an_archive: bool) -> (Office, Engine, Arc<FragileStore>) {
    let (mut office, store) = (Office::new(), Arc::<FragileStore>::default());
    office.lab.store = store.clone();
    let engine = office.lab.engine().await;
    for order in ["mei/a", "mei/b"] {
        engine.start(&pay(order, 5)).await.unwrap();
        office.lab.move_clock(1);
        if has_an_archive && order == "mei/a" {
            archive(&engine).await.unwrap();
        }
    }
    (office, engine, store)
}

/// First as a command that only reads opens it, which knows no folder for archives.
async fn reopen(office: &Office) -> Engine {
    let (store, host) = (office.lab.store.clone(), office.lab.host());
    Engine::open(store, Project::absent(), host).await.unwrap();
    office.lab.engine().await
}

#[tokio::test]
async fn an_erasure_is_whole_or_not_begun_after_a_crash() {
    let mut outcomes = [0, 0];
    for (changes, keeps_unsynced) in (0..).flat_map(|it| [(it, true), (it, false)]) {
        let (mut office, _, store) = fragile(true).await;
        office.lab.edit(
            "refund.yaml",
            "amount: { type: number }",
            "amount: { type: number, keep: true }",
        );
        let engine = office.lab.engine().await;
        let runs = found(&engine, "mei").await;
        store.stop_after(changes);
        if erase(&engine, "mei").await.is_ok() {
            break;
        }
        office.lab.store = store.after_crash(keeps_unsynced).await;
        // The marks of the moment of decision hold.
        (office.lab).edit("refund.yaml", ", keep: true", "");
        let engine = reopen(&office).await;
        // Before the export, which would finish it too.
        let expected = if office.holds("mei").await { 0 } else { 2 };
        let erased = office.prove(&engine).await.contents.erased;
        assert_eq!(erased, expected, "after {changes}");
        outcomes[usize::from(erased > 0)] += 1;
        if erased == 0 {
            (office.lab).edit("refund.yaml", "type: number", "type: number, keep: true");
            erase(&office.lab.engine().await, "mei").await.unwrap();
        }
        for run in runs {
            let kept = engine.journal().erasure_of(run).await.unwrap().run.unwrap();
            assert_eq!(kept.input, json(r#"{"amount": 5}"#));
        }
        assert!(!office.holds("mei").await && office.files().len() == 1);
    }
    assert!(outcomes[0] > 1 && outcomes[1] > 20, "{outcomes:?}");
}

#[tokio::test]
async fn a_move_loses_nothing_and_leaves_no_stray_copy_after_a_crash() {
    let mut outcomes = [0, 0];
    for (changes, keeps_unsynced) in (0..).flat_map(|it| [(it, true), (it, false)]) {
        let (mut office, engine, store) = fragile(false).await;
        store.stop_after(changes);
        if archive(&engine).await.is_ok() {
            break;
        }
        office.lab.store = store.after_crash(keeps_unsynced).await;
        let engine = reopen(&office).await;
        let is_in_store = stored(&*office.lab.store).await.contains("mei/");
        let held = office.prove(&engine).await.contents;
        let expected = if is_in_store { (2, 0, 0) } else { (0, 2, 1) };
        assert_eq!(
            (
                held.runs,
                held.archived.values().sum(),
                office.files().len()
            ),
            expected
        );
        outcomes[usize::from(is_in_store)] += 1;
        erase(&office.lab.engine().await, "mei").await.unwrap();
        assert!(!office.holds("mei").await);
    }
    assert!(outcomes.iter().all(|count| *count > 5), "{outcomes:?}");
}

#[tokio::test]
async fn a_store_whose_new_archive_is_lost_keeps_the_records_that_it_still_has() {
    for changes in 0.. {
        let (mut office, engine, store) = fragile(false).await;
        store.stop_after(changes);
        archive(&engine).await.unwrap_err();
        office.lab.store = store.after_crash(false).await;
        if !keys(&*office.lab.store, "gone/").await.is_empty() {
            fs::remove_file(&office.files()[0]).unwrap();
            let engine = reopen(&office).await;
            return assert_eq!(office.prove(&engine).await.contents.runs, 2);
        }
    }
}

#[tokio::test]
async fn an_erasure_whose_archive_went_away_in_a_crash_is_finished_once_that_is_back() {
    for changes in 0.. {
        let (mut office, engine, store) = fragile(true).await;
        store.stop_after(changes);
        erase(&engine, "mei").await.unwrap_err();
        office.lab.store = store.after_crash(false).await;
        if keys(&*office.lab.store, "erasing/").await.is_empty() {
            continue;
        }
        let (path, text) = (office.files().remove(0), office.in_files());
        fs::remove_file(&path).unwrap();
        let engine = office.lab.engine().await;
        assert!(!office.holds("mei").await);
        verified(&engine, ExportFilter::default()).await;
        assert_eq!(code(erase(&engine, "mei").await), "archive_needed");
        engine.start(&pay("omar/a", 5)).await.unwrap();
        erase(&engine, "omar").await.unwrap();
        fs::write(path, text).unwrap();
        assert_eq!(erase(&engine, "mei").await.unwrap().runs.len(), 2);
        assert!(!office.holds("mei").await);
        return assert_eq!(office.prove(&engine).await.contents.erased, 3);
    }
}

#[tokio::test]
async fn a_copy_of_a_crashed_project_works_on_its_own_archives() {
    for is_erasing in [true, false] {
        for changes in 0.. {
            let (mut office, engine, store) = fragile(is_erasing).await;
            store.stop_after(changes);
            let outcome = match is_erasing {
                true => erase(&engine, "mei").await.map(drop),
                false => archive(&engine).await.map(drop),
            };
            if outcome.is_ok() {
                break;
            }
            office.lab.store = store.after_crash(false).await;
            let path = office.folder.path().to_str().unwrap();
            assert!(!stored(&*office.lab.store).await.contains(path));
            let (before, copy) = (office.in_files(), TempDir::new().unwrap());
            for file in office.files() {
                fs::copy(&file, copy.path().join(file.file_name().unwrap())).unwrap();
            }
            office.lab.sources.settings.text = settings(&copy, "");
            let mut original = std::mem::replace(&mut office.folder, copy);
            let engine = reopen(&office).await;
            let outcome = code(erase(&engine, "mei").await);
            assert!(matches!(outcome, "ok" | "unknown_customer"), "{outcome}");
            assert!(!office.holds("mei").await);
            assert_eq!(office.prove(&engine).await.contents.erased, 2);
            std::mem::swap(&mut office.folder, &mut original);
            assert_eq!(office.in_files(), before);
        }
    }
}

#[tokio::test]
async fn an_opening_with_no_project_does_not_forget_a_draft_outside_the_store() {
    let store = TempDir::new().unwrap();
    let mut office = Office::on_disk(&store);
    let (disk, engine) = (office.lab.store.clone(), office.lab.engine().await);
    engine.start(&pay("mei/a", 5)).await.unwrap();
    office.lab.move_clock(1);
    for changes in 0.. {
        let fragile = FragileStore::over(disk.clone(), usize::MAX);
        office.lab.store = fragile.clone();
        let engine = office.lab.engine().await;
        fragile.stop_after(changes);
        archive(&engine).await.unwrap_err();
        if !office.files().is_empty() {
            fragile.pass_on_to(&*disk).await;
            break;
        }
    }
    office.lab.store = disk;
    erase(&reopen(&office).await, "mei").await.unwrap();
    assert!(!office.holds("mei").await);
}
