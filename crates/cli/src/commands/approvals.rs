//! `approvals`.

use std::io::{self, IsTerminal};

use interlock_core::{ApprovalId, Digest};
use interlock_dag::{ApprovalView, Verdict, Vote};
use interlock_runtime::RunFilter;

use super::list::Pages;
use super::{Context, Outcome, drive, now};
use crate::args::{ApprovalsVerb, VoteArgs};
use crate::failure::Failure;
use crate::print::{self, Page, card, rows};

pub async fn execute(context: &Context, verb: ApprovalsVerb) -> Outcome {
    match verb {
        ApprovalsVerb::List => list(context).await,
        ApprovalsVerb::Show { id } => show(context, id).await,
        ApprovalsVerb::Approve(args) => vote(context, args, Verdict::Approve).await,
        ApprovalsVerb::Reject(args) => vote(context, args, Verdict::Reject).await,
    }
}

async fn list(context: &Context) -> Outcome {
    let mut pages = Pages::new(context, RunFilter::default());
    let mut open = Vec::new();
    while let Some(runs) = pages.next().await? {
        open.extend(runs.into_iter().flat_map(|run| run.approvals));
    }
    open.sort_by_key(|approval| approval.expires_at);
    context.print(&open, || {
        let Some(first) = open.first() else {
            return Page::of_line("No open approvals.");
        };
        let mut page = Page::of_line(rows::approval_heading());
        open.iter().for_each(|one| page.line(rows::approval(one)));
        let show = ["approvals", "show", &first.id.to_string()];
        page.command("To see a card:", context.hints.command(&show, &[]));
        page
    })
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
    let journal = context.folders.journal().await?;
    Ok(journal.card(id).await?.approval)
}

async fn vote(context: &Context, args: VoteArgs, verdict: Verdict) -> Outcome {
    let digest = match args.digest {
        Some(digest) => digest,
        None => ask(context, args.id, verdict).await?,
    };
    let engine = drive::open(context).await?;
    let run = engine.journal().run_of_approval(args.id).await?;
    let vote = Vote {
        approval: args.id,
        digest,
        verdict,
        by: context.actor.clone(),
        comment: args.comment,
    };
    let answer = engine.vote(vote).await;
    drive::finish(context, engine, run, answer).await
}

/// Gives the digest of the card that the person saw. The store is free while they think.
async fn ask(context: &Context, id: ApprovalId, verdict: Verdict) -> Result<Digest, Failure> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        let show = context
            .hints
            .command(&["approvals", "show", &id.to_string()], &[]);
        return Err(Failure::Usage(format!(
            "without a terminal, --digest is needed; it is on the card, which this shows: {show}"
        )));
    }
    let approval = find(context, id).await?;
    print::to_stderr(&card::card(&approval, now()));
    print::to_stderr(&Page::of_question(match verdict {
        Verdict::Approve => "Approve this? [y/N] ",
        Verdict::Reject => "Reject this? [y/N] ",
    }));
    let mut answer = String::new();
    let read = io::stdin().read_line(&mut answer);
    read.map_err(Failure::io("read the answer"))?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(approval.digest),
        _ => Err(Failure::Usage(
            "no vote was cast, since the answer was not yes".into(),
        )),
    }
}
