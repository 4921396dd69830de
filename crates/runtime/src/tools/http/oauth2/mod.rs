//! A backend's access token: fetched once however many calls wait, and renewed before it expires.

mod grant;
mod refresh;
mod vault;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use interlock_core::Time;
use interlock_dag::Reply;
use reqwest::header::{HeaderName, HeaderValue};
use tokio::sync::Mutex as FairMutex;

pub(super) use grant::Grant;
pub(super) use refresh::{Home, RefreshToken};
pub(crate) use vault::Vault;

use crate::Host;
use crate::cluster::Node;
use crate::host::Clock;
use crate::mutex::locked;
use crate::tools::secrets::Secrets;

/// A token is renewed this long before it expires, or halfway through a short life.
const RENEW_AHEAD: Duration = Duration::from_secs(60);
/// The longest that one `Retry-After` keeps all calls from asking for a token.
const LONGEST_QUIET: Duration = Duration::from_mins(5);

pub(super) struct Tokens {
    grant: Grant,
    /// Shared by all whose settings give the same one, since only one of them may spend it.
    refresh_token: Option<Arc<FairMutex<RefreshToken>>>,
    /// Not the host, which holds these.
    clock: Clock,
    held: Mutex<Held>,
    fetching: Arc<FairMutex<()>>,
}

#[derive(Default)]
struct Held {
    token: Option<Arc<Token>>,
    fetches: u64,
    /// Of the last fetch.
    failure: Option<Reply>,
    quiet_until: Time,
    /// The last access and refresh tokens, which a backend may still echo.
    last_issued: Vec<String>,
}

pub(super) struct Token {
    pub header: (HeaderName, HeaderValue),
    /// The grant's, this token and the one before.
    pub secrets: Secrets,
    renew_at: Time,
    expires_at: Time,
}

impl Tokens {
    pub fn new(
        grant: Grant,
        refresh_token: Option<Arc<FairMutex<RefreshToken>>>,
        host: &Host,
    ) -> Self {
        Self {
            grant,
            refresh_token,
            clock: host.clock.clone(),
            held: Mutex::default(),
            fetching: Arc::default(),
        }
    }

    /// The error is what becomes of the call.
    pub async fn get(self: &Arc<Self>, node: Option<&Arc<Node>>) -> Result<Arc<Token>, Reply> {
        loop {
            let (fetches, token, quiet_until) = {
                let held = self.held();
                (held.fetches, held.token.clone(), held.quiet_until)
            };
            let now = (self.clock)();
            let turn = match (token, self.fetching.clone().try_lock_owned()) {
                (Some(token), _) if now < token.renew_at => return Ok(token),
                (Some(token), Err(_)) if now < token.expires_at => return Ok(token),
                (_, Ok(turn)) => turn,
                (_, Err(_)) => self.fetching.clone().lock_owned().await,
            };
            if self.held().fetches == fetches && now >= quiet_until {
                // In a task of its own: a call may be given up, but a new refresh token is given once.
                let (tokens, node) = (self.clone(), node.cloned());
                let fetch = tokio::spawn(async move {
                    tokens.note(tokens.fetch(node.as_ref()).await);
                    drop(turn);
                });
                if fetch.await.is_err() {
                    let cause = "the fetch of its token was cut off".to_owned();
                    return Err(Reply::NotSent { cause });
                }
            }
            let held = self.held();
            match (&held.token, &held.failure) {
                (Some(token), None) => return Ok(token.clone()),
                (Some(token), _) if (self.clock)() < token.expires_at => {
                    return Ok(token.clone());
                }
                (_, Some(failure)) => return Err(failure.clone()),
                // Another call has had it turned down already.
                (None, None) => {}
            }
        }
    }

    /// After a 401. The calls that are told so later must not drop its successor.
    pub fn drop_token(&self, refused: &Arc<Token>) {
        self.held().token.take_if(|held| Arc::ptr_eq(held, refused));
    }

    /// Returns once no fetch is under way.
    pub async fn idle(&self) {
        drop(self.fetching.lock().await);
    }

    async fn fetch(&self, node: Option<&Arc<Node>>) -> Result<(Token, Vec<String>), Reply> {
        let asked_at = (self.clock)();
        let (issued, spent) = match &self.refresh_token {
            None => (self.grant.ask(None, &self.clock).await?, None),
            Some(kept) => {
                let mut kept = kept.lock().await;
                let (current, _turn) = kept
                    .current(node)
                    .await
                    .map_err(|cause| Reply::Unsendable { cause })?;
                let issued = self.grant.ask(Some(&current), &self.clock).await?;
                kept.keep(node, issued.refresh_token().unwrap_or(&current))
                    .await;
                (issued, Some(current))
            }
        };
        let useless = || (self.grant).lasting("gave no `access_token` in JSON; check `token_url`");
        let text = issued.access_token().ok_or_else(useless)?;
        let header = self.grant.header_for(text).ok_or_else(useless)?;
        let texts = [text].into_iter().chain(issued.refresh_token());
        let texts = Vec::from_iter(texts.map(str::to_owned));
        let lifetime = issued.lifetime().unwrap_or(Duration::MAX);
        let secrets = self.grant.secrets.clone().and_tokens(&spent);
        let token = Token {
            header,
            secrets: secrets.and_tokens(texts.iter().chain(&self.held().last_issued)),
            renew_at: asked_at + (lifetime - RENEW_AHEAD.min(lifetime / 2)),
            expires_at: asked_at + lifetime,
        };
        Ok((token, texts))
    }

    fn note(&self, fetched: Result<(Token, Vec<String>), Reply>) {
        let mut held = self.held();
        held.fetches += 1;
        let asked = fetched.as_ref().err().and_then(Reply::retry_at);
        held.quiet_until = (asked.unwrap_or_default()).min((self.clock)() + LONGEST_QUIET);
        match fetched {
            Ok((token, texts)) => {
                (held.token, held.failure, held.last_issued) = (Some(Arc::new(token)), None, texts);
            }
            Err(failure) => held.failure = Some(failure),
        }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        locked(&self.held)
    }
}
