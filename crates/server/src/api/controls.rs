//! Pauses, versions, and the view over everything.

use std::time::{Duration, SystemTime};

use axum::Json;
use interlock_core::Time;
use interlock_dag::Pause;
use interlock_runtime::{ActionRecord, Cancellation, Overview, Page, Resumed};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller, Path, Query};
use crate::Problem;
use crate::wire::{
    OneVersion, Paging, PauseOrder, Pauses, Period, Resumption, Rollback, StuckRun, VersionRemark,
    Workflows,
};

const USUAL_PERIOD: Duration = Duration::from_hours(24);

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_pauses))
        .routes(routes!(pause))
        .routes(routes!(unpause))
        .routes(routes!(resume))
        .routes(routes!(list_workflows))
        .routes(routes!(roll_back))
        .routes(routes!(restore_version))
        .routes(routes!(cancel_version))
        .routes(routes!(get_overview))
        .routes(routes!(list_actions))
}

/// List what is paused
#[utoipa::path(get, path = "/v1/pauses", security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Pauses, description = "The pauses in force")))]
async fn list_pauses(Caller(desk): Caller) -> Reply<Pauses> {
    let items = desk.pauses().await?;
    Ok(Json(Pauses { items }))
}

/// Pause a tool, a workflow, a caller or everything
///
/// From the reply on, no write that it covers begins. Runs wait, and writes in flight finish.
#[utoipa::path(post, path = "/v1/pause", request_body = PauseOrder, security(("token" = ["operate"])),
    responses((status = OK, body = Pauses, description = "The pauses in force")))]
async fn pause(Caller(desk): Caller, Body(order): Body<PauseOrder>) -> Reply<Pauses> {
    desk.pause(target_of(&order)?, order.comment).await?;
    list_pauses(Caller(desk)).await
}

/// End a pause
///
/// The runs that it held read their facts again, and go on.
#[utoipa::path(post, path = "/v1/unpause", request_body = PauseOrder, security(("token" = ["operate"])),
    responses((status = OK, body = Pauses, description = "The pauses still in force")))]
async fn unpause(Caller(desk): Caller, Body(order): Body<PauseOrder>) -> Reply<Pauses> {
    desk.unpause(target_of(&order)?, order.comment).await?;
    list_pauses(Caller(desk)).await
}

fn target_of(order: &PauseOrder) -> Result<Pause, Problem> {
    match (
        &order.tool,
        &order.workflow,
        &order.caller,
        order.everything,
    ) {
        (Some(name), None, None, false) => Ok(Pause::Tool(name.clone())),
        (None, Some(name), None, false) => Ok(Pause::Workflow(name.clone())),
        (None, None, Some(name), false) => Ok(Pause::Caller(name.clone())),
        (None, None, None, true) => Ok(Pause::Everything),
        _ => Err(Problem::invalid(
            "give exactly one of `tool`, `workflow`, `caller` and `everything`",
        )),
    }
}

/// Drive every unfinished run as far as it goes
///
/// A server does this by itself. This also tries at once the writes in doubt that a key or a probe
/// may settle.
#[utoipa::path(post, path = "/v1/resume", security(("token" = ["operate"])),
    responses((status = OK, body = Resumption, description = "What was taken up")))]
async fn resume(Caller(desk): Caller) -> Reply<Resumption> {
    let mut outcome = Resumption::default();
    for Resumed { run, error } in desk.resume().await? {
        let unreadable = desk
            .listed_run(run)
            .await
            .map(|view| outcome.runs.push(view));
        let why = error.or(unreadable.err()).map(|error| error.to_string());
        outcome.stuck.extend(why.map(|why| StuckRun { run, why }));
    }
    Ok(Json(outcome))
}

/// List the workflows in force, with their versions and input
#[utoipa::path(get, path = "/v1/workflows",
    security(("token" = ["start"]), ("token" = ["chat"]), ("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Workflows, description = "The workflows")))]
async fn list_workflows(Caller(desk): Caller) -> Reply<Workflows> {
    Ok(Json(Workflows {
        items: desk.workflows().await?,
        load_findings: desk.load_findings().unwrap_or_default(),
    }))
}

/// Take a version out of service for new runs
#[utoipa::path(post, path = "/v1/workflows/{name}/rollback", params(("name" = String, Path, example = "refund")),
    request_body = Rollback, security(("token" = ["operate"])),
    responses((status = OK, body = OneVersion, description = "The version that was taken out")))]
async fn roll_back(
    Caller(desk): Caller,
    Path(name): Path<String>,
    Body(Rollback { version }): Body<Rollback>,
) -> Reply<OneVersion> {
    let version = desk.roll_back(&name, version.as_deref()).await?;
    Ok(Json(OneVersion { version }))
}

/// Undo a rollback
#[utoipa::path(post, path = "/v1/workflows/{name}/restore", params(("name" = String, Path, example = "refund")),
    request_body = OneVersion, security(("token" = ["operate"])),
    responses((status = OK, body = OneVersion, description = "The version, which serves as the settings say")))]
async fn restore_version(
    Caller(desk): Caller,
    Path(name): Path<String>,
    Body(one): Body<OneVersion>,
) -> Reply<OneVersion> {
    desk.restore(&name, &one.version).await?;
    Ok(Json(one))
}

/// Cancel the unfinished runs of one version
#[utoipa::path(post, path = "/v1/workflows/{name}/cancel", params(("name" = String, Path, example = "refund")),
    request_body = VersionRemark, security(("token" = ["operate"])),
    responses((status = OK, body = Cancellation, description = "Which were cancelled, and which could not be")))]
async fn cancel_version(
    Caller(desk): Caller,
    Path(name): Path<String>,
    Body(VersionRemark { version, comment }): Body<VersionRemark>,
) -> Reply<Cancellation> {
    Ok(Json(desk.cancel_version(&name, &version, comment).await?))
}

/// Count outcomes, refusals and the queue
#[utoipa::path(get, path = "/v1/overview", params(Period),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = Overview, description = "The counts")))]
async fn get_overview(Caller(desk): Caller, Query(period): Query<Period>) -> Reply<Overview> {
    let usual = Time::from(SystemTime::now()) - USUAL_PERIOD;
    Ok(Json(desk.overview(period.since.unwrap_or(usual)).await?))
}

/// List loads, pauses, rollbacks, tokens and sign-ins, newest first
#[utoipa::path(get, path = "/v1/actions", params(Paging), security(("token" = ["audit"])),
    responses((status = OK, body = Page<ActionRecord>, description = "A page of actions")))]
async fn list_actions(
    Caller(desk): Caller,
    Query(Paging { cursor, limit }): Query<Paging>,
) -> Reply<Page<ActionRecord>> {
    Ok(Json(desk.actions(cursor.as_deref(), limit).await?))
}
