//! `run`.

use interlock_runtime::{Engine, Host, Project, Resumed, StartRequest};

use super::{Context, Outcome, check, drive};
use crate::args::RunArgs;
use crate::json_argument;
use crate::print::{self, Page};

pub async fn run(context: &Context, args: RunArgs) -> Outcome {
    let project = check::whole_project(context)?;
    // Before the store is taken: standard input may be slow, and others would wait.
    let request = StartRequest {
        input: json_argument::read("--input", &args.input)?,
        workflow: args.workflow,
        by: context.actor.clone(),
        subject: args.subject,
        tier: args.tier,
        session: args.session,
        key: args.key,
        traceparent: None,
    };
    if args.dry_run {
        dry_run(context, project, &request).await
    } else {
        start(context, project, &request).await
    }
}

async fn start(context: &Context, project: Project, request: &StartRequest) -> Outcome {
    let store = context.folders.open_or_make_store()?;
    let engine = Engine::open(store, project, Host::default()).await?;
    let started = async {
        engine.fire_timers().await?.iter().for_each(warn_if_stuck);
        engine.start(request).await
    };
    match started.await {
        Ok(run) => drive::finish(context, engine, run.id, Ok(run)).await,
        Err(error) => {
            engine.idle().await;
            Err(error.into())
        }
    }
}

fn warn_if_stuck(Resumed { run, error }: &Resumed) {
    if let Some(error) = error {
        tracing::warn!("run {run} is past its deadline and cannot be driven on: {error}");
    }
}

async fn dry_run(context: &Context, project: Project, request: &StartRequest) -> Outcome {
    let store = context.folders.open_store_if_any()?;
    let engine = Engine::open(store, project, Host::default()).await?;
    let run = engine.dry_run(request).await?;
    let Some(dry) = &run.dry_run else {
        let note = "note: this key has a run already, which is shown in place of a dry run";
        print::to_stderr(&Page::of_line(note));
        return drive::finish(context, engine, run.id, Ok(run)).await;
    };
    drop(engine);
    context.print(&run, || print::dry_run(&run, dry))?;
    Ok(run.status.into())
}
