//! Walking the keys of one table, or of several as if they were one.

use std::cmp::Ordering;
use std::ops::Bound;
use std::sync::Arc;

use super::block::{Block, Cache, Change};
use super::table::Table;
use crate::Order;
use crate::embedded::fault::Fault;

/// Which of two keys a walk in this order meets first.
pub fn compare(order: Order, one: &[u8], other: &[u8]) -> Ordering {
    match order {
        Order::Ascending => one.cmp(other),
        Order::Descending => other.cmp(one),
    }
}

struct TableCursor<'a> {
    table: &'a Table,
    order: Order,
    /// A block and a place in it for each level from the root down. Empty past the end.
    path: Vec<(Arc<Block>, usize)>,
}

impl TableCursor<'_> {
    fn seek(&mut self, from: Bound<&[u8]>, cache: &mut Cache) -> Result<(), Fault> {
        let is_ascending = self.order == Order::Ascending;
        let sorts_before = |key: &[u8]| match from {
            Bound::Unbounded => !is_ascending,
            Bound::Included(from) | Bound::Excluded(from) if key != from => key < from,
            Bound::Included(_) => !is_ascending,
            Bound::Excluded(_) => is_ascending,
        };
        self.path.clear();
        let mut block = self.table.root.clone();
        for _ in 0..self.table.height {
            let at = block.count_while(sorts_before).min(block.len() - 1);
            self.path.push((block, at));
            block = self.child(cache)?;
        }
        let at = block.count_while(sorts_before);
        let is_there = is_ascending && at < block.len();
        self.path.push((block, at));
        if is_there {
            Ok(())
        } else {
            self.advance(cache)
        }
    }

    fn entry(&self) -> Option<Change<'_>> {
        let (leaf, at) = self.path.last()?;
        leaf.entry(*at)
    }

    fn advance(&mut self, cache: &mut Cache) -> Result<(), Fault> {
        while let Some((block, at)) = self.path.last_mut() {
            let next = match self.order {
                Order::Ascending => Some(*at + 1).filter(|next| *next < block.len()),
                Order::Descending => at.checked_sub(1),
            };
            if let Some(next) = next {
                *at = next;
                break;
            }
            self.path.pop();
        }
        while (1..=self.table.height).contains(&self.path.len()) {
            let block = self.child(cache)?;
            let at = match self.order {
                Order::Ascending => 0,
                Order::Descending => block.len() - 1,
            };
            self.path.push((block, at));
        }
        Ok(())
    }

    fn child(&self, cache: &mut Cache) -> Result<Arc<Block>, Fault> {
        let child = self.path.last().and_then(|(block, at)| block.child(*at));
        (self.table).block(child.ok_or_else(Fault::unreadable_entry)?.0, cache)
    }
}

/// Of the tables that have a key, the newest speaks. It has no entry until `seek` is called.
pub struct Cursor<'a> {
    order: Order,
    /// Newest first.
    tables: Vec<TableCursor<'a>>,
    front: Option<usize>,
}

impl<'a> Cursor<'a> {
    pub fn over(oldest_first: &'a [Arc<Table>], order: Order) -> Self {
        let tables = oldest_first.iter().rev().map(|table| TableCursor {
            table,
            order,
            path: Vec::new(),
        });
        Self {
            order,
            tables: tables.collect(),
            front: None,
        }
    }

    pub fn seek(&mut self, from: Bound<&[u8]>, cache: &mut Cache) -> Result<(), Fault> {
        (self.tables.iter_mut()).try_for_each(|table| table.seek(from, cache))?;
        self.find_front();
        Ok(())
    }

    pub fn entry(&self) -> Option<Change<'_>> {
        self.tables[self.front?].entry()
    }

    pub fn advance(&mut self, cache: &mut Cache) -> Result<(), Fault> {
        let rest = self
            .front
            .and_then(|it| self.tables[it..].split_first_mut());
        let Some((front, older)) = rest else {
            return Ok(());
        };
        let key = front.entry().map(|(key, _)| key);
        for table in older {
            if table.entry().map(|(key, _)| key) == key {
                table.advance(cache)?;
            }
        }
        front.advance(cache)?;
        self.find_front();
        Ok(())
    }

    fn find_front(&mut self) {
        let keys =
            (self.tables.iter().enumerate()).filter_map(|(at, it)| Some((at, it.entry()?.0)));
        let first = keys.min_by(|(_, one), (_, other)| compare(self.order, one, other));
        self.front = first.map(|(at, _)| at);
    }
}
