//! Single sign-on by OpenID Connect: the code flow, with PKCE. An attempt is one secret in the
//! browser's cookie, from which its state, nonce and verifier follow, so the server keeps nothing.

mod claims;
mod id_token;
mod provider;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use interlock_core::Digest;
use interlock_runtime::{Engine, random_secret};
use sha2::{Digest as _, Sha256};

use super::Problem;
use super::address::{Local, public_url};
use super::cookies::Kept;
use super::pages::sign_in;
use super::visit::{Outcome, Visit};
use claims::Claims;
use provider::{Discovery, Provider};

pub const BEGIN: &str = "/sign-in/sso";
const CALLBACK: &str = "/sign-in/callback";

/// No detail holds a secret, a code or a token.
#[derive(Clone, Debug)]
pub enum SsoFault {
    Setup(String),
    Provider(String),
    Stale,
    Declined,
    Untrusted(String),
    UnverifiedEmail,
}

#[derive(Clone)]
struct Sso {
    engine: Engine,
    discovery: Arc<Discovery>,
}

pub fn routes(engine: Engine) -> Router {
    let discovery = Arc::default();
    Router::new()
        .route(BEGIN, get(begin))
        .route(CALLBACK, get(finish))
        .with_state(Sso { engine, discovery })
}

struct Attempt {
    secret: String,
    back: Local,
}

impl Attempt {
    fn from_cookie(cookie: &str) -> Option<Self> {
        let (secret, back) = cookie.split_once('.')?;
        let back = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(back).ok()?).ok()?;
        Some(Self {
            secret: secret.to_owned(),
            back: Local::or_inbox(&back),
        })
    }

    fn to_cookie(&self) -> String {
        let back = BASE64_URL_SAFE_NO_PAD.encode(self.back.as_str());
        format!("{}.{back}", self.secret)
    }

    fn derive(&self, purpose: &str) -> String {
        Digest::of([purpose, &self.secret]).to_string()
    }
}

async fn begin(State(sso): State<Sso>, visit: Visit) -> Outcome {
    let attempt = Attempt {
        secret: random_secret(),
        back: Local::or_inbox(visit.query.text("back")),
    };
    let provider = match sso.provider(&visit).await {
        Ok(provider) => provider,
        Err(fault) => return sso.refuse(visit, &attempt.back, fault.into()).await,
    };
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(attempt.derive("verifier")));
    let url = provider.authorization_url(
        &attempt.derive("state"),
        &attempt.derive("nonce"),
        &challenge,
    );
    let mut response = Redirect::to(url.as_str()).into_response();
    visit
        .jar
        .set(&mut response, Kept::Attempt, &attempt.to_cookie());
    Ok(response)
}

async fn finish(State(sso): State<Sso>, visit: Visit) -> Outcome {
    let attempt = visit.jar.get(Kept::Attempt).and_then(Attempt::from_cookie);
    let Some(attempt) = attempt.filter(|it| it.derive("state") == visit.query.text("state")) else {
        return sso
            .refuse(visit, &Local::or_inbox(""), SsoFault::Stale.into())
            .await;
    };
    let jar = visit.jar.clone();
    let mut response = match sso.sign_in(&visit, &attempt).await {
        Ok(session) => sign_in::welcome(&visit, &session, &attempt.back),
        Err(problem) => sso.refuse(visit, &attempt.back, problem).await?,
    };
    jar.clear(&mut response, Kept::Attempt);
    Ok(response)
}

impl Sso {
    async fn sign_in(&self, visit: &Visit, attempt: &Attempt) -> Result<String, Problem> {
        let code = visit.query.get("code").ok_or(SsoFault::Declined)?;
        let provider = self.provider(visit).await?;
        if visit
            .query
            .get("iss")
            .is_some_and(|issuer| issuer != provider.issuer())
        {
            return Err(SsoFault::Untrusted("another issuer answered".to_owned()).into());
        }
        let tokens = provider.exchange(code, &attempt.derive("verifier")).await?;
        let expected = id_token::Expected {
            issuer: provider.issuer(),
            client_id: &provider.client_id,
            nonce: &attempt.derive("nonce"),
        };
        let verified = id_token::verify(&tokens.id_token, &provider.keys().await?, &expected)?;
        let mut claims = Claims::new(verified, &provider.settings);
        if claims.are_incomplete()
            && let Some(more) = provider.userinfo(&tokens).await?
        {
            claims.add(more)?;
        }
        Ok(self.engine.sign_in_vouched_for(claims.actor()?).await?)
    }

    /// The request's `Host` is believed only on loopback, since it decides where the code is sent.
    async fn provider(&self, visit: &Visit) -> Result<Provider, SsoFault> {
        let site = public_url(&self.engine).map_err(SsoFault::Setup)?;
        let site = site.or(visit.loopback_site.clone());
        let site =
            site.ok_or_else(|| SsoFault::Setup("set `server.url` in interlock.yaml".to_owned()))?;
        let redirect_uri = format!("{}{CALLBACK}", site.origin().ascii_serialization());
        Provider::new(&self.engine, &self.discovery, redirect_uri).await
    }

    async fn refuse(&self, mut visit: Visit, back: &Local, problem: Problem) -> Outcome {
        tracing::warn!("a single sign-on was refused: {problem:?}");
        // Its own address holds the code, which no link on the page may repeat.
        visit.here = back.sign_in_and_return();
        sign_in::show(&self.engine, &visit, back, Some(problem)).await
    }
}
