//! HTTP, and the faults that can be injected into it.

use std::io;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{self, Path};
use axum::http::StatusCode;
use axum::response::{Extension, IntoResponse, Response};
use axum::routing::{get, on};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::action::ROUTES;
use crate::reply::Reply;
use crate::state::Shared;
use crate::{Action, MAX_BODY_BYTES, Request};

/// What goes wrong with one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It takes effect, and the connection closes with no reply.
    LoseReply,
    /// The connection closes, and nothing takes effect.
    LoseRequest,
    /// The reply has this status, after the request took effect or in its place.
    Status { code: u16, applied: bool },
    /// It takes effect this much later, even if the client has given up by then.
    Delay(Duration),
    /// It takes effect at once, and the reply comes this much later.
    DelayReply(Duration),
}

/// Marks a response that must not be sent.
#[derive(Clone, Copy)]
struct HangUp;

const OPENAPI: &str = include_str!("../openapi.yaml");
/// Accepting fails when file descriptors run out, and trying again at once would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// `axum::serve` can neither hang up without a reply nor close its connections when dropped.
pub(crate) async fn serve(listener: TcpListener, state: Shared) {
    let address = listener.local_addr().map(|it| it.to_string());
    let document = OPENAPI.replace("127.0.0.1:7411", &address.unwrap_or_default());
    let router = router(state).route("/openapi.yaml", get(document));
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(connections.spawn(converse(stream, router.clone()))),
            Err(_) => sleep(ACCEPT_PAUSE).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn converse(stream: TcpStream, router: Router) -> hyper::Result<()> {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        let response = router.call(request);
        async move {
            let Ok(response) = response.await;
            match response.extensions().get::<HangUp>() {
                Some(HangUp) => Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                None => Ok(response),
            }
        }
    });
    // With `half_close`, a delayed write still lands after its client has left.
    http1::Builder::new()
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service)
        .await
}

fn router(state: Shared) -> Router {
    let handler = |action| {
        let state = state.clone();
        move |id, request| handle(state, action, id, request)
    };
    let mut router = Router::new();
    for (method, path, action) in ROUTES {
        router = router.route(path, on(method, handler(Some(action))));
    }
    router
        .fallback(handler(None))
        .method_not_allowed_fallback(handler(None))
}

async fn handle(
    state: Shared,
    action: Option<Action>,
    id: Option<Path<String>>,
    request: extract::Request,
) -> Response {
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else {
        let message = format!("the body must arrive whole, in {MAX_BODY_BYTES} bytes or fewer");
        return Reply::error(StatusCode::PAYLOAD_TOO_LARGE, message).into_response();
    };
    let key = head.headers.get("idempotency-key");
    let request = Request {
        action,
        method: head.method.to_string(),
        path: head.uri.to_string(),
        key: key.map(|key| String::from_utf8_lossy(key.as_bytes()).into()),
        body: body.into(),
    };
    let fault = state.lock().receive(&request);
    let id = id.as_ref().map(|Path(id)| id.as_str());
    let answer = || state.lock().answer(&request, id).into_response();
    match fault {
        Some(fault) => suffer(fault, answer).await,
        None => answer(),
    }
}

async fn suffer(fault: Fault, answer: impl FnOnce() -> Response) -> Response {
    match fault {
        Fault::LoseReply => (Extension(HangUp), answer()).into_response(),
        Fault::LoseRequest => Extension(HangUp).into_response(),
        Fault::Status { code, applied } => {
            if applied {
                answer();
            }
            let status = StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
            Reply::error(status, "an injected fault").into_response()
        }
        Fault::Delay(pause) => {
            sleep(pause).await;
            answer()
        }
        Fault::DelayReply(pause) => {
            let response = answer();
            sleep(pause).await;
            response
        }
    }
}
