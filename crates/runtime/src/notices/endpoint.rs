//! Posting to a destination once. Its address may be a secret and its reply may echo one, so a
//! failure tells nothing of either but numbers.

use std::sync::OnceLock;
use std::time::Duration;

use interlock_core::Time;
use interlock_spec::{EnvText, filled};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, StatusCode, Url};

use crate::{Host, http};

const CONNECT_WITHIN: Duration = Duration::from_secs(5);
const REPLY_WITHIN: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: usize = 64 * 1024;

pub(super) struct Endpoint {
    url: Url,
    host: Host,
    /// Made when first needed, since most commands send no notice.
    client: OnceLock<Result<Client, String>>,
}

pub(super) struct Reply {
    status: StatusCode,
    retry_at: Option<Time>,
    /// Empty if it was cut short or too large.
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub cause: String,
    pub kind: FailureKind,
    pub retry_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FailureKind {
    /// The next notice may well fare better.
    Refused,
    /// The destination is down, or asks for less.
    Busy,
    /// No further attempt can help.
    Final,
}

impl Endpoint {
    pub fn resolve(url: &EnvText, host: &Host) -> Result<Self, String> {
        Ok(Self {
            url: filled::hook_url(&host.fill(url)?).map_err(|fault| fault.to_string())?,
            host: host.clone(),
            client: OnceLock::new(),
        })
    }

    pub async fn post(
        &self,
        json: String,
        sign: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Failure> {
        let unreached = |cause| Failure::new(FailureKind::Busy, cause);
        let client = self.client.get_or_init(|| self.client()).clone();
        let request = client.map_err(unreached)?.post(self.url.clone());
        let request = sign(request.header(CONTENT_TYPE, "application/json").body(json));
        let mut response = (request.send().await)
            .map_err(|error| unreached(http::root_cause(error, &self.url)))?;
        let body = http::bytes_of(&mut response, MAX_REPLY_BYTES).await;
        Ok(Reply {
            status: response.status(),
            retry_at: http::retry_at(&response, (self.host.clock)()),
            body: body.ok().flatten().unwrap_or_default(),
        })
    }

    fn client(&self) -> Result<Client, String> {
        let builder = http::client_for(&self.url).connect_timeout(CONNECT_WITHIN);
        (builder.timeout(REPLY_WITHIN).build()).map_err(|error| http::root_cause(error, &self.url))
    }
}

impl Reply {
    pub fn check_status(&self) -> Result<(), Failure> {
        let kind = match self.status.as_u16() {
            200..=299 => return Ok(()),
            410 => FailureKind::Final,
            429 | 502..=504 => FailureKind::Busy,
            _ => FailureKind::Refused,
        };
        Err(Failure {
            cause: format!("it answered {}", self.status.as_u16()),
            kind,
            retry_at: self.retry_at,
        })
    }
}

impl Failure {
    pub fn new(kind: FailureKind, cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            kind,
            retry_at: None,
        }
    }
}
