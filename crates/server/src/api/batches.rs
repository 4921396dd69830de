//! Batches. Their rows are started as any run is.

use axum::Json;
use interlock_batch::Review;
use interlock_runtime::MAX_PAGE_ITEMS;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller, Query, WaitingCaller};
use crate::Problem;
use crate::wire::{Ballots, Decisions, OneBatch, RowChecks, Rows, Waiting};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(check_rows))
        .routes(routes!(review_batch))
        .routes(routes!(decide_each))
}

/// Check rows of a batch, and start none
///
/// Gives each row's faults, or the run that its key has already, masked as in a list. The rows are
/// not compared with each other.
#[utoipa::path(post, path = "/v1/batches/check", request_body = Rows, security(("token" = ["start"])),
    responses((status = OK, body = RowChecks, description = "What was found")))]
async fn check_rows(Caller(desk): Caller, Body(rows): Body<Rows>) -> Reply<RowChecks> {
    need_few("rows", rows.rows.len())?;
    let items = desk
        .check_rows(&rows.workflow, &rows.batch, &rows.rows, rows.dry_run)
        .await?;
    Ok(Json(RowChecks { items }))
}

/// Get a batch's open cards, whole, with their totals
#[utoipa::path(get, path = "/v1/batches/review", params(OneBatch), security(("token" = ["operate"])),
    responses((status = OK, body = Review, description = "The cards")))]
async fn review_batch(Caller(desk): Caller, Query(query): Query<OneBatch>) -> Reply<Review> {
    Ok(Json(desk.review(&query.batch).await?))
}

/// Approve or reject many cards
///
/// Each gets a vote of its own, bound to its digest, and judged as a single one is. The reply is
/// 200 even if none counted: read each `problem`. `wait` is for each run.
#[utoipa::path(post, path = "/v1/batches/decisions", params(Waiting), request_body = Decisions,
    security(("token" = ["operate"])),
    responses((status = OK, body = Ballots, description = "What became of each vote")))]
async fn decide_each(
    WaitingCaller(desk): WaitingCaller,
    Body(votes): Body<Decisions>,
) -> Reply<Ballots> {
    need_few("cards", votes.cards.len())?;
    let items = (desk.vote_on_each(&votes.cards, votes.decision, votes.comment)).await?;
    Ok(Json(Ballots { items }))
}

fn need_few(field: &str, count: usize) -> Result<(), Problem> {
    match count <= MAX_PAGE_ITEMS {
        true => Ok(()),
        false => Err(Problem::invalid(format!(
            "`{field}` has {count} items, and the limit is {MAX_PAGE_ITEMS}; send them in several calls"
        ))),
    }
}
