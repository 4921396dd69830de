//! Calling tools over HTTP: one attempt, with no redirect, proxy or retry of the client's own.

mod backend;
mod reply;
mod target;

use std::collections::BTreeMap;

use interlock_dag::{Reply, Request};
use interlock_spec::{Encoding, Http, Method, Settings};
use reqwest::header::{CONTENT_TYPE, HeaderValue};

pub(super) use backend::{Backend, MAX_OPEN_READS};
use target::Target;

use crate::host::RunClock;
use crate::{Error, Host};

const FORM: HeaderValue = HeaderValue::from_static("application/x-www-form-urlencoded");

pub(crate) struct Backends {
    /// One that cannot be used is an error only for a run that needs it.
    by_name: BTreeMap<String, Result<Backend, String>>,
}

impl Backends {
    pub fn new(settings: &Settings, host: &Host) -> Self {
        let backends = settings
            .backends
            .iter()
            .map(|(name, backend)| (name.clone(), Backend::resolve(backend, host)));
        Self {
            by_name: backends.collect(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = (String, String)> {
        let backends = self.by_name.iter();
        backends.filter_map(|(name, backend)| Some((name.clone(), backend.as_ref().ok()?.place())))
    }

    pub fn problems(&self) -> impl Iterator<Item = Error> {
        self.by_name.keys().filter_map(|name| self.get(name).err())
    }

    pub fn check(&self, name: &str) -> Result<(), Error> {
        self.get(name).map(drop)
    }

    fn get(&self, name: &str) -> Result<&Backend, Error> {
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

    pub async fn send(&self, http: &Http, request: &Request, clock: &RunClock) -> Reply {
        let (backend, prepared) = match self.prepare(http, request) {
            Ok(prepared) => prepared,
            Err(cause) => return Reply::Unsendable { cause },
        };
        let _turn = match request.write {
            Some(_) => None,
            None => backend.reads.acquire().await.ok(),
        };
        if let Some(late) = super::too_late(request, clock) {
            return late;
        }
        match prepared.send().await {
            Ok(response) => reply::read(response, request, backend, clock).await,
            Err(error) => backend.failure(error),
        }
    }

    fn prepare(
        &self,
        http: &Http,
        request: &Request,
    ) -> Result<(&Backend, reqwest::RequestBuilder), String> {
        let tool = &request.tool;
        let backend = self.get(&http.backend).map_err(|error| error.to_string())?;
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
        Ok((backend, prepared.headers(headers)))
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
