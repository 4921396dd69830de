//! Going through the keys under a prefix, in bounded memory.

use std::collections::VecDeque;
use std::str::FromStr;

use interlock_core::RunId;
use interlock_store::{KeyRange, Order, Store};
use serde::de::DeserializeOwned;

use super::id_in;
use crate::{Error, keys};

/// Most walks stop early, so their pages begin small.
const FIRST_PAGE: usize = 16;
const LARGEST_PAGE: usize = 1_024;

pub(crate) struct Walk<'a> {
    store: &'a dyn Store,
    range: KeyRange,
    before: Option<String>,
    page: VecDeque<(String, Vec<u8>)>,
    is_last_page: bool,
}

impl<'a> Walk<'a> {
    pub fn new(store: &'a dyn Store, prefix: String) -> Self {
        Self {
            store,
            range: KeyRange {
                prefix,
                limit: FIRST_PAGE,
                ..KeyRange::default()
            },
            before: None,
            page: VecDeque::new(),
            is_last_page: false,
        }
    }

    /// Only the keys that lie strictly between these two, in this order.
    pub fn between(mut self, low: Option<String>, high: Option<String>, order: Order) -> Self {
        (self.range.after, self.before) = match order {
            Order::Ascending => (low, high),
            Order::Descending => (high, low),
        };
        self.range.order = order;
        self
    }

    /// Leaves out the rest of the keys that begin so. For ascending walks.
    pub fn skip(&mut self, prefix: &str) {
        self.page.clear();
        self.is_last_page = false;
        (self.range.after, self.range.limit) = (Some(keys::past(prefix)), 1);
    }

    pub async fn next(&mut self) -> Result<Option<(String, Vec<u8>)>, Error> {
        if self.page.is_empty() && !self.is_last_page {
            let page = self.store.scan(&self.range).await?;
            self.is_last_page = page.len() < self.range.limit;
            self.range.after = page.last().map(|(key, _)| key.clone());
            self.range.limit = LARGEST_PAGE.min(self.range.limit * 4);
            self.page
                .extend(page.into_iter().map(|(key, entry)| (key, entry.value)));
        }
        let is_within = |key: &String| {
            self.before
                .as_ref()
                .is_none_or(|end| match self.range.order {
                    Order::Ascending => key < end,
                    Order::Descending => key > end,
                })
        };
        Ok(self.page.pop_front().filter(|(key, _)| is_within(key)))
    }

    pub async fn next_value<T: DeserializeOwned>(&mut self) -> Result<Option<(String, T)>, Error> {
        let Some((key, value)) = self.next().await? else {
            return Ok(None);
        };
        Ok(Some((key, serde_json::from_slice(&value)?)))
    }

    pub async fn next_run(&mut self) -> Result<Option<RunId>, Error> {
        self.next_id().await
    }

    /// What the next key ends in.
    pub async fn next_id<T: FromStr>(&mut self) -> Result<Option<T>, Error> {
        let key = self.next().await?;
        key.map(|(key, _)| id_in(&key)).transpose()
    }

    pub async fn runs(mut self) -> Result<Vec<RunId>, Error> {
        let mut ids = Vec::new();
        while let Some(id) = self.next_run().await? {
            ids.push(id);
        }
        Ok(ids)
    }
}
