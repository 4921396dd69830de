//! `mcp`. The store is held only while a call is made.

use interlock_runtime::{ConversationView, NewConversation};
use interlock_server::mcp::{self, Setback};
use interlock_server::{Client, ClientError};

use super::link::Need;
use super::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;

pub async fn mcp(context: &Context, new: &NewConversation) -> Outcome {
    // So that a broken project, a wrong token or a bad name is told at once, and not to the agent.
    let _: ConversationView = (context.post(Need::Starting, &["conversations"], new)).await?;
    let served = mcp::serve_stdio(context, new).await;
    served.map_err(Failure::io("speak MCP on standard input and output"))?;
    Ok(Exit::Done)
}

impl mcp::Api for Context {
    async fn with<T>(
        &self,
        work: impl AsyncFnOnce(&Client) -> Result<T, ClientError>,
    ) -> Result<T, Setback> {
        let outcome = self.call(Need::Starting, work).await;
        outcome.map_err(|failure| match failure {
            Failure::Api(ClientError::Problem(problem)) => problem.into(),
            failure => Setback::of_ours(failure),
        })
    }
}
