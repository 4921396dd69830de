//! A backend with its environment read, and the clients that reach it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Mutex;
use std::time::Duration;

use interlock_dag::Reply;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Url};
use tokio::sync::Semaphore;

use crate::mutex::locked;
use crate::tools::secrets::Secrets;
use crate::{Host, http};

const MAX_CONNECT_TIME: Duration = Duration::from_secs(5);
/// A slow backend must not take all the sockets. Writes never queue: they have a time to be sent by.
pub(in crate::tools) const MAX_OPEN_READS: usize = 256;

pub(in crate::tools) struct Backend {
    url: Url,
    headers: HeaderMap,
    pub secrets: Secrets,
    pub reads: Semaphore,
    clients: Mutex<HashMap<Connecting, Client>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Connecting {
    pooled: bool,
    within: Duration,
}

impl Backend {
    pub fn resolve(settings: &interlock_spec::Backend, host: &Host) -> Result<Self, String> {
        let (mut url_secrets, mut header_secrets, mut headers) =
            (Vec::new(), Vec::new(), HeaderMap::new());
        let url = Url::parse(&host.fill_noting(&settings.url, &mut url_secrets)?).ok();
        let url = url.filter(|url| {
            matches!(url.scheme(), "http" | "https")
                && url.query().is_none()
                && url.fragment().is_none()
        });
        let url =
            url.ok_or("its url must begin with http:// or https://, and have no `?` or `#`")?;
        for (name, text) in &settings.headers {
            let bad = || format!("its header {name} has a character that HTTP does not allow");
            let mut value = HeaderValue::try_from(host.fill_noting(text, &mut header_secrets)?)
                .map_err(|_| bad())?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(name).map_err(|_| bad())?, value);
        }
        let secrets = Secrets::new(&url, &url_secrets, &header_secrets);
        Ok(Self {
            url,
            headers,
            secrets,
            reads: Semaphore::new(MAX_OPEN_READS),
            clients: Mutex::default(),
        })
    }

    /// Its address without credentials, which may be rotated while a write is unsettled.
    pub fn place(&self) -> String {
        format!(
            "{}{}",
            self.url.origin().ascii_serialization(),
            self.url.path().trim_end_matches('/')
        )
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    pub fn request(
        &self,
        method: Method,
        path_and_query: &str,
        timeout: Duration,
        repeatable: bool,
    ) -> Result<RequestBuilder, String> {
        let connecting = Connecting {
            // On a pooled connection that the server had just closed, a write that cannot be
            // repeated would fall in doubt for nothing.
            pooled: repeatable,
            // This must run out before the timeout does, to show that nothing was sent.
            within: MAX_CONNECT_TIME.min(timeout * 3 / 4),
        };
        let mut clients = locked(&self.clients);
        let client = match clients.entry(connecting) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.client(connecting)?),
        };
        let url = match (self.url.as_str(), path_and_query) {
            (url, "") => url.to_owned(),
            (url, more) => format!("{}{more}", url.trim_end_matches('/')),
        };
        Ok(client.request(method, url).timeout(timeout))
    }

    fn client(&self, connecting: Connecting) -> Result<Client, String> {
        let mut builder = http::client_for(&self.url).connect_timeout(connecting.within);
        if !connecting.pooled {
            builder = builder.pool_max_idle_per_host(0);
        }
        builder.build().map_err(|error| self.describe(error))
    }

    /// What it means that a request got no response.
    pub fn failure(&self, error: reqwest::Error) -> Reply {
        let (is_malformed, is_unsent) = (error.is_builder(), error.is_connect());
        let cause = self.describe(error);
        match (is_malformed, is_unsent) {
            (true, _) => Reply::Unsendable { cause },
            (_, true) => Reply::NotSent { cause },
            _ => Reply::Lost { cause },
        }
    }

    /// The error's root cause, with nothing of the address.
    pub fn describe(&self, error: reqwest::Error) -> String {
        self.secrets
            .hide_in_text(&http::root_cause(error, &self.url))
    }
}
