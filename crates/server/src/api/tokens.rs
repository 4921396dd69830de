//! Tokens.

use axum::Json;
use interlock_runtime::{Grant, Holder, IssuedToken, Principal};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller};
use crate::Problem;
use crate::wire::{Revocation, TokenHolder, Tokens};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(who_am_i))
        .routes(routes!(create_token, list_tokens))
        .routes(routes!(revoke))
}

/// Get the name, roles and scopes of this token
#[utoipa::path(get, path = "/v1/me",
    responses((status = OK, body = Principal, description = "Whom the token acts as")))]
async fn who_am_i(Caller(desk): Caller) -> Json<Principal> {
    Json(desk.principal().clone())
}

/// Make a token
#[utoipa::path(post, path = "/v1/tokens", request_body = Grant, security(("token" = ["admin"])),
    responses((status = OK, body = IssuedToken, description = "The token, which is stored only as a hash")))]
async fn create_token(Caller(desk): Caller, Body(grant): Body<Grant>) -> Reply<IssuedToken> {
    Ok(Json(desk.create_token(grant).await?))
}

/// List the tokens that are not revoked
#[utoipa::path(get, path = "/v1/tokens", security(("token" = ["admin"])),
    responses((status = OK, body = Tokens, description = "The tokens, without their secrets")))]
async fn list_tokens(Caller(desk): Caller) -> Reply<Tokens> {
    let items = desk.tokens().await?;
    Ok(Json(Tokens { items }))
}

/// Revoke one token, or every token and sign-in with a name
#[utoipa::path(post, path = "/v1/tokens/revoke", request_body = TokenHolder, security(("token" = ["admin"])),
    responses((status = OK, body = Revocation, description = "How many were ended")))]
async fn revoke(Caller(desk): Caller, Body(holder): Body<TokenHolder>) -> Reply<Revocation> {
    let holder = match (holder.name, holder.id) {
        (Some(name), None) => Holder::Name(name),
        (None, Some(id)) => Holder::Id(id),
        _ => return Err(Problem::invalid("give exactly one of `name` and `id`")),
    };
    let ended = desk.revoke(&holder).await?;
    Ok(Json(Revocation { ended }))
}
