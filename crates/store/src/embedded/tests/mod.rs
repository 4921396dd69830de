//! What the embedded store's tests share.

mod backups;
mod damage;
mod folder;
mod index;
mod model;
mod rewriting;
mod writing;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::appender::Disk;
use super::{EmbeddedStore, Settings};
use crate::{Commit, Rewrite, Store, StoreError};

/// A disk that counts syncs, and can be held up or made to fail.
#[derive(Default)]
struct TestDisk {
    fail_writes: AtomicBool,
    fail_syncs: AtomicBool,
    syncs_begun: AtomicU64,
    gate: Mutex<()>,
    /// Called at each point where a crash would leave something different behind.
    watcher: Mutex<Option<Box<dyn FnMut() + Send>>>,
}

impl TestDisk {
    fn watch(&self, watcher: impl FnMut() + Send + 'static) {
        *self.watcher.lock().unwrap() = Some(Box::new(watcher));
    }

    fn pass_a_point(&self) {
        if let Some(watcher) = &mut *self.watcher.lock().unwrap() {
            watcher();
        }
    }
}

impl Disk for TestDisk {
    fn write(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.pass_a_point();
        if self.fail_writes.load(SeqCst) {
            file.write_all_at(&bytes[..bytes.len() / 2], offset)?;
            return Err(io::ErrorKind::StorageFull.into());
        }
        file.write_all_at(bytes, offset)
    }

    fn sync(&self, _: &File) -> io::Result<()> {
        self.syncs_begun.fetch_add(1, SeqCst);
        drop(self.gate.lock());
        if self.fail_syncs.load(SeqCst) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.pass_a_point();
        fs::rename(from, to)?;
        self.pass_a_point();
        Ok(())
    }
}

struct Site {
    dir: TempDir,
    disk: Arc<TestDisk>,
    segment_bytes: usize,
    generation_bytes: u64,
}

impl Site {
    fn new() -> Self {
        Self::with_segments_of(Settings::default().segment_bytes)
    }

    fn with_segments_of(segment_bytes: usize) -> Self {
        Self {
            dir: tempfile::tempdir().unwrap(),
            disk: Arc::default(),
            segment_bytes,
            generation_bytes: Settings::default().generation_bytes,
        }
    }

    fn and_generations_of(self, generation_bytes: u64) -> Self {
        Self {
            generation_bytes,
            ..self
        }
    }

    fn copy(&self) -> Self {
        let copy =
            Self::with_segments_of(self.segment_bytes).and_generations_of(self.generation_bytes);
        replace(copy.dir.path(), self.dir.path());
        copy
    }

    fn try_open(&self) -> Result<EmbeddedStore, StoreError> {
        let settings = Settings {
            segment_bytes: self.segment_bytes,
            generation_bytes: self.generation_bytes,
            disk: self.disk.clone(),
            ..Settings::default()
        };
        EmbeddedStore::open_with(self.dir.path(), &settings)
    }

    fn open(&self) -> EmbeddedStore {
        self.try_open().unwrap()
    }

    fn refusal(&self) -> StoreError {
        self.try_open().err().expect("the store should not open")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    fn segment(&self, number: u32) -> PathBuf {
        self.path(&format!("journal/{number:010}.seg"))
    }

    fn drop_index(&self) {
        if self.path("index").exists() {
            fs::remove_dir_all(self.path("index")).unwrap();
        }
    }

    /// A file that is gone once the index has been rebuilt.
    fn witness(&self) -> PathBuf {
        let path = self.path("index/witness");
        fs::write(&path, "").unwrap();
        path
    }

    /// Syncs each step as a frame of its own, and returns where they start in the first segment.
    async fn write(&self, steps: std::ops::Range<u64>) -> Vec<usize> {
        let store = self.open();
        let mut starts = Vec::new();
        for number in steps {
            starts.push(fs::metadata(self.segment(1)).unwrap().len() as usize);
            store.append(step(number)).await.unwrap();
            store.sync().await.unwrap();
        }
        starts
    }

    async fn steps(&self) -> u64 {
        steps_in(&self.open()).await.unwrap()
    }
}

fn record(number: u64) -> Vec<u8> {
    format!("private-{number}").into()
}

fn step(number: u64) -> Commit {
    Commit {
        stream: "run".into(),
        stream_length: number,
        records: vec![record(number)],
        set: vec![(format!("k{number:06}"), Some(vec![number as u8]))],
        ..Commit::default()
    }
}

/// How many steps the store holds. Fails the test unless it holds exactly those.
async fn steps_in(store: &EmbeddedStore) -> Result<u64, StoreError> {
    let records = store.read("run").await?;
    let count = records.len() as u64;
    assert!(records.into_iter().eq((0..count).map(record)));
    let keys = store.scan(&first("k", usize::MAX)).await?;
    let keys = keys
        .into_iter()
        .map(|(key, entry)| (key, Some(entry.value)));
    assert!(keys.eq((0..count).flat_map(|number| step(number).set)));
    Ok(count)
}

/// Everything under `dir`, folders before what they hold.
fn paths_under(dir: &Path) -> Vec<PathBuf> {
    let entries = super::folder::list(dir).unwrap();
    entries
        .into_iter()
        .flat_map(|path| [vec![path.clone()], paths_under(&path)].concat())
        .collect()
}

fn replace(target: &Path, source: &Path) {
    if target.exists() {
        fs::remove_dir_all(target).unwrap();
    }
    fs::create_dir(target).unwrap();
    for path in paths_under(source) {
        let copy = target.join(path.strip_prefix(source).unwrap());
        if path.is_dir() {
            fs::create_dir(copy).unwrap();
        } else {
            fs::copy(path, copy).unwrap();
        }
    }
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, &bytes).unwrap();
    bytes
}

fn position(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    haystack
        .windows(needle.len())
        .position(|window| window == needle)
}

fn first(prefix: &str, limit: usize) -> crate::KeyRange {
    crate::KeyRange {
        prefix: prefix.into(),
        limit,
        ..Default::default()
    }
}
