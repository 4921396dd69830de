//! The routes under `/v1`. A door in front of them says who is asking. The comment on each handler
//! is its text in the OpenAPI document.

mod approvals;
mod audit;
mod batches;
mod controls;
mod conversations;
mod document;
mod extract;
mod runs;
mod tokens;
mod watching;
mod webhooks;

use axum::http::{Method, StatusCode};
use axum::routing::any;
use axum::{Json, Router};
use interlock_runtime::Engine;
use utoipa_axum::router::OpenApiRouter;

pub use document::openapi;
pub(crate) use extract::{Body, Caller, MAX_BODY_BYTES, header};

use crate::Problem;

type Reply<T> = Result<Json<T>, Problem>;

pub(crate) fn routes() -> Router {
    let unknown = async || Problem::not_found("there is no such path; /openapi.json lists them");
    Router::from(documented_routes())
        .method_not_allowed_fallback(wrong_method)
        .route("/v1/{*rest}", any(unknown))
}

/// Those that take a signature in place of a token.
pub(crate) fn signed_routes(engine: &Engine) -> Router {
    Router::from(webhooks::routes())
        .method_not_allowed_fallback(wrong_method)
        .with_state(engine.clone())
}

fn documented_routes() -> OpenApiRouter {
    runs::routes()
        .merge(approvals::routes())
        .merge(audit::routes())
        .merge(batches::routes())
        .merge(conversations::routes())
        .merge(controls::routes())
        .merge(tokens::routes())
        .merge(watching::routes())
}

pub(crate) async fn wrong_method(method: Method) -> Problem {
    let detail = format!("this path does not take {method}; the header Allow says what it takes");
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", detail)
}
