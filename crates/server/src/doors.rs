//! The ways in. Each says who is asking, by putting a `Desk` into the request.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine as _};
use interlock_core::Digest;
use interlock_dag::Actor;
use interlock_runtime::{Desk, Engine, Error, Principal, random_secret};
use serde::{Deserialize, Serialize};

use crate::monitoring::{self, Metrics};
use crate::{Problem, api, console, mcp};

pub(crate) const ACTOR_HEADER: &str = "Interlock-Actor";
const CONSOLE_ANSWERS_WITHIN: Duration = Duration::from_secs(120);

/// For the store's administrators, who would open the store itself if the server did not hold it.
/// It is a port of its own on loopback, so its secret is worth nothing at the public address.
#[derive(Clone, Serialize, Deserialize)]
pub struct SideDoor {
    pub(crate) address: SocketAddr,
    pub(crate) secret: String,
}

impl SideDoor {
    pub(crate) fn at(address: SocketAddr) -> Self {
        let secret = random_secret();
        Self { address, secret }
    }

    pub(crate) fn routes(&self, engine: &Engine) -> Router {
        let state = (engine.clone(), Digest::of([&self.secret]));
        api::routes().route_layer(middleware::from_fn_with_state(state, admit_administrator))
    }
}

/// Tokens for the API and MCP, signatures for webhooks, and the console with its own sign-in.
pub(crate) fn public(engine: &Engine, metrics: Arc<Metrics>) -> Router {
    let document = Arc::new(api::openapi());
    let document = async move || Json(&*document).into_response();
    Router::new()
        .route("/openapi.json", get(document))
        .route("/metrics", get(monitoring::scrape).with_state(metrics))
        .merge(mcp::routes(engine))
        .method_not_allowed_fallback(api::wrong_method)
        .merge(api::routes())
        .route_layer(middleware::from_fn_with_state(engine.clone(), admit_token))
        .route(
            "/healthz",
            get(monitoring::health).with_state(engine.clone()),
        )
        .merge(api::signed_routes(engine))
        .merge(console::routes(engine.clone()).layer(middleware::from_fn(cut_off_if_slow)))
        .layer(middleware::from_fn(monitoring::observe))
}

/// For a program that holds the engine itself.
pub(crate) fn inner(desk: Desk) -> Router {
    api::routes().layer(Extension(desk))
}

pub(crate) fn encode_actor(actor: &Actor) -> serde_json::Result<String> {
    Ok(BASE64.encode(serde_json::to_vec(actor)?))
}

async fn admit_token(
    State(engine): State<Engine>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let principal = engine.authenticate(bearer(request.headers())?).await?;
    Ok(pass(engine.desk(principal), request, next).await)
}

async fn admit_administrator(
    State((engine, secret)): State<(Engine, Digest)>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    // Digests, so that the time of the comparison tells nothing of the secret.
    if Digest::of([bearer(request.headers())?]) != secret {
        return Err(Error::NotSignedIn.into());
    }
    let actor = api::header(request.headers(), ACTOR_HEADER)?
        .and_then(|text| serde_json::from_slice(&BASE64.decode(text).ok()?).ok())
        .filter(|actor: &Actor| actor.asserted_by.is_some())
        .ok_or_else(|| Problem::malformed("this door takes only asserted names"))?;
    Ok(pass(engine.desk(Principal::administrator(actor)), request, next).await)
}

async fn pass(desk: Desk, mut request: Request, next: Next) -> Response {
    request.extensions_mut().insert(desk);
    let headers = [
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, next.run(request).await).into_response()
}

fn bearer(headers: &HeaderMap) -> Result<&str, Problem> {
    let value = api::header(headers, "Authorization")?;
    match value.and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("Bearer") => Ok(token.trim()),
        _ => Err(Problem::new(
            StatusCode::UNAUTHORIZED,
            Error::NotSignedIn.code(),
            "send the header `Authorization: Bearer TOKEN`; `interlock token create` makes a token",
        )),
    }
}

/// The sign-in form is open to anyone, who could otherwise send its body for ever.
async fn cut_off_if_slow(request: Request, next: Next) -> Response {
    let response = tokio::time::timeout(CONSOLE_ANSWERS_WITHIN, next.run(request)).await;
    response.unwrap_or_else(|_| StatusCode::REQUEST_TIMEOUT.into_response())
}
