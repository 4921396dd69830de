//! Runs.

use axum::Json;
use axum::http::HeaderMap;
use interlock_core::RunId;
use interlock_dag::{Resolution, RunView};
use interlock_runtime::{
    DefinitionsView, Desk, Explanation, HistoryView, Page, RunFilter, StartRequest,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller, Path, Query, WaitingCaller, header};
use crate::Problem;
use crate::wire::{CustomerAnswer, CustomerDecision, Finding, NewRun, Remark, Waiting};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(start_run, list_runs))
        .routes(routes!(dry_run))
        .routes(routes!(get_run))
        .routes(routes!(get_history))
        .routes(routes!(explain_run))
        .routes(routes!(get_definitions))
        .routes(routes!(confirm_run))
        .routes(routes!(cancel_run))
        .routes(routes!(retry_run))
        .routes(routes!(resolve_run))
        .routes(routes!(acknowledge_run))
}

/// Start a run
///
/// The reply is 200 whatever the run's status, and the run is then on disk. Send a key, so that a
/// request whose reply was lost can be repeated.
#[utoipa::path(post, path = "/v1/runs", request_body = NewRun, security(("token" = ["start"])),
    params(
        Waiting,
        ("Idempotency-Key" = Option<String>, Header, nullable = false, description = "The same key from the same caller gives the same run, or 422 with another workflow, subject, input or `proposed`."),
        ("traceparent" = Option<String>, Header, nullable = false, description = "W3C trace context, which the run's calls carry on."),
    ),
    responses((status = OK, body = RunView, description = "The run")))]
async fn start_run(
    WaitingCaller(desk): WaitingCaller,
    headers: HeaderMap,
    Body(new): Body<NewRun>,
) -> Reply<RunView> {
    Ok(Json(desk.start(request(&desk, &headers, new)?).await?))
}

/// Try a run without writing
///
/// Makes the reads, sends no write or notification, and stores nothing. It also needs the scope
/// `operate` or `audit`. With a key that has a run already, it gives that run.
#[utoipa::path(post, path = "/v1/dry-runs", request_body = NewRun, security(("token" = ["start"])),
    responses((status = OK, body = RunView, description = "The run, with `dry_run`")))]
async fn dry_run(
    Caller(desk): Caller,
    headers: HeaderMap,
    Body(new): Body<NewRun>,
) -> Reply<RunView> {
    Ok(Json(desk.dry_run(request(&desk, &headers, new)?).await?))
}

fn request(desk: &Desk, headers: &HeaderMap, new: NewRun) -> Result<StartRequest, Problem> {
    let key = match (header(headers, "Idempotency-Key")?, new.key) {
        (Some(one), Some(other)) if one != other => {
            return Err(Problem::invalid(
                "`key` differs from the header Idempotency-Key; give one of them",
            ));
        }
        (one, other) => other.or(one.map(String::from)),
    };
    Ok(StartRequest {
        event: None,
        workflow: new.workflow,
        input: new.input,
        by: desk.principal().actor.clone(),
        subject: new.subject,
        tier: new.tier,
        session: new.session,
        key,
        proposed: new.proposed,
        batch: new.batch,
        // A fault in tracing is no reason to refuse a refund.
        traceparent: (header(headers, "traceparent").ok().flatten()).map(String::from),
    })
}

