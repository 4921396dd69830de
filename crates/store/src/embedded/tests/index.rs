//! Whatever happens to the index, the answers come from the journal.

use super::*;
use crate::embedded::entries;
use crate::embedded::index::Index;

const LAYERS: &str = "index/layout3";

fn index_files(site: &Site) -> Vec<PathBuf> {
    paths_under(&site.path("index"))
        .into_iter()
        .filter(|path| path.is_file())
        .collect()
}

fn layers_of(site: &Site) -> Vec<String> {
    let paths = crate::embedded::folder::list(&site.path(LAYERS)).unwrap();
    let mut names = Vec::from_iter(
        paths
            .iter()
            .map(|it| it.file_name().unwrap().display().to_string()),
    );
    names.sort();
    names
}

/// 61 steps, in two tables and a checkpoint.
async fn layered() -> Site {
    let site = Site::new().and_generations_of(20_000);
    for steps in [0..30, 30..60, 60..61] {
        site.write(steps).await;
    }
    assert_eq!(layers_of(&site), ["1-1.table", "2-2.table", "3.checkpoint"]);
    site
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
    let whole = layered().await;
    let spoilers: [fn(&Path); 4] = [
        |path| drop(edit(path, |bytes| bytes.fill(0x5a))),
        |path| drop(edit(path, |bytes| bytes.truncate(bytes.len() / 2))),
        |path| drop(edit(path, Vec::clear)),
        |path| fs::remove_file(path).unwrap(),
    ];
    for file in index_files(&whole) {
        for spoil in spoilers {
            let site = whole.copy();
            spoil(&site.dir.path().join(file.strip_prefix(&whole.dir).unwrap()));
            site.write(61..62).await;
            assert_eq!(site.steps().await, 62);
        }
    }
}

#[tokio::test]
async fn flipped_bits_never_change_an_answer() {
    let whole = layered().await;
    for name in ["1-1.table", "3.checkpoint/db"] {
        let name = format!("{LAYERS}/{name}");
        let size = fs::metadata(whole.path(&name)).unwrap().len().min(3000) as usize;
        for at in (0..size).step_by(83) {
            let site = whole.copy();
            edit(&site.path(&name), |bytes| bytes[at] ^= 4);
            assert_eq!(site.steps().await, 61, "{name} at {at}");
        }
    }
}

#[tokio::test]
async fn what_a_crash_leaves_of_a_merge_is_removed_without_a_rebuild() {
    let site = layered().await;
    let before = site.copy();
    for steps in [61..90, 90..120] {
        site.write(steps).await;
    }
    assert_eq!(layers_of(&site), ["1-4.table"]);
    let left = |name: &str| site.path(&format!("{LAYERS}/{name}"));
    fs::rename(left("1-4.table"), site.path("merged")).unwrap();
    replace(&site.path(LAYERS), &before.path(LAYERS));
    fs::rename(site.path("merged"), left("1-4.table")).unwrap();
    fs::write(left("5-5.draft"), "half").unwrap();
    let witness = site.witness();
    assert_eq!(site.steps().await, 120);
    assert!(witness.exists());
    assert_eq!(layers_of(&site), ["1-4.table"]);
}

#[tokio::test]
async fn a_table_of_a_diverged_copy_is_not_believed() {
    let (site, diverged) = (Site::new(), Site::new().and_generations_of(20_000));
    site.write(0..1).await;
    replace(diverged.dir.path(), site.dir.path());
    let site = site.and_generations_of(20_000);
    let set = vec![("k000001".into(), Some(vec![9]))];
    (diverged.open().append(Commit { set, ..step(1) }).await).unwrap();
    diverged.write(2..30).await;
    for steps in [1..30, 30..60] {
        site.write(steps).await;
    }
    let table = format!("{LAYERS}/1-1.table");
    fs::copy(diverged.path(&table), site.path(&table)).unwrap();
    assert_eq!(site.steps().await, 60);
}

