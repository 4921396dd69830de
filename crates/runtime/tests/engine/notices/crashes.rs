//! A notice is on disk exactly when its cause is.

use std::sync::Arc;

use interlock_dag::Status;
use interlock_runtime::RunFilter;
use interlock_store::{Commit, EmbeddedStore, Store};

use super::*;
use crate::fragile_store::FragileStore;

#[tokio::test]
async fn a_callback_costs_its_run_no_sync() {
    let (receiver, store) = (answering(&[200]).await, Arc::new(FragileStore::default()));
    let mut post = Post::to(&receiver).await;
    post.rig.store = store.clone();
    post.run(small_refund()).await;
    assert_eq!((store.syncs(), post.owed().await.len()), (2, 1));
}

#[tokio::test]
async fn a_crash_at_any_commit_neither_loses_nor_invents_a_notice() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    for changes in 1.. {
        let store = FragileStore::stopping_after(changes);
        post.rig.store = store.clone();
        drop(post.engine().await.start(&small_refund()).await);
        for keeps_unsynced in [false, true] {
            post.rig.store = store.after_crash(keeps_unsynced).await;
            let runs = post.rig.runs(RunFilter::default()).await;
            let ended = runs.iter().filter(|run| run.status == Status::Completed);
            assert_eq!(post.owed().await.len(), ended.count(), "{changes}");
        }
        if !store.has_stopped() {
            return assert_eq!(post.owed().await.len(), 1);
        }
    }
}

#[tokio::test]
async fn nothing_is_told_that_a_crash_could_take_back() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    // Stops at the run's one sync, and so leaves its end and its notice readable but not on disk.
    for changes in 1.. {
        post.rig.store = FragileStore::stopping_after(changes);
        post.engine()
            .await
            .start(&refund("o-2002", "1"))
            .await
            .unwrap_err();
        if !post.owed().await.is_empty() {
            break;
        }
    }
    let outcome = post.serve().await.going.join_next().await.unwrap().unwrap();
    assert!(matches!(outcome, Err(Error::Store(_))));
    assert!(receiver.requests().is_empty());
}

#[tokio::test]
async fn a_delivery_is_soon_on_disk_though_nothing_else_happens() {
    let (receiver, store) = (answering(&[200]).await, Arc::new(FragileStore::default()));
    let mut post = Post::to(&receiver).await;
    post.rig.store = store.clone();
    post.run(small_refund()).await;
    post.rig.engine().await.journal().seal().await.unwrap();
    let _server = post.serve().await;
    until(async || store.syncs() > 3).await;
    post.rig.store = store.after_crash(false).await;
    assert_eq!((post.owed().await.len(), heard(&receiver).len()), (0, 1));
}

#[tokio::test]
async fn an_owed_notice_outlives_the_index() {
    let (receiver, folder) = (answering(&[200]).await, tempfile::tempdir().unwrap());
    let mut post = Post::to(&receiver).await;
    let in_memory = post.rig.store.clone();
    post.rig.store = Arc::new(EmbeddedStore::open(folder.path()).unwrap());
    let engine = post.engine().await;
    let run = engine.start(&small_refund()).await.unwrap();
    engine.idle().await;
    drop((engine, std::mem::replace(&mut post.rig.store, in_memory)));

    std::fs::remove_dir_all(folder.path().join("index")).unwrap();
    post.rig.store = Arc::new(EmbeddedStore::open(folder.path()).unwrap());
    let server = post.serve().await;
    post.until_owed(0).await;
    server.stop().await;
    assert_eq!(heard(&receiver)[0].body["data"]["id"], run.id.to_string());
}

#[tokio::test]
async fn a_run_that_cannot_be_read_costs_only_its_own_notice() {
    let receiver = answering(&[200]).await;
    let mut post = Post::to(&receiver).await;
    let damaged = post.run(small_refund()).await.id;
    let whole = post.run(small_refund()).await.id;
    let (old, new) = (post.rig.store.clone(), interlock_store::MemoryStore::new());
    let definitions = post.engine().await.journal().history(whole).await;
    let definitions = definitions.unwrap().run.start().definitions;
    let files = [definitions.workflow, definitions.catalogue].map(|it| format!("definition/{it}"));
    for stream in files.into_iter().chain([format!("run/{whole}")]) {
        let keys = post.rig.keys("").await.into_iter();
        let copy = Commit {
            records: old.read(&stream).await.unwrap(),
            set: keys.map(|(key, entry)| (key, Some(entry.value))).collect(),
            stream,
            ..Commit::default()
        };
        new.append(copy).await.unwrap();
    }
    post.rig.store = Arc::new(new);

    let _server = post.serve().await;
    post.until_owed(0).await;
    let (_, cause, lost) = &post.given_up().await[0];
    assert_eq!(
        (&cause[..], lost[0].run),
        ("its run cannot be read", damaged)
    );
    assert_eq!(heard(&receiver)[0].body["data"]["id"], whole.to_string());
}
