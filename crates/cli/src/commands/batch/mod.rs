//! `run --batch`.

mod results;

use std::path::Path;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};

use interlock_batch::{MAX_FILE_BYTES, Options, Standing, Template};
use interlock_server::batch::{Batch, Checked, Halt, Job};

use self::results::Results;
use super::link::{Link, Need};
use super::serve::StopSignals;
use super::{Context, Outcome, run};
use crate::args::RunArgs;
use crate::bounded;
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::batch::{self, Meter};
use crate::print::{self, Page};

pub async fn batch(context: &Context, args: &RunArgs, path: &Path) -> Outcome {
    let (job, options) = (job(args, path)?, options(args)?);
    // Before the store is taken: standard input may be slow, and others would wait.
    let file = read(path)?;
    let results = Results::at(args.batch.out.as_deref(), path, context.json, job.is_dry)?;
    let link = match job.is_dry {
        true => Link::open(context, Need::DryRun).await?,
        false => run::link_for_starting(context).await?,
    };
    let mut batch = match job.check(&link.api, &file, &options).await? {
        Checked::Sound(batch) => batch,
        Checked::Faulty(faults) => {
            link.idle().await;
            drop(link);
            print::to_stderr(&batch::faults(path, &faults));
            print::to_stderr(&batch::notes(results.note_if_stale().as_slice()));
            return Ok(Exit::Usage);
        }
    };
    print::to_stderr(&batch::notes(&batch.notes));
    let halt = drive(&mut batch, &link).await?;
    if let Err(error) = batch.look_again().await {
        tracing::warn!(
            "the results lack their runs' details; run the batch again for them: {error}"
        );
    }
    let (outcomes, dialect) = (batch.outcomes, batch.dialect);
    drop(link);

    // Whatever becomes of the results, the exit code must tell a script whether the runs wrote.
    let unwritten = results.write(&outcomes, dialect).err();
    let unwritten = unwritten.map(|failure| {
        failure.report();
        Exit::Failed
    });
    print::to_stderr(&batch::summary(
        &job,
        &outcomes,
        halt.as_ref(),
        &context.hints,
    ));
    let exits = outcomes.iter().map(|outcome| match outcome.status {
        Standing::Run(status) => status.into(),
        Standing::NotStarted => Exit::Failed,
        Standing::Unknown => Exit::InDoubt,
    });
    Ok(exits.chain(unwritten).max().unwrap_or(Exit::Done))
}

async fn drive(batch: &mut Batch<'_>, link: &Link) -> Result<Option<Halt>, Failure> {
    let (mut signals, stop, mut meter) =
        (StopSignals::catch()?, AtomicBool::new(false), Meter::new());
    let mut work = pin!(async {
        let halt = batch.run(&stop, |progress| meter.show(progress)).await;
        link.idle().await;
        halt
    });
    loop {
        tokio::select! {
            halt = &mut work => return Ok(halt),
            () = signals.next() => {}
        }
        if stop.swap(true, Ordering::Relaxed) {
            return Ok(Some(Halt::Asked));
        }
        let note = "Stopping once the rows under way are done. Press Ctrl-C again to leave them for the next go.";
        print::to_stderr(&Page::of_line(note));
    }
}

fn job(args: &RunArgs, path: &Path) -> Result<Job, Failure> {
    let stem = path.file_stem().filter(|_| path != "-");
    let name = (args.batch.name.clone()).or(stem.map(|it| it.to_string_lossy().into_owned()));
    Ok(Job {
        workflow: args.workflow.clone(),
        name: name.unwrap_or_else(|| args.workflow.clone()),
        concurrency: args.batch.concurrency,
        max_failures: args.batch.max_failures,
        retries: args.batch.retry,
        is_dry: args.dry_run,
    })
}

fn options(args: &RunArgs) -> Result<Options, Failure> {
    let template = |flag: &str, text: &Option<String>| {
        let parsed = text.as_deref().map(str::parse::<Template>).transpose();
        parsed.map_err(|mend| Failure::Usage(format!("{flag} cannot be used: {mend}")))
    };
    Ok(Options {
        key: template("--key", &args.key)?,
        subject: template("--subject", &args.subject)?,
        session: template("--session", &args.session)?,
        tier: template("--tier", &args.tier)?,
        columns: args.batch.column.clone(),
        ignored: args.batch.ignore.clone(),
        decimal: args.batch.decimal,
        dates: args.batch.dates,
    })
}

/// One byte past the limit, so that a larger file is known as one.
fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let most = MAX_FILE_BYTES as u64 + 1;
    let read = match path == "-" {
        true => bounded::stdin(most),
        false => bounded::file(path, most),
    };
    read.map_err(|cause| {
        Failure::Usage(format!(
            "--batch {} cannot be read: {cause}",
            path.display()
        ))
    })
}
