//! One request to a token endpoint, as RFC 6749 has it.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use interlock_core::{Digest, Value};
use interlock_dag::Reply;
use interlock_spec::{EnvText, OAuth2, filled};
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderName, HeaderValue};
use reqwest::{Client, Url};

use crate::host::Clock;
use crate::tools::http::target::encode;
use crate::tools::secrets::Secrets;
use crate::{Host, http};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: usize = 256 << 10;

pub(in crate::tools::http) struct Grant {
    backend: String,
    client: Client,
    url: Url,
    basic: Option<String>,
    /// What carries the bare token, if it is no bearer token.
    header: Option<HeaderName>,
    /// But for the grant's own.
    fields: Vec<(String, String)>,
    /// As the settings give it.
    pub refresh_token: Option<String>,
    pub secrets: Secrets,
}

/// Its parts are judged one by one: a new refresh token counts even beside a useless access token.
pub(super) struct Issued(Value);

impl Grant {
    pub fn resolve(backend: &str, settings: &OAuth2, host: &Host) -> Result<Self, String> {
        let (mut in_url, mut others) = (Vec::new(), Vec::new());
        let url = filled::token_url(&host.fill_noting(&settings.token_url, &mut in_url)?);
        let url = url.map_err(|fault| fault.to_string())?;
        let fill = |text: &Option<EnvText>| text.as_ref().map(|it| host.fill(it)).transpose();
        let (secret, refresh_token) = (
            fill(&settings.client_secret)?,
            fill(&settings.refresh_token)?,
        );
        let id = host.fill_noting(&settings.client_id, &mut others)?;
        let mut fields = Vec::new();
        for (name, value) in &settings.params {
            fields.push((name.clone(), host.fill_noting(value, &mut others)?));
        }
        if !settings.scopes.is_empty() {
            fields.push(("scope".to_owned(), settings.scopes.join(" ")));
        }
        let in_header = secret.as_ref().filter(|_| !settings.authenticates_in_body);
        let basic =
            in_header.map(|secret| BASE64_STANDARD.encode([encode(&id), encode(secret)].join(":")));
        if basic.is_none() {
            fields.push(("client_id".to_owned(), id));
            fields.extend(secret.clone().map(|it| ("client_secret".to_owned(), it)));
        }
        let header = settings
            .header
            .as_ref()
            .map(HeaderName::try_from)
            .transpose();
        let header = header.map_err(|_| "its `oauth2.header` is not a header's name")?;
        let credentials = [&secret, &basic, &refresh_token];
        // A request that is lost on a pooled connection could take a refresh token with it.
        let client = http::client_for(&url)
            .pool_max_idle_per_host(0)
            .timeout(TIMEOUT);
        Ok(Self {
            backend: backend.to_owned(),
            client: client.build().map_err(|it| http::root_cause(it, &url))?,
            secrets: (Secrets::new(&url, &in_url, &[]).and_in_errors(&others))
                .and_tokens(credentials.into_iter().flatten()),
            url,
            basic,
            header,
            fields,
            refresh_token,
        })
    }

    /// The same for two whose tokens can stand in for each other.
    pub fn digest(&self) -> Digest {
        let credentials = [&self.basic, &self.refresh_token].map(|it| it.as_deref().unwrap_or(""));
        let fields = self
            .fields
            .iter()
            .flat_map(|(name, value)| [name.as_str(), value]);
        let header = self.header.as_ref().map_or("", HeaderName::as_str);
        let head = [self.backend.as_str(), self.url.as_str(), header];
        Digest::of(head.into_iter().chain(credentials).chain(fields))
    }

