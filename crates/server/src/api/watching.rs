//! Lists and traces of conversations, and the use of skills.

use std::time::{Duration, SystemTime};

use axum::Json;
use interlock_core::{ConversationId, Time};
use interlock_runtime::{ConversationFilter, ListedConversation, Page, SkillUsage, Trace};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Caller, Path, Query};
use crate::wire::UsagePeriod;

const USUAL_PERIOD: Duration = Duration::from_hours(7 * 24);

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_conversations))
        .routes(routes!(get_trace))
        .routes(routes!(get_skill_usage))
}

/// List conversations, newest first
///
/// Not for a token that is held to workflows.
#[utoipa::path(get, path = "/v1/conversations", params(ConversationFilter),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Page<ListedConversation>, description = "A page of conversations")))]
async fn list_conversations(
    Caller(desk): Caller,
    Query(filter): Query<ConversationFilter>,
) -> Reply<Page<ListedConversation>> {
    Ok(Json(desk.conversations(&filter).await?))
}

/// Get what matched, loaded and ran in a conversation
///
/// Not for a token that is held to workflows.
#[utoipa::path(get, path = "/v1/conversations/{id}/trace", params(("id" = ConversationId, Path)),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Trace, description = "The trace")))]
async fn get_trace(Caller(desk): Caller, Path(id): Path<ConversationId>) -> Reply<Trace> {
    Ok(Json(desk.trace(id).await?))
}

/// Count triggers, refusals, denials and tokens
///
/// Not for a token that is held to workflows.
#[utoipa::path(get, path = "/v1/skills/usage", params(UsagePeriod),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = SkillUsage, description = "The counts")))]
async fn get_skill_usage(
    Caller(desk): Caller,
    Query(period): Query<UsagePeriod>,
) -> Reply<SkillUsage> {
    let usual = Time::from(SystemTime::now()) - USUAL_PERIOD;
    Ok(Json(desk.skill_usage(period.since.unwrap_or(usual)).await?))
}
