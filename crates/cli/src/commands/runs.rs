//! `runs`.

use interlock_core::{RunId, Time, Value};
use interlock_dag::{Event, Resolution, RunView};
use interlock_runtime::{Engine, Error};
use serde::Serialize;

use super::{Context, Outcome, drive, list, now};
use crate::args::{Remark, ResolveArgs, RunsVerb};
use crate::exit::Exit;
use crate::json_argument;
use crate::print::{self, Page};

pub async fn execute(context: &Context, verb: RunsVerb) -> Outcome {
    let by = context.actor.clone();
    match verb {
        RunsVerb::List(args) => list::list(context, &args).await,
        RunsVerb::Show { id } => show(context, id).await,
        RunsVerb::History { id } => history(context, id).await,
        RunsVerb::Resolve(args) => resolve(context, args).await,
        RunsVerb::Cancel(Remark { id, comment }) => {
            order(context, id, async |engine| {
                engine.cancel(id, by, comment).await
            })
            .await
        }
        RunsVerb::Retry { id } => {
            order(context, id, async |engine| engine.retry(id, by).await).await
        }
        RunsVerb::Ack(Remark { id, comment }) => {
            let acknowledge = async |engine: &Engine| engine.acknowledge(id, by, comment).await;
            order(context, id, acknowledge).await.map(|_| Exit::Done)
        }
    }
}

async fn order(
    context: &Context,
    id: RunId,
    command: impl AsyncFnOnce(&Engine) -> Result<RunView, Error>,
) -> Outcome {
    let engine = drive::open(context).await?;
    let answer = command(&engine).await;
    drive::finish(context, engine, id, answer).await
}

async fn resolve(context: &Context, args: ResolveArgs) -> Outcome {
    let resolution = match &args.result {
        _ if args.not_applied => Resolution::NotApplied,
        Some(result) => Resolution::Applied {
            result: json_argument::read("--result", result)?,
        },
        None => Resolution::Applied {
            result: Value::Null,
        },
    };
    let (id, by) = (args.id, context.actor.clone());
    let resolve = async |engine: &Engine| engine.resolve(id, by, resolution, args.comment).await;
    order(context, id, resolve).await
}

async fn show(context: &Context, id: RunId) -> Outcome {
    let history = context.folders.journal().await?.history(id).await?;
    let history = history.into_view(now());
    context.print(&history.run, || {
        print::run::with_timeline(&history, &context.occasion())
    })
}

#[derive(Serialize)]
struct Entry<'a> {
    seq: usize,
    at: Time,
    kind: &'static str,
    event: &'a Event,
}

async fn history(context: &Context, id: RunId) -> Outcome {
    let history = context.folders.journal().await?.history(id).await?;
    let (mut entries, mut page) = (Vec::new(), Page::default());
    for (seq, (at, event)) in history.events.iter().enumerate() {
        let (at, kind) = (*at, event.kind());
        let json = print::json_line(event)?;
        page.line(format!("{seq:>4}  {:24}  {json}", at.to_string()));
        entries.push(Entry {
            seq,
            at,
            kind,
            event,
        });
    }
    context.print(&entries, || page)
}
