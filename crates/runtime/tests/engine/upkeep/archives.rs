//! What moves to an archive, and what still holds afterwards.

use super::*;

async fn with_an_archive() -> (Office, Engine, PathBuf) {
    let office = Office::new();
    let engine = office.lab.engine().await;
    for order in ["mei/a", "omar/a"] {
        engine.start(&keyed(order, pay(order, 5))).await.unwrap();
    }
    office.lab.move_clock(DAY);
    let name = archive(&engine).await.unwrap().archives.remove(0);
    let path = office.folder.path().join(name);
    (office, engine, path)
}

/// The field report "History grows for ever".
#[tokio::test]
async fn growth_is_linear_and_archiving_keeps_open_runs_and_verification() {
    let office = Office::new();
    let (lab, engine) = (&office.lab, office.lab.engine().await);
    let size = async || stored(&*lab.store).await.len();
    let (mut sizes, mut files) = (Vec::new(), Vec::new());
    let open = engine.start(&pay("mei/open", 500)).await.unwrap();
    lab.lose_next_reply("mark");
    let doubted = engine.start(&mark("mei/doubt", false)).await.unwrap();
    for round in 0..4 {
        let before = size().await;
        for number in 0..10 {
            engine
                .start(&pay(&format!("c{round}{number}/a"), 5))
                .await
                .unwrap();
            engine.journal().seal().await.unwrap();
        }
        let grown = size().await - before;
        lab.move_clock(MINUTE);
        let moved = archive(&engine).await.unwrap();
        assert_eq!((moved.runs, moved.left), (10, 2));
        assert!(size().await - before < grown / 4);
        sizes.push(grown as u64);
        files.push(
            office
                .folder
                .path()
                .join(&moved.archives[0])
                .metadata()
                .unwrap()
                .len(),
        );
    }
    for grown in [sizes, files] {
        assert!(grown[3] < grown[1] + grown[1] / 50, "{grown:?}");
    }
    let paid = vote(&engine, &open, Verdict::Approve).await.unwrap();
    assert_eq!(paid.status, Status::Completed);
    engine.journal().history(doubted.id).await.unwrap();
    let held = office.prove(&engine).await.contents;
    assert_eq!(
        (held.runs, Vec::from_iter(held.archived.into_values())),
        (2, vec![10; 4])
    );
}

#[tokio::test]
async fn an_archived_run_is_found_says_where_it_is_and_keeps_its_key_and_limit() {
    let (office, engine, path) = with_an_archive().await;
    assert!(!stored(&*office.lab.store).await.contains("mei") && office.holds("mei/a").await);
    let again = engine
        .start(&keyed("mei/a", pay("mei/a", 5)))
        .await
        .unwrap();
    assert_eq!(again.status, Status::Completed);
    assert!(path.ends_with(again.archive.as_ref().unwrap()));
    assert_eq!(office.lab.calls_to("pay").len(), 2);
    assert_eq!(found(&engine, "mei/a").await, [again.id]);
    assert_eq!(code(engine.journal().history(again.id).await), "archived");
    for (subject, count) in [("mei", 1), ("MEI", 0)] {
        let filter = RunFilter {
            subject: Some(subject.into()),
            ..RunFilter::default()
        };
        assert_eq!(
            engine.journal().runs(&filter).await.unwrap().items.len(),
            count
        );
        let held = verified(&engine, of_customer(subject)).await.contents;
        assert_eq!(held.archived.values().sum::<u64>(), count as u64);
    }
    let filter = ExportFilter {
        workflow: Some("refund".into()),
        ..ExportFilter::default()
    };
    assert_eq!(
        verified(&engine, filter)
            .await
            .contents
            .archived
            .values()
            .sum::<u64>(),
        2
    );
    assert_eq!(archive(&engine).await.unwrap().archives.len(), 0);
    let over = engine.start(&pay("mei/b", 8_996)).await.unwrap();
    assert_eq!(crate::rig::outcome(&over), "refused limit daily");
}

#[tokio::test]
async fn what_had_an_event_since_or_owes_a_notice_stays() {
    let mut office = Office::new();
    let engine = office.lab.engine().await;
    let late = engine.start(&pay("mei/a", 500)).await.unwrap();
    office.lab.sources.settings.text +=
        "callbacks: { jobs: { url: 'https://jobs.example/in', secret: '${{ env.KEY }}' } }";
    office
        .lab
        .engine()
        .await
        .start(&pay("mei/b", 5))
        .await
        .unwrap();
    office.lab.move_clock(MINUTE);
    vote(&engine, &late, Verdict::Approve).await.unwrap();
    let moved = archive(&engine).await.unwrap();
    assert_eq!((moved.runs, moved.left, office.files().len()), (0, 1, 0));
}