    /// The error is what becomes of the calls that needed the token.
    pub(super) async fn ask(
        &self,
        refresh_token: Option<&str>,
        clock: &Clock,
    ) -> Result<Issued, Reply> {
        let mut form = match refresh_token {
            Some(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token)],
            None => vec![("grant_type", "client_credentials")],
        };
        form.extend(self.fields.iter().map(|(name, value)| (&**name, &**value)));
        let mut request =
            (self.client.post(self.url.clone()).form(&form)).header(ACCEPT, "application/json");
        if let Some(basic) = self.basic.as_ref().and_then(|it| credential("Basic ", it)) {
            request = request.header(AUTHORIZATION, basic);
        }
        let lost = |error| {
            let cause = self
                .secrets
                .hide_in_text(&http::root_cause(error, &self.url));
            self.passing(&format!("gave no reply: {cause}"))
        };
        let mut response = request.send().await.map_err(lost)?;
        let retry_at = http::retry_at(&response, clock());
        let bytes = http::bytes_of(&mut response, MAX_REPLY_BYTES).await;
        let body = Value::parse(&bytes.map_err(lost)?.unwrap_or_default()).unwrap_or_default();
        let failure = match response.status().as_u16() {
            status @ (408 | 425 | 429 | 500..) => self.passing(&format!("answered {status}")),
            200..=299 if body.get("access_token").is_some() || body.get("error").is_none() => {
                return Ok(Issued(body));
            }
            status => self.refusal(status, body.get("error").and_then(Value::as_str)),
        };
        Err(match (failure, retry_at) {
            (Reply::NotSent { cause }, Some(retry_at)) => Reply::Postponed { cause, retry_at },
            (failure, _) => failure,
        })
    }

    /// Providers name a token's type in many ways, or not at all, so it is not asked for.
    pub(super) fn header_for(&self, token: &str) -> Option<(HeaderName, HeaderValue)> {
        match &self.header {
            Some(name) => Some((name.clone(), credential("", token)?)),
            None => Some((AUTHORIZATION, credential("Bearer ", token)?)),
        }
    }

    /// Only the standard's own codes are quoted: a provider's other words may repeat a secret.
    fn refusal(&self, status: u16, code: Option<&str>) -> Reply {
        let advice = match code {
            Some("invalid_client") => "check `client_id`, `client_secret` and `client_auth`",
            Some("invalid_grant") if self.refresh_token.is_some() => {
                "its `refresh_token` has expired, was revoked or was used elsewhere, so set a new one"
            }
            Some("invalid_grant" | "unauthorized_client" | "unsupported_grant_type") => {
                "allow this client its grant at the provider"
            }
            Some("invalid_scope") => "check `scopes`",
            Some("invalid_request" | "invalid_target") => "check `params` and `client_auth`",
            Some("temporarily_unavailable" | "server_error") => {
                return self.passing(&format!("answered {status}, and is unavailable"));
            }
            _ => return self.lasting(&format!("answered {status}; check `oauth2`")),
        };
        let code = code.unwrap_or_default();
        self.lasting(&format!("answered {status} `{code}`; {advice}"))
    }

    fn passing(&self, what: &str) -> Reply {
        let cause = self.cause(what);
        Reply::NotSent { cause }
    }

    pub(super) fn lasting(&self, what: &str) -> Reply {
        let cause = self.cause(what);
        Reply::Unsendable { cause }
    }

    fn cause(&self, what: &str) -> String {
        format!(
            "the token endpoint of the backend `{}` {what}",
            self.backend
        )
    }
}

impl Issued {
    pub fn refresh_token(&self) -> Option<&str> {
        self.text("refresh_token")
    }

    pub fn access_token(&self) -> Option<&str> {
        self.text("access_token")
    }

    /// Some providers give it as a string, and some give 0 for a token that does not expire.
    pub fn lifetime(&self) -> Option<Duration> {
        let seconds = self.0.get("expires_in")?.to_text().parse().ok()?;
        (Duration::try_from_secs_f64(seconds).ok()).filter(|span| !span.is_zero())
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str().filter(|text| !text.is_empty())
    }
}

fn credential(prefix: &str, text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("{prefix}{text}")).ok()?;
    value.set_sensitive(true);
    Some(value)
}
