//! The parts of a request. Whatever cannot be read is answered with a problem document.

use std::time::Duration;

use axum::Json;
use axum::body::{Bytes, to_bytes};
use axum::extract::rejection::JsonRejection;
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use interlock_core::MAX_INPUT_BYTES;
use interlock_runtime::{Desk, Error};
use serde::de::DeserializeOwned;

use crate::Problem;
use crate::wire::{MAX_WAIT_SECONDS, Waiting};

/// Past the limit on input, so that the error for that can name the largest field.
pub const MAX_BODY_BYTES: usize = 2 * MAX_INPUT_BYTES;
const BODY_ARRIVES_WITHIN: Duration = Duration::from_secs(30);

/// The desk that the door gave this request.
pub struct Caller(pub Desk);

/// The same, as patient as `?wait=` says.
pub struct WaitingCaller(pub Desk);

pub struct Path<T>(pub T);
pub struct Query<T>(pub T);
/// A JSON object. No body at all reads as `{}`.
pub struct Body<T>(pub T);

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(parts.extensions.remove().ok_or(Error::NotSignedIn)?))
    }
}

impl<S: Sync> FromRequestParts<S> for WaitingCaller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Caller(desk) = Caller::from_request_parts(parts, state).await?;
        match Query::from_request_parts(parts, state).await? {
            Query(Waiting {
                wait: wait @ ..=MAX_WAIT_SECONDS,
            }) => Ok(Self(desk.within(Duration::from_secs(wait)))),
            Query(_) => Err(Problem::invalid(format!(
                "`wait` is at most {MAX_WAIT_SECONDS} seconds; ask again to wait longer"
            ))),
        }
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|rejection| Problem::not_found(rejection.body_text()))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let query = extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|rejection| Problem::malformed(unfit("the query", &rejection)))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let bytes = bytes_of(request.into_body(), MAX_BODY_BYTES).await?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| Problem::malformed("the body is not UTF-8 text; send it as UTF-8"))?;
        let text = match text.trim_start_matches('\u{feff}') {
            "" => "{}",
            // serde would also take an array, and match its items to the fields by position.
            text if text.trim_start().starts_with('{') => text,
            _ => {
                return Err(Problem::malformed(
                    "the body must be a JSON object that begins with `{`, with no code fence or comment",
                ));
            }
        };
        match Json::from_bytes(text.as_bytes()) {
            Ok(Json(body)) => Ok(Self(body)),
            Err(JsonRejection::JsonDataError(error)) => {
                Err(Problem::invalid(unfit("the body", &error)))
            }
            Err(rejection) => Err(Problem::malformed(unfit("the body's JSON", &rejection))),
        }
    }
}

pub async fn bytes_of(body: axum::body::Body, limit: usize) -> Result<Bytes, Problem> {
    let bytes = tokio::time::timeout(BODY_ARRIVES_WITHIN, to_bytes(body, limit)).await;
    bytes.map_err(|_| too_slow())?.map_err(|_| too_large(limit))
}

/// In the parser's words, which name the place, and without the framework's around them.
fn unfit(what: &str, rejection: &dyn std::error::Error) -> String {
    format!(
        "{what} is not valid: {}",
        rejection.source().unwrap_or(rejection)
    )
}

fn too_slow() -> Problem {
    let seconds = BODY_ARRIVES_WITHIN.as_secs();
    let detail = format!("the body did not arrive within {seconds} seconds");
    Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", detail)
}

fn too_large(limit: usize) -> Problem {
    let detail = format!(
        "the body must arrive whole, in {} MiB or less; a run's input is at most {} MiB",
        limit >> 20,
        MAX_INPUT_BYTES >> 20
    );
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "input_too_large", detail)
}

/// Two of one header could be read differently by a proxy in front.
pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, Problem> {
    let malformed = |problem| Problem::malformed(format!("the header {name} {problem}"));
    match Vec::from_iter(headers.get_all(name))[..] {
        [] => Ok(None),
        [value] => str::from_utf8(value.as_bytes())
            .map(Some)
            .map_err(|_| malformed("is not UTF-8 text")),
        _ => Err(malformed("is given twice; keep one")),
    }
}
