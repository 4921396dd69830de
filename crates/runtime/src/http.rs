//! What every request that leaves the engine has in common, be it a tool's, a notice's or
//! the server's.

use std::error::Error;
use std::time::Duration;

use chrono::DateTime;
use interlock_core::Time;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, ClientBuilder, Response, Url};

pub(crate) const HIDDEN: &str = "[hidden]";

/// With no redirect, proxy or retry of the client's own.
pub(crate) fn client_for(url: &Url) -> ClientBuilder {
    let builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .no_proxy()
        .user_agent(concat!("interlock/", env!("CARGO_PKG_VERSION")));
    match url.scheme() {
        // Loading the system's roots is slow, and fails on a machine that has none.
        "http" => builder.tls_certs_only([]),
        _ => builder,
    }
}

/// With nothing of the address.
pub(crate) fn root_cause(error: reqwest::Error, url: &Url) -> String {
    if error.is_timeout() {
        return "it timed out".to_owned();
    }
    let root = innermost(&error).unwrap_or_else(|| error.without_url().to_string());
    root.replace(url.host_str().unwrap_or(HIDDEN), HIDDEN)
}

/// The layers above it say only that a request failed, and name its address.
pub fn innermost(error: &dyn Error) -> Option<String> {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes.last().map(ToString::to_string)
}

/// `None` past the limit.
pub async fn bytes_of(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > limit {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}

pub(crate) fn retry_at(response: &Response, now: Time) -> Option<Time> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    match text.trim().parse() {
        Ok(seconds) => Some(now + Duration::from_secs(seconds)),
        Err(_) => DateTime::parse_from_rfc2822(text)
            .ok()
            .map(|date| Time::from_millis(date.timestamp_millis())),
    }
}
