//! Reading a response within its limits, and keeping secrets that it echoes out of the journal.

use interlock_core::{JsonError, MAX_INPUT_BYTES, Value};
use interlock_dag::{Body, Reply, Request};
use reqwest::Response;

use super::backend::Backend;
use super::secrets::Secrets;
use crate::host::RunClock;
use crate::http;

/// Enough of an error's body for an operator to see what the backend objected to.
const MAX_EXCERPT_CHARS: usize = 500;
const TOO_LARGE: &str = "it is larger than the limit of 1 MiB";

pub(super) async fn read(
    mut response: Response,
    request: &Request,
    backend: &Backend,
    clock: &RunClock,
) -> Reply {
    let retry_at = http::retry_at(&response, clock.now());
    let status = response.status();
    let body = match http::bytes_of(&mut response, MAX_INPUT_BYTES).await {
        // Half a reply can be asked for again. But a write's 2xx must never be forgotten.
        Err(error) if status.is_success() && request.write.is_none() => {
            return Reply::Lost {
                cause: backend.describe(error),
            };
        }
        Err(error) => Body::Unreadable {
            cause: backend.describe(error),
        },
        Ok(None) => Body::Unreadable {
            cause: TOO_LARGE.to_owned(),
        },
        Ok(Some(bytes)) if bytes.trim_ascii().is_empty() => Body::Empty,
        Ok(Some(bytes)) if status.is_success() => result(&bytes, request, &backend.secrets),
        Ok(Some(bytes)) => excerpt(&bytes, &backend.secrets),
    };
    Reply::Answered {
        status: status.as_u16(),
        body,
        retry_at,
    }
}

/// What a rule or a write may rest on is never altered: such a reply is refused instead.
fn result(bytes: &[u8], request: &Request, secrets: &Secrets) -> Body {
    let mut value = match Value::parse(bytes) {
        Ok(value) => value,
        Err(error) => {
            return Body::Unreadable {
                cause: without_data(&error),
            };
        }
    };
    for secret in secrets.credentials() {
        let hidden = secret.hide_in(&value);
        let altered = match &request.tool.output {
            Some(output) => output
                .names()
                .any(|field| value.get(field) != hidden.get(field)),
            None => value != hidden,
        };
        if altered && request.result_is_used {
            let cause = format!(
                "it repeats the value of env.{}, which is never journaled. If that is no secret, write it in interlock.yaml itself; otherwise give the tool an `output` without that field",
                secret.variable
            );
            return Body::Unreadable { cause };
        }
        value = hidden;
    }
    Body::Json(value)
}

/// A cause reaches the logs and the run's caller, and a reply's keys may be customers' data.
fn without_data(error: &JsonError) -> String {
    match error {
        JsonError::RepeatedKey { .. } => "it gives a key twice".to_owned(),
        JsonError::TooDeep { limit, .. } => {
            format!("it is nested deeper than the limit of {limit} levels")
        }
        JsonError::TooLarge { .. } => TOO_LARGE.to_owned(),
        JsonError::Syntax(_) | JsonError::ReservedKey => error.to_string(),
    }
}

fn excerpt(bytes: &[u8], secrets: &Secrets) -> Body {
    // Parsed first, since JSON's escapes could disguise a secret.
    let value =
        Value::parse(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).as_ref().into());
    let value = secrets.hide_in(value);
    let text = value.to_text();
    match text.char_indices().nth(MAX_EXCERPT_CHARS) {
        Some((end, _)) => Body::Json(format!("{}…", &text[..end]).into()),
        None => Body::Json(value),
    }
}
