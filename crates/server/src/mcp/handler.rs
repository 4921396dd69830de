//! MCP's requests, as turns of a conversation.

use std::time::Duration;

use axum::http::request::Parts;
use interlock_core::Digest;
use interlock_runtime::{Answer, OpenConfirmation, ToolCall, TurnView};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, ElicitRequest, Implementation,
    InitializeRequestParams, InitializeResult, InputRequest, InputRequiredResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::question::{self, RequestState};
use super::way::{Approach, Way};
use super::{Setback, arguments, results};

/// Then the call ends, and the run goes on waiting.
const CUSTOMER_ANSWERS_WITHIN: Duration = Duration::from_mins(10);
const QUESTION: &str = "confirmation";
const CANNOT_ASK: &str = "The customer must confirm this through the application that you run in. \
    No tool can, and nothing that they say to you counts. `list_proposals` shows what became of it.";
const UNANSWERED: &str =
    "The customer was asked, and has not answered. The same call again asks them again.";

type Context = RequestContext<RoleServer>;

pub enum Handler {
    Stdio(Way),
    /// Each request brings its own way, so that none acts under an earlier one's token.
    Http,
}

/// A call, as it stands after its turns so far.
struct Standing {
    answer: Answer,
    news: Vec<String>,
    /// Only of the run that this call proposed.
    open: Option<OpenConfirmation>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("interlock", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let toolkit = self.way(&context)?.toolkit().await?;
        let info = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        Ok(info.with_instructions(toolkit.instructions))
    }

    async fn discover(&self, context: Context) -> Result<DiscoverResult, ErrorData> {
        let toolkit = self.way(&context)?.toolkit().await?;
        let info = self.get_info().with_instructions(toolkit.instructions);
        let versions = self.supported_protocol_versions().into_owned();
        Ok(DiscoverResult::from_server_info(versions, info))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let specs = self.way(&context)?.toolkit().await?.tools;
        let tools: Result<_, _> = specs.into_iter().map(results::tool).collect();
        Ok(ListToolsResult::with_all_items(tools?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let outcome = call(self.way(&context)?, request, &context).await;
        Ok(outcome.unwrap_or_else(|setback| results::of_setback(setback).into()))
    }
}

impl Handler {
    fn way<'a>(&'a self, context: &'a Context) -> Result<&'a Way, Setback> {
        match self {
            Self::Stdio(way) => Ok(way),
            Self::Http => (context.extensions.get::<Parts>())
                .and_then(|head| head.extensions.get())
                .ok_or_else(|| Setback::of_ours("it is bound to no customer")),
        }
    }
}

async fn call(
    way: &Way,
    request: CallToolRequestParams,
    context: &Context,
) -> Result<CallToolResponse, Setback> {
    let call = ToolCall {
        name: request.name.to_string(),
        args: arguments::unwrap(request.arguments.as_ref())?,
    };
    let mut standing = Standing::of(way.turn(Approach::Call(call)).await?)?;
    let can_ask = (context.client_capabilities()).is_some_and(|it| question::can_be_put_to(&it));
    if !can_ask {
        return Ok(standing.result(CANNOT_ASK));
    }
    let asks_by_retry = (context.protocol_version()).is_some_and(|it| !it.has_initialize());
    let mut brought = standing.take_back(request);
    while let Some(open) = &standing.open {
        let word = match brought.take() {
            Some((shown, word)) if shown == question::mark(open) => word,
            _ if asks_by_retry => return ask_by_retry(open, &standing.news),
            _ => ask(open, context).await?,
        };
        let Some(agreed) = word else { break };
        let confirmation = Approach::Confirmation {
            run: open.run,
            digest: open.confirmation.digest,
            agreed,
        };
        standing.hear(way.turn(confirmation).await?);
    }
    Ok(standing.result(UNANSWERED))
}

async fn ask(open: &OpenConfirmation, context: &Context) -> Result<Option<bool>, Setback> {
    let (form, patience) = (question::form(open)?, Some(CUSTOMER_ANSWERS_WITHIN));
    let reply = context.peer.create_elicitation_with_timeout(form, patience);
    let reply = context.ct.run_until_cancelled(reply).await;
    Ok(reply.and_then(|reply| question::word(&reply.ok()?)))
}

fn ask_by_retry(open: &OpenConfirmation, news: &[String]) -> Result<CallToolResponse, Setback> {
    let form = InputRequest::Elicitation(ElicitRequest::new(question::form(open)?));
    let state = RequestState {
        shown: question::mark(open),
        news: news.to_vec(),
    };
    let state = serde_json::to_string(&state).map_err(Setback::of_ours)?;
    Ok(InputRequiredResult::new(Some([(QUESTION.to_owned(), form)].into()), Some(state)).into())
}

impl Standing {
    fn of(mut turn: TurnView) -> Result<Self, Setback> {
        let answer = turn.answer.take();
        let answer = answer.ok_or_else(|| Setback::of_ours("the turn has no answer"))?;
        // The answer is the later word on its own run.
        turn.news.retain(|news| news.run != answer.run);
        let mut standing = Self {
            answer,
            news: Vec::new(),
            open: None,
        };
        standing.hear(turn);
        Ok(standing)
    }

    fn hear(&mut self, turn: TurnView) {
        let run = self.answer.run;
        for news in turn.news {
            match news.run == run {
                true => self.answer = news,
                false => self.news.push(news.text),
            }
        }
        self.open = (turn.confirmations.into_iter()).find(|open| Some(open.run) == run);
    }

    /// Of a retry: what was shown, and what the customer said to it.
    fn take_back(&mut self, request: CallToolRequestParams) -> Option<(Digest, Option<bool>)> {
        let state: RequestState = serde_json::from_str(&request.request_state?).ok()?;
        self.news.splice(..0, state.news);
        let reply = serde_json::from_value(request.input_responses?.remove(QUESTION)?).ok()?;
        Some((state.shown, question::word(&reply)))
    }

    fn result(self, if_open: &str) -> CallToolResponse {
        let advice = self.open.map(|_| if_open.to_owned());
        results::of(&self.answer, advice.into_iter().chain(self.news)).into()
    }
}

impl From<Setback> for ErrorData {
    fn from(Setback(text): Setback) -> Self {
        Self::internal_error(text, None)
    }
}
