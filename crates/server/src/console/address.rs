//! The console's own addresses, and which others it will trust.

use std::fmt;

use interlock_core::{ApprovalId, ConversationId, RunId};
use interlock_runtime::Engine;
use interlock_spec::filled::is_loopback;
use url::{Url, form_urlencoded};

/// It is kept in a cookie during single sign-on.
const MAX_LOCAL_BYTES: usize = 2_000;

/// An address within the console, and so one that is safe to send a browser to.
#[derive(Clone, Debug, PartialEq)]
pub struct Local(String);

impl Local {
    /// The inbox, for anything that a browser could read as another site's.
    pub fn or_inbox(text: &str) -> Self {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
        let is_local = text.starts_with('/')
            && !text.starts_with("//")
            && text.len() <= MAX_LOCAL_BYTES
            && text.bytes().all(is_plain);
        Self(if is_local { text } else { "/" }.to_owned())
    }

    pub fn card(id: ApprovalId) -> Self {
        Self(format!("/approvals/{id}"))
    }

    pub fn run(id: RunId) -> Self {
        Self(format!("/runs/{id}"))
    }

    pub fn batch(name: &str) -> Self {
        Self::with_query("/batch", [("name", name)])
    }

    pub fn conversation(id: ConversationId) -> Self {
        Self(format!("/conversations/{id}"))
    }

    /// Parameters that are empty are left out.
    pub fn with_query<'a>(
        path: &'static str,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let pairs = pairs.into_iter().filter(|(_, value)| !value.is_empty());
        let mut query = form_urlencoded::Serializer::new(String::new());
        Self(match query.extend_pairs(pairs).finish() {
            query if query.is_empty() => path.to_owned(),
            query => format!("{path}?{query}"),
        })
    }

    pub fn sign_in_and_return(&self) -> Self {
        Self::with_query("/sign-in", (self.0 != "/").then_some(("back", &*self.0)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `server.url`, if it is set.
pub fn public_url(engine: &Engine) -> Result<Option<Url>, String> {
    let parse = |text| {
        let url = Url::parse(&engine.host().fill(text)?);
        url.map_err(|error| format!("`server.url` is not an address: {error}"))
    };
    let in_force = engine.in_force();
    in_force
        .settings()
        .public_url
        .as_ref()
        .map(parse)
        .transpose()
}

pub fn is_plain_loopback(url: &Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}
