//! Destinations that fail, and backlogs.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use async_trait::async_trait;
use interlock_store::{Commit, Entry, KeyRange, MemoryStore, Rewrite, Store, StoreError};

use super::*;
use crate::rig::HOUR;

#[tokio::test]
async fn a_retry_has_the_same_id_and_body_and_a_fresh_signature_across_a_restart() {
    let receiver = answering(&[500, 200]).await;
    let post = Post::to(&receiver).await;
    let server = post.serve().await;
    server.start(large_refund()).await;
    let pause = post.until_failures(1).await;
    server.stop().await;

    let _server = post.serve().await;
    post.rig.move_clock(pause - 1);
    lull().await;
    assert_eq!(heard(&receiver).len(), 1);
    post.rig.move_clock(1);
    post.until_owed(0).await;
    let [first, second] = &heard(&receiver)[..] else {
        panic!("two attempts")
    };
    assert_eq!(first.header("webhook-id"), second.header("webhook-id"));
    assert_eq!(first.text, second.text);
    let now = post.seconds().to_string();
    assert_eq!(second.header("webhook-timestamp"), now);
    assert!(second.is_signed_with(&KEY));
}

#[tokio::test]
async fn after_three_days_of_attempts_it_is_given_up_and_journaled() {
    let receiver = answering(&[500]).await;
    let post = Post::to(&receiver).await;
    let server = post.serve().await;
    let run = server.start(small_refund()).await;
    let hours = [2, 5, 10, 14, 20, 24].map(|hours| hours * HOUR);
    for (failures, least) in (1..).zip([5, 60, 300, 1_800].into_iter().chain(hours)) {
        let pause = post.until_failures(failures).await;
        assert!((least..=least + least / 10 + 1).contains(&pause), "{pause}");
        post.rig.move_clock(pause);
    }
    post.until_owed(0).await;

    let calls = heard(&receiver);
    let lost = LostNotice {
        id: calls[0].header("webhook-id").to_owned(),
        run: run.id,
        topic: "run.ended".into(),
    };
    let action = (
        "callbacks.jobs".into(),
        "it answered 500".into(),
        vec![lost],
    );
    assert_eq!((calls.len(), post.given_up().await), (11, vec![action]));
}

#[tokio::test]
async fn gone_is_not_tried_again() {
    let receiver = answering(&[410]).await;
    let post = Post::to(&receiver).await;
    let server = post.serve().await;
    server.start(small_refund()).await;
    post.until_owed(0).await;
    assert_eq!(post.given_up().await[0].1, "it answered 410");
}

#[tokio::test]
async fn retry_after_is_honoured_up_to_a_day() {
    for (asked, kept) in [(900, 900), (99 * HOUR, 24 * HOUR)] {
        let header = format!("retry-after: {asked}\r\n");
        let receiver = Scripted::start(vec![response(503, &header, "")], 1).await;
        let post = Post::to(&receiver).await;
        let server = post.serve().await;
        server.start(small_refund()).await;
        assert_eq!(post.until_failures(1).await, kept);
    }
}

#[tokio::test]
async fn a_busy_destination_is_left_alone_but_one_refused_notice_holds_up_no_other() {
    for (status, is_left_alone) in [(429, true), (500, false)] {
        let first = response(status, "retry-after: 30\r\n", "");
        let receiver = Scripted::start(vec![first, response(200, "", "")], 1).await;
        let post = Post::to(&receiver).await;
        let server = post.serve().await;
        server.start(small_refund()).await;
        post.until_failures(1).await;
        server.start(small_refund()).await;
        if is_left_alone {
            post.rig.move_clock(29);
            lull().await;
            assert_eq!(heard(&receiver).len(), 1);
            post.rig.move_clock(1);
        }
        post.until_owed(usize::from(!is_left_alone)).await;
    }
}

#[tokio::test]
async fn a_redirect_is_a_failure_and_is_not_followed() {
    let elsewhere = answering(&[200]).await;
    let location = format!("location: {}\r\n", elsewhere.url);
    let receiver = Scripted::start(vec![response(307, &location, "")], 1).await;
    let post = Post::to(&receiver).await;
    let server = post.serve().await;
    server.start(small_refund()).await;
    post.until_failures(1).await;
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_hung_destination_holds_up_no_other_and_draining_leaves_its_notices_owed() {
    let (hung, live) = (never_answering().await, answering(&[200]).await);
    let post = Post::new(&callbacks(&[("a", &hung, ""), ("b", &live, "")])).await;
    let server = post.serve().await;
    for _ in 0..10 {
        server.start(refund("o-2002", "1")).await;
    }
    post.until_owed(10).await;
    until_heard(&hung, 8).await;
    server.stop().await;
    assert_eq!((heard(&hung).len(), heard(&live).len()), (8, 10));
    let owed = post.owed().await;
    assert_eq!(owed.iter().filter(|it| it["failures"] == 0).count(), 10);
}

#[tokio::test]
async fn a_backlog_is_read_only_at_its_head() {
    let (receiver, store) = (answering(&[503]).await, Arc::new(Watched::default()));
    let mut post = Post::to(&receiver).await;
    post.rig.store = store.clone();
    post.run(small_refund()).await;
    let (key, entry) = post.rig.keys("outbox/").await.remove(0);
    let terms = String::from_utf8(entry.value).unwrap();
    let copy = |number: usize| {
        let renamed = |text: &str| text.replace("msg_", &format!("msg_{number}"));
        (renamed(&key), Some(renamed(&terms).into_bytes()))
    };
    let backlog = Commit {
        stream: "backlog".into(),
        set: (1..100_000).map(copy).collect(),
        ..Commit::default()
    };
    store.append(backlog).await.unwrap();

    store.outbox_reads.store(0, Ordering::Relaxed);
    let _server = post.serve().await;
    until_heard(&receiver, 8).await;
    lull().await;
    lull().await;
    // One page to find the queue and one to send from it.
    let reads = store.outbox_reads.load(Ordering::Relaxed);
    assert_eq!((reads, heard(&receiver).len()), (32, 8));
}

#[tokio::test]
async fn a_queue_with_nothing_due_is_not_read_again() {
    let (receiver, store) = (answering(&[500]).await, Arc::new(Watched::default()));
    let mut post = Post::to(&receiver).await;
    post.rig.store = store.clone();
    post.run(small_refund()).await;
    let _server = post.serve().await;
    until_heard(&receiver, 1).await;
    lull().await;
    lull().await;
    // To find the queue, to send from it, and to learn when it is next due.
    assert!(store.outbox_reads.load(Ordering::Relaxed) <= 3);
}

#[derive(Default)]
struct Watched {
    inner: MemoryStore,
    outbox_reads: AtomicUsize,
}

#[async_trait]
impl Store for Watched {
    async fn append(&self, commit: Commit) -> Result<(), StoreError> {
        self.inner.append(commit).await
    }

    async fn sync(&self) -> Result<(), StoreError> {
        self.inner.sync().await
    }

    async fn read(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.inner.read(stream).await
    }

    async fn rewrite(&self, rewrites: Vec<Rewrite>) -> Result<(), StoreError> {
        self.inner.rewrite(rewrites).await
    }

    async fn get(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        self.inner.get(key).await
    }

    async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        let page = self.inner.scan(range).await?;
        if range.prefix.starts_with("outbox/") {
            self.outbox_reads.fetch_add(page.len(), Ordering::Relaxed);
        }
        Ok(page)
    }
}
