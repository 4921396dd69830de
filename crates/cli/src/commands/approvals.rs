//! `approvals`.

use interlock_core::{ApprovalId, Digest};
use interlock_dag::{ApprovalView, CardView, Verdict};
use interlock_server::wire::{Amendment, Decision, InboxQuery};
use serde::Serialize;

use super::list::{self, Listing};
use super::{Context, Outcome, drive, now, question, review};
use crate::args::{ApprovalsVerb, EditArgs, InboxArgs, VoteArgs};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::json_argument;
use crate::print::{self, Page, card};

pub async fn execute(context: &Context, verb: ApprovalsVerb) -> Outcome {
    let mark = async |id, verb| {
        let outcome = order(context, id, verb, &()).await;
        outcome.map(|_| Exit::Done)
    };
    match verb {
        ApprovalsVerb::List(args) => list(context, args).await,
        ApprovalsVerb::Show { id } => show(context, id).await,
        ApprovalsVerb::Approve(args) => vote(context, args, Verdict::Approve).await,
        ApprovalsVerb::Reject(args) => vote(context, args, Verdict::Reject).await,
        ApprovalsVerb::Review(args) => review::review(context, args).await,
        ApprovalsVerb::Edit(args) => edit(context, args).await,
        ApprovalsVerb::Claim { id } => mark(id, "claim").await,
        ApprovalsVerb::Release { id } => mark(id, "release").await,
    }
}

async fn order(context: &Context, id: ApprovalId, verb: &str, body: &impl Serialize) -> Outcome {
    drive::order(context, None, &["approvals", &id.to_string(), verb], body).await
}

async fn list(context: &Context, args: InboxArgs) -> Outcome {
    let listing = Listing::<ApprovalView>::new(context, "No open approvals.");
    let query = |cursor, limit| InboxQuery {
        workflow: args.workflow.clone(),
        search: args.search.clone(),
        batch: args.batch.clone(),
        cursor,
        limit,
        ..InboxQuery::default()
    };
    let first = list::print(context, "approvals", listing, args.most.limit, query).await?;
    if let Some(first) = first.filter(|_| !context.json) {
        let show = ["approvals", "show", &first.id.to_string()];
        let mut page = Page::of_line("");
        page.line("To see a card:");
        page.line(format!("  {}", context.hints.command(&show, &[])));
        print::to_stdout(&page)?;
    }
    Ok(Exit::Done)
}

async fn show(context: &Context, id: ApprovalId) -> Outcome {
    let (approval, now) = (find(context, id).await?, now());
    context.print(&approval, || {
        let mut page = card::card(&approval, now);
        if approval.expires_at > now {
            page.gap();
            page.nest(
                "",
                &card::commands(&approval, &context.actor, &context.hints),
            );
        } else {
            let resume = context.hints.command(&["resume"], &[]);
            page.command("It has expired. To end its run:", resume);
        }
        page
    })
}

async fn find(context: &Context, id: ApprovalId) -> Result<ApprovalView, Failure> {
    let card: CardView = context.get(&["approvals", &id.to_string()], &()).await?;
    Ok(card.approval)
}

async fn vote(context: &Context, args: VoteArgs, decision: Verdict) -> Outcome {
    let digest = match args.digest {
        Some(digest) => digest,
        None => ask(context, args.id, decision).await?,
    };
    let vote = Decision {
        decision,
        digest,
        comment: args.why.comment,
    };
    order(context, args.id, "decision", &vote).await
}

async fn edit(context: &Context, args: EditArgs) -> Outcome {
    let edit = Amendment {
        digest: args.digest,
        input: json_argument::read("--input", &args.input)?,
        comment: args.why.comment,
    };
    order(context, args.id, "edit", &edit).await
}

/// Gives the digest of the card that the person saw. The store is free while they think.
async fn ask(context: &Context, id: ApprovalId, verdict: Verdict) -> Result<Digest, Failure> {
    question::need_terminal(context, &["approvals", "show", &id.to_string()])?;
    let approval = find(context, id).await?;
    let asked = match verdict {
        Verdict::Approve => "Approve this?",
        Verdict::Reject => "Reject this?",
    };
    question::need_yes(&card::card(&approval, now()), asked, "no vote was cast")?;
    Ok(approval.digest)
}