#[tokio::test]
async fn an_earlier_versions_index_gives_way_even_beside_this_ones() {
    let site = layered().await;
    for is_alone in [false, true] {
        if is_alone {
            fs::remove_dir_all(site.path(LAYERS)).unwrap();
        }
        fs::write(site.path("index/db"), "one large file").unwrap();
        assert_eq!(site.steps().await, 61);
        assert!(!site.path("index/db").exists());
    }
}

#[tokio::test]
async fn a_clean_close_vouches_for_the_last_frame_without_the_checkpoint() {
    let site = layered().await;
    fs::remove_dir_all(site.path(&format!("{LAYERS}/3.checkpoint"))).unwrap();
    edit(&site.segment(1), |bytes| *bytes.last_mut().unwrap() ^= 1);
    assert!(matches!(site.refusal(), StoreError::Damaged { .. }));
}

#[tokio::test]
async fn a_burst_that_ends_in_a_full_update_is_saved_in_the_lull() {
    let site = Site::new();
    let store = site.open();
    let set = Vec::from_iter((0..300).map(|it| (format!("other{it}"), Some(Vec::new()))));
    store.append(Commit { set, ..step(0) }).await.unwrap();
    store.sync().await.unwrap();
    let checkpoint = site.path(&format!("{LAYERS}/1.checkpoint/db"));
    let is_saved = || fs::read(&checkpoint).is_ok_and(|it| position(&it, b"other299").is_some());
    let looks = std::iter::repeat_with(|| std::thread::sleep(std::time::Duration::from_millis(20)));
    assert!(looks.take(1_000).any(|()| is_saved()));
}

#[tokio::test]
async fn damage_that_only_a_merge_meets_is_mended_by_the_next_opening() {
    let site = layered().await;
    let table = site.path(&format!("{LAYERS}/1-1.table"));
    edit(&table, |bytes| bytes[8] ^= 1);
    for name in ["one", "two"] {
        assert!(table.exists());
        let set = vec![
            (name.into(), Some(vec![0; 1_000])),
            (name.repeat(2), Some(vec![0; 1_000])),
        ];
        (site
            .open()
            .append(Commit {
                set,
                ..Commit::default()
            })
            .await)
            .unwrap();
    }
    assert!(!table.exists());
    assert_eq!(site.steps().await, 61);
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
async fn entries_that_sled_has_lost_are_noticed() {
    let site = Site::new();
    site.write(0..1).await;
    site.write(1..3).await;
    // sled's threads let go of its file a moment after it is dropped.
    let data = site.path(&format!("{LAYERS}/1.checkpoint/db"));
    File::open(&data).unwrap().lock().unwrap();
    sled::open(data.parent().unwrap())
        .unwrap()
        .pop_min()
        .unwrap();
    assert_eq!(site.steps().await, 3);
}

#[tokio::test]
async fn a_wrong_location_heals_while_the_store_is_open() {
    let site = Site::new();
    site.write(0..3).await;
    let mut index = Index::closed(site.path("index"), site.generation_bytes);
    index.open().unwrap();
    let key = entries::chunk_key(&step(0).stream, 0);
    let mut chunk = index.stored(&key).unwrap().unwrap();
    chunk[4] += 1;
    index
        .commit([(key, Some(chunk))].into(), index.mark)
        .unwrap();
    drop(index);
    let store = site.open();
    store.append(step(3)).await.unwrap();
    assert_eq!(steps_in(&store).await.unwrap(), 4);
}

#[tokio::test]
async fn records_and_large_values_stay_out_of_the_index() {
    let site = Site::new();
    site.write(0..3).await;
    let large = b"large-value".repeat(10_000);
    let set = vec![("big".into(), Some(large.clone()))];
    site.open().append(Commit { set, ..step(3) }).await.unwrap();
    assert_eq!(site.open().get("big").await.unwrap().unwrap().value, large);

    let indexed: Vec<u8> = index_files(&site)
        .iter()
        .flat_map(|path| fs::read(path).unwrap())
        .collect();
    assert!(position(&indexed, b"big").is_some());
    assert_eq!(position(&indexed, b"private-"), None);
    assert_eq!(position(&indexed, b"large-value"), None);
}
