//! The API from the other side, through any of the three doors. The command line has no other way
//! to the engine, and so behaves alike with a server and without one.

use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, BodyDataStream, Bytes, to_bytes};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, Method, Request, Response};
use futures_util::StreamExt;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use interlock_dag::{Actor, RunView, Status};
use interlock_runtime::{Desk, http};
use reqwest::Url;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::doors::{self, ACTOR_HEADER};
use crate::wire::{MAX_WAIT_SECONDS, Waiting};
use crate::{Problem, SideDoor};

const CONNECTS_WITHIN: Duration = Duration::from_secs(10);
const ANSWERS_WITHIN: Duration = Duration::from_hours(1);
/// Short enough for the proxies between.
const ONE_WAIT: Duration = Duration::from_secs(25);
const WAIT_FOR_EACH: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error(transparent)]
    Problem(Problem),
    #[error("the request cannot be made: {0}")]
    Unsendable(String),
    /// Nothing was changed.
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the server's reply was lost, so the command may or may not have taken effect: {0}")]
    ReplyLost(String),
    #[error("it was broken off: {0}")]
    BrokenOff(String),
}

pub struct Client {
    base: Url,
    way: Way,
}

pub struct Download {
    pub headers: HeaderMap,
    body: BodyDataStream,
}

enum Way {
    InProcess(Router),
    Http(reqwest::Client),
}

impl Client {
    pub fn in_process(desk: Desk) -> Result<Self, ClientError> {
        Ok(Self {
            base: "http://localhost".parse().map_err(unsendable)?,
            way: Way::InProcess(doors::inner(desk)),
        })
    }

    pub fn at_side_door(door: &SideDoor, actor: &Actor) -> Result<Self, ClientError> {
        let actor = doors::encode_actor(actor).map_err(unsendable)?;
        let mut headers = HeaderMap::new();
        headers.insert(ACTOR_HEADER, actor.parse().map_err(unsendable)?);
        let base = format!("http://{}", door.address);
        Self::over_http(base.parse().map_err(unsendable)?, &door.secret, headers)
    }

    pub fn with_token(base: Url, token: &str) -> Result<Self, ClientError> {
        Self::over_http(base, token, HeaderMap::new())
    }

