//! `conversations`.

use interlock_core::ConversationId;
use interlock_runtime::{ConversationFilter, ListedConversation, Trace};

use super::list::{self, Listing};
use super::{Context, Outcome};
use crate::args::{ConversationsArgs, ConversationsVerb};
use crate::exit::Exit;
use crate::print;

pub async fn execute(context: &Context, verb: ConversationsVerb) -> Outcome {
    match verb {
        ConversationsVerb::List(args) => list(context, args).await,
        ConversationsVerb::Show { id } => show(context, id).await,
    }
}

async fn list(context: &Context, args: ConversationsArgs) -> Outcome {
    let listing = Listing::<ListedConversation>::new(context, "No conversations.");
    let query = |cursor, limit| ConversationFilter {
        subject: args.subject.clone(),
        skill: args.skill.clone(),
        denied: args.denied,
        refused: args.refused,
        cursor,
        limit,
    };
    list::print(context, "conversations", listing, args.most.limit, query).await?;
    Ok(Exit::Done)
}

async fn show(context: &Context, id: ConversationId) -> Outcome {
    let path = ["conversations", &id.to_string(), "trace"];
    let trace: Trace = context.get(&path, &()).await?;
    context.print(&trace, || print::trace(&trace))
}
