//! Every cookie that the console sets.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use cookie::{Cookie, SameSite};
use interlock_runtime::SIGN_IN_LASTS;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kept {
    Session,
    /// What the sign-in form's token is made from, while there is no session.
    Visit,
    /// A single sign-on that is under way.
    Attempt,
    Language,
    /// What the next page says of the form that led to it.
    Note,
}

impl Kept {
    fn lasts(self) -> Duration {
        match self {
            Self::Session => SIGN_IN_LASTS,
            Self::Visit | Self::Language => Duration::from_hours(365 * 24),
            Self::Attempt => Duration::from_mins(15),
            Self::Note => Duration::from_mins(1),
        }
    }
}

/// What a browser sent, and the terms on which it is given more.
#[derive(Clone)]
pub struct Jar {
    sent: BTreeMap<String, String>,
    is_secure: bool,
}

impl Jar {
    pub fn new(headers: &HeaderMap, is_secure: bool) -> Self {
        // Another program on this host may have set a cookie that is not ASCII.
        let lines = headers.get_all(COOKIE).iter();
        let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()));
        let cookies = lines.flat_map(Cookie::split_parse).flatten();
        let pair = |cookie: Cookie| (cookie.name().to_owned(), cookie.value().to_owned());
        Self {
            sent: cookies.map(pair).collect(),
            is_secure,
        }
    }

    pub fn get(&self, kept: Kept) -> Option<&str> {
        let value = self.sent.get(&self.name(kept));
        value.map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn set(&self, response: &mut Response, kept: Kept, value: &str) {
        self.send(response, kept, value, kept.lasts());
    }

    pub fn clear(&self, response: &mut Response, kept: Kept) {
        self.send(response, kept, "", Duration::ZERO);
    }

    /// `Lax`, since people come by links in a chat and back from their provider.
    fn send(&self, response: &mut Response, kept: Kept, value: &str, lasts: Duration) {
        let cookie = Cookie::build((self.name(kept), value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_secure)
            .max_age(lasts.try_into().unwrap_or_default());
        if let Ok(line) = HeaderValue::try_from(cookie.to_string()) {
            response.headers_mut().append(SET_COOKIE, line);
        }
    }

    /// The prefix keeps a neighbouring domain from setting them.
    fn name(&self, kept: Kept) -> String {
        let prefix = if self.is_secure { "__Host-" } else { "" };
        format!("{prefix}interlock_{kept}")
    }
}
