//! Whatever happens to sled, the answers come from the journal.

use super::*;
use crate::embedded::{buckets, entries};

fn index_files(site: &Site) -> Vec<PathBuf> {
    paths_under(&site.path("index"))
        .into_iter()
        .filter(|path| path.is_file())
        .collect()
}

/// Changes sled behind the store's back.
fn tamper(site: &Site, key: &[u8], change: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>) {
    let mut tree = crate::embedded::tree::Tree::closed(site.path("index"));
    let change = |db: &sled::Db| {
        let changes = [(key.to_vec(), change(buckets::get(db, key)?.unwrap()))];
        db.apply_batch(buckets::batch(db, &changes.into())?.0)
    };
    assert!(tree.open().and_then(|()| tree.with(change)).is_ok());
}

#[tokio::test]
async fn a_lost_index_is_rebuilt_with_the_same_versions() {
    let site = Site::with_segments_of(1000);
    site.write(0..150).await;
    let before = site.open().scan(&first("", 999)).await.unwrap();
    site.drop_index();
    assert_eq!(site.open().scan(&first("", 999)).await.unwrap(), before);
    site.drop_index();
    fs::write(site.path("index"), "a file").unwrap();
    assert_eq!(site.steps().await, 150);
}

#[tokio::test]
async fn any_index_file_may_be_garbage_empty_or_gone() {
    let whole = Site::new();
    whole.write(0..40).await;
    let spoilers: [fn(&Path); 4] = [
        |path| drop(edit(path, |bytes| bytes.fill(0x5a))),
        |path| drop(edit(path, |bytes| bytes.truncate(bytes.len() / 2))),
        |path| drop(edit(path, Vec::clear)),
        |path| fs::remove_file(path).unwrap(),
    ];
    for file in index_files(&whole) {
        for spoil in spoilers {
            let site = whole.copy();
            spoil(&site.path("index").join(file.file_name().unwrap()));
            site.write(40..41).await;
            assert_eq!(site.steps().await, 41);
        }
    }
}

#[tokio::test]
async fn flipped_bits_in_sled_never_change_an_answer() {
    let whole = Site::new();
    whole.write(0..40).await;
    for at in (0..24).chain((24..6000).step_by(149)) {
        let site = whole.copy();
        edit(&site.path("index/db"), |bytes| bytes[at] ^= 4);
        assert_eq!(site.steps().await, 40, "at {at}");
    }
}

#[tokio::test]
async fn a_stale_index_catches_up_and_syncs_what_it_finds() {
    let site = Site::with_segments_of(300);
    site.write(0..4).await;
    let stale = site.copy();
    site.write(4..12).await;
    let syncs = || site.disk.syncs_begun.load(SeqCst);
    let before = syncs();
    assert_eq!((site.steps().await, syncs()), (12, before));

    replace(&site.path("index"), &stale.path("index"));
    site.disk.fail_syncs.store(true, SeqCst);
    assert!(matches!(site.refusal(), StoreError::WriteFailed { .. }));
    site.disk.fail_syncs.store(false, SeqCst);
    assert_eq!((site.steps().await, syncs()), (12, before + 2));
}

#[tokio::test]
async fn an_index_from_another_journal_or_a_diverged_copy_is_rebuilt() {
    let site = Site::new();
    site.write(0..1).await;
    let (diverged, foreign) = (site.copy(), Site::new());
    foreign.write(0..1).await;
    site.write(1..3).await;
    for other in [diverged, foreign] {
        // The last frame is the same, and in the same place; the one before it differs.
        let set = vec![("k000001".into(), Some(vec![9]))];
        other
            .open()
            .append(Commit { set, ..step(1) })
            .await
            .unwrap();
        other.write(2..3).await;
        replace(&site.path("index"), &other.path("index"));
        assert_eq!(site.steps().await, 3);
    }
}

#[tokio::test]
async fn entries_lost_in_a_crash_are_noticed() {
    let site = Site::new();
    site.write(0..3).await;
    tamper(&site, b"kk000001", |_| None);
    fs::remove_file(site.path("index/clean")).unwrap();
    assert_eq!(site.steps().await, 3);
}

#[tokio::test]
async fn a_wrong_location_heals_while_the_store_is_open() {
    let site = Site::new();
    site.write(0..3).await;
    let first_chunk = [entries::stream_prefix(&step(0).stream), vec![0xff; 8]].concat();
    tamper(&site, &first_chunk, |mut chunk| {
        chunk[4] += 1;
        Some(chunk)
    });
    let store = site.open();
    store.append(step(3)).await.unwrap();
    assert_eq!(steps_in(&store).await.unwrap(), 4);
}

#[tokio::test]
async fn records_and_large_values_stay_out_of_sled() {
    let site = Site::new();
    site.write(0..3).await;
    let large = b"large-value".repeat(10_000);
    let set = vec![("big".into(), Some(large.clone()))];
    site.open().append(Commit { set, ..step(3) }).await.unwrap();
    assert_eq!(site.open().get("big").await.unwrap().unwrap().value, large);

    let sled_bytes: Vec<u8> = index_files(&site)
        .iter()
        .flat_map(|path| fs::read(path).unwrap())
        .collect();
    assert!(position(&sled_bytes, b"big").is_some());
    assert_eq!(position(&sled_bytes, b"private-"), None);
    assert_eq!(position(&sled_bytes, b"large-value"), None);
    assert!(paths_under(&site.path("index/blobs")).is_empty());
}
