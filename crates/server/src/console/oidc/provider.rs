//! Talking to the OpenID provider. Every call is bounded in time and size, and follows no redirect.

use std::sync::Arc;
use std::time::Duration;

use interlock_runtime::{Engine, http};
use interlock_spec::Oidc;
use reqwest::{Client, RequestBuilder, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::{Url, form_urlencoded};

use super::SsoFault;
use crate::console::address::is_plain_loopback;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 1 << 20;
const DISCOVERY_LASTS: Duration = Duration::from_mins(5);
/// Anyone may begin a sign-in, and a provider that is down should not be asked each time.
const FAILURE_LASTS: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

struct Discovered {
    client: Client,
    metadata: Metadata,
    authorization: Url,
}

/// The last discovery, with the issuer that it was for and the time until which it stands.
#[derive(Default)]
pub struct Discovery(Mutex<Option<(Url, Instant, Found)>>);

type Found = Result<Arc<Discovered>, SsoFault>;

#[derive(Deserialize)]
pub struct Tokens {
    pub id_token: String,
    access_token: Option<String>,
}

pub struct Provider {
    pub settings: Oidc,
    pub client_id: String,
    client_secret: Option<String>,
    redirect_uri: String,
    found: Arc<Discovered>,
}

impl Provider {
    pub async fn new(
        engine: &Engine,
        discovery: &Discovery,
        redirect_uri: String,
    ) -> Result<Self, SsoFault> {
        let settings = engine.in_force().settings().oidc.clone();
        let settings =
            settings.ok_or_else(|| SsoFault::Setup("interlock.yaml has no `oidc`".to_owned()))?;
        let fill = |text| engine.host().fill(text).map_err(SsoFault::Setup);
        // The checker could not see an issuer that comes from the environment.
        let issuer = private_url(&fill(&settings.issuer)?, true).ok_or_else(|| {
            SsoFault::Setup(
                "`oidc.issuer` must be an https address, or http on loopback".to_owned(),
            )
        })?;
        Ok(Self {
            client_id: fill(&settings.client_id)?,
            client_secret: settings.client_secret.as_ref().map(fill).transpose()?,
            redirect_uri,
            found: discovery.of(issuer).await?,
            settings,
        })
    }

    pub fn issuer(&self) -> &str {
        &self.found.metadata.issuer
    }

    pub fn authorization_url(&self, state: &str, nonce: &str, challenge: &str) -> Url {
        let mut url = self.found.authorization.clone();
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("scope", &self.settings.scopes.join(" ")),
            ("state", state),
            ("nonce", nonce),
            ("code_challenge", challenge),
            ("code_challenge_method", "S256"),
        ]);
        url
    }

    pub async fn exchange(&self, code: &str, verifier: &str) -> Result<Tokens, SsoFault> {
        let Discovered {
            client, metadata, ..
        } = &*self.found;
        let mut request = client.post(&metadata.token_endpoint);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.redirect_uri),
            ("code_verifier", verifier),
        ];
        let methods = &metadata.token_endpoint_auth_methods_supported;
        let takes_basic =
            methods.is_empty() || methods.iter().any(|it| it == "client_secret_basic");
        match &self.client_secret {
            Some(secret) if takes_basic => {
                // RFC 6749 has both form-encoded before they are joined.
                let encode = |text: &str| {
                    String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()))
                };
                request = request.basic_auth(encode(&self.client_id), Some(encode(secret)));
            }
            secret => {
                form.push(("client_id", &self.client_id));
                form.extend(secret.as_deref().map(|secret| ("client_secret", secret)));
            }
        }
        fetch("token endpoint", request.form(&form)).await
    }

    /// Fetched for each sign-in, so that a new key counts at once and a withdrawn one never does.
    pub async fn keys(&self) -> Result<Vec<Value>, SsoFault> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Value>,
        }

        let request = self.found.client.get(&self.found.metadata.jwks_uri);
        Ok(fetch::<KeySet>("key set", request).await?.keys)
    }

    pub async fn userinfo(&self, tokens: &Tokens) -> Result<Option<Value>, SsoFault> {
        let endpoint = self.found.metadata.userinfo_endpoint.as_ref();
        let Some((endpoint, token)) = endpoint.zip(tokens.access_token.as_ref()) else {
            return Ok(None);
        };
        let request = self.found.client.get(endpoint).bearer_auth(token);
        fetch("userinfo endpoint", request).await.map(Some)
    }
}

impl Discovery {
    async fn of(&self, issuer: Url) -> Found {
        let mut last = self.0.lock().await;
        if let Some((known, until, found)) = &*last
            && *known == issuer
            && Instant::now() < *until
        {
            return found.clone();
        }
        let found = discover(&issuer).await.map(Arc::new);
        let lasts = found.as_ref().map_or(FAILURE_LASTS, |_| DISCOVERY_LASTS);
        *last = Some((issuer, Instant::now() + lasts, found.clone()));
        found
    }
}

async fn discover(issuer: &Url) -> Result<Discovered, SsoFault> {
    let client = Client::builder().timeout(TIMEOUT).no_proxy();
    let client = client.redirect(redirect::Policy::none()).build();
    let client = client.map_err(|error| SsoFault::Setup(error.to_string()))?;
    let base = issuer.as_str().trim_end_matches('/');
    let request = client.get(format!("{base}/.well-known/openid-configuration"));
    let metadata: Metadata = fetch("discovery document", request).await?;

    let named = Url::parse(&metadata.issuer);
    if !named.is_ok_and(|named| named.as_str().trim_end_matches('/') == base) {
        let detail = "the discovery document names another issuer than `oidc.issuer`";
        return Err(SsoFault::Setup(detail.to_owned()));
    }
    let endpoint = |text: &String| {
        let detail = "the discovery document names an endpoint that is not https";
        private_url(text, is_plain_loopback(issuer))
            .ok_or_else(|| SsoFault::Provider(detail.to_owned()))
    };
    let called = [&metadata.token_endpoint, &metadata.jwks_uri].into_iter();
    for text in called.chain(&metadata.userinfo_endpoint) {
        endpoint(text)?;
    }
    Ok(Discovered {
        authorization: endpoint(&metadata.authorization_endpoint)?,
        client,
        metadata,
    })
}

fn private_url(text: &str, may_be_loopback: bool) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let is_private = url.scheme() == "https" || (may_be_loopback && is_plain_loopback(&url));
    (is_private && url.authority().find('@').is_none()).then_some(url)
}

/// Nothing that the provider sent is quoted, since it may hold a token.
async fn fetch<T: DeserializeOwned>(what: &str, request: RequestBuilder) -> Result<T, SsoFault> {
    let fault = |problem: &str| SsoFault::Provider(format!("its {what} {problem}"));
    let broken = |error: reqwest::Error| {
        tracing::warn!(
            cause = http::innermost(&error),
            "the OpenID provider's {what} could not be read"
        );
        fault(if error.is_timeout() {
            "took too long"
        } else {
            "could not be reached"
        })
    };
    let request = request.header("accept", "application/json");
    let mut response = request.send().await.map_err(broken)?;
    if !response.status().is_success() {
        return Err(fault(&format!("answered {}", response.status())));
    }
    let body = http::bytes_of(&mut response, MAX_REPLY_BYTES).await;
    let body = (body.map_err(broken)?).ok_or_else(|| fault("sent more than 1 MiB"))?;
    serde_json::from_slice(&body)
        .map_err(|_| fault("did not send the JSON that OpenID Connect asks for"))
}
