//! What every command that drives a run does.

use interlock_core::RunId;
use interlock_dag::RunView;
use interlock_server::ClientError;
use serde::Serialize;

use super::link::{Link, Need};
use super::{Context, Outcome};
use crate::print;

/// Gives an order to a run that exists. `id` is the run's, where the command names it.
pub async fn order(
    context: &Context,
    id: Option<RunId>,
    path: &[&str],
    body: &impl Serialize,
) -> Outcome {
    let link = Link::open(context, Need::Steering).await?;
    let answer = link.api.order(path, body).await;
    let id = id.or(match &answer {
        Ok(run) => Some(run.id),
        Err(ClientError::Problem(problem)) => problem.run,
        Err(_) => None,
    });
    finish(context, link, id, answer).await
}

/// Lets the engine finish, closes the store, and prints the run as it then stands. A command that
/// was denied prints it too: the run may have moved, as when a vote finds its card expired.
pub async fn finish(
    context: &Context,
    link: Link,
    id: Option<RunId>,
    answer: Result<RunView, ClientError>,
) -> Outcome {
    link.idle().await;
    let latest: Option<RunView> = match id {
        Some(id) => link.api.get(&["runs", &id.to_string()], &()).await.ok(),
        None => None,
    };
    drop(link);
    // If the store or the server has stopped since the run came to rest, its answer still holds.
    if let Some(run) = latest.as_ref().or(answer.as_ref().ok()) {
        // Whatever became of the printing, the exit code must tell a script whether the run wrote.
        if let Err(failure) = context.print(run, || print::run::summary(run, &context.occasion())) {
            failure.report();
        }
    }
    let answered = answer?;
    Ok(latest.unwrap_or(answered).status.into())
}
