//! Rewriting: what leaves the disk, and what a crash, a full disk or a reader meets on the way.

use std::os::unix::fs::MetadataExt;

use super::*;

const STEPS: u64 = 6;

fn large(number: u64) -> Vec<u8> {
    vec![number as u8; 1100]
}

/// Each step of `run` lies before a record and a located value that a rewrite moves. Two steps
/// fill a segment.
async fn filled() -> (Site, EmbeddedStore) {
    let site = Site::with_segments_of(2000);
    let store = site.open();
    for number in 0..STEPS {
        let bystander = Commit {
            stream: "other".into(),
            stream_length: number,
            records: vec![vec![number as u8; 9]],
            set: vec![(format!("v{}", number % 4), Some(large(number)))],
            ..Commit::default()
        };
        store.append(step(number)).await.unwrap();
        store.append(bystander).await.unwrap();
        store.sync().await.unwrap();
    }
    (site, store)
}

fn all_become(count: u64, bytes: &[u8]) -> Vec<Rewrite> {
    vec![Rewrite {
        stream: "run".into(),
        records: vec![bytes.to_vec(); count as usize],
    }]
}

async fn assert_bystanders_whole(store: &EmbeddedStore) {
    let records = store.read("other").await.unwrap();
    assert!(
        records
            .into_iter()
            .eq((0..STEPS).map(|it| vec![it as u8; 9]))
    );
    let values = store.scan(&first("v", 9)).await.unwrap();
    let values = values.into_iter().map(|(_, entry)| entry.value);
    assert!(values.eq([4, 5, 2, 3].map(large)));
}

/// How many records have been emptied. Fails the test unless all else is as it was.
async fn emptied(store: &EmbeddedStore) -> u64 {
    assert_bystanders_whole(store).await;
    let records = store.read("run").await.unwrap();
    let count = records.iter().take_while(|it| it.is_empty()).count();
    let rest = records.into_iter().skip(count);
    assert!(rest.eq((count as u64..STEPS).map(record)));
    count as u64
}

fn holds_old_bytes(site: &Site) -> bool {
    let mut files = paths_under(site.dir.path()).into_iter().flat_map(fs::read);
    files.any(|bytes| position(&bytes, b"private-").is_some())
}

fn has_draft(site: &Site) -> bool {
    site.path("journal/rewrite.draft").exists()
}

#[tokio::test]
async fn old_bytes_leave_the_disk_and_other_segments_are_left_alone() {
    let (site, store) = filled().await;
    let witness = site.witness();
    let files = || [1, 2, 3].map(|it| fs::metadata(site.segment(it)).unwrap());
    let before = files();
    store.rewrite(all_become(2, b"")).await.unwrap();
    let after = files();
    assert_eq!(before[0].len() - after[0].len(), 2 * record(0).len() as u64);
    assert_eq!(after[0].mode() & 0o777, 0o600);
    assert!(before[1].ino() == after[1].ino() && before[2].ino() == after[2].ino());
    assert!(holds_old_bytes(&site) && !site.segment(4).exists());

    store.rewrite(all_become(STEPS, b"")).await.unwrap();
    assert_eq!(files()[0].ino(), after[0].ino());
    assert!(!holds_old_bytes(&site));
    drop(store);
    assert_eq!(emptied(&site.open()).await, STEPS);
    assert!(witness.exists());
    site.drop_index();
    assert_eq!(emptied(&site.open()).await, STEPS);
}

#[tokio::test]
async fn a_crash_at_any_point_leaves_each_record_old_or_new() {
    let (site, store) = filled().await;
    let crashes = Arc::new(Mutex::new(Vec::new()));
    let (dir, found) = (site.dir.path().to_owned(), crashes.clone());
    site.disk.watch(move || {
        let crash = Site::new();
        replace(crash.dir.path(), &dir);
        found.lock().unwrap().push(crash);
    });
    store.rewrite(all_become(STEPS, b"")).await.unwrap();
    let crashes = std::mem::take(&mut *crashes.lock().unwrap());
    let mut reached = Vec::new();
    for crash in crashes {
        let witness = crash.witness();
        let store = crash.open();
        reached.push(emptied(&store).await);
        assert!(!has_draft(&crash));
        store.rewrite(all_become(STEPS, b"")).await.unwrap();
        assert_eq!(emptied(&store).await, STEPS);
        assert!(!holds_old_bytes(&crash) && witness.exists());
    }
    assert_eq!(reached, [0, 0, 2, 2, 2, 4, 4, 4, 6]);
}

