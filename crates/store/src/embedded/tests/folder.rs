//! The store's folder and its lock.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::*;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn shared_folder() -> Site {
    let site = Site::with_segments_of(100);
    fs::set_permissions(site.dir.path(), Permissions::from_mode(0o755)).unwrap();
    site
}

#[tokio::test]
async fn everything_is_private() {
    let site = shared_folder();
    site.write(0..2).await;
    assert_eq!(mode(site.dir.path()), 0o700);
    for path in paths_under(site.dir.path()) {
        assert_eq!(
            mode(&path),
            if path.is_dir() { 0o700 } else { 0o600 },
            "{path:?}"
        );
    }
}

#[test]
fn a_folder_of_other_things_is_left_alone() {
    for name in [
        "notes.txt",
        "journal",
        "journal/monday.txt",
        "index/page.html",
    ] {
        let site = shared_folder();
        fs::create_dir_all(site.path(name).parent().unwrap()).unwrap();
        fs::write(site.path(name), "mine").unwrap();
        let before = paths_under(site.dir.path());
        assert!(matches!(site.refusal(), StoreError::NotAStore { .. }));
        assert!(matches!(
            EmbeddedStore::open(&site.path(name)),
            Err(StoreError::NotAFolder { .. })
        ));
        assert_eq!(
            (paths_under(site.dir.path()), mode(site.dir.path())),
            (before, 0o755)
        );
    }
}

#[tokio::test]
async fn a_store_that_was_half_made_is_finished() {
    let site = Site::new();
    fs::create_dir(site.path("lost+found")).unwrap();
    fs::create_dir(site.path("journal")).unwrap();
    fs::write(site.path("journal/segment.draft"), "INTR").unwrap();
    site.write(0..1).await;
    assert_eq!(site.steps().await, 1);
}

#[test]
fn only_opening_makes_a_store() {
    let site = Site::new();
    let nested = site.path("a/b");
    assert!(!EmbeddedStore::exists(&nested) && !EmbeddedStore::exists(site.dir.path()));
    assert!(paths_under(site.dir.path()).is_empty());
    drop(EmbeddedStore::open(&nested).unwrap());
    assert!(EmbeddedStore::exists(&nested));
}

#[test]
fn waiting_for_a_turn_has_an_end() {
    let site = Site::new();
    let _holder = site.open();
    let impatient = Settings {
        lock_patience: Duration::ZERO,
        ..Settings::default()
    };
    let refused = EmbeddedStore::open_with(site.dir.path(), &impatient);
    assert!(matches!(refused, Err(StoreError::Busy { .. })));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 6)]
async fn openers_take_turns_from_the_first_one_on() {
    let site = Arc::new(Site::new());
    let mut turns = tokio::task::JoinSet::new();
    for site in vec![site.clone(); 6] {
        turns.spawn(async move {
            let store = site.open();
            store
                .append(step(steps_in(&store).await.unwrap()))
                .await
                .unwrap();
        });
    }
    turns.join_all().await;
    assert_eq!(site.steps().await, 6);
}
