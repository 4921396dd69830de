//! What every request passes through, so that no page can forget it: who is there, whether a form
//! is really theirs, and the headers that keep a page to itself.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use interlock_core::{Digest, MAX_INPUT_BYTES};
use interlock_runtime::{Desk, Engine, Error, random_secret};
use url::Url;

use super::address::{Local, is_plain_loopback, public_url};
use super::cookies::{Jar, Kept};
use super::params::Params;
use super::visit::{Outcome, Visit, go};
use super::words::{self, Note};
use super::{Problem, pages};

/// The largest input, with each of its bytes spelt as three.
const MAX_FORM_BYTES: usize = 4 * MAX_INPUT_BYTES;
const MAX_STRANGERS_FORM_BYTES: usize = 16 << 10;
/// After this long a form's reply shows the run as it stands, and the page then follows it.
const PATIENCE: Duration = Duration::from_secs(3);

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub async fn add_headers(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        let header = response.headers_mut().entry(name);
        header.or_insert(HeaderValue::from_static(value));
    }
    response
}

pub async fn admit(State(engine): State<Engine>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let loopback_site = loopback_site(&engine, &head.headers);
    let jar = Jar::new(&head.headers, loopback_site.is_none());
    let known_by = jar.get(Kept::Session).or(jar.get(Kept::Visit));
    let secret = known_by.map_or_else(random_secret, str::to_owned);
    let (is_new, is_post) = (known_by.is_none(), head.method == Method::POST);
    let mut visit = Visit {
        language: words::language(
            jar.get(Kept::Language),
            header(&head.headers, "accept-language"),
        ),
        now: engine.journal().now(),
        here: page_of(&head),
        loopback_site,
        query: Params::parse(head.uri.query().unwrap_or_default().as_bytes()),
        form: Params::default(),
        form_token: Digest::of(["form", &secret]).to_string(),
        jar,
        signed_in: None,
    };
    let mut response = match serve(&engine, &mut visit, head, body, next).await {
        Ok(response) => response,
        Err(Problem::SignedOut) if is_post => {
            visit.go_with_note(&visit.here.sign_in_and_return(), Note::SignedOutMeanwhile)
        }
        Err(Problem::SignedOut) => go(&visit.here.sign_in_and_return()),
        Err(problem) => pages::problem(&visit, problem).await,
    };
    if is_new {
        visit.jar.set(&mut response, Kept::Visit, &secret);
    }
    response
}

async fn serve(
    engine: &Engine,
    visit: &mut Visit,
    mut head: Parts,
    body: Body,
    next: Next,
) -> Outcome {
    visit.signed_in = desk(engine, &visit.jar).await?;
    if head.method == Method::POST && head.extensions.get::<MatchedPath>().is_some() {
        visit.form = own_form(visit, &head.headers, body).await?;
    }
    head.extensions.insert(visit.clone());
    let mut response = next.run(Request::from_parts(head, Body::empty())).await;
    response.extensions_mut().remove().map_or(Ok(response), Err)
}

async fn desk(engine: &Engine, jar: &Jar) -> Result<Option<Desk>, Error> {
    let Some(secret) = jar.get(Kept::Session) else {
        return Ok(None);
    };
    match engine.signed_in(secret).await {
        Ok(principal) => Ok(Some(engine.desk(principal).within(PATIENCE))),
        Err(Error::NotSignedIn) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Cookies are shared between the ports of a host, so the browser's word on the origin counts too.
async fn own_form(visit: &Visit, headers: &HeaderMap, body: Body) -> Result<Params, Problem> {
    if header(headers, "sec-fetch-site").is_some_and(|site| site != "same-origin") {
        return Err(Problem::ForeignForm);
    }
    let limit = match visit.signed_in {
        Some(_) => MAX_FORM_BYTES,
        None => MAX_STRANGERS_FORM_BYTES,
    };
    let body = to_bytes(body, limit).await;
    let form = Params::parse(&body.map_err(|_| Problem::TooLarge { limit })?);
    // As digests, so that the time that this takes tells nothing of the token.
    match Digest::of([form.text("csrf")]) == Digest::of([&visit.form_token]) {
        true => Ok(form),
        false => Err(Problem::ForeignForm),
    }
}

fn page_of(head: &Parts) -> Local {
    Local::or_inbox(match head.method {
        Method::POST => head
            .uri
            .path()
            .rsplit_once('/')
            .map_or("", |(page, _)| page),
        _ => head.uri.path_and_query().map_or("", |whole| whole.as_str()),
    })
}

/// Only here may a cookie go without `Secure`. A proxy on this machine also calls from loopback.
fn loopback_site(engine: &Engine, headers: &HeaderMap) -> Option<Url> {
    let site = Url::parse(&format!("http://{}", header(headers, "host")?)).ok()?;
    let is_proxied = ["forwarded", "x-forwarded-for", "x-forwarded-proto"]
        .iter()
        .any(|name| headers.contains_key(*name));
    let is_unpublished = public_url(engine).ok()?.iter().all(is_plain_loopback);
    (is_plain_loopback(&site) && is_unpublished && !is_proxied).then_some(site)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    (headers.get(name)).map(|value| value.to_str().unwrap_or_default())
}