/// List runs
///
/// With only the scope `start`, the caller's own.
#[utoipa::path(get, path = "/v1/runs", params(RunFilter),
    security(("token" = ["start"]), ("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Page<RunView>, description = "A page of runs")))]
async fn list_runs(Caller(desk): Caller, Query(filter): Query<RunFilter>) -> Reply<Page<RunView>> {
    Ok(Json(desk.runs(filter).await?))
}

/// Get a run, or wait for it
#[utoipa::path(get, path = "/v1/runs/{id}", params(("id" = RunId, Path), Waiting),
    security(("token" = ["start"]), ("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn get_run(WaitingCaller(desk): WaitingCaller, Path(id): Path<RunId>) -> Reply<RunView> {
    Ok(Json(desk.wait(id).await?))
}

/// Get a run's steps and events
#[utoipa::path(get, path = "/v1/runs/{id}/history", params(("id" = RunId, Path)),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = HistoryView, description = "The history")))]
async fn get_history(Caller(desk): Caller, Path(id): Path<RunId>) -> Reply<HistoryView> {
    Ok(Json(desk.history(id).await?))
}

/// Explain why a run wrote, or why not
///
/// A token that is held to workflows does not get the customer's messages.
#[utoipa::path(get, path = "/v1/runs/{id}/explanation", params(("id" = RunId, Path)),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Explanation, description = "The explanation")))]
async fn explain_run(Caller(desk): Caller, Path(id): Path<RunId>) -> Reply<Explanation> {
    Ok(Json(desk.explain(id).await?))
}

/// Get the workflow and the catalogue that a run began with
#[utoipa::path(get, path = "/v1/runs/{id}/definitions", params(("id" = RunId, Path)),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = DefinitionsView, description = "Their text")))]
async fn get_definitions(Caller(desk): Caller, Path(id): Path<RunId>) -> Reply<DefinitionsView> {
    Ok(Json(desk.definitions(id).await?))
}

/// Pass on the customer's answer to a run's confirmation
///
/// Only the caller that started the run may, and the answer must be the customer's own, never a
/// model's. 409 if it was answered already, has expired, or has another digest by now.
#[utoipa::path(post, path = "/v1/runs/{id}/confirmation", params(("id" = RunId, Path), Waiting),
    request_body = CustomerAnswer, security(("token" = ["start"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn confirm_run(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<RunId>,
    Body(answer): Body<CustomerAnswer>,
) -> Reply<RunView> {
    let agreed = answer.decision == CustomerDecision::Agree;
    Ok(Json(desk.confirm(id, answer.digest, agreed).await?))
}

/// Stop a run, and undo its writes
///
/// 409 while a write is in flight or in doubt.
#[utoipa::path(post, path = "/v1/runs/{id}/cancel", params(("id" = RunId, Path), Waiting),
    request_body = Remark, security(("token" = ["start"]), ("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn cancel_run(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<RunId>,
    Body(Remark { comment }): Body<Remark>,
) -> Reply<RunView> {
    Ok(Json(desk.cancel(id, comment).await?))
}

/// Try a failed run, or a write in doubt, again
///
/// 409 unless the run has `can_retry`.
#[utoipa::path(post, path = "/v1/runs/{id}/retry", params(("id" = RunId, Path), Waiting),
    security(("token" = ["start"]), ("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn retry_run(WaitingCaller(desk): WaitingCaller, Path(id): Path<RunId>) -> Reply<RunView> {
    Ok(Json(desk.retry(id).await?))
}

/// Say whether a write in doubt landed
#[utoipa::path(post, path = "/v1/runs/{id}/resolve", params(("id" = RunId, Path), Waiting),
    request_body = Finding, security(("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn resolve_run(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<RunId>,
    Body(finding): Body<Finding>,
) -> Reply<RunView> {
    let resolution = match (finding.applied, finding.result) {
        (true, result) => Resolution::Applied {
            result: result.unwrap_or_default(),
        },
        (false, None) => Resolution::NotApplied,
        (false, Some(_)) => {
            return Err(Problem::invalid(
                "a write that was not applied has no `result`; correct one of the two",
            ));
        }
    };
    let run = desk.resolve_as_seen(id, finding.digest, resolution, finding.comment);
    Ok(Json(run.await?))
}

/// Note that a run's standing writes have been dealt with
#[utoipa::path(post, path = "/v1/runs/{id}/acknowledge", params(("id" = RunId, Path), Waiting),
    request_body = Remark, security(("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn acknowledge_run(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<RunId>,
    Body(Remark { comment }): Body<Remark>,
) -> Reply<RunView> {
    Ok(Json(desk.acknowledge(id, comment).await?))
}
