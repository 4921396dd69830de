//! `actions`.

use interlock_runtime::ActionRecord;
use interlock_server::wire::Paging;

use super::list::{self, Listing};
use super::{Context, Outcome};
use crate::args::Most;
use crate::exit::Exit;

pub async fn list(context: &Context, most: Most) -> Outcome {
    let listing = Listing::<ActionRecord>::new(context, "No actions.");
    let query = |cursor, limit| Paging { cursor, limit };
    list::print(context, "actions", listing, most.limit, query).await?;
    Ok(Exit::Done)
}
