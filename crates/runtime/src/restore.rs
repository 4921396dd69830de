//! Making a store of a backup.

use std::path::Path;
use std::sync::Arc;

use interlock_core::Time;
use interlock_dag::{Actor, Pause, Status};
use interlock_store::{EmbeddedStore, Restoration};
use serde::Serialize;

use crate::{Error, Host, Journal, keys};

#[derive(Clone, Debug, Serialize)]
pub struct Restored {
    /// The store knows nothing of what happened after this.
    pub taken_at: Time,
    /// Running, waiting or in doubt. Each may have made its writes since.
    pub unfinished_runs: usize,
}

/// Makes a store in a new or empty folder, with [`Pause::Everything`] in force. It blocks while it
/// copies. The store appears with that pause, or not at all.
pub async fn restore(
    backup: &Path,
    store: &Path,
    by: Actor,
    host: Host,
) -> Result<Restored, Error> {
    let restoration = Restoration::begin(backup, store)?;
    let taken_at = Time::from(restoration.backup.taken_at());
    let draft = EmbeddedStore::open(restoration.folder())?;
    let journal = Journal::open(Arc::new(draft), host).await?;
    let why = format!(
        "Restored from a backup of {}. Compare the unfinished runs with the backend, and erase and revoke again what has been since, before ending this pause.",
        taken_at.to_the_second()
    );
    journal.pause(Pause::Everything, by, Some(why)).await?;
    let mut unfinished_runs = 0;
    for status in [Status::Running, Status::Waiting, Status::InDoubt] {
        let runs = journal.walk(&keys::with_status(status)).runs().await?;
        unfinished_runs += runs.len();
    }
    drop(journal);
    restoration.finish()?;
    Ok(Restored {
        taken_at,
        unfinished_runs,
    })
}