#[tokio::test]
async fn an_archive_verifies_across_a_change_of_key_and_is_not_taken_for_another() {
    let (office, engine, first) = with_an_archive().await;
    let old = engine.journal().seal().await.unwrap();
    for _ in 0..2 {
        engine
            .journal()
            .rotate_key(&Rotation::default(), &crate::rig::person("ann", "none"))
            .await
            .unwrap();
    }
    engine.start(&pay("mei/b", 5)).await.unwrap();
    office.lab.move_clock(1);
    let name = archive(&engine).await.unwrap().archives.remove(0);
    let file = fs::read(office.folder.path().join(&name)).unwrap();
    let second = verify(&file[..], old.key, None).unwrap();
    assert!(!second.is_whole() && second.unannounced_keys.is_empty());
    assert!(verify(&file[..], old.key, Some(&old)).is_err());
    let export = office.prove(&engine).await;
    let first = fs::read(first).unwrap();
    assert!(export.check_archive(&name, &first[..]).is_err());
}

#[tokio::test]
async fn an_erasure_reaches_into_an_archive() {
    let (office, engine, path) = with_an_archive().await;
    engine.start(&pay("mei/b", 5)).await.unwrap();
    engine
        .journal()
        .rotate_key(&Rotation::default(), &crate::rig::person("ann", "none"))
        .await
        .unwrap();
    let erasure = erase(&engine, "mei").await.unwrap();
    assert!(erasure.runs.len() == 2 && path.ends_with(&erasure.archives[0]));
    assert!(!office.holds("mei").await && office.in_files().contains("omar/a"));
    let kept = engine.journal().erasure_of(erasure.runs[0]).await.unwrap();
    assert_eq!(kept.run.unwrap().writes[0].args, json(r#"{"amount": 5}"#));
    assert_eq!(office.prove(&engine).await.contents.erased, 2);

    erase(&engine, "omar").await.unwrap();
    office.lab.move_clock(1);
    assert_eq!(archive(&engine).await.unwrap().runs, 3);
    assert!(!office.holds("omar").await);
    assert_eq!(office.prove(&engine).await.contents.runs, 0);
}

#[tokio::test]
async fn an_erasure_is_refused_while_its_archive_is_away_or_damaged() {
    let (office, engine, path) = with_an_archive().await;
    engine.start(&pay("mei/b", 5)).await.unwrap();
    let (text, before) = (
        fs::read_to_string(&path).unwrap(),
        stored(&*office.lab.store).await,
    );
    let name = path.file_name().unwrap().to_str().unwrap();
    let destroyed = ErasureOrder {
        destroyed: vec![name.into()],
        ..ErasureOrder::of("mei")
    };
    fs::write(&path, text.replace("omar/a", "omar/z")).unwrap();
    assert_eq!(
        code(engine.erase(&destroyed, ops()).await),
        "archive_needed"
    );
    fs::remove_file(&path).unwrap();
    let refusal = erase(&engine, "mei").await.unwrap_err().to_string();
    assert!(refusal.contains(path.to_str().unwrap()), "{refusal}");
    assert_eq!(stored(&*office.lab.store).await, before);

    assert_eq!(engine.erase(&destroyed, ops()).await.unwrap().runs.len(), 2);
    assert!(!office.holds("mei").await && keys(&*office.lab.store, "erasing/").await.is_empty());
    assert_eq!(
        verified(&engine, ExportFilter::default())
            .await
            .contents
            .erased,
        1
    );
}

#[tokio::test]
async fn a_folder_that_cannot_be_written_loses_nothing() {
    let office = Office::new();
    let engine = office.lab.engine().await;
    let run = engine.start(&pay("mei/a", 5)).await.unwrap();
    office.lab.move_clock(1);
    fs::remove_dir(office.folder.path()).unwrap();
    fs::write(office.folder.path(), "").unwrap();
    assert_eq!(code(archive(&engine).await), "archive_unwritable");
    engine.journal().history(run.id).await.unwrap();
    fs::remove_file(office.folder.path()).unwrap();
    assert_eq!(archive(&engine).await.unwrap().runs, 1);
}

#[tokio::test]
async fn a_server_archives_what_is_older_than_the_setting() {
    let mut office = Office::new();
    office.lab.sources.settings.text = settings(&office.folder, "after: 30d");
    let engine = office.lab.engine().await;
    let old = engine.start(&pay("mei/a", 5)).await.unwrap();
    office.lab.move_clock(3 * DAY);
    let young = engine.start(&pay("mei/b", 5)).await.unwrap();
    office.lab.move_clock(29 * DAY);
    let going = keep_going(&engine);
    eventually(async || {
        engine
            .journal()
            .run(old.id)
            .await
            .unwrap()
            .archive
            .is_some()
    })
    .await;
    engine.drain().await.unwrap();
    going.await.unwrap().unwrap();
    engine.journal().history(young.id).await.unwrap();
    assert_eq!(office.prove(&engine).await.contents.archived.len(), 1);
}

#[tokio::test]
async fn a_full_file_is_closed_and_the_next_goes_on_from_it() {
    let office = Office::new();
    let engine = office.lab.engine().await;
    let desk = engine.desk(Principal::administrator(ops()));
    for _ in 0..10_001 {
        desk.open_conversation(&NewConversation::with("mei"))
            .await
            .unwrap();
    }
    let order = ArchiveOrder {
        before: engine.journal().now() + std::time::Duration::from_secs(1),
        dry_run: false,
    };
    let moved = engine.archive(&order, ops()).await.unwrap();
    assert_eq!((moved.conversations, office.files().len()), (10_001, 2));
    assert_eq!(keys(&*office.lab.store, "gone/").await.len(), 10_001);
}
