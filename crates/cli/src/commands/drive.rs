//! What every command that drives a run does before and after.

use interlock_core::RunId;
use interlock_dag::RunView;
use interlock_runtime::{Engine, Error, Host};

use super::{Context, Outcome, check};
use crate::failure::Failure;
use crate::print::{self, Page};

/// An engine for runs that exist already.
pub async fn open(context: &Context) -> Result<Engine, Failure> {
    let project = check::settings_and_tools(context)?;
    Ok(Engine::open(context.folders.open_store()?, project, Host::default()).await?)
}

/// Lets the engine finish, closes the store, and prints the run as it then stands. A command that
/// was denied prints it too: the run may have moved, as when a vote finds its card expired.
pub async fn finish(
    context: &Context,
    engine: Engine,
    id: RunId,
    answer: Result<RunView, Error>,
) -> Outcome {
    engine.idle().await;
    let history = engine.journal().history(id).await;
    drop(engine);
    let history = match history {
        Ok(history) => history,
        // The store has stopped since the run came to rest, and its answer still holds.
        Err(unreadable) => {
            let run = answer?;
            tracing::warn!("{unreadable}");
            context.print(&run, || Page::of_line(print::rows::run(&run)))?;
            return Ok(run.status.into());
        }
    };
    let run = history.run.view();
    // Whatever became of the printing, the exit code must tell a script whether the run wrote.
    if let Err(failure) = context.print(&run, || print::run::summary(&run, &context.occasion())) {
        failure.report();
    }
    answer?;
    Ok(run.status.into())
}
