//! One request, once the guard has let it by.

use std::str::FromStr;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use interlock_core::Time;
use interlock_runtime::{Desk, Scope};
use interlock_spec::Language;
use url::Url;

use super::Problem;
use super::address::Local;
use super::cookies::{Jar, Kept};
use super::params::Params;
use super::words::Note;

pub type Outcome = Result<Response, Problem>;

#[derive(Clone)]
pub struct Visit {
    pub language: Language,
    pub now: Time,
    /// The page that was asked for, or whose form was posted.
    pub here: Local,
    /// The console's address, where the browser has come straight to it over loopback.
    pub loopback_site: Option<Url>,
    pub query: Params,
    pub form: Params,
    /// Every form must bring it back.
    pub form_token: String,
    pub jar: Jar,
    pub signed_in: Option<Desk>,
}

impl Visit {
    pub fn desk(&self) -> Result<&Desk, Problem> {
        self.signed_in.as_ref().ok_or(Problem::SignedOut)
    }

    /// For leaving out buttons that could only be refused. The desk does the refusing.
    pub fn operates(&self) -> bool {
        (self.signed_in.iter()).any(|desk| desk.principal().has(Scope::Operate))
    }

    pub fn watches_conversations(&self) -> bool {
        (self.signed_in.iter()).any(|desk| desk.principal().watches_conversations())
    }

    pub fn is(&self, name: &str) -> bool {
        (self.signed_in.iter()).any(|desk| desk.principal().actor.is(name))
    }

    /// The note goes by cookie, so that no link can make a page say that something was done.
    pub fn go_with_note(&self, to: &Local, note: Note) -> Response {
        let mut response = go(to);
        self.jar.set(&mut response, Kept::Note, note.into());
        response
    }
}

pub fn go(to: &Local) -> Response {
    Redirect::to(to.as_str()).into_response()
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        parts.extensions.remove().ok_or(Problem::NoSuchPage)
    }
}

/// The run, approval or conversation that the address names.
pub struct Id<T>(pub T);

impl<S: Send + Sync, T: FromStr> FromRequestParts<S> for Id<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let text = Path::<String>::from_request_parts(parts, state).await;
        let id = text.ok().and_then(|text| text.parse().ok());
        id.map(Self).ok_or(Problem::NoSuchPage)
    }
}
