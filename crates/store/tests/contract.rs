//! What every store must do. A new store joins by adding a line to the end of this file.
#![cfg(test)]

use std::path::Path;
use std::sync::Arc;

use interlock_store::{
    Commit, EmbeddedStore, KeyRange, MAX_COMMIT_BYTES, MAX_NAME_BYTES, MAX_RECORD_BYTES,
    MemoryStore, Order, PostgresAddress, PostgresStore, Rewrite, Store, StoreError, Version,
};

type Subject = Arc<dyn Store>;

fn records(stream: &str, stream_length: u64, records: &[&str]) -> Commit {
    let records = records
        .iter()
        .map(|record| record.as_bytes().to_vec())
        .collect();
    Commit {
        stream: stream.into(),
        stream_length,
        records,
        ..Commit::default()
    }
}

fn set(key: &str, value: Option<&str>) -> Commit {
    Commit {
        set: vec![(key.into(), value.map(Into::into))],
        ..Commit::default()
    }
}

fn expecting(key: &str, version: Option<Version>, commit: Commit) -> Commit {
    Commit {
        expect: vec![(key.into(), version)],
        ..commit
    }
}

async fn version(store: &Subject, key: &str) -> Option<Version> {
    store.get(key).await.unwrap().map(|entry| entry.version)
}

async fn keys(store: &Subject, prefix: &str, after: Option<&str>, limit: usize) -> Vec<String> {
    keys_in(Order::Ascending, store, prefix, after, limit).await
}

async fn keys_in(
    order: Order,
    store: &Subject,
    prefix: &str,
    after: Option<&str>,
    limit: usize,
) -> Vec<String> {
    let range = KeyRange {
        prefix: prefix.into(),
        after: after.map(Into::into),
        order,
        limit,
    };
    let found = store.scan(&range).await.unwrap();
    found.into_iter().map(|(key, _)| key).collect()
}

fn rewrite(stream: &str, new: &[&str]) -> Rewrite {
    let Commit {
        stream, records, ..
    } = records(stream, 0, new);
    Rewrite { stream, records }
}

async fn a_rewrite_changes_only_the_records_that_it_names(store: Subject) {
    let large = "v".repeat(5000);
    store
        .append(records("a", 0, &["one", "two"]))
        .await
        .unwrap();
    store.append(records("ab", 0, &["other"])).await.unwrap();
    store.append(set("key", Some(&large))).await.unwrap();
    store.sync().await.unwrap();
    store
        .append(records("a", 2, &["three", "four"]))
        .await
        .unwrap();
    let before = store.get("key").await.unwrap();

    store.rewrite(Vec::new()).await.unwrap();
    let rewrites = vec![
        rewrite("a", &["x", "", "a longer one"]),
        rewrite("a", &["1"]),
        rewrite("unknown", &[]),
    ];
    store.rewrite(rewrites).await.unwrap();

    store.append(records("a", 4, &["5"])).await.unwrap();
    let expected = ["1", "", "a longer one", "four", "5"].map(str::as_bytes);
    assert_eq!(store.read("a").await.unwrap(), expected);
    assert_eq!(store.read("ab").await.unwrap(), [b"other"]);
    assert_eq!(store.get("key").await.unwrap(), before);
}

async fn a_refused_rewrite_changes_nothing(store: Subject) {
    store.append(records("a", 0, &["1"])).await.unwrap();
    store.append(records("b", 0, &["2"])).await.unwrap();
    let with = |bad| store.rewrite(vec![rewrite("a", &["new"]), bad]);
    let too_many = with(rewrite("b", &["", ""])).await;
    assert!(matches!(too_many, Err(StoreError::TooFewRecords { stream }) if stream == "b"));
    let too_large = with(rewrite("b", &[&"x".repeat(MAX_RECORD_BYTES + 1)])).await;
    assert!(matches!(too_large, Err(StoreError::TooLarge { .. })));
    assert_eq!(store.read("a").await.unwrap(), [b"1"]);
}

async fn streams_keep_their_order(store: Subject) {
    store.append(records("a", 0, &["1", ""])).await.unwrap();
    store.append(records("ab", 0, &["other"])).await.unwrap();
    store.sync().await.unwrap();
    store.append(records("a", 2, &["3"])).await.unwrap();
    assert_eq!(store.read("a").await.unwrap(), [&b"1"[..], b"", b"3"]);
    assert!(store.read("never").await.unwrap().is_empty());
}

