//! `actions`.

use interlock_server::wire::Paging;

use super::list::{self, Table};
use super::{Context, Outcome};
use crate::args::Most;
use crate::exit::Exit;
use crate::print::rows;

pub async fn list(context: &Context, most: Most) -> Outcome {
    let table = Table {
        heading: rows::action_heading(),
        row: rows::action,
        if_empty: "No actions.",
    };
    let query = |cursor, limit| Paging { cursor, limit };
    list::print(context, "actions", &table, most.limit, query).await?;
    Ok(Exit::Done)
}
