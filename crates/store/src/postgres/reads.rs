//! Reading. Each is one statement, which also reads the head that `Session::read` checks.

use std::collections::HashMap;
use std::ops::Bound;

use tokio_postgres::Row;

use super::session::Session;
use crate::{Entry, KeyRange, Order, StoreError, Version};

const RECORDS: &str = "SELECT head.*, bytes FROM head($1, $2)
    LEFT JOIN records ON stream = $3 ORDER BY place";
const LENGTH: &str = "SELECT *, coalesce((
        SELECT place + 1 FROM records WHERE stream = $3 ORDER BY place DESC LIMIT 1
    ), 0) AS length FROM head($1, $2)";
const ENTRIES: &str = "SELECT * FROM head($1, $2) LEFT JOIN keys ON key = ANY($3)";
const ASCENDING: &str = "SELECT * FROM head($1, $2) LEFT JOIN (
        SELECT * FROM keys WHERE key >= $3 AND key < $4 ORDER BY key LIMIT $5
    ) AS page ON true ORDER BY key";
const DESCENDING: &str = "SELECT * FROM head($1, $2) LEFT JOIN (
        SELECT * FROM keys WHERE key >= $3 AND key < $4 ORDER BY key DESC LIMIT $5
    ) AS page ON true ORDER BY key DESC";
const NOW: &str = "SELECT *, floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now
    FROM head($1, $2)";

/// No UTF-8 has this byte.
const ABOVE_ALL: u8 = 0xFF;

impl Session {
    pub async fn records(&self, stream: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        let rows = self.read(RECORDS, &[&stream.as_bytes()]).await?;
        let records = rows.into_iter().map(|row| self.column(&row, "bytes"));
        records.filter_map(Result::transpose).collect()
    }

    pub async fn length(&self, stream: &str) -> Result<u64, StoreError> {
        self.count(&self.read(LENGTH, &[&stream.as_bytes()]).await?, "length")
    }

    pub async fn now(&self) -> Result<u64, StoreError> {
        self.count(&self.read(NOW, &[]).await?, "now")
    }

    pub async fn entries(&self, keys: Vec<&[u8]>) -> Result<HashMap<String, Entry>, StoreError> {
        self.entries_in(&self.read(ENTRIES, &[&keys]).await?)
    }

    pub async fn scan(&self, range: &KeyRange) -> Result<Vec<(String, Entry)>, StoreError> {
        let Some((low, high)) = range.bounds() else {
            return self.check_running().map(|()| Vec::new());
        };
        let just_above = |key: String| [key.as_bytes(), &[0]].concat();
        let from = match low {
            Bound::Included(key) => key.into_bytes(),
            Bound::Excluded(key) => just_above(key),
            Bound::Unbounded => Vec::new(),
        };
        let below = match high {
            Bound::Included(key) => just_above(key),
            Bound::Excluded(key) => key.into_bytes(),
            Bound::Unbounded => vec![ABOVE_ALL],
        };
        let sql = match range.order {
            Order::Ascending => ASCENDING,
            Order::Descending => DESCENDING,
        };
        let limit = i64::try_from(range.limit).unwrap_or(i64::MAX);
        self.entries_in(&self.read(sql, &[&from, &below, &limit]).await?)
    }

    fn entries_in<C: FromIterator<(String, Entry)>>(&self, rows: &[Row]) -> Result<C, StoreError> {
        let entries = rows.iter().map(|row| self.entry_in(row));
        entries.filter_map(Result::transpose).collect()
    }

    /// `None` for the row that has only the head.
    fn entry_in(&self, row: &Row) -> Result<Option<(String, Entry)>, StoreError> {
        let Some(version) = self.column::<Option<i64>>(row, "version")? else {
            return Ok(None);
        };
        let entry = Entry {
            version: Version(version.cast_unsigned()),
            value: self.column(row, "value")?,
        };
        let key = String::from_utf8_lossy(self.column(row, "key")?);
        Ok(Some((key.into_owned(), entry)))
    }

    pub fn count(&self, rows: &[Row], name: &str) -> Result<u64, StoreError> {
        (self.column(self.witness(rows)?, name)).map(i64::cast_unsigned)
    }
}
