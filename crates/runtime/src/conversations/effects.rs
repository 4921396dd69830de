//! Doing what a conversation asks for, and giving the input that tells how it went.

use interlock_core::{Time, Value};
use interlock_dag::{CallId, Outcome, Request, classify, next_attempt};
use interlock_freeform::{Conversation, Effect, Input, ToolOutcome};
use interlock_skills::{MAX_MESSAGE_CHARS, Usage};
use interlock_spec::Harmless;

use crate::driver::Loaded;
use crate::host::RunClock;
use crate::tools::Access;
use crate::{Engine, Error, Principal};

impl Engine {
    /// An error is the store's. Any other failure is an input.
    pub(super) async fn perform(
        &self,
        host: &Principal,
        conversation: &Conversation,
        loaded: &Loaded,
        effect: Effect<'_>,
    ) -> Result<Input, Error> {
        let outcome = match effect {
            Effect::Route { text, is_a_reply } => {
                let (text, tier) = (&ends_of(text), &conversation.caller.tier);
                let route = loaded.routing.route(text, tier).await;
                let (route, usage) = match is_a_reply {
                    true => (route, Usage::default()),
                    false => loaded.routing.reconsider(text, tier, route).await,
                };
                Ok(Input::Routed { route, usage })
            }
            Effect::AskModel(request) => match &loaded.model {
                Some(Ok(model)) => model.ask(&request).await.map(Input::ModelAnswered),
                Some(Err(problem)) => Err(problem.clone()),
                None => Err("interlock.yaml has no `model`".to_owned()),
            },
            Effect::Call { tool, args } => {
                if tool.tool().is_notify() {
                    self.journal().store.sync().await?;
                }
                self.call(loaded, tool, args).await.map(Input::ToolAnswered)
            }
            Effect::ReadReference { skill, path } => {
                let text = loaded.project.read_reference(skill, path);
                let text = text.map_err(|cause| format!("{path} cannot be read: {cause}"));
                text.map(|text| Input::ReferenceRead { text })
            }
            Effect::Propose(what) => match self.propose(host, conversation, what).await {
                Ok(news) => Ok(Input::RunSeen(news)),
                Err(error @ (Error::Store(_) | Error::CutOffAfterWrite { .. })) => {
                    return Err(error);
                }
                Err(error) => Err(error.to_string()),
            },
        };
        Ok(outcome.unwrap_or_else(|cause| Input::Failed { cause }))
    }

    /// With the tool's own retries, which are safe for all but writes.
    async fn call(
        &self,
        loaded: &Loaded,
        tool: &Harmless,
        args: &Value,
    ) -> Result<ToolOutcome, String> {
        let (tool, clock) = (
            tool.tool(),
            RunClock::new(self.host(), self.journal().now()),
        );
        let request = Request {
            call: CallId::default(),
            tool: tool.clone(),
            args: args.clone(),
            not_before: Time::default(),
            result_is_used: true,
            write: None,
            traceparent: None,
        };
        let mut attempts = 0;
        loop {
            attempts += 1;
            let reply = loaded.tools.send(&request, &clock, Access::default()).await;
            let cause = match classify(tool, args, &reply) {
                Outcome::Done(result) => return Ok(ToolOutcome::Done(result)),
                Outcome::Rejected(cause) => return Ok(ToolOutcome::Rejected { cause }),
                Outcome::Garbled(cause) | Outcome::Unclear(cause) | Outcome::OurFault(cause) => {
                    return Err(cause);
                }
                Outcome::TryAgain(cause) | Outcome::Unknown(cause) => cause,
            };
            let again = next_attempt(tool, attempts, Some(&reply), clock.now()).ok_or(cause)?;
            tokio::time::sleep(clock.until(again)).await;
        }
    }
}

/// In a message that is too long to route, the request stands before or after what was pasted.
fn ends_of(text: &str) -> String {
    const END_CHARS: usize = 300;
    let letters = Vec::from_iter(text.chars());
    if letters.len() <= MAX_MESSAGE_CHARS {
        return text.to_owned();
    }
    let ends = [&letters[..END_CHARS], &letters[letters.len() - END_CHARS..]];
    ends.map(String::from_iter).join("\n")
}
