//! Bringing the journal and the index into agreement.
//!
//! The journal is checked before anything is changed, so that damage leaves the evidence in place
//! and stops the next opening too.

use std::path::Path;

use super::appender::{self, Appender};
use super::entries::{Mark, Update};
use super::fault::Fault;
use super::folder::{self, INDEX, JOURNAL};
use super::index::Index;
use super::journal::{End, FIRST_FRAME, FIRST_SEGMENT, Journal};
use super::{Settings, rewrite};
use crate::StoreError;

const LOST_SYNCED_FRAME: &str = "a frame that was synced is unreadable or missing";

pub fn open(dir: &Path, settings: &Settings) -> Result<(Journal, Index, Appender), StoreError> {
    if !folder::has_journal(dir)? {
        create_journal(dir)?;
    }
    let (journal, last) = Journal::open(dir.join(JOURNAL))?;
    let mut index = Index::closed(dir.join(INDEX), settings.generation_bytes);
    let mut doubt = Fault::doubt(index.open())?;
    let (end, agrees) = check(&journal, last, &index.mark)?;
    check_against_close(&journal, &end, Index::closed_at(index.dir()))?;
    if !agrees {
        doubt = Some("it does not match the journal".into());
    }
    if doubt.is_some() {
        journal.walk(FIRST_SEGMENT, last, |_| Ok(()))?;
    }
    rewrite::remove_draft(&journal)?;
    let appender = Appender::at(journal.clone(), &end, settings)?;
    // What the index has not heard of may have been written by a process that never got to sync it.
    let file_end = (last, end.offset + end.torn_bytes);
    if doubt.is_some() || (index.mark.segment, index.mark.end) != file_end {
        warn_if_torn(&journal, &end);
        appender.settle()?;
    }
    let last_frame = end.next_frame - 1;
    if doubt.is_none() {
        let caught_up = catch_up(&journal, &mut index, last, last_frame);
        doubt = Fault::doubt(caught_up.and_then(|()| finish_move(&journal, &mut index)))?;
    }
    if let Some(reason) = doubt {
        refill(&journal, &mut index, last, last_frame, &reason)?;
    }
    Ok((journal, index, appender))
}

/// A clean close vouches for its last frame, whatever has become of the rest of the index.
pub fn check_against_close(
    journal: &Journal,
    end: &End,
    closed_at: Option<Mark>,
) -> Result<(), StoreError> {
    if closed_at.is_some_and(|mark| mark.journal == journal.id && mark.frame >= end.next_frame) {
        return Err(journal.damaged(end.segment, end.offset, LOST_SYNCED_FRAME));
    }
    Ok(())
}

fn warn_if_torn(journal: &Journal, end: &End) {
    if end.torn_bytes > 0 {
        tracing::warn!(
            "dropping {} bytes of an unfinished write from {} at offset {}",
            end.torn_bytes,
            journal.path(end.segment).display(),
            end.offset
        );
    }
}

/// A rewrite that was cut off may or may not have replaced its segment. The file says which.
fn finish_move(journal: &Journal, index: &mut Index) -> Result<(), Fault> {
    let Some(segment) = index.expected_move()? else {
        return Ok(());
    };
    let mut found = Update::default();
    journal.walk(segment, segment, |frame| found.add(journal, frame))?;
    index.relocate(&found)
}

/// Rebuilds an open store's index as far as it had reached.
pub fn rebuild(journal: &Journal, index: &mut Index, reason: &str) -> Result<(), StoreError> {
    let Mark { segment, frame, .. } = index.mark;
    let end = journal.walk(FIRST_SEGMENT, segment, |_| Ok(()))?;
    if end.next_frame <= frame {
        return Err(journal.damaged(end.segment, end.offset, LOST_SYNCED_FRAME));
    }
    refill(journal, index, segment, frame, reason)
}

fn create_journal(dir: &Path) -> Result<(), StoreError> {
    let journal = Journal {
        dir: dir.join(JOURNAL),
        id: rand::random(),
    };
    folder::create(&journal.dir)?;
    // Whoever made these folders may not have synced their names. A parent that we may not read
    // was set up by someone else beforehand.
    let readable = |path: &&Path| path.read_dir().is_ok();
    dir.ancestors()
        .take(2)
        .filter(readable)
        .try_for_each(folder::sync)?;
    appender::create_segment(&journal, FIRST_SEGMENT, FIRST_FRAME).map(drop)
}

/// Checks the journal from the mark's segment on. Returns its end, and whether it holds the mark.
fn check(journal: &Journal, last: u32, mark: &Mark) -> Result<(End, bool), StoreError> {
    if mark.frame == 0 || mark.journal != journal.id {
        return Ok((
            journal.walk(FIRST_SEGMENT, last, |_| Ok(()))?,
            mark.frame == 0,
        ));
    }
    if mark.segment > last {
        return Err(StoreError::MissingSegment {
            path: journal.path(last + 1),
        });
    }
    let mut agrees = false;
    let end = journal.walk(mark.segment, last, |frame| {
        agrees |= mark.is_at(frame);
        Ok(())
    })?;
    if mark.frame >= end.next_frame {
        // Torn frames were never synced. This one was, and may hold the intent of a sent write.
        return Err(journal.damaged(last, end.offset, LOST_SYNCED_FRAME));
    }
    Ok((end, agrees))
}

fn refill(
    journal: &Journal,
    index: &mut Index,
    last: u32,
    last_frame: u64,
    reason: &str,
) -> Result<(), StoreError> {
    tracing::warn!(
        "rebuilding the index in {} from the journal: {reason}",
        index.dir().display()
    );
    let refilled = index
        .reset()
        .and_then(|()| catch_up(journal, index, last, last_frame));
    refilled.map_err(|fault| fault.into_error(index.dir()))
}

/// Gives the index the frames after its mark, up to `last_frame` in segment `last`.
fn catch_up(journal: &Journal, index: &mut Index, last: u32, last_frame: u64) -> Result<(), Fault> {
    let wanted = index.mark.frame + 1..=last_frame;
    if wanted.is_empty() {
        return Ok(());
    }
    let mut update = Update::default();
    for segment in index.mark.segment.max(FIRST_SEGMENT)..=last {
        journal.walk(segment, segment, |frame| {
            if wanted.contains(&frame.header.number) {
                update.add(journal, frame)?;
            }
            Ok(())
        })?;
        index.apply(&std::mem::take(&mut update))?;
    }
    index.flush()
}
