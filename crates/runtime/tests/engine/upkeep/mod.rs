//! Erasing and archiving. What the store and its archives hold, and what verifies, is the judge.

mod archives;
mod crashes;
mod damage;
mod erasure;
mod names;
mod nodes;
mod places;
mod races;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use interlock_audit::{Verified, replay, verify};
use interlock_runtime::*;
use interlock_store::{EmbeddedStore, KeyRange};
use tempfile::TempDir;

use crate::fragile_store::FragileStore;
use crate::lab::*;
use crate::rig::{json, keyed, vote};

const DAY: i64 = 24 * 60 * MINUTE;

/// A lab that marks what the books need, with a folder for archives.
struct Office {
    lab: Lab,
    folder: TempDir,
}

impl Office {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut lab = Lab::with_settings(&settings(&folder, ""));
        lab.edit(
            "tools.yaml",
            "amount: { type: number }",
            "amount: { type: number, keep: true }",
        );
        lab.edit(
            "tools.yaml",
            "receipt: { type: string }",
            "receipt: { type: string, keep: true }",
        );
        Self { lab, folder }
    }

    /// With an embedded store in this folder.
    fn on_disk(store: &TempDir) -> Self {
        let mut office = Self::new();
        office.lab.store = Arc::new(EmbeddedStore::open(store.path()).unwrap());
        office
    }

    fn files(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.folder.path()).unwrap();
        files.map(|file| file.unwrap().path()).collect()
    }

    fn in_files(&self) -> String {
        self.files()
            .iter()
            .map(|path| fs::read_to_string(path).unwrap())
            .collect()
    }

    async fn holds(&self, words: &str) -> bool {
        self.in_files().contains(words) || stored(&*self.lab.store).await.contains(words)
    }

    async fn prove(&self, engine: &Engine) -> Verified {
        prove(engine, &self.folder).await
    }
}

pub fn settings(folder: &TempDir, more: &str) -> String {
    format!("\narchive: {{ folder: {:?}, {more} }}\n", folder.path())
}

/// Every key, value and record.
pub async fn stored(store: &dyn Store) -> String {
    let mut all = Vec::new();
    for (key, value) in keys(store, "").await {
        if let Some(stream) = key
            .strip_prefix("sealed/")
            .or(key.strip_prefix("unsealed/"))
        {
            all.extend(store.read(stream).await.unwrap().concat());
        }
        all.extend([key.into_bytes(), value].concat());
    }
    String::from_utf8(all).unwrap()
}

pub async fn keys(store: &dyn Store, prefix: &str) -> Vec<(String, Vec<u8>)> {
    let range = KeyRange {
        prefix: prefix.into(),
        limit: usize::MAX,
        ..KeyRange::default()
    };
    let entries = store.scan(&range).await.unwrap().into_iter();
    entries.map(|(key, entry)| (key, entry.value)).collect()
}

async fn read_out(mut export: Export) -> Result<String, Error> {
    let mut text = Vec::new();
    while let Some(chunk) = export.next_chunk().await? {
        text.extend(chunk);
    }
    Ok(String::from_utf8(text).unwrap())
}

pub async fn verified(engine: &Engine, filter: ExportFilter) -> Verified {
    let text = read_out(engine.journal().export(filter).await.unwrap())
        .await
        .unwrap();
    assert!(replay(text.as_bytes()).is_identical());
    verify(
        text.as_bytes(),
        engine.journal().public_key().await.unwrap(),
        None,
    )
    .unwrap()
}

/// A whole export verifies and replays, and so does each archive, which holds what the export says.
pub async fn prove(engine: &Engine, folder: &TempDir) -> Verified {
    let export = verified(engine, ExportFilter::default()).await;
    for name in export.contents.archived.keys() {
        let file = fs::read(folder.path().join(name)).unwrap();
        export.check_archive(name, &file[..]).unwrap();
        let replayed = replay(&file[..]);
        assert!(replayed.is_identical(), "{replayed:?}");
    }
    export
}

pub async fn erase(engine: &Engine, subject: &str) -> Result<Erasure, Error> {
    engine.erase(&ErasureOrder::of(subject), ops()).await
}

fn having_destroyed(archive: &str, subject: &str) -> ErasureOrder {
    ErasureOrder {
        destroyed: vec![archive.into()],
        ..ErasureOrder::of(subject)
    }
}

/// All that is older than this second.
pub async fn archive(engine: &Engine) -> Result<Archival, Error> {
    let (before, dry_run) = (engine.journal().now(), false);
    engine
        .archive(&ArchiveOrder { before, dry_run }, ops())
        .await
}

fn of_customer(subject: &str) -> ExportFilter {
    ExportFilter {
        subject: Some(subject.into()),
        ..ExportFilter::default()
    }
}

async fn found(engine: &Engine, term: &str) -> Vec<RunId> {
    let filter = RunFilter {
        search: Some(term.into()),
        ..RunFilter::default()
    };
    let runs = engine.journal().runs(&filter).await.unwrap().items;
    runs.iter().map(|run| run.id).collect()
}

/// A run of this order that has failed, and can be retried.
async fn failed(lab: &Lab, engine: &Engine, order: &str) -> RunId {
    (0..3).for_each(|_| lab.lose_next_reply("look"));
    let run = engine.start(&pay(order, 5)).await.unwrap();
    assert!(run.status == Status::Failed && run.can_retry);
    run.id
}

fn agent_of(subject: &str, name: &str) -> Grant {
    Grant {
        name: name.into(),
        scopes: [Scope::Mcp].into(),
        roles: Vec::new(),
        workflows: None,
        customer: Some(BoundCustomer {
            subject: subject.into(),
            tier: None,
        }),
        expires_at: None,
    }
}
