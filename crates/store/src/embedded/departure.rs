//! Leaving for another store: listing all that is here, and retiring the folder.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::EmbeddedStore;
use super::entries::stream_prefix;
use super::folder::{self, JOURNAL};
use crate::{Store, StoreError};

/// Renaming the journal is the one step that retires a store. Earlier versions refuse it too.
const RETIRED_JOURNAL: &str = "journal.moved";
/// It counts only beside a retired journal.
const NOTE: &str = "moved.json";

/// Where a store went. This is a stored format.
#[derive(Serialize, Deserialize)]
pub(crate) struct Forwarding {
    /// Without its password.
    pub to: String,
    pub ticket: [u8; 16],
    /// The copy is whole if this is its newest group.
    pub last_group: i64,
}

impl Forwarding {
    pub fn of(dir: &Path) -> Result<Option<Self>, StoreError> {
        let (journal, note) = (dir.join(RETIRED_JOURNAL), dir.join(NOTE));
        if !journal.exists() {
            return Ok(None);
        }
        let read = fs::read(&note).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        read.map(Some).map_err(StoreError::io(&note))
    }

    pub fn refusal(self, dir: &Path) -> StoreError {
        let (path, to) = (dir.to_owned(), self.to);
        StoreError::Moved { path, to }
    }
}

pub(super) fn refuse_if_moved(dir: &Path) -> Result<(), StoreError> {
    Forwarding::of(dir)?.map_or(Ok(()), |it| Err(it.refusal(dir)))
}

impl EmbeddedStore {
    /// Some of the streams, in an order of its own, and none once all have been given.
    pub(crate) async fn streams_after(
        &self,
        last: Option<String>,
    ) -> Result<Vec<String>, StoreError> {
        self.off_thread(move |shared| {
            let state = shared.running()?;
            let mut page = state.index.streams_after(last.as_deref())?;
            let (after, end) = (
                last.as_deref().map(stream_prefix),
                page.last().map(|it| stream_prefix(it)),
            );
            // The newest streams have yet to reach the index, even once they are synced.
            let recent = state.overlay.streams().filter(|stream| {
                let place = Some(stream_prefix(stream));
                place > after && (end.is_none() || place <= end)
            });
            page.extend(recent.cloned());
            page.sort_by_cached_key(|stream| stream_prefix(stream));
            page.dedup();
            Ok(page)
        })
        .await
    }

    pub(crate) async fn retire(&self, forwarding: &Forwarding) -> Result<(), StoreError> {
        self.sync().await?;
        let (note, journal) = (self.folder.join(NOTE), self.folder.join(JOURNAL));
        let written = folder::create_file(&note).and_then(|mut file| {
            file.write_all(&serde_json::to_vec(forwarding)?)?;
            file.sync_all()
        });
        written.map_err(StoreError::io(&note))?;
        folder::sync(&self.folder)?;
        fs::rename(&journal, self.folder.join(RETIRED_JOURNAL))
            .map_err(StoreError::io(&journal))?;
        folder::sync(&self.folder)
    }
}
