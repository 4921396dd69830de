//! Conversations.

use axum::Json;
use interlock_core::ConversationId;
use interlock_runtime::{ConversationView, NewConversation, ToolCall, Toolkit, TurnView};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller, Path, Query};
use crate::wire::{AgentCall, CustomerDecision, ForTier, Message, ProposalDecision};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(open_conversation))
        .routes(routes!(get_conversation))
        .routes(routes!(send_message))
        .routes(routes!(confirm_proposal))
        .routes(routes!(take_news))
        .routes(routes!(get_toolkit))
        .routes(routes!(call_tool))
}

/// Open a conversation for one customer
#[utoipa::path(post, path = "/v1/conversations", request_body = NewConversation,
    security(("token" = ["chat"])),
    responses((status = OK, body = ConversationView, description = "The conversation")))]
async fn open_conversation(
    Caller(desk): Caller,
    Body(new): Body<NewConversation>,
) -> Reply<ConversationView> {
    Ok(Json(desk.open_conversation(&new).await?))
}

/// Get a conversation
///
/// With only the scope `chat`, the caller's own.
#[utoipa::path(get, path = "/v1/conversations/{id}", params(("id" = ConversationId, Path)),
    security(("token" = ["chat"]), ("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = ConversationView, description = "The conversation")))]
async fn get_conversation(
    Caller(desk): Caller,
    Path(id): Path<ConversationId>,
) -> Reply<ConversationView> {
    Ok(Json(desk.conversation(id).await?))
}

/// Pass on the customer's message, and get the answer
#[utoipa::path(post, path = "/v1/conversations/{id}/messages", params(("id" = ConversationId, Path)),
    request_body = Message, security(("token" = ["chat"])),
    responses((status = OK, body = TurnView, description = "The turn")))]
async fn send_message(
    Caller(desk): Caller,
    Path(id): Path<ConversationId>,
    Body(Message { text, skill }): Body<Message>,
) -> Reply<TurnView> {
    Ok(Json(desk.say(id, &text, skill.as_deref()).await?))
}

/// Pass on the customer's decision on a proposal
///
/// Send it only for the customer's own act, such as a press of a button. What became of the run is
/// in `news`.
#[utoipa::path(post, path = "/v1/conversations/{id}/confirmation", params(("id" = ConversationId, Path)),
    request_body = ProposalDecision, security(("token" = ["chat"])),
    responses((status = OK, body = TurnView, description = "The news")))]
async fn confirm_proposal(
    Caller(desk): Caller,
    Path(id): Path<ConversationId>,
    Body(word): Body<ProposalDecision>,
) -> Reply<TurnView> {
    let agreed = word.decision == CustomerDecision::Agree;
    Ok(Json(
        desk.confirm_proposal(id, word.run, word.digest, agreed)
            .await?,
    ))
}

/// Hear what became of its proposals, and which wait for the customer
#[utoipa::path(post, path = "/v1/conversations/{id}/news", params(("id" = ConversationId, Path)),
    security(("token" = ["chat"])),
    responses((status = OK, body = TurnView, description = "The news")))]
async fn take_news(Caller(desk): Caller, Path(id): Path<ConversationId>) -> Reply<TurnView> {
    Ok(Json(desk.news(id).await?))
}

/// Get the tools for an agent of your own
///
/// They are those that MCP lists.
#[utoipa::path(get, path = "/v1/toolkit", params(ForTier), security(("token" = ["chat"])),
    responses((status = OK, body = Toolkit, description = "The tools")))]
async fn get_toolkit(
    Caller(desk): Caller,
    Query(ForTier { tier }): Query<ForTier>,
) -> Reply<Toolkit> {
    Ok(Json(desk.toolkit(tier.as_deref())?))
}

/// Pass on an agent's call of a tool
///
/// The conversation must have the channel `agent`. Give the agent `answer.text`, and nothing else.
#[utoipa::path(post, path = "/v1/conversations/{id}/calls", params(("id" = ConversationId, Path)),
    request_body = AgentCall, security(("token" = ["chat"])),
    responses((status = OK, body = TurnView, description = "The turn")))]
async fn call_tool(
    Caller(desk): Caller,
    Path(id): Path<ConversationId>,
    Body(AgentCall { name, args }): Body<AgentCall>,
) -> Reply<TurnView> {
    Ok(Json(desk.call(id, ToolCall { name, args }).await?))
}