async fn a_second_driver_is_fenced_off(store: Subject) {
    store.append(records("run", 0, &["first"])).await.unwrap();
    for stale in [
        records("run", 0, &["x"]),
        records("run", 2, &["x"]),
        records("run", 0, &[]),
    ] {
        let refused = store
            .append(Commit {
                set: set("k", Some("v")).set,
                ..stale
            })
            .await;
        assert!(matches!(refused, Err(StoreError::StreamMoved { stream }) if stream == "run"));
    }
    assert_eq!(store.read("run").await.unwrap(), [b"first"]);
    assert_eq!(version(&store, "k").await, None);
}

async fn a_wrong_expectation_changes_nothing(store: Subject) {
    store.append(set("k", Some("1"))).await.unwrap();
    let old = version(&store, "k").await;
    store
        .append(expecting("k", old, set("k", Some("2"))))
        .await
        .unwrap();
    let commit = Commit {
        set: set("k", Some("3")).set,
        ..records("run", 0, &["x"])
    };
    for (key, expected) in [("k", old), ("k", None), ("absent", old)] {
        let refused = store.append(expecting(key, expected, commit.clone())).await;
        assert!(matches!(refused, Err(StoreError::KeyChanged)));
    }
    assert_eq!(store.get("k").await.unwrap().unwrap().value, b"2");
    assert!(store.read("run").await.unwrap().is_empty());
}

async fn a_version_never_comes_back(store: Subject) {
    let mut seen = Vec::new();
    for _ in 0..3 {
        store
            .append(expecting("k", None, set("k", Some("same"))))
            .await
            .unwrap();
        let now = version(&store, "k").await;
        assert!(now.is_some() && !seen.contains(&now));
        seen.push(now);
        store.append(set("k", None)).await.unwrap();
    }
}

async fn scans_page_in_byte_order(store: Subject) {
    for key in ["p/é", "p/b", "q", "p/a", "p/", "p", "p/Z", "p/gone"] {
        store.append(set(key, Some(""))).await.unwrap();
    }
    store.sync().await.unwrap();
    store.append(set("p/gone", None)).await.unwrap();
    assert_eq!(
        keys(&store, "p/", None, usize::MAX).await,
        ["p/", "p/Z", "p/a", "p/b", "p/é"]
    );
    assert_eq!(keys(&store, "p/", Some("p/a"), 2).await, ["p/b", "p/é"]);
    assert_eq!(keys(&store, "p/", Some("a"), 1).await, ["p/"]);
    assert_eq!(keys(&store, "p/", Some("p/"), 1).await, ["p/Z"]);
    assert!(keys(&store, "p/", Some("p0"), 9).await.is_empty());
    assert!(keys(&store, "", None, 0).await.is_empty());
    let back = async |after, limit| keys_in(Order::Descending, &store, "p/", after, limit).await;
    assert_eq!(back(None, 3).await, ["p/é", "p/b", "p/a"]);
    assert_eq!(back(Some("p/a"), 9).await, ["p/Z", "p/"]);
    assert_eq!(back(Some("z"), 1).await, ["p/é"]);
    assert!(back(Some("p/"), 9).await.is_empty());
}

async fn any_text_is_a_name(store: Subject) {
    let names = ["", "\0", "\0\0", "'; --", "\\x", "退款", "\u{10FFFF}"];
    for name in names {
        let commit = Commit {
            set: vec![(name.into(), None), (name.into(), Some(name.into()))],
            ..records(name, 0, &[name])
        };
        store.append(expecting(name, None, commit)).await.unwrap();
    }
    for name in names {
        assert_eq!(store.read(name).await.unwrap(), [name.as_bytes()]);
        assert_eq!(
            store.get(name).await.unwrap().unwrap().value,
            name.as_bytes()
        );
    }
    assert_eq!(keys(&store, "", None, 9).await, names);
    assert_eq!(keys(&store, "\0", Some("\0"), 9).await, ["\0\0"]);
}

async fn concurrent_counters_lose_no_update(store: Subject) {
    let mut tasks = tokio::task::JoinSet::new();
    for task in 0..8 {
        tasks.spawn(count_up(store.clone(), format!("run{task}"), 40));
    }
    tasks.join_all().await;
    assert_eq!(
        store.get("counter").await.unwrap().unwrap().value.len(),
        8 * 40
    );
}

