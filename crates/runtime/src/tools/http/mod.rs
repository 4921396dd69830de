//! Calling tools over HTTP: one attempt, with no redirect, proxy or retry of the client's own.

mod backend;
mod gate;
mod oauth2;
mod pace;
mod reply;
mod target;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_dag::{Reply, Request, refuses_token};
use interlock_spec::{Encoding, Http, Method, Settings};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

pub(super) use backend::{Backend, MAX_OPEN_READS};
use gate::Gate;
pub(crate) use gate::{Gates, KeptGates, Pass, REFRESH_TOKENS, Visits};
use oauth2::Token;
pub(crate) use oauth2::Vault;
use target::Target;

use crate::host::RunClock;
use crate::{Error, Host};

const FORM: HeaderValue = HeaderValue::from_static("application/x-www-form-urlencoded");

pub(crate) struct Backends {
    /// One that cannot be used is an error only for a run that needs it.
    by_name: BTreeMap<String, Result<Gated, String>>,
}

type Gated = (Backend, Gate);

/// Where a call stands among those that wait for its backend.
#[derive(Default)]
pub(crate) struct Access {
    pub visits: Visits,
    pub pass: Option<Pass>,
}

struct TokenRefused(Reply, Arc<Token>);

impl Backends {
    pub fn new(settings: &Settings, host: &Host, gates: &Gates) -> Self {
        let resolve = |name, it| Ok((Backend::resolve(it, host)?, gates.of(name, it, host)?));
        let backends = settings.backends.iter();
        let backends = backends.map(|(name, it)| (name.clone(), resolve(name, it)));
        Self {
            by_name: backends.collect(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = (String, String)> {
        let backends = self.by_name.iter();
        backends
            .filter_map(|(name, backend)| Some((name.clone(), backend.as_ref().ok()?.0.place())))
    }

    pub fn put_in_force(&self) {
        let usable = self.by_name.values().flatten();
        usable.for_each(|(_, gate)| gate.put_in_force());
    }

    pub fn problems(&self) -> impl Iterator<Item = Error> {
        self.by_name.keys().filter_map(|name| self.get(name).err())
    }

    pub fn check(&self, name: &str) -> Result<(), Error> {
        self.get(name).map(drop)
    }

    fn get(&self, name: &str) -> Result<&Gated, Error> {
        let problem = match self.by_name.get(name) {
            Some(Ok(backend)) => return Ok(backend),
            Some(Err(problem)) => problem.clone(),
            None => "interlock.yaml no longer has it".to_owned(),
        };
        Err(Error::Backend {
            backend: name.to_owned(),
            problem,
        })
    }

    /// For a write, ahead of its intent. A backend that cannot be used says so when it is sent.
    pub async fn pass(&self, backend: &str, visits: &Visits) -> Pass {
        match self.get(backend) {
            Ok((_, gate)) => gate.pass(visits).await,
            Err(_) => Pass::default(),
        }
    }

    pub fn takes(&self, backend: &str, pass: &Pass) -> bool {
        (self.get(backend).ok()).is_none_or(|(_, gate)| gate.takes(pass))
    }

    /// After a 401 a write must be journaled anew, so the executor sees to its second try.
    pub async fn send(
        &self,
        http: &Http,
        request: &Request,
        clock: &RunClock,
        access: Access,
    ) -> Reply {
        let Access { visits, pass } = access;
        let (reply, token) = match self.attempt(http, request, clock, &visits, pass).await {
            Ok(reply) => return reply,
            Err(TokenRefused(reply, token)) => (reply, token),
        };
        if let Ok((_, gate)) = self.get(&http.backend) {
            gate.drop_token(&token);
        }
        if request.write.is_some() {
            return reply;
        }
        // A new token that is refused too is kept: the fault is hardly in it.
        let again = self.attempt(http, request, clock, &visits, None).await;
        again.unwrap_or_else(|TokenRefused(reply, _)| reply)
    }

    async fn attempt(
        &self,
        http: &Http,
        request: &Request,
        clock: &RunClock,
        visits: &Visits,
        pass: Option<Pass>,
    ) -> Result<Reply, TokenRefused> {
        let ((backend, gate), mut prepared) = match self.prepare(http, request) {
            Ok(prepared) => prepared,
            Err(cause) => return Ok(Reply::Unsendable { cause }),
        };
        let pass = match (pass.filter(|pass| gate.takes(pass)), &request.write) {
            (Some(pass), _) => pass,
            (None, None) => gate.pass(visits).await,
            (None, Some(terms)) => {
                match tokio::time::timeout(clock.until(terms.send_by), gate.pass(visits)).await {
                    Ok(pass) => pass,
                    Err(_) => return Ok(super::missed_its_time()),
                }
            }
        };
        let _socket = match request.write {
            Some(_) => None,
            None => backend.reads.acquire().await.ok(),
        };
        let token = match pass.leave().await {
            Ok(token) => token,
            Err(unsent) => return Ok(unsent),
        };
        let mut secrets = Cow::Borrowed(&backend.secrets);
        if let Some(token) = &token {
            let key_header = request
                .tool
                .idempotency()
                .and_then(|it| it.header.as_deref());
            if key_header.is_some_and(|it| token.header.0 == it) {
                let cause = "its key and the token of `oauth2` go in the same header".to_owned();
                return Ok(Reply::Unsendable { cause });
            }
            prepared = prepared.headers(HeaderMap::from_iter([token.header.clone()]));
            secrets = Cow::Owned(backend.secrets.and(&token.secrets));
        }
        if let Some(late) = super::too_late(request, clock) {
            return Ok(late);
        }
        let reply = match prepared.send().await {
            Ok(response) => reply::read(response, request, backend, &secrets, clock).await,
            Err(error) => backend.failure(error),
        };
        if let Some(token) = token.filter(|_| refuses_token(&request.tool, &request.args, &reply)) {
            return Err(TokenRefused(reply, token));
        }
        Ok(reply)
    }

    fn prepare(
        &self,
        http: &Http,
        request: &Request,
    ) -> Result<(&Gated, reqwest::RequestBuilder), String> {
        let tool = &request.tool;
        let gated @ (backend, _) = self.get(&http.backend).map_err(|error| error.to_string())?;
        let Target {
            path_and_query,
            body,
        } = Target::of(http, request)?;
        let idempotency = tool.idempotency();
        let repeatable = request.write.is_none() || idempotency.is_some();
        let mut prepared = backend.request(
            method(http.method),
            &path_and_query,
            tool.timeout,
            repeatable,
        )?;
        let key_header = idempotency.and_then(|idempotency| idempotency.header.as_deref());
        if let Some((header, terms)) = key_header.zip(request.write.as_ref()) {
            prepared = prepared.header(header, &terms.key);
        }
        if let Some(traceparent) = &request.traceparent {
            prepared = prepared.header("traceparent", traceparent);
        }
        if let Some(body) = body {
            prepared = prepared.header(CONTENT_TYPE, "application/json").body(body);
        }
        // These replace what was set above, but for the key: a fixed one would make all writes one.
        let mut headers = backend.headers().clone();
        key_header.map(|header| headers.remove(header));
        if http.encoding == Encoding::Form && http.method.has_body() {
            headers.insert(CONTENT_TYPE, FORM);
        }
        Ok((gated, prepared.headers(headers)))
    }
}

fn method(method: Method) -> reqwest::Method {
    match method {
        Method::Get => reqwest::Method::GET,
        Method::Post => reqwest::Method::POST,
        Method::Put => reqwest::Method::PUT,
        Method::Patch => reqwest::Method::PATCH,
        Method::Delete => reqwest::Method::DELETE,
    }
}
