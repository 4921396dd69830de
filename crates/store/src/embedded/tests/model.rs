//! Random histories, checked against two plain maps.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Entry, MemoryStore};
use crate::{KeyRange, Order};

#[derive(Clone, Debug)]
enum Action {
    Append {
        stream: String,
        records: u8,
        set: Vec<(String, Option<usize>)>,
    },
    /// Gives each stream's first records, up to so many, this size.
    Rewrite(Vec<(String, usize, usize)>),
    Scan(KeyRange),
    Sync,
    Reopen,
    LoseIndex,
}

fn action() -> impl Strategy<Value = Action> {
    let name = |lengths| {
        vec(
            prop::sample::select(vec!['a', '\0', 'é', char::MAX]),
            lengths,
        )
        .prop_map(String::from_iter)
    };
    let size = prop::sample::select(vec![
        None,
        None,
        Some(0),
        Some(1024),
        Some(1025),
        Some(9000),
    ]);
    let order = prop::sample::select(vec![Order::Ascending, Order::Descending]);
    prop_oneof![
        8 => (name(0..2), 0..40_u8, vec((name(0..3), size), 0..4))
            .prop_map(|(stream, records, set)| Action::Append { stream, records, set }),
        4 => (name(0..2), prop::option::of(name(0..3)), order, 0..5_usize)
            .prop_map(|(prefix, after, order, limit)| Action::Scan(KeyRange { prefix, after, order, limit })),
        3 => vec((name(0..2), 0..90_usize, 0..4_usize), 0..4).prop_map(Action::Rewrite),
        2 => Just(Action::Sync),
        2 => Just(Action::Reopen),
        1 => Just(Action::LoseIndex),
    ]
}

#[derive(Clone, Default)]
struct Model {
    streams: BTreeMap<String, Vec<Vec<u8>>>,
    keys: BTreeMap<String, Entry>,
    versions_used: Vec<(String, u64)>,
}

impl Model {
    async fn act(&mut self, store: &dyn Store, action: &Action, salt: u8) {
        match action {
            Action::Append {
                stream,
                records,
                set,
            } => {
                let records = (0..*records).map(|number| vec![salt, number]).collect();
                let set = set
                    .iter()
                    .map(|(key, size)| (key.clone(), size.map(|size| vec![salt; size])));
                self.append(store, stream, records, set.collect()).await;
            }
            Action::Rewrite(wishes) => self.rewrite(store, wishes, salt).await,
            Action::Scan(range) => {
                let mut expected = Vec::from_iter(self.keys.clone());
                let mut beyond = std::cmp::Ordering::Greater;
                if range.order == Order::Descending {
                    expected.reverse();
                    beyond = beyond.reverse();
                }
                expected.retain(|(key, _)| {
                    key.starts_with(&range.prefix)
                        && range.after.iter().all(|after| key.cmp(after) == beyond)
                });
                expected.truncate(range.limit);
                assert_eq!(store.scan(range).await.unwrap(), expected);
            }
            Action::Sync | Action::Reopen | Action::LoseIndex => store.sync().await.unwrap(),
        }
        for (stream, records) in &self.streams {
            assert_eq!(store.read(stream).await.unwrap(), *records);
        }
        assert_eq!(
            BTreeMap::from_iter(store.scan(&first("", 99)).await.unwrap()),
            self.keys
        );
    }

    async fn rewrite(&mut self, store: &dyn Store, wishes: &[(String, usize, usize)], salt: u8) {
        let mut rewrites = Vec::new();
        for (stream, count, size) in wishes {
            let held = self.streams.entry(stream.clone()).or_default();
            let mut records = Vec::new();
            for (record, number) in held.iter_mut().take(*count).zip(salt..) {
                *record = vec![number; *size];
                records.push(record.clone());
            }
            let stream = stream.clone();
            rewrites.push(Rewrite { stream, records });
        }
        store.rewrite(rewrites).await.unwrap();
    }

    async fn append(
        &mut self,
        store: &dyn Store,
        stream: &str,
        records: Vec<Vec<u8>>,
        set: Vec<(String, Option<Vec<u8>>)>,
    ) {
        let held = self.streams.entry(stream.into()).or_default();
        let stream_length = held.len() as u64;
        held.extend(records.clone());
        let version = |key| self.keys.get(key).map(|entry: &Entry| entry.version);
        let expect = set
            .iter()
            .map(|(key, _)| (key.clone(), version(key)))
            .collect();
        let commit = Commit {
            stream: stream.into(),
            stream_length,
            records,
            expect,
            set: set.clone(),
        };
        store.append(commit).await.unwrap();
        for (key, value) in BTreeMap::from_iter(set) {
            let found = store.get(&key).await.unwrap();
            assert_eq!(found.as_ref().map(|entry| &entry.value), value.as_ref());
            self.keys.remove(&key);
            if let Some(entry) = found {
                let used = (key.clone(), entry.version.0);
                assert!(!self.versions_used.contains(&used));
                self.versions_used.push(used);
                self.keys.insert(key, entry);
            }
        }
    }
}

/// Plays the history on disk, and then once more in memory on top of the result.
#[tokio::main(flavor = "current_thread")]
async fn play(actions: &[Action]) {
    let site = Site::with_segments_of(2000).and_generations_of(1000);
    let (mut store, mut model) = (site.open(), Model::default());
    for (action, salt) in actions.iter().zip(0..) {
        if matches!(action, Action::Reopen | Action::LoseIndex) {
            drop(store);
            if matches!(action, Action::LoseIndex) {
                site.drop_index();
            }
            store = site.open();
        }
        let witness = site.witness();
        model.act(&store, action, salt).await;
        assert!(witness.exists(), "the index was rebuilt");
    }
    let base = Arc::new(store);
    let (over, mut dry_model) = (MemoryStore::over(base.clone()), model.clone());
    // A store over another leaves that one's records as they are.
    let dry_actions = actions
        .iter()
        .filter(|it| !matches!(it, Action::Rewrite(_)));
    for (action, salt) in dry_actions.rev().zip(100..) {
        dry_model.act(&over, action, salt).await;
    }
    model.act(&*base, &Action::Sync, 0).await;
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stores_agree_with_the_model(actions in vec(action(), 20..50)) {
        play(&actions);
    }
}