/// A power cut may keep the renames and lose the index's changes, or the other way round.
#[tokio::test]
async fn an_index_from_the_other_side_of_a_rewrite_is_no_damage() {
    let (old, store) = filled().await;
    drop(store);
    let new = old.copy();
    new.open().rewrite(all_become(STEPS, b"")).await.unwrap();
    for (journal, index, expected) in [(&new, &old, STEPS), (&old, &new, 0)] {
        let mixed = journal.copy();
        replace(&mixed.path("index"), &index.path("index"));
        assert_eq!(emptied(&mixed.open()).await, expected);
    }
}

#[tokio::test]
async fn a_full_disk_is_an_error_that_loses_nothing() {
    let (site, store) = filled().await;
    for switch in [&site.disk.fail_writes, &site.disk.fail_syncs] {
        switch.store(true, SeqCst);
        let error = store.rewrite(all_become(STEPS, b"")).await.unwrap_err();
        switch.store(false, SeqCst);
        assert!(error.to_string().contains("make room on the disk"));
        assert!(!has_draft(&site));
        assert_eq!(emptied(&store).await, 0);
    }
    store.rewrite(all_become(STEPS, b"")).await.unwrap();
    assert_eq!(emptied(&store).await, STEPS);
}

#[tokio::test]
async fn a_damaged_segment_is_not_rewritten_into_a_sound_one() {
    let (site, store) = filled().await;
    let damaged = edit(&site.segment(1), |bytes| *bytes.last_mut().unwrap() ^= 1);
    let refusal = store.rewrite(all_become(1, b"")).await;
    assert!(matches!(refusal, Err(StoreError::Damaged { .. })));
    assert_eq!(fs::read(site.segment(1)).unwrap(), damaged);
}

#[tokio::test]
async fn a_read_that_a_swap_overtakes_is_done_again_without_a_rebuild() {
    let (site, store) = filled().await;
    store.rewrite(Vec::new()).await.unwrap();
    let (witness, shared) = (site.witness(), &store.shared);
    let mut early = Some(shared.lock().index.locations("other").ok().unwrap());
    let runtime = tokio::runtime::Handle::current();
    let rewrite = || {
        runtime
            .block_on(store.rewrite(all_become(STEPS, b"")))
            .unwrap()
    };
    let read = shared.healing(|| match early.take() {
        Some(locations) => {
            std::thread::scope(|scope| scope.spawn(rewrite).join().unwrap());
            crate::embedded::location::Location::fetch_all(&locations, &shared.journal)
        }
        None => shared.read("other"),
    });
    assert_eq!(read.unwrap(), store.read("other").await.unwrap());
    assert!(witness.exists());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn reads_and_commits_go_on_during_rewrites() {
    let (site, store) = filled().await;
    let (witness, store) = (site.witness(), Arc::new(store));
    let rewriter = store.clone();
    let rewriting = tokio::spawn(async move {
        for size in 0..20 {
            let count = rewriter.read("run").await.unwrap().len() as u64;
            let new = all_become(count, &vec![b'x'; size]);
            rewriter.rewrite(new).await.unwrap();
        }
    });
    let mut count = STEPS;
    while !rewriting.is_finished() {
        if count < 100 {
            store.append(step(count)).await.unwrap();
            store.sync().await.unwrap();
            count += 1;
        }
        assert_bystanders_whole(&store).await;
        let records = store.read("run").await.unwrap();
        assert_eq!(records.len() as u64, count);
        for (found, number) in records.into_iter().zip(0..) {
            assert!(found == record(number) || found.iter().all(|byte| *byte == b'x'));
        }
    }
    rewriting.await.unwrap();
    assert!(witness.exists());
}