    fn over_http(base: Url, token: &str, mut headers: HeaderMap) -> Result<Self, ClientError> {
        let bearer = HeaderValue::try_from(format!("Bearer {token}"));
        let mut bearer = bearer.map_err(|_| unsendable("the token has a control character"))?;
        bearer.set_sensitive(true);
        headers.insert(AUTHORIZATION, bearer);
        let mut builder = reqwest::Client::builder()
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECTS_WITHIN)
            .read_timeout(ANSWERS_WITHIN);
        if base.scheme() == "http" {
            // A proxy would read the token, and loading the system's roots is slow.
            builder = builder.no_proxy().tls_certs_only([]);
        }
        let way = Way::Http(builder.build().map_err(unsendable)?);
        Ok(Self { base, way })
    }

    /// `path` is what follows `/v1`.
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<T, ClientError> {
        let reply = self.call(Method::GET, path, query, Vec::new()).await;
        reply.map_err(ClientError::changed_nothing)
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        self.call(Method::POST, path, &(), json(body)?).await
    }

    /// A call that moves several runs, and waits a while for each.
    pub async fn post_and_wait<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        let wait = match self.way {
            Way::InProcess(_) => MAX_WAIT_SECONDS,
            Way::Http(_) => WAIT_FOR_EACH.as_secs(),
        };
        self.call(Method::POST, path, &Waiting { wait }, json(body)?)
            .await
    }

    /// A call that moves a run. Gives the run once it is no longer `running`, or as it was last seen.
    pub async fn order(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<RunView, ClientError> {
        // Over a network the run's id comes first, so that a later break leaves no doubt about it.
        let wait = match self.way {
            Way::InProcess(_) => MAX_WAIT_SECONDS,
            Way::Http(_) => 0,
        };
        let (query, mut goes_on) = (Waiting { wait }, true);
        let mut run: RunView = self.call(Method::POST, path, &query, json(body)?).await?;
        while goes_on && run.status == Status::Running {
            let (began, wait) = (Instant::now(), ONE_WAIT.as_secs());
            match self
                .get(&["runs", &run.id.to_string()], &Waiting { wait })
                .await
            {
                Ok(later) => run = later,
                Err(error) => {
                    tracing::warn!("run {} could not be followed further: {error}", run.id);
                    break;
                }
            }
            // An early reply that still says `running` is of a run that cannot be driven.
            goes_on = began.elapsed() >= ONE_WAIT;
        }
        Ok(run)
    }

    /// A reply too long to hold, which may take as long as it keeps coming.
    pub async fn download(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<Download, ClientError> {
        let reply = self.open(Method::GET, path, query, Vec::new()).await;
        let (head, body) = reply.map_err(ClientError::changed_nothing)?.into_parts();
        Ok(Download {
            headers: head.headers,
            body: body.into_data_stream(),
        })
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        query: &impl Serialize,
        body: Vec<u8>,
    ) -> Result<T, ClientError> {
        parse(self.open(method, path, query, body).await?).await
    }

    /// Gives the reply only if it tells of success.
    async fn open(
        &self,
        method: Method,
        path: &[&str],
        query: &impl Serialize,
        body: Vec<u8>,
    ) -> Result<Response<Body>, ClientError> {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .map_err(|()| unsendable("the address has no host"))?
            .pop_if_empty()
            .push("v1")
            .extend(path);
        url.set_query(Some(
            &serde_urlencoded::to_string(query).map_err(unsendable)?,
        ));
        let request = Request::builder().method(method).uri(url.as_str());
        let request = request.header(CONTENT_TYPE, "application/json").body(body);
        let reply = self.way.send(request.map_err(unsendable)?).await?;
        match reply.status().is_success() {
            true => Ok(reply),
            false => Err(ClientError::Problem(parse(reply).await?)),
        }
    }
}

impl Way {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Body>, ClientError> {
        match self {
            Self::InProcess(routes) => {
                let service = TowerToHyperService::new(routes.clone());
                let Ok(response) = service.call(request.map(Body::from)).await;
                Ok(response)
            }
            Self::Http(client) => {
                let response = client.execute(request.try_into().map_err(unsendable)?);
                Ok(Response::from(response.await.map_err(broken)?).map(Body::new))
            }
        }
    }
}

impl Download {
    pub async fn next_chunk(&mut self) -> Result<Option<Bytes>, ClientError> {
        let chunk = self.body.next().await.transpose();
        chunk.map_err(|error| ClientError::BrokenOff(cause_of(&error)))
    }
}

async fn parse<T: DeserializeOwned>(reply: Response<Body>) -> Result<T, ClientError> {
    let status = reply.status();
    let body = to_bytes(reply.into_body(), usize::MAX).await;
    let body = body.map_err(|error| ClientError::ReplyLost(cause_of(&error)))?;
    serde_json::from_slice(&body).map_err(|_| {
        let cause = format!("the reply has status {status} and is not Interlock's");
        match status.is_redirection() || status.is_client_error() {
            true => ClientError::Unreachable(cause),
            false => ClientError::ReplyLost(cause),
        }
    })
}

impl ClientError {
    /// For a call that only reads.
    pub(crate) fn changed_nothing(self) -> Self {
        match self {
            Self::ReplyLost(cause) => Self::Unreachable(cause),
            error => error,
        }
    }
}

fn cause_of(error: &dyn std::error::Error) -> String {
    http::innermost(error).unwrap_or_else(|| "no cause is known".to_owned())
}

fn json(body: &impl Serialize) -> Result<Vec<u8>, ClientError> {
    serde_json::to_vec(body).map_err(unsendable)
}

fn unsendable(cause: impl ToString) -> ClientError {
    ClientError::Unsendable(cause.to_string())
}

fn broken(error: reqwest::Error) -> ClientError {
    let cause = cause_of(&error);
    match error.is_connect() {
        true => ClientError::Unreachable(cause),
        false => ClientError::ReplyLost(cause),
    }
}
