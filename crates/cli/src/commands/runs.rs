//! `runs`.

use interlock_core::{Digest, RunId};
use interlock_dag::{Denied, RunView};
use interlock_runtime::{Cancellation, HistoryView, RunFilter, RunOrder};
use interlock_server::wire::{CustomerAnswer, CustomerDecision, Finding, Remark, VersionRemark};
use serde::Serialize;

use super::link::Need;
use super::list::{self, Listing};
use super::{Context, Outcome, drive, now, question, scenarios};
use crate::args::{CancelArgs, ConfirmArgs, ListArgs, ResolveArgs, RunsVerb};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::json_argument;
use crate::print::{self, Page};

pub async fn execute(context: &Context, verb: RunsVerb) -> Outcome {
    match verb {
        RunsVerb::List(args) => list(context, args).await,
        RunsVerb::Show { id } => show(context, id).await,
        RunsVerb::History { id } => history(context, id).await,
        RunsVerb::Save(args) => scenarios::save(context, args).await,
        RunsVerb::Resolve(args) => resolve(context, args).await,
        RunsVerb::Confirm(args) => confirm(context, args).await,
        RunsVerb::Cancel(args) => cancel(context, args).await,
        RunsVerb::Retry { id } => order(context, id, "retry", &()).await,
        RunsVerb::Ack { id, why } => {
            let remark = Remark {
                comment: why.comment,
            };
            let outcome = order(context, id, "acknowledge", &remark).await;
            outcome.map(|_| Exit::Done)
        }
    }
}

async fn order(context: &Context, id: RunId, verb: &str, body: &impl Serialize) -> Outcome {
    drive::order(context, Some(id), &["runs", &id.to_string(), verb], body).await
}

async fn list(context: &Context, args: ListArgs) -> Outcome {
    let filter = RunFilter {
        status: args.status,
        attention: args.attention,
        workflow: args.workflow,
        version: args.version,
        caller: args.caller,
        subject: args.subject,
        search: args.search,
        batch: args.batch,
        since: args.since,
        until: args.until,
        order: match args.newest {
            true => RunOrder::Newest,
            false => RunOrder::Oldest,
        },
        ..RunFilter::default()
    };
    let listing = Listing::<RunView>::new(context, "No runs.");
    let query = |cursor, limit| RunFilter {
        cursor,
        limit,
        ..filter.clone()
    };
    list::print(context, "runs", listing, args.most.limit, query).await?;
    Ok(Exit::Done)
}

async fn confirm(context: &Context, args: ConfirmArgs) -> Outcome {
    let (decision, asked) = match args.decline {
        false => (CustomerDecision::Agree, "Agree to this?"),
        true => (CustomerDecision::Decline, "Decline this?"),
    };
    let digest = match args.digest {
        Some(digest) => digest,
        None => ask(context, args.id, asked).await?,
    };
    let answer = CustomerAnswer { decision, digest };
    order(context, args.id, "confirmation", &answer).await
}

/// Gives the digest of what the person saw. The store is free while they think.
async fn ask(context: &Context, id: RunId, asked: &str) -> Result<Digest, Failure> {
    question::need_terminal(context, &["runs", "show", &id.to_string()])?;
    let run: RunView = context.get(&["runs", &id.to_string()], &()).await?;
    let nothing = || Failure::Usage(Denied::NothingToConfirm.to_string());
    let confirmation = run.confirmation.as_ref().ok_or_else(nothing)?;
    let card = print::confirmation::card(&run, confirmation, now());
    question::need_yes(&card, asked, "nothing was passed on")?;
    Ok(confirmation.digest)
}

async fn cancel(context: &Context, args: CancelArgs) -> Outcome {
    let comment = args.why.comment;
    if let Some(id) = args.id {
        return order(context, id, "cancel", &Remark { comment }).await;
    }
    let workflow = args.workflow.unwrap_or_default();
    let version = args.version.unwrap_or_default();
    let (path, body) = (
        ["workflows", &workflow, "cancel"],
        VersionRemark { version, comment },
    );
    let outcome: Cancellation = context.post(Need::Steering, &path, &body).await?;
    context.print(&outcome, || {
        let cancelled = print::count(outcome.cancelled.len(), "run");
        let mut page = Page::of_line(format!("Cancelled {cancelled}."));
        for left in &outcome.left {
            page.line(format!("Run {} is left: {}", left.run, left.why));
        }
        page
    })?;
    Ok(match outcome.left.is_empty() {
        true => Exit::Done,
        false => Exit::Failed,
    })
}

async fn resolve(context: &Context, args: ResolveArgs) -> Outcome {
    let read = |result: String| json_argument::read("--result", &result);
    let finding = Finding {
        applied: args.applied,
        result: args.result.map(read).transpose()?,
        digest: args.digest,
        comment: args.comment,
    };
    order(context, args.id, "resolve", &finding).await
}

async fn history_of(context: &Context, id: RunId) -> Result<HistoryView, Failure> {
    context
        .get(&["runs", &id.to_string(), "history"], &())
        .await
}

async fn show(context: &Context, id: RunId) -> Outcome {
    match history_of(context, id).await {
        Ok(history) => context.print(&history.run, || {
            print::run::with_timeline(&history, &context.occasion())
        }),
        // A token that only starts runs may see its run, but not what the run has read.
        Err(failure) if matches!(failure.code(), Some("forbidden" | "erased" | "archived")) => {
            let run: RunView = context.get(&["runs", &id.to_string()], &()).await?;
            let mut page = print::run::summary(&run, &context.occasion());
            if failure.code() == Some("erased") {
                match (context.get(&["runs", &id.to_string(), "erasure"], &())).await {
                    // Its archive was destroyed, and with it all that could have been kept.
                    Err(failure) if failure.code() == Some("archived") => {}
                    erased => print::erased::kept(&mut page, &erased?),
                }
            }
            context.print(&run, || page)
        }
        Err(failure) => Err(failure),
    }
}

async fn history(context: &Context, id: RunId) -> Outcome {
    let (entries, mut page) = (history_of(context, id).await?.events, Page::default());
    for entry in &entries {
        let json = print::json_line(&entry.event)?;
        page.line(format!(
            "{:>4}  {:24}  {json}",
            entry.seq,
            entry.at.to_string()
        ));
    }
    context.print(&entries, || page)
}
