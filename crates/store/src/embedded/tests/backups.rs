//! Backups of a store in use, and what a restore accepts.

use std::os::unix::fs::MetadataExt;
use std::sync::mpsc;

use super::*;
use crate::embedded::folder::Lock;
use crate::{Backup, Restoration};

const ARCHIVED: &str = "archive/2027/old.jsonl";

/// Five steps in three segments, and an archive.
async fn used() -> Site {
    let site = Site::with_segments_of(200);
    site.write(0..5).await;
    fs::create_dir_all(site.path("archive/2027")).unwrap();
    fs::write(site.path(ARCHIVED), "long ago").unwrap();
    site
}

fn back_up(site: &Site) -> Site {
    let backup = Site::new();
    Backup::take(site.dir.path(), backup.dir.path()).unwrap();
    backup
}

fn restore(backup: &Path) -> Result<Site, StoreError> {
    let site = Site::new();
    let restored = Restoration::begin(backup, site.dir.path()).and_then(Restoration::finish);
    assert!(restored.is_ok() || paths_under(site.dir.path()).is_empty());
    restored.map(|_| site)
}

fn assert_private(dir: &Path) {
    for path in paths_under(dir).into_iter().chain([dir.to_owned()]) {
        let mode = if path.is_dir() { 0o700 } else { 0o600 };
        assert_eq!(path.metadata().unwrap().mode() & 0o777, mode, "{path:?}");
    }
}

#[tokio::test]
async fn a_backup_of_an_open_store_has_all_that_was_synced_and_is_private() {
    let (site, elsewhere) = (used().await, Site::new());
    let store = site.open();
    store.append(step(5)).await.unwrap();
    store.sync().await.unwrap();
    let last = *crate::embedded::journal::segment_numbers(&site.path("journal"))
        .unwrap()
        .last()
        .unwrap();
    edit(&site.segment(last), |bytes| {
        bytes.extend(b"FRAM, being written")
    });
    let backup = elsewhere.path("backups/monday");
    Backup::take(site.dir.path(), &backup).unwrap();
    assert_eq!(fs::read_dir(elsewhere.path("backups")).unwrap().count(), 1);
    assert!(matches!(
        EmbeddedStore::open(&backup),
        Err(StoreError::IsABackup { .. })
    ));

    let restored = restore(&backup).unwrap();
    assert_private(&backup);
    assert_private(restored.dir.path());
    assert_eq!(restored.steps().await, 6);
    assert_eq!(fs::read(restored.path(ARCHIVED)).unwrap(), b"long ago");
}

#[tokio::test]
async fn nothing_is_overwritten_and_nothing_is_put_inside_what_is_copied() {
    let (site, other) = (used().await, used().await);
    let (backup, held) = (back_up(&site), Site::new());
    let _holder = Lock::wait_for(held.dir.path(), Default::default(), &|| true).unwrap();
    let before = paths_under(other.dir.path());
    for target in [other.path(""), other.path(ARCHIVED), held.path("")] {
        let errors = [
            Backup::take(site.dir.path(), &target).err(),
            Restoration::begin(backup.dir.path(), &target).err(),
        ];
        assert!(
            errors
                .iter()
                .all(|it| matches!(it, Some(StoreError::Occupied { .. }))),
            "{errors:?}"
        );
    }
    assert_eq!(paths_under(other.dir.path()), before);
    std::os::unix::fs::symlink(site.path("archive"), other.path("link")).unwrap();
    let inside = Backup::take(site.dir.path(), &other.path("link/new/one"));
    assert!(matches!(inside, Err(StoreError::Inside { .. })));
}

#[tokio::test]
async fn a_damaged_store_gives_no_backup() {
    for segment in [1, 3] {
        let (site, elsewhere) = (used().await, Site::new());
        edit(&site.segment(segment), |bytes| {
            *bytes.last_mut().unwrap() ^= 1
        });
        let refusal = Backup::take(site.dir.path(), &elsewhere.path("backup"));
        assert!(
            matches!(refusal, Err(StoreError::Damaged { .. })),
            "{refusal:?}"
        );
        assert!(paths_under(elsewhere.dir.path()).is_empty());
    }
}

#[tokio::test]
async fn a_backup_with_any_file_changed_cut_or_gone_is_refused() {
    let whole = back_up(&used().await);
    let harms: [fn(&Path); 3] = [
        |file| drop(edit(file, |bytes| bytes[0] ^= 1)),
        |file| drop(edit(file, |bytes| bytes.truncate(bytes.len() - 2))),
        |file| fs::remove_file(file).unwrap(),
    ];
    let mut files = paths_under(whole.dir.path());
    files.retain(|path| path.is_file());
    assert_eq!(files.len(), 5);
    for (file, harm) in files.iter().flat_map(|file| harms.map(|harm| (file, harm))) {
        let (backup, name) = (whole.copy(), file.strip_prefix(whole.dir.path()).unwrap());
        harm(&backup.dir.path().join(name));
        let refusal = restore(backup.dir.path()).err();
        assert!(
            matches!(
                refusal,
                Some(StoreError::BadBackup { .. } | StoreError::NotABackup { .. })
            ),
            "{name:?}: {refusal:?}"
        );
    }
}

#[tokio::test]
async fn a_restore_writes_only_within_its_store() {
    let backup = back_up(&used().await);
    fs::rename(backup.path(ARCHIVED), backup.path("old.jsonl")).unwrap();
    let manifest = fs::read_to_string(backup.path("backup.json")).unwrap();
    fs::write(backup.path("backup.json"), manifest.replace("2027/", "../")).unwrap();
    let refusal = restore(backup.dir.path()).err().unwrap();
    assert!(refusal.to_string().contains("outside"), "{refusal}");
}

#[tokio::test]
async fn a_restore_is_no_store_until_it_is_finished() {
    let (backup, site) = (back_up(&used().await), Site::new());
    let restoration = Restoration::begin(backup.dir.path(), &site.path("new")).unwrap();
    let crashed = site.copy();
    assert!(matches!(
        EmbeddedStore::open(&crashed.path("new")),
        Err(StoreError::NotAStore { .. })
    ));
    drop(restoration);
    assert!(!site.path("new").exists());
}

#[tokio::test]
async fn a_backup_begun_in_the_middle_of_a_rewrite_has_all_of_it() {
    let (site, backup) = (used().await, Site::new());
    let store = site.open();
    let (ask, asked) = mpsc::channel();
    let (tell, told) = mpsc::channel();
    let (source, target) = (site.path(""), backup.path(""));
    let copier = std::thread::spawn(move || {
        asked.recv().unwrap();
        Backup::take(&source, &target).unwrap();
        drop(tell);
    });
    let mut points = 0;
    site.disk.watch(move || {
        points += 1;
        // One segment has been replaced. A slow machine can only make the test more lenient.
        if points == 4 {
            ask.send(()).unwrap();
            let _: Result<(), _> = told.recv_timeout(std::time::Duration::from_millis(300));
        }
    });
    let (stream, records) = ("run".to_owned(), vec![Vec::new(); 5]);
    store
        .rewrite(vec![Rewrite { stream, records }])
        .await
        .unwrap();
    copier.join().unwrap();
    let restored = restore(backup.dir.path()).unwrap();
    assert_eq!(restored.open().read("run").await.unwrap(), [b""; 5]);
}
