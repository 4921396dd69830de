//! One page of a list.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Error;

pub const MAX_PAGE_ITEMS: usize = 500;
const USUAL_PAGE_ITEMS: usize = 50;
/// A filter that few items pass gives a short page and a cursor, and does not hold up the server.
pub(super) const MAX_EXAMINED: usize = 20_000;
/// Each row is read from its whole run, so a page of very large runs ends early.
pub(super) const MAX_READ_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Give it as `cursor` to go on. Null at the end. A page may be short, or empty, and have one.
    pub next: Option<String>,
}

/// The workflows that the reader may know of. `None` for all.
pub(crate) type Visible<'a> = Option<&'a BTreeSet<String>>;

pub(crate) fn shows(visible: Visible, workflow: &str) -> bool {
    visible.is_none_or(|names| names.contains(workflow))
}

/// True where a filter is not set, or is set to this.
pub(super) fn fits<T: PartialEq>(wanted: &Option<T>, found: &T) -> bool {
    wanted.as_ref().is_none_or(|wanted| wanted == found)
}

pub(super) fn size(limit: Option<usize>) -> Result<usize, Error> {
    match limit.unwrap_or(USUAL_PAGE_ITEMS) {
        size @ 1..=MAX_PAGE_ITEMS => Ok(size),
        _ => Err(Error::BadText {
            what: "limit",
            problem: format!("must be from 1 to {MAX_PAGE_ITEMS}"),
        }),
    }
}

pub(super) fn bad_cursor() -> Error {
    Error::BadText {
        what: "cursor",
        problem: "is not the `next` of a page of this list".to_owned(),
    }
}
