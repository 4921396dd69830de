//! Copying a store while it is in use, and making a store of such a copy.
//!
//! A backup is laid out unlike a store, so that it cannot be opened as one by mistake.

mod archive;
mod draft;
mod manifest;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use self::archive::{Archives, Mirror};
use self::draft::Draft;
pub use self::manifest::Backup;
use super::departure::refuse_if_moved;
use super::folder::{self, ARCHIVE, INDEX, JOURNAL, Lock, MANIFEST};
use super::index::Index;
use super::journal::{End, FIRST_SEGMENT, Journal};
use super::recovery::check_against_close;
use crate::StoreError;

const SEGMENTS: &str = "segments";
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

impl Backup {
    /// Copies all that `store` has synced into a new or empty folder, whoever holds the store.
    /// Blocks. Meanwhile its commits go on, and its rewrites wait.
    pub fn take(store: &Path, target: &Path) -> Result<Self, StoreError> {
        refuse_if_moved(store)?;
        if !folder::has_journal(store)? {
            let path = store.to_owned();
            return Err(StoreError::NoJournal { path });
        }
        refuse_inside(store, target)?;
        let draft = Draft::of(target)?;
        let _turn = Lock::wait_for(&store.join(JOURNAL), folder::PATIENCE, &|| false)?;
        let (taken_at, closed_at) = (SystemTime::now(), Index::closed_at(&store.join(INDEX)));
        let (journal, end, archives) = copy_at_one_moment(store, &draft.dir)?;
        check_against_close(&journal, &end, closed_at)?;
        if end.torn_bytes > 0 {
            tracing::warn!(
                "leaving out {} bytes of an unfinished write at the end of {}",
                end.torn_bytes,
                journal.path(end.segment).display()
            );
        }
        let backup = Self::new(taken_at, end.next_frame - 1, archives);
        backup.write(&draft.dir)?;
        draft.publish(&[ARCHIVE, SEGMENTS, MANIFEST])?;
        Ok(backup)
    }
}

/// A store made of a backup, which nobody else can open yet. Dropping it leaves nothing behind.
pub struct Restoration {
    pub backup: Backup,
    draft: Draft,
}

impl Restoration {
    /// Checks the whole backup while it copies it. Blocks.
    pub fn begin(source: &Path, store: &Path) -> Result<Self, StoreError> {
        let backup = Backup::read(source)?;
        refuse_inside(source, store)?;
        let draft = Draft::inside(store)?;
        let copied = copy_journal(
            &source.join(SEGMENTS),
            &draft.dir.join(JOURNAL),
            FIRST_SEGMENT,
        );
        let (journal, end) = copied.map_err(blame_on_backup)?;
        if end.next_frame - 1 != backup.frames {
            let problem = "the journal does not end where it did when it was copied";
            return Err(bad_backup(&journal.path(end.segment), problem));
        }
        let (from, to) = (source.join(ARCHIVE), draft.dir.join(ARCHIVE));
        archive::copy_listed(&from, &to, &backup.archives)?;
        Ok(Self { backup, draft })
    }

    /// Open it here to make any change that must come first, and close it again.
    pub fn folder(&self) -> &Path {
        &self.draft.dir
    }

    pub fn finish(self) -> Result<Backup, StoreError> {
        // The journal is what makes a folder a store.
        self.draft.publish(&[ARCHIVE, JOURNAL, INDEX])?;
        Ok(self.backup)
    }
}

/// The journal's end is read while the archives stand still. Otherwise a restored store could lack
/// an archive, or hold one that it does not know of and no erasure would reach. Whoever changes
/// them soon waits for a rewrite.
fn copy_at_one_moment(store: &Path, to: &Path) -> Result<(Journal, End, Archives), StoreError> {
    let (mut archives, mut first) = (
        Mirror::new(store.join(ARCHIVE), to.join(ARCHIVE)),
        FIRST_SEGMENT,
    );
    archives.catch_up()?;
    loop {
        let (journal, end) = copy_journal(&store.join(JOURNAL), &to.join(SEGMENTS), first)?;
        if !archives.catch_up()? {
            return Ok((journal, end, archives.copied));
        }
        first = end.segment;
        thread::sleep(BETWEEN_LOOKS);
    }
}

/// Checks every frame, and leaves out a torn end. Gives the journal that was read.
fn copy_journal(from: &Path, to: &Path, first: u32) -> Result<(Journal, End), StoreError> {
    let (journal, last) = Journal::open(from.to_owned())?;
    let copy = Journal {
        dir: to.to_owned(),
        id: journal.id,
    };
    folder::create(to)?;
    let write = |segment, bytes: &[u8]| write_file(&copy.path(segment), bytes);
    let end = journal.walk_segments(first, last, |_| Ok(()), write)?;
    folder::sync(to)?;
    Ok((journal, end))
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let write = |mut file: fs::File| file.write_all(bytes).and_then(|()| file.sync_all());
    folder::create_file(path)
        .and_then(write)
        .map_err(StoreError::io(path))
}

/// In a store, a copy would keep what is erased.
fn refuse_inside(outer: &Path, target: &Path) -> Result<(), StoreError> {
    let outer = fs::canonicalize(outer).map_err(StoreError::io(outer))?;
    let path = std::path::absolute(target).map_err(StoreError::io(target))?;
    let nearest = path.ancestors().find_map(|it| it.canonicalize().ok());
    if nearest.is_some_and(|nearest| nearest.starts_with(&outer)) {
        return Err(StoreError::Inside { path, outer });
    }
    Ok(())
}

fn bad_backup(path: &Path, problem: impl Into<String>) -> StoreError {
    StoreError::BadBackup {
        path: path.to_owned(),
        problem: problem.into(),
    }
}

/// The journal's own errors would advise restoring a backup.
fn blame_on_backup(error: StoreError) -> StoreError {
    match error {
        StoreError::Damaged {
            path,
            offset,
            problem,
        } => bad_backup(&path, format!("at offset {offset}, {problem}")),
        StoreError::MissingSegment { path } => bad_backup(&path, "it is missing"),
        other => other,
    }
}
