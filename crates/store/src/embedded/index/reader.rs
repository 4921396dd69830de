//! Reading the tables, with what is remembered of them between reads.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::block::Cache;
use super::cursor::Cursor;
use super::table::{self, Table};
use super::{Bounds, Bytes, Changes};
use crate::Order;
use crate::embedded::fault::Fault;

/// About 5 MiB.
const CACHED_BLOCKS: usize = 1_024;
const MAX_GAPS: usize = 2_048;
const SHORTEST_GAP: usize = if cfg!(test) { 2 } else { 128 };

pub struct Reader {
    cache: Cache,
    /// The first and last key of stretches that hold only removals. The head of a queue is one until
    /// its tables are merged, and it is read several times a second.
    gaps: BTreeMap<Bytes, Bytes>,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            cache: Cache::of(CACHED_BLOCKS),
            gaps: BTreeMap::new(),
        }
    }
}

impl Reader {
    /// Call it before anyone looks for these changes in the tables.
    pub fn forget_gaps_filled_by(&mut self, changes: &Changes) {
        self.gaps.retain(|first, last| {
            let mut within = changes.range::<Bytes, _>(first..=last);
            within.all(|(_, value)| value.is_none())
        });
    }

    pub fn get(&mut self, tables: &[Arc<Table>], key: &[u8]) -> Result<Option<Bytes>, Fault> {
        table::look_up(tables, key, &mut self.cache)
    }

    pub fn scan<'a>(
        &'a mut self,
        tables: &'a [Arc<Table>],
        bounds: Bounds<'a>,
        order: Order,
    ) -> Result<Scan<'a>, Fault> {
        let mut cursor = Cursor::over(tables, order);
        let from = match order {
            Order::Ascending => bounds.0,
            Order::Descending => bounds.1,
        };
        cursor.seek(from, &mut self.cache)?;
        Ok(Scan {
            reader: self,
            cursor,
            bounds,
            order,
        })
    }

    fn gap_around(&self, key: &[u8]) -> Option<(&Bytes, &Bytes)> {
        let mut begun = (self.gaps).range::<[u8], _>((Bound::Unbounded, Bound::Included(key)));
        begun.next_back().filter(|(_, last)| key <= &last[..])
    }

    fn note_gap(&mut self, one_end: Bytes, other_end: Bytes) {
        let mut ends = [one_end, other_end];
        ends.sort();
        let [first, last] = ends;
        if self.gaps.len() >= MAX_GAPS {
            self.gaps.clear();
        }
        self.gaps.retain(|start, end| *start < first || *end > last);
        self.gaps.insert(first, last);
    }
}

/// The keys within bounds that have a value.
pub struct Scan<'a> {
    reader: &'a mut Reader,
    cursor: Cursor<'a>,
    bounds: Bounds<'a>,
    order: Order,
}

impl Scan<'_> {
    pub fn next(&mut self) -> Result<Option<(Bytes, Bytes)>, Fault> {
        self.pass_removals()?;
        let entry = self.cursor.entry().filter(|(key, _)| self.is_within(key));
        let entry = entry.and_then(|(key, value)| Some((key.to_vec(), value?.to_vec())));
        self.cursor.advance(&mut self.reader.cache)?;
        Ok(entry)
    }

    fn is_within(&self, key: &[u8]) -> bool {
        RangeBounds::<[u8]>::contains(&self.bounds, key)
    }

    fn pass_removals(&mut self) -> Result<(), Fault> {
        let (mut first, mut last, mut steps) = (None, Vec::new(), 0);
        while let Some((key, None)) = self.cursor.entry().filter(|(key, _)| self.is_within(key)) {
            first.get_or_insert_with(|| key.to_vec());
            let far_end = self
                .reader
                .gap_around(key)
                .map(|(low, high)| match self.order {
                    Order::Ascending => &high[..],
                    Order::Descending => &low[..],
                });
            far_end.unwrap_or(key).clone_into(&mut last);
            match far_end {
                Some(_) => (self.cursor).seek(Bound::Excluded(&last), &mut self.reader.cache)?,
                None => self.cursor.advance(&mut self.reader.cache)?,
            }
            steps += 1;
        }
        if let Some(first) = first.filter(|_| steps >= SHORTEST_GAP) {
            self.reader.note_gap(first, last);
        }
        Ok(())
    }
}
