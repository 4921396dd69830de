//! `run`.

use interlock_dag::RunView;
use interlock_runtime::Resumed;
use interlock_server::wire::NewRun;

use super::link::{Link, Need};
use super::{Context, Outcome, batch, drive, workflows};
use crate::args::RunArgs;
use crate::failure::Failure;
use crate::json_argument;
use crate::print::{self, Page};

pub async fn run(context: &Context, args: RunArgs) -> Outcome {
    if let Some(path) = &args.batch.batch {
        return batch::batch(context, &args, path).await;
    }
    // Before the store is taken: standard input may be slow, and others would wait.
    let request = NewRun {
        input: json_argument::read("--input", &args.input)?,
        workflow: args.workflow,
        subject: args.subject.unwrap_or_default(),
        tier: args.tier,
        session: args.session,
        key: args.key,
        proposed: args.proposed,
        batch: None,
    };
    if args.dry_run {
        dry_run(context, &request).await
    } else {
        start(context, &request).await
    }
}

async fn start(context: &Context, request: &NewRun) -> Outcome {
    let link = link_for_starting(context).await?;
    let answer = link.api.order(&["runs"], request).await;
    let id = answer.as_ref().ok().map(|run| run.id);
    drive::finish(context, link, id, answer).await
}

pub async fn link_for_starting(context: &Context) -> Result<Link, Failure> {
    let link = Link::open(context, Need::Starting).await?;
    match &link.own_engine {
        Some(engine) => engine.fire_timers().await?.iter().for_each(warn_if_stuck),
        None if context.server.is_some() => {}
        None => workflows::warn_if_stale(&link.api.get(&["workflows"], &()).await?),
    }
    Ok(link)
}

fn warn_if_stuck(Resumed { run, error }: &Resumed) {
    if let Some(error) = error {
        tracing::warn!("run {run} is past its deadline and cannot be driven on: {error}");
    }
}

async fn dry_run(context: &Context, request: &NewRun) -> Outcome {
    let run: RunView = context.post(Need::DryRun, &["dry-runs"], request).await?;
    context.print(&run, || match &run.dry_run {
        Some(dry) => print::dry_run(&run, dry),
        None => print::run::summary(&run, &context.occasion()),
    })?;
    if run.dry_run.is_none() {
        let note = "note: this key has a run already, which is shown in place of a dry run";
        print::to_stderr(&Page::of_line(note));
    }
    Ok(run.status.into())
}
