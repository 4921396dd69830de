//! Moving the embedded store to PostgreSQL, with the files that lie beside its journal.

mod archives;
mod refresh_tokens;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_store::{EmbeddedStore, PostgresAddress, Relocation, StoreError, Tally};
use serde::Serialize;

use self::archives::Archives;
use crate::{Error, Host, Journal, Project};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Copied {
    #[serde(flatten)]
    pub tally: Tally,
    /// Those that were in the store's folder, and are now in `archive.folder` too.
    pub archives: usize,
    pub refresh_tokens: usize,
    /// An earlier copy had done all the work, so nothing was counted.
    pub was_copied_before: bool,
}

/// Moves the store in `folder` to an empty database. From then on the folder refuses to open. After
/// any failure, call it again. It blocks while another process has the store.
pub async fn copy(
    folder: &Path,
    to: &PostgresAddress,
    project: &Project,
    host: Host,
) -> Result<Copied, Error> {
    if Relocation::resume(folder, to).await? {
        let was_copied_before = true;
        return Ok(Copied {
            was_copied_before,
            ..Copied::default()
        });
    }
    if !EmbeddedStore::exists(folder) {
        let path = folder.to_owned();
        return Err(StoreError::NoJournal { path }.into());
    }
    let source = Arc::new(EmbeddedStore::open(folder)?);
    let journal = Journal::open(source.clone(), host).await?;
    // What is left of such work may name files in the store's folder.
    if journal.has_unfinished_upkeep().await? {
        return Err(refusal(
            "an erasure or an archive is unfinished; run `interlock resume` first",
        ));
    }
    let archives = Archives::of(folder, project)?;
    let tokens = refresh_tokens::as_keys(folder, project, &journal)?;

    let relocation = Relocation::fill(&source, to).await?;
    Ok(Copied {
        archives: archives.carry()?,
        refresh_tokens: tokens.len(),
        tally: relocation.finish(tokens).await?,
        was_copied_before: false,
    })
}

fn refusal(problem: impl std::fmt::Display) -> Error {
    Error::BadText {
        what: "store",
        problem: format!("was not moved: {problem}"),
    }
}

fn failure(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| {
        let path = path.to_owned();
        StoreError::Io { path, cause }.into()
    }
}

/// None for a folder that is not there.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let paths = folder
        .read_dir()
        .and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    match paths {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        paths => paths.map_err(failure(folder)),
    }
}
