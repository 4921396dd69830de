//! The approval queue.

use axum::Json;
use interlock_core::ApprovalId;
use interlock_dag::{ApprovalView, CardView, RunView};
use interlock_runtime::{ClaimFilter, Desk, Error, InboxFilter, Page};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Body, Caller, Path, Query, WaitingCaller};
use crate::Problem;
use crate::wire::{Amendment, Claimant, Decision, InboxQuery, Waiting};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_approvals))
        .routes(routes!(get_card))
        .routes(routes!(decide))
        .routes(routes!(edit_input))
        .routes(routes!(claim_card))
        .routes(routes!(release_card))
}

/// List open approvals, soonest to expire first
#[utoipa::path(get, path = "/v1/approvals", params(InboxQuery), security(("token" = ["operate"])),
    responses((status = OK, body = Page<ApprovalView>, description = "A page of approvals")))]
async fn list_approvals(
    Caller(desk): Caller,
    Query(query): Query<InboxQuery>,
) -> Reply<Page<ApprovalView>> {
    let filter = InboxFilter {
        roles: query.role.map(|role| vec![role]),
        workflow: query.workflow,
        search: query.search,
        batch: query.batch,
        claim: match query.claimed_by {
            Claimant::Any => ClaimFilter::Any,
            Claimant::Nobody => ClaimFilter::Unclaimed,
            Claimant::Me => ClaimFilter::By(desk.principal().actor.name.clone()),
        },
        cursor: query.cursor,
        limit: query.limit,
    };
    Ok(Json(desk.inbox(&filter).await?))
}

/// Get an approval's card
///
/// 409 once it is no longer open.
#[utoipa::path(get, path = "/v1/approvals/{id}", params(("id" = ApprovalId, Path)),
    security(("token" = ["operate"]), ("token" = ["audit"])),
    responses((status = OK, body = CardView, description = "The card")))]
async fn get_card(Caller(desk): Caller, Path(id): Path<ApprovalId>) -> Reply<CardView> {
    naming_the_run(&desk, id, desk.card(id).await).await
}

/// Approve or reject
///
/// 403 for the wrong role, the requester, an editor or the customer. 409 for a wrong digest, a
/// second vote, or an approval that is no longer open.
#[utoipa::path(post, path = "/v1/approvals/{id}/decision", params(("id" = ApprovalId, Path), Waiting),
    request_body = Decision, security(("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn decide(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<ApprovalId>,
    Body(vote): Body<Decision>,
) -> Reply<RunView> {
    let run = desk.vote(id, vote.digest, vote.decision, vote.comment);
    naming_the_run(&desk, id, run.await).await
}

/// Replace the run's input, and do every step again
///
/// It needs the card's role. The votes so far are dropped, and the editor counts as a requester, so
/// somebody else must approve the new card.
#[utoipa::path(post, path = "/v1/approvals/{id}/edit", params(("id" = ApprovalId, Path), Waiting),
    request_body = Amendment, security(("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn edit_input(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<ApprovalId>,
    Body(edit): Body<Amendment>,
) -> Reply<RunView> {
    let run = desk.edit(id, edit.digest, edit.input, edit.comment);
    naming_the_run(&desk, id, run.await).await
}

/// Tell other operators that you are working on a card
///
/// A claim bars no vote, and lapses by itself. 409 while another has claimed it.
#[utoipa::path(post, path = "/v1/approvals/{id}/claim", params(("id" = ApprovalId, Path), Waiting),
    security(("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn claim_card(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<ApprovalId>,
) -> Reply<RunView> {
    naming_the_run(&desk, id, desk.claim(id).await).await
}

/// Give up a claim
#[utoipa::path(post, path = "/v1/approvals/{id}/release", params(("id" = ApprovalId, Path), Waiting),
    security(("token" = ["operate"])),
    responses((status = OK, body = RunView, description = "The run")))]
async fn release_card(
    WaitingCaller(desk): WaitingCaller,
    Path(id): Path<ApprovalId>,
) -> Reply<RunView> {
    naming_the_run(&desk, id, desk.release(id).await).await
}

/// So that whoever lost a race can see what became of the run.
async fn naming_the_run<T>(desk: &Desk, id: ApprovalId, outcome: Result<T, Error>) -> Reply<T> {
    match outcome {
        Err(denial @ Error::Denied(_)) => Err(Problem {
            run: desk.run_of(id).await.ok(),
            ..denial.into()
        }),
        outcome => Ok(Json(outcome?)),
    }
}
