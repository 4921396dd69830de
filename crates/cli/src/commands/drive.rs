//! What every command that drives a run does before and after.

use interlock_core::RunId;
use interlock_dag::RunView;
use interlock_runtime::{Engine, Error, Host};

use super::{Context, Outcome, check};
use crate::failure::Failure;
use crate::print;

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
        Err(unreadable) => return Err(answer.err().unwrap_or(unreadable).into()),
    };
    let run = history.run.view();
    context.print(&run, || print::run::summary(&history, &context.occasion()))?;
    answer?;
    Ok(run.status.into())
}
