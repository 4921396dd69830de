//! What every request that leaves the engine has in common, be it a tool's or a notice's.

use std::error::Error as _;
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
    let error = error.without_url();
    let root = std::iter::successors(error.source(), |cause| (*cause).source())
        .last()
        .unwrap_or(&error);
    root.to_string()
        .replace(url.host_str().unwrap_or(HIDDEN), HIDDEN)
}

/// `None` past the limit.
pub(crate) async fn bytes_of(
    response: &mut Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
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
