//! Seals, exports, erasures and archives.

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use interlock_runtime::{
    Archival, ArchiveOrder, Erased, Erasure, ErasureOrder, Error, ExportFilter, Rotation, RunId,
    Seal,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller, Path, Query};
use crate::Problem;
use crate::wire::{AuditKey, STREAMS_HEADER};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(get_key, rotate_key))
        .routes(routes!(seal))
        .routes(routes!(export))
        .routes(routes!(erase))
        .routes(routes!(get_erasure))
        .routes(routes!(archive))
}

/// Get the public half of the signing key
#[utoipa::path(get, path = "/v1/audit/key", security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = AuditKey, description = "The key")))]
async fn get_key(Caller(desk): Caller) -> Reply<AuditKey> {
    let key = desk.public_key().await?;
    Ok(Json(AuditKey { key }))
}

/// Change the signing key
#[utoipa::path(post, path = "/v1/audit/key", request_body = Rotation, security(("token" = ["admin"])),
    responses((status = OK, body = Seal, description = "A seal by the new key")))]
async fn rotate_key(Caller(desk): Caller, Body(rotation): Body<Rotation>) -> Reply<Seal> {
    Ok(Json(desk.rotate_key(&rotation).await?))
}

/// Seal all that is new
///
/// Not for a token that is held to workflows.
#[utoipa::path(post, path = "/v1/audit/seals", security(("token" = ["audit"])),
    responses((status = OK, body = Seal, description = "The last seal")))]
async fn seal(Caller(desk): Caller) -> Reply<Seal> {
    Ok(Json(desk.seal().await?))
}

/// Export history as JSON Lines, ending in a signed seal
///
/// Not for a token that is held to workflows. A failure on the way breaks the connection.
#[utoipa::path(get, path = "/v1/audit/export", params(ExportFilter), security(("token" = ["audit"])),
    responses((status = OK, body = String, content_type = "text/plain", description = "The export",
        headers(("Interlock-Streams" = u64, description = "How many streams a whole export has")))))]
async fn export(
    Caller(desk): Caller,
    Query(filter): Query<ExportFilter>,
) -> Result<Response, Problem> {
    let export = desk.export(filter).await?;
    let headers = [
        (
            CONTENT_TYPE.as_str(),
            "text/plain; charset=utf-8".to_owned(),
        ),
        (STREAMS_HEADER, export.streams.to_string()),
    ];
    let chunks = try_unfold(export, async |mut export| {
        Ok::<_, Error>(export.next_chunk().await?.map(|chunk| (chunk, export)))
    });
    Ok((headers, axum::body::Body::from_stream(chunks)).into_response())
}

/// Erase a customer
///
/// Removes the payloads of their runs and conversations, from the store and its archives, and keeps
/// the chains. While they have open work it gives 409, and erases nothing.
#[utoipa::path(post, path = "/v1/audit/erasures", request_body = ErasureOrder, security(("token" = ["admin"])),
    responses((status = OK, body = Erasure, description = "What was erased")))]
async fn erase(Caller(desk): Caller, Body(order): Body<ErasureOrder>) -> Reply<Erasure> {
    Ok(Json(desk.erase(&order).await?))
}

/// Get what was kept of an erased run
#[utoipa::path(get, path = "/v1/runs/{id}/erasure", params(("id" = RunId, Path)),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Erased, description = "Its last record")))]
async fn get_erasure(Caller(desk): Caller, Path(id): Path<RunId>) -> Reply<Erased> {
    Ok(Json(desk.erasure_of(id).await?))
}

/// Move old history to archives
#[utoipa::path(post, path = "/v1/audit/archives", request_body = ArchiveOrder, security(("token" = ["admin"])),
    responses((status = OK, body = Archival, description = "What was moved")))]
async fn archive(Caller(desk): Caller, Body(order): Body<ArchiveOrder>) -> Reply<Archival> {
    Ok(Json(desk.archive(&order).await?))
}
