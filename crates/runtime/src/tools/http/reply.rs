//! Reading a response within its limits.

use interlock_core::MAX_INPUT_BYTES;
use interlock_dag::{Body, Reply, Request};
use reqwest::Response;

use super::backend::Backend;
use crate::host::RunClock;
use crate::http;
use crate::tools::body::{TOO_LARGE, excerpt, result};
use crate::tools::secrets::Secrets;

pub(super) async fn read(
    mut response: Response,
    request: &Request,
    backend: &Backend,
    secrets: &Secrets,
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
        Ok(Some(bytes)) if status.is_success() => result(&bytes, request, secrets),
        Ok(Some(bytes)) => excerpt(&bytes, secrets),
    };
    Reply::Answered {
        status: status.as_u16(),
        body,
        retry_at,
    }
}
