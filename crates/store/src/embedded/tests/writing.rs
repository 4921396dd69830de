//! When the journal is synced, and what happens when that fails.

use std::pin::pin;
use std::task::{Context, Waker};

use super::*;
use crate::embedded::shared::QUEUE_BYTES;

/// Polls once, which is enough to hand a request to the writer.
fn is_waiting(future: &mut (impl Future + Unpin)) -> bool {
    pin!(future)
        .poll(&mut Context::from_waker(Waker::noop()))
        .is_pending()
}

fn wait_for_sync(site: &Site, begun_before: u64) {
    while site.disk.syncs_begun.load(SeqCst) == begun_before {
        std::thread::yield_now();
    }
}

#[tokio::test]
async fn only_sync_and_drop_reach_the_disk() {
    let site = Site::new();
    let store = site.open();
    store.append(Commit::default()).await.unwrap();
    store.sync().await.unwrap();
    store.append(step(0)).await.unwrap();
    store.append(step(1)).await.unwrap();
    assert_eq!((steps_in(&store).await.unwrap(), store.syncs()), (2, 0));
    store.sync().await.unwrap();
    store.sync().await.unwrap();
    assert_eq!(store.syncs(), 1);
    store.append(step(2)).await.unwrap();
    drop(store);
    assert_eq!(site.steps().await, 3);
}

#[tokio::test]
async fn callers_who_arrive_during_a_sync_share_the_next() {
    let site = Site::new();
    let store = site.open();
    let begun = site.disk.syncs_begun.load(SeqCst);
    let gate = site.disk.gate.lock();
    let mut waiters = Vec::new();
    for number in 0..50 {
        store.append(step(number)).await.unwrap();
        waiters.push(store.sync());
        assert!(waiters.iter_mut().all(is_waiting));
        wait_for_sync(&site, begun);
    }
    assert_eq!(steps_in(&store).await.unwrap(), 50);
    drop(gate);
    for waiter in waiters {
        waiter.await.unwrap();
    }
    assert_eq!(store.syncs(), 2);
}

#[tokio::test]
async fn a_full_queue_is_synced_unasked_and_holds_appends_back() {
    let site = Site::new();
    let store = site.open();
    let begun = site.disk.syncs_begun.load(SeqCst);
    let gate = site.disk.gate.lock();
    let large = |number| Commit {
        records: vec![vec![0; QUEUE_BYTES]],
        ..step(number)
    };
    store.append(large(0)).await.unwrap();
    wait_for_sync(&site, begun);
    store.append(large(1)).await.unwrap();
    let mut held_back = store.append(step(2));
    assert!(is_waiting(&mut held_back));
    drop(gate);
    held_back.await.unwrap();
    assert_eq!(store.read("run").await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_failed_write_or_sync_is_fatal_and_the_store_reopens_whole() {
    let switches: [fn(&TestDisk) -> &AtomicBool; 2] =
        [|disk| &disk.fail_writes, |disk| &disk.fail_syncs];
    for switch in switches {
        let site = Site::new();
        site.write(0..2).await;
        let store = site.open();
        switch(&site.disk).store(true, SeqCst);
        store.append(step(2)).await.unwrap();
        let (first, second) = tokio::join!(store.sync(), store.sync());
        switch(&site.disk).store(false, SeqCst);
        let errors = [
            first.err(),
            second.err(),
            store.sync().await.err(),
            store.append(step(3)).await.err(),
            store.read("run").await.err(),
            store.get("k").await.err(),
            store.scan(&super::first("", 1)).await.err(),
        ];
        for error in errors {
            assert!(
                error
                    .unwrap()
                    .to_string()
                    .contains("0000000001.seg at offset")
            );
        }
        drop(store);
        assert_eq!(site.steps().await, 2);
        site.write(2..3).await;
        assert_eq!(site.steps().await, 3);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn commits_stay_visible_while_they_move_into_the_index_and_then_leave_memory() {
    let site = Site::with_segments_of(20_000);
    let store = Arc::new(site.open());
    let writer = store.clone();
    let writing = tokio::spawn(async move {
        for number in 0..1500 {
            writer.append(step(number)).await.unwrap();
            writer.sync().await.unwrap();
        }
    });
    let mut seen = 0;
    while !writing.is_finished() {
        let now = store.scan(&first("k", usize::MAX)).await.unwrap().len();
        assert!(now >= seen && store.read("run").await.unwrap().len() >= now);
        seen = now;
    }
    writing.await.unwrap();
    assert_eq!(steps_in(&store).await.unwrap(), 1500);
    let (in_index, in_memory) = store.shared.lock().overlay.tail("run");
    assert!(in_index > 0 && in_memory.len() <= 256);
}
