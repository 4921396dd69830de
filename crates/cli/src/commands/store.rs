//! `store backup`, `store copy` and `store restore`.

use std::path::Path;

use interlock_core::Time;
use interlock_dag::Pause;
use interlock_runtime::{Copied, Error, Restored};
use interlock_store::{Backup, PostgresAddress, StoreError};
use serde_json::json;

use super::{Context, Outcome, check};
use crate::args::StoreVerb;
use crate::failure::Failure;
use crate::folders::{IfMissing, is_address};
use crate::print::{Page, count};

pub async fn execute(context: &Context, verb: StoreVerb) -> Outcome {
    match verb {
        StoreVerb::Backup { dir } => backup(context, &dir),
        StoreVerb::Copy { url } => copy(context, &url).await,
        StoreVerb::Restore { dir } => restore(context, &dir).await,
    }
}

fn embedded_store<'a>(context: &'a Context, backup: &Path) -> Result<&'a Path, Failure> {
    let problem = match context.folders.store_folder() {
        None => {
            "a store in PostgreSQL is backed up with pg_dump or the database's own backups, and restored with pg_restore. After a restore, run `interlock pause --everything` before any node starts"
        }
        Some(_) if is_address(backup) => {
            "a backup is a folder; `interlock store copy` moves a store to PostgreSQL"
        }
        Some(store) => return Ok(store),
    };
    Err(Failure::Usage(problem.to_owned()))
}

fn backup(context: &Context, dir: &Path) -> Outcome {
    context.folders.check_paths(IfMissing::Refuse)?;
    let store = embedded_store(context, dir)?;
    let backup = Backup::take(store, dir)?;
    let (taken_at, archives) = (Time::from(backup.taken_at()), backup.archive_files());
    let result = json!({"taken_at": taken_at, "archives": archives});
    context.print(&result, || {
        let mut page = Page::of_line(format!(
            "Backed up {} to {}, as of {}.",
            store.display(),
            dir.display(),
            taken_at.to_the_second()
        ));
        page.line(
            "It holds customers' data and the store's secrets, and no later erasure reaches it.",
        );
        page
    })
}

async fn copy(context: &Context, url: &str) -> Outcome {
    let address = PostgresAddress::parse(url)?;
    let Some(store) = context.folders.store_folder() else {
        let problem = "the store to copy is a folder; name it with --store, and the database after `store copy`";
        return Err(Failure::Usage(problem.to_owned()));
    };
    if let Some(server) = context.folders.server() {
        let problem = format!(
            "the server at {} holds this store; stop it first",
            server.url
        );
        return Err(Failure::Usage(problem));
    }
    let project = check::settings_and_tools(context)?;
    let copied = interlock_runtime::copy(store, &address, &project, context.host.clone()).await;
    let copied = copied.map_err(as_failure)?;
    context.print(&copied, || after_copying(store, &address, &copied))
}

fn after_copying(store: &Path, address: &PostgresAddress, copied: &Copied) -> Page {
    let store = store.display();
    let mut page = Page::of_line(format!("The store in {store} has moved to {address}."));
    if !copied.was_copied_before {
        let [records, keys] = [copied.tally.records, copied.tally.keys].map(|it| it as usize);
        let (records, keys) = (count(records, "record"), count(keys, "key"));
        page.line(format!(
            "{records} and {keys} were copied, read back and compared."
        ));
    }
    for (number, noun, place) in [
        (copied.archives, "archive", "`archive.folder`"),
        (
            copied.refresh_tokens,
            "rotated refresh token",
            "the database",
        ),
    ] {
        if number > 0 {
            page.line(format!("{} went to {place}.", count(number, noun)));
        }
    }
    page.gap();
    page.line("Set INTERLOCK_STORE to that URL for every server and command.");
    page.line(format!(
        "Keep {store}, so that nothing starts afresh there. Once you are sure, delete the files in its journal.moved/, archive/ and oauth2/: no erasure reaches them."
    ));
    page
}

/// A store's own errors have exit codes of their own.
fn as_failure(error: Error) -> Failure {
    match error {
        Error::Store(cause) => match std::sync::Arc::try_unwrap(cause) {
            Ok(cause) => cause.into(),
            Err(shared) => Error::Store(shared).into(),
        },
        other => other.into(),
    }
}

async fn restore(context: &Context, dir: &Path) -> Outcome {
    context.folders.check_paths(IfMissing::Make)?;
    let (store, by) = (embedded_store(context, dir)?, context.actor.clone());
    let restored = interlock_runtime::restore(dir, store, by, context.host.clone()).await;
    let restored = restored.map_err(|error| match as_failure(error) {
        Failure::OpeningStore(occupied @ StoreError::Occupied { .. }) => Failure::Usage(format!(
            "{occupied} with --store, or stop whatever uses that store and move it aside"
        )),
        other => other,
    })?;
    context.print(&restored, || advice(context, store, &restored))
}

fn advice(context: &Context, store: &Path, restored: &Restored) -> Page {
    let (hints, then) = (&context.hints, restored.taken_at.to_the_second());
    let mut page = Page::of_line(format!("Restored {} as of {then}.", store.display()));
    page.line("Every write is paused, because this store knows nothing of what happened since:");
    page.line(
        "  - Later requests count towards no limit, and would be carried out again if repeated.",
    );
    page.line("  - Customers erased and tokens revoked since are back, and later pauses are gone.");
    if restored.unfinished_runs > 0 {
        page.gap();
        page.line(format!(
            "Unfinished runs: {}. Look for their writes in the backend, and cancel or resolve those that have made them.",
            restored.unfinished_runs
        ));
        for status in ["running", "waiting", "in_doubt"] {
            let list = hints.command(&["runs", "list"], &[("--status", status)]);
            page.line(format!("  {list}"));
        }
    }
    if let Some(unpause) = hints.unpause(&Pause::Everything) {
        page.command(
            "Once you have seen to these, and the old store is out of use:",
            unpause,
        );
    }
    page
}
