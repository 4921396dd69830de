//! Long lists, a page at a time, so that memory stays flat. The store is let go between pages, so
//! that a slow reader holds nobody up.

use std::num::NonZeroUsize;

use interlock_server::Client;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;
use super::link::Need;
use crate::failure::Failure;
use crate::print::{self, Page, Reader};

const PAGE_ITEMS: usize = 250;

pub struct Table<T> {
    pub heading: String,
    pub row: fn(&T) -> String,
    pub if_empty: &'static str,
}

/// `query` takes a cursor and a page's size. Gives the first item, if the reader is still there.
pub async fn print<T: Serialize + DeserializeOwned, Q: Serialize>(
    context: &Context,
    path: &str,
    table: &Table<T>,
    limit: Option<NonZeroUsize>,
    query: impl Fn(Option<String>, Option<usize>) -> Q,
) -> Result<Option<T>, Failure> {
    let (mut left, mut cursor, mut first) = (limit.map_or(usize::MAX, usize::from), None, None);
    loop {
        let query = query(cursor, Some(left.min(PAGE_ITEMS)));
        let get = async |api: &Client| api.get(&[path], &query).await;
        let interlock_runtime::Page { items, next } = context.call(Need::Listing, get).await?;
        let mut page = Page::default();
        for item in items {
            table.add(&mut page, &item, first.is_none(), context.json)?;
            first.get_or_insert(item);
            left -= 1;
        }
        if print::to_stdout(&page)? == Reader::Gone {
            return Ok(None);
        }
        cursor = next;
        if cursor.is_none() || left == 0 {
            break;
        }
    }
    print::to_stdout(&table.end(first.is_none(), context.json))?;
    Ok(first)
}

impl<T: Serialize> Table<T> {
    pub fn end(&self, is_empty: bool, json: bool) -> Page {
        match (json, is_empty) {
            (true, true) => Page::of_line("[]"),
            (true, false) => Page::of_line("]"),
            (false, true) => Page::of_line(self.if_empty),
            (false, false) => Page::default(),
        }
    }

    pub fn add(
        &self,
        page: &mut Page,
        item: &T,
        is_first: bool,
        json: bool,
    ) -> Result<(), Failure> {
        if json {
            let lead = if is_first { '[' } else { ',' };
            page.line(format!("{lead}{}", print::json_line(item)?));
            return Ok(());
        }
        if is_first {
            page.line(&self.heading);
        }
        page.line((self.row)(item));
        Ok(())
    }
}
