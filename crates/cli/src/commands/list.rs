//! Long lists, a page at a time, so that memory stays flat. The store is let go between pages, so
//! that a slow reader holds nobody up.

use std::num::NonZeroUsize;

use interlock_server::Client;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;
use super::link::Need;
use crate::failure::Failure;
use crate::print::{self, Page, Reader, Row, Table};

pub const PAGE_ITEMS: usize = 250;

/// A list that is being printed, as a table or as JSON.
pub struct Listing<T> {
    table: Table<T>,
    if_empty: &'static str,
    is_json: bool,
    is_empty: bool,
}

impl<T: Row + Serialize> Listing<T> {
    pub fn new(context: &Context, if_empty: &'static str) -> Self {
        Self {
            table: Table::default(),
            if_empty,
            is_json: context.json,
            is_empty: true,
        }
    }

    pub fn print(&mut self, items: &[T]) -> Result<Reader, Failure> {
        let mut page = Page::default();
        if self.is_json {
            for (at, item) in items.iter().enumerate() {
                let lead = if self.is_empty && at == 0 { '[' } else { ',' };
                page.line(format!("{lead}{}", print::json_line(item)?));
            }
        } else if !items.is_empty() {
            page = self.table.page(items);
        }
        self.is_empty &= items.is_empty();
        print::to_stdout(&page)
    }

    pub fn end(self) -> Result<Reader, Failure> {
        print::to_stdout(&match (self.is_json, self.is_empty) {
            (true, true) => Page::of_line("[]"),
            (true, false) => Page::of_line("]"),
            (false, true) => Page::of_line(self.if_empty),
            (false, false) => Page::default(),
        })
    }
}

/// `query` takes a cursor and a page's size. Gives the first item, if the reader is still there.
pub async fn print<T: Row + Serialize + DeserializeOwned, Q: Serialize>(
    context: &Context,
    path: &str,
    mut listing: Listing<T>,
    limit: Option<NonZeroUsize>,
    query: impl Fn(Option<String>, Option<usize>) -> Q,
) -> Result<Option<T>, Failure> {
    let (mut left, mut cursor, mut first) = (limit.map_or(usize::MAX, usize::from), None, None);
    loop {
        let query = query(cursor, Some(left.min(PAGE_ITEMS)));
        let get = async |api: &Client| api.get(&[path], &query).await;
        let interlock_runtime::Page { items, next } = context.call(Need::Listing, get).await?;
        if listing.print(&items)? == Reader::Gone {
            return Ok(None);
        }
        left -= items.len();
        first = first.or(items.into_iter().next());
        cursor = next;
        if cursor.is_none() || left == 0 {
            listing.end()?;
            return Ok(first);
        }
    }
}
