//! The tables in force, and the two kinds of work that make new ones.

use std::cmp::Reverse;
use std::fs;
use std::ops::{Bound, Range};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Changes;
use super::block::{Cache, Change};
use super::cursor::Cursor;
use super::draft::{self, Draft};
use super::table::{self, Stretch, Table};
use crate::Order;
use crate::embedded::entries::Mark;
use crate::embedded::fault::Fault;
use crate::embedded::folder;

const FEWEST_MERGED: usize = 4;
/// Writing a table reads others in the order of their keys, and comes back to few blocks.
const CACHED_BLOCKS: usize = 128;

/// Oldest first. Each begins where the one before it ends.
pub type List = Arc<[Arc<Table>]>;

pub struct Tables {
    dir: PathBuf,
    list: Mutex<List>,
    /// A merge of more bytes than this is not begun, or is given up.
    merge_limit: AtomicU64,
}

impl Tables {
    /// Removes what a crash left: drafts, and tables that had been merged.
    pub fn open(dir: PathBuf) -> Result<Self, Fault> {
        let mut found = Vec::new();
        for path in folder::list(&dir)? {
            match path.extension().and_then(|it| it.to_str()) {
                Some(table::EXTENSION) => found.push(Table::open(path)?),
                Some(draft::EXTENSION) => fs::remove_file(&path).map_err(Fault::io(&path))?,
                _ => {}
            }
        }
        found.sort_by_key(|table| (table.stretch.first, Reverse(table.stretch.last)));
        let mut list: Vec<Arc<Table>> = Vec::new();
        for table in found {
            let (last, mark) = end_of(&list);
            if table.stretch.last <= last {
                fs::remove_file(&table.path).map_err(Fault::io(&table.path))?;
            } else if (table.stretch.first, table.stretch.before) == (last + 1, mark) {
                list.push(Arc::new(table));
            } else {
                return Err(Fault::missing_part());
            }
        }
        Ok(Self {
            dir,
            list: Mutex::new(list.into()),
            merge_limit: AtomicU64::new(u64::MAX),
        })
    }

    pub fn list(&self) -> List {
        self.locked().clone()
    }

    fn locked(&self) -> MutexGuard<'_, List> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a table of the next generation. One call at a time.
    pub fn add(&self, stretch: Stretch, changes: &Changes) -> Result<(), Fault> {
        let (beneath, mut cache) = (self.list(), Cache::of(CACHED_BLOCKS));
        let mut draft = Draft::begin(&self.dir, stretch)?;
        for (key, value) in changes {
            add_if_it_counts(&mut draft, (key, value.as_deref()), &beneath, &mut cache)?;
        }
        let table = Arc::new(draft.finish()?);
        let mut list = self.locked();
        *list = list.iter().cloned().chain([table]).collect();
        Ok(())
    }

    pub fn limit_merges_to(&self, bytes: u64) {
        self.merge_limit.store(bytes, Relaxed);
    }

    pub fn next_merge(&self) -> Option<Range<usize>> {
        let sizes = Vec::from_iter(self.list().iter().map(|table| table.bytes));
        // A merge can wait, and must not take the room that the journal needs.
        let room = fs2::available_space(&self.dir).map_or(0, |free| free / 2);
        to_merge(&sizes, self.merge_limit.load(Relaxed).min(room))
    }

    /// One call at a time. It changes no answer.
    pub fn merge_what_is_due(&self) -> Result<(), Fault> {
        while let Some(places) = self.next_merge() {
            let old = self.list();
            let (beneath, merged) = (&old[..places.start], &old[places.clone()]);
            let Some(table) = self.merge(merged, beneath)? else {
                continue;
            };
            let mut list = self.locked();
            let mut new = list.to_vec();
            new.splice(places, [Arc::new(table)]);
            *list = new.into();
            drop(list);
            for table in merged {
                fs::remove_file(&table.path).map_err(Fault::io(&table.path))?;
            }
        }
        Ok(())
    }

    /// `None` if it was given up.
    fn merge(&self, merged: &[Arc<Table>], beneath: &[Arc<Table>]) -> Result<Option<Table>, Fault> {
        let (last, after) = end_of(merged);
        let stretch = Stretch {
            last,
            after,
            ..merged[0].stretch
        };
        let bytes: u64 = merged.iter().map(|table| table.bytes).sum();
        let (mut draft, mut cache) = (Draft::begin(&self.dir, stretch)?, Cache::of(CACHED_BLOCKS));
        let mut cursor = Cursor::over(merged, Order::Ascending);
        cursor.seek(Bound::Unbounded, &mut cache)?;
        while let Some(change) = cursor.entry() {
            if bytes > self.merge_limit.load(Relaxed) {
                return Ok(None);
            }
            add_if_it_counts(&mut draft, change, beneath, &mut cache)?;
            cursor.advance(&mut cache)?;
        }
        draft.finish().map(Some)
    }
}

/// The last generation that these tables hold, and its mark.
pub fn end_of(tables: &[Arc<Table>]) -> (u64, Mark) {
    let last = tables.last().map(|table| table.stretch);
    last.map(|it| (it.last, it.after)).unwrap_or_default()
}

/// A removal counts only while an older table has the key.
fn add_if_it_counts(
    draft: &mut Draft,
    change @ (key, value): Change,
    beneath: &[Arc<Table>],
    cache: &mut Cache,
) -> Result<(), Fault> {
    if value.is_some() || table::look_up(beneath, key, cache)?.is_some() {
        draft.add(change)?;
    }
    Ok(())
}

/// The newest tables, back to the oldest one that they outweigh twice over. So the number of tables,
/// and of times that an entry is written, grow with the logarithm of the store.
fn to_merge(sizes: &[u64], limit: u64) -> Option<Range<usize>> {
    let is_due = |first: &usize| {
        let (own, newer) = (sizes[*first], sizes[first + 1..].iter().sum::<u64>());
        own * 2 <= newer && own + newer <= limit
    };
    let first = (0..=sizes.len().checked_sub(FEWEST_MERGED)?).find(is_due)?;
    Some(first..sizes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_stay_few_and_are_seldom_written_again() {
        let (mut sizes, mut written, mut most) = (Vec::new(), 0, 0);
        for _ in 0..10_000 {
            sizes.push(1);
            while let Some(places) = to_merge(&sizes, u64::MAX) {
                let merged: u64 = sizes.drain(places).sum();
                sizes.push(merged);
                written += merged;
            }
            most = most.max(sizes.len());
        }
        assert!(most <= 18 && written <= 80_000, "{most} {written}");
    }

    #[test]
    fn a_limit_leaves_the_large_tables_out() {
        let sizes = [8, 8, 8, 1, 1, 1, 1];
        assert_eq!(to_merge(&sizes, u64::MAX), Some(0..7));
        assert_eq!(to_merge(&sizes, 10), Some(3..7));
        assert_eq!(to_merge(&sizes, 0), None);
    }
}
