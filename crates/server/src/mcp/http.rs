//! MCP's streamable HTTP, behind the door that takes tokens.

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequest, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use interlock_core::Digest;
use interlock_runtime::{Binding, Engine, Error};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcRequest};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::value::RawValue;
use url::Url;

use super::handler::Handler;
use super::sessions::Sessions;
use super::way::Way;
use super::{arguments, question};
use crate::Problem;
use crate::api::{Body, Caller, header};
use crate::console::{is_plain_loopback, public_url};

const SESSION_ID: &str = "Mcp-Session-Id";
/// A session keeps the message that opened it.
const MAX_OPENING_BYTES: usize = 64 << 10;

type Service = StreamableHttpService<Handler, LocalSessionManager>;

struct Endpoint {
    engine: Engine,
    stateless: Service,
    in_session: Service,
    sessions: Sessions,
}

/// There is no GET, since nothing is sent unasked: no stream outlasts its token.
pub fn routes(engine: &Engine) -> Router {
    let sessions = Sessions::new();
    let service = |has_sessions| {
        // A proxy may pass on any `Host`. The token and the check of `Origin` keep other sites out.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_sse_retry(None)
            .with_json_response(true)
            .with_legacy_session_mode(has_sessions);
        Service::new(|| Ok(Handler::Http), sessions.manager.clone(), config)
    };
    let endpoint = Arc::new(Endpoint {
        engine: engine.clone(),
        stateless: service(false),
        in_session: service(true),
        sessions,
    });
    Router::new().route("/mcp", post(answer).delete(answer).with_state(endpoint))
}

async fn answer(
    State(endpoint): State<Arc<Endpoint>>,
    Caller(desk): Caller,
    request: Request,
) -> Result<Response, Problem> {
    let (mut head, body) = request.into_parts();
    check_origin(&endpoint.engine, &head.headers)?;
    let binding = Binding {
        subject: header(&head.headers, "Interlock-Subject")?,
        tier: header(&head.headers, "Interlock-Tier")?,
        session: header(&head.headers, "Interlock-Session")?,
    };
    let way = Way::Desk(Box::new(desk.for_agent(binding)?));
    let token = header(&head.headers, "Authorization")?;
    let owner = [token, binding.subject, binding.tier, binding.session];
    let owner = Digest::of(owner.map(Option::unwrap_or_default));
    head.extensions.insert(way);

    let Body::<Box<RawValue>>(message) = Body::from_request(Request::new(body), &()).await?;
    let message = arguments::wrap(message.get()).unwrap_or_else(|| message.get().to_owned());
    match header(&head.headers, SESSION_ID)? {
        Some(id) if endpoint.sessions.enter(id, owner).await => {
            Ok(pass(&endpoint.in_session, head, message).await)
        }
        Some(_) => Err(Problem::not_found(
            "this session has ended, or is another token's or customer's; initialize again",
        )),
        None if head.method == Method::POST && needs_a_session(&message) => {
            // A task of its own, so that hanging up leaves no session uncounted.
            let opened = tokio::spawn(endpoint.open_session(head, message, owner)).await;
            opened.map_err(|_| Error::ShuttingDown.into())
        }
        None => Ok(pass(&endpoint.stateless, head, message).await),
    }
}

impl Endpoint {
    async fn open_session(
        self: Arc<Self>,
        head: Parts,
        message: String,
        owner: Digest,
    ) -> Response {
        let response = pass(&self.in_session, head, message).await;
        if let Ok(Some(id)) = header(response.headers(), SESSION_ID) {
            let id = id.to_owned();
            self.sessions.add(&id, owner).await;
        }
        response
    }
}

async fn pass(service: &Service, head: Parts, message: String) -> Response {
    let ends_a_session = head.method == Method::DELETE;
    let response = service.handle(Request::from_parts(head, message)).await;
    match response.status() {
        // The Python client of 2025 takes rmcp's 202 for a failure.
        StatusCode::ACCEPTED if ends_a_session => StatusCode::NO_CONTENT.into_response(),
        _ => response.into_response(),
    }
}

fn needs_a_session(message: &str) -> bool {
    message.len() <= MAX_OPENING_BYTES
        && matches!(
            serde_json::from_str(message),
            Ok(ClientJsonRpcMessage::Request(JsonRpcRequest {
                request: ClientRequest::InitializeRequest(opening),
                ..
            })) if question::can_be_put_to(&opening.params.capabilities)
        )
}

fn check_origin(engine: &Engine, headers: &HeaderMap) -> Result<(), Problem> {
    let Some(origin) = header(headers, "Origin")? else {
        return Ok(());
    };
    let is_ours = |origin: Url| match public_url(engine) {
        Ok(Some(ours)) => ours.origin() == origin.origin(),
        Ok(None) => is_plain_loopback(&origin),
        Err(_) => false,
    };
    match Url::parse(origin).is_ok_and(is_ours) {
        true => Ok(()),
        false => Err(Problem::new(
            StatusCode::FORBIDDEN,
            "foreign_origin",
            "the header Origin must be that of `server.url`, or without that setting a loopback one; a program can leave it out",
        )),
    }
}