async fn count_up(store: Subject, stream: String, times: u64) {
    let mut done = 0;
    while done < times {
        let (seen, mut tally) = match store.get("counter").await.unwrap() {
            Some(entry) => (Some(entry.version), entry.value),
            None => (None, Vec::new()),
        };
        tokio::task::yield_now().await;
        tally.push(1);
        let commit = Commit {
            set: vec![("counter".into(), Some(tally))],
            ..records(&stream, done, &["+"])
        };
        match store.append(expecting("counter", seen, commit)).await {
            Err(StoreError::KeyChanged) => continue,
            outcome => outcome.unwrap(),
        }
        done += 1;
        store.sync().await.unwrap();
        assert_eq!(store.read(&stream).await.unwrap().len() as u64, done);
    }
}

async fn sizes_are_limited(store: Subject) {
    let name = "n".repeat(MAX_NAME_BYTES + 1);
    let sized = |count, size| Commit {
        records: (0..count).map(|_| vec![0; size]).collect(),
        ..Commit::default()
    };
    let too_large = [
        records(&name, 0, &["x"]),
        set(&name, Some("x")),
        Commit {
            set: vec![("k".into(), Some(vec![0; MAX_RECORD_BYTES + 1]))],
            ..Commit::default()
        },
        sized(1, MAX_RECORD_BYTES + 1),
        sized(MAX_COMMIT_BYTES / MAX_RECORD_BYTES + 1, MAX_RECORD_BYTES),
    ];
    for commit in too_large {
        assert!(matches!(
            store.append(commit).await,
            Err(StoreError::TooLarge { .. })
        ));
    }
    store.append(set(&name[1..], Some("x"))).await.unwrap();
    store.append(sized(1, MAX_RECORD_BYTES)).await.unwrap();
    store.sync().await.unwrap();
    assert!(store.read("").await.unwrap() == [vec![0; MAX_RECORD_BYTES]]);
}

#[tokio::test]
async fn a_memory_store_reads_through_its_base_and_leaves_it_alone() {
    let base: Subject = Arc::new(MemoryStore::new());
    for commit in [
        records("run", 0, &["1"]),
        set("a", Some("")),
        set("b", Some("")),
        set("c", Some("")),
    ] {
        base.append(commit).await.unwrap();
    }
    let over: Subject = Arc::new(MemoryStore::over(base.clone()));
    let old = version(&base, "c").await;
    assert!(over.append(records("run", 0, &["2"])).await.is_err());
    for commit in [
        records("run", 1, &["2"]),
        set("a", None),
        expecting("c", old, set("c", Some("new"))),
    ] {
        over.append(commit).await.unwrap();
    }
    base.append(records("run", 1, &["meanwhile"]))
        .await
        .unwrap();

    assert_eq!(over.read("run").await.unwrap(), [b"1", b"2"]);
    assert_eq!(keys(&over, "", None, 1).await, ["b"]);
    assert_ne!(version(&over, "c").await, old);
    assert_eq!(keys(&base, "", None, 9).await, ["a", "b", "c"]);
    assert_eq!(version(&base, "c").await, old);
}

macro_rules! contract {
    ($(#[$mark:meta])? $store:ident, $open:expr) => {
        contract!([$(#[$mark])?] $store, $open;
            streams_keep_their_order,
            a_second_driver_is_fenced_off,
            a_wrong_expectation_changes_nothing,
            a_version_never_comes_back,
            scans_page_in_byte_order,
            any_text_is_a_name,
            concurrent_counters_lose_no_update,
            sizes_are_limited,
            a_rewrite_changes_only_the_records_that_it_names,
            a_refused_rewrite_changes_nothing
        );
    };
    ($marks:tt $store:ident, $open:expr; $($case:ident),*) => {
        mod $store {
            use super::*;
            $(contract!(case $marks $case, $open);)*
        }
    };
    (case [$($mark:tt)*] $case:ident, $open:expr) => {
        #[tokio::test(flavor = "multi_thread", worker_threads = 4)]
        $($mark)*
        async fn $case() {
            let dir = tempfile::tempdir().unwrap();
            super::$case(Arc::new($open(dir.path()).await)).await;
        }
    };
}

async fn in_a_new_schema(_: &Path) -> PostgresStore {
    let url = std::env::var("INTERLOCK_TEST_POSTGRES").expect("INTERLOCK_TEST_POSTGRES");
    let url = format!("{url}?schema=test_{}", rand::random::<u64>());
    let address = PostgresAddress::parse(&url).unwrap();
    PostgresStore::open(&address).await.unwrap()
}

contract!(memory, async |_| MemoryStore::new());
contract!(embedded, async |dir| EmbeddedStore::open(dir).unwrap());
contract!(
    #[ignore = "needs PostgreSQL: tests/postgres/run"]
    postgres,
    in_a_new_schema
);
