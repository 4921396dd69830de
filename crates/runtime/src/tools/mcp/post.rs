//! Streamable HTTP: each message is posted once, and a stream that breaks is not resumed.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use interlock_dag::{Body, Reply};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use rmcp::model::RequestId;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use tokio::sync::mpsc::Sender;

use super::errand::Errand;
use super::wire::{Incoming, MAX_MESSAGE_BYTES, Outgoing};
use crate::http;
use crate::tools::http::Backend;

pub(super) struct Poster {
    backend: Arc<Backend>,
    inbox: Sender<Incoming>,
    /// For a message that is no call.
    patience: Duration,
    /// Both are from the response to `initialize`.
    session: OnceLock<Option<HeaderValue>>,
    version: OnceLock<Option<String>>,
}

impl Poster {
    pub fn new(backend: Arc<Backend>, inbox: Sender<Incoming>, patience: Duration) -> Self {
        Self {
            backend,
            inbox,
            patience,
            session: OnceLock::new(),
            version: OnceLock::new(),
        }
    }

    pub async fn send(&self, message: Outgoing) -> Result<(), Reply> {
        let errand = message.leave()?;
        let request = self.request(Method::POST, errand.as_deref())?;
        let response = request.body(message.text).send().await;
        let response = response.map_err(|error| self.backend.failure(error))?;
        if !response.status().is_success() {
            return Err(refusal(&response, errand.as_deref()));
        }
        let Some(id) = message.id else {
            return Ok(());
        };
        (self.session).get_or_init(|| response.headers().get(HEADER_SESSION_ID).cloned());
        let heard = self.hear(response, &id).await;
        heard.map_err(|cause| Reply::Lost { cause })
    }

    pub async fn end_session(&self) {
        if let Some(Some(_)) = self.session.get()
            && let Ok(request) = self.request(Method::DELETE, None)
        {
            drop(request.send().await);
        }
    }

    fn request(&self, method: Method, errand: Option<&Errand>) -> Result<RequestBuilder, Reply> {
        let timeout = errand.map_or(self.patience, Errand::timeout);
        let is_repeatable = !errand.is_some_and(Errand::is_write);
        let request = self.backend.request(method, "", timeout, is_repeatable);
        let mut request = request
            .map_err(|cause| Reply::Unsendable { cause })?
            .header(
                ACCEPT,
                format!("{JSON_MIME_TYPE}, {EVENT_STREAM_MIME_TYPE}"),
            )
            .header(CONTENT_TYPE, JSON_MIME_TYPE);
        if let Some(Some(session)) = self.session.get() {
            request = request.header(HEADER_SESSION_ID, session);
        }
        if let Some(Some(version)) = self.version.get() {
            request = request.header(HEADER_MCP_PROTOCOL_VERSION, version);
        }
        Ok(request.headers(self.backend.headers().clone()))
    }

    /// Reads until the response to this request has come.
    async fn hear(&self, mut response: Response, id: &RequestId) -> Result<(), String> {
        const TOO_LARGE: &str = "its server sent a message past the limit of 4 MiB";
        let describe = |error| self.backend.describe(error);
        let kind = response.headers().get(CONTENT_TYPE);
        if kind.is_some_and(|kind| {
            kind.as_bytes()
                .starts_with(EVENT_STREAM_MIME_TYPE.as_bytes())
        }) {
            let mut events = Events::default();
            while let Some(chunk) = response.chunk().await.map_err(describe)? {
                for data in events.read(&chunk).ok_or(TOO_LARGE)? {
                    if self.pass_on(&data, id).await {
                        return Ok(());
                    }
                }
            }
        } else {
            let bytes = http::bytes_of(&mut response, MAX_MESSAGE_BYTES).await;
            if (self.pass_on(&bytes.map_err(describe)?.ok_or(TOO_LARGE)?, id)).await {
                return Ok(());
            }
        }
        Err("its server's response ended without an answer".to_owned())
    }

    /// Says whether it was the response. One to another request has no place here.
    async fn pass_on(&self, bytes: &[u8], id: &RequestId) -> bool {
        let message = Incoming::read(bytes);
        let Some(message) = message.filter(|it| it.answers.as_ref().is_none_or(|it| it == id))
        else {
            return false;
        };
        let is_response = message.answers.is_some();
        if is_response {
            self.version.get_or_init(|| agreed_version(bytes));
        }
        // Before the handshake is done nobody reads, and waiting for room would never end.
        let passed = match is_response || self.version.get().is_some() {
            true => self.inbox.send(message).await.is_ok(),
            false => true,
        };
        passed && is_response
    }
}

fn agreed_version(response: &[u8]) -> Option<String> {
    let response: serde_json::Value = serde_json::from_slice(response).ok()?;
    Some(response["result"]["protocolVersion"].as_str()?.to_owned())
}

/// A status is the server's word and not the tool's, so none is a "no" for the customer. A 404 says
/// that the session is gone, but not that it was gone before the call ran.
fn refusal(response: &Response, errand: Option<&Errand>) -> Reply {
    let status = response.status().as_u16();
    let cause = format!("its server answered {status}");
    match (status, errand) {
        (429, Some(errand)) => Reply::Answered {
            status,
            body: Body::Empty,
            retry_at: http::retry_at(response, errand.clock().now()),
        },
        (401 | 403 | 405 | 406 | 413 | 415, _) => Reply::Unsendable {
            cause: format!("{cause}; check its `url` and `headers`"),
        },
        _ => Reply::Lost { cause },
    }
}

/// The `data` of server-sent events.
#[derive(Default)]
struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    follows_return: bool,
}

impl Events {
    /// The events that this chunk completes, or `None` past the limit.
    fn read(&mut self, chunk: &[u8]) -> Option<Vec<Vec<u8>>> {
        let mut complete = Vec::new();
        for &byte in chunk {
            match byte {
                b'\n' if self.follows_return => {}
                b'\n' | b'\r' if self.line.is_empty() => {
                    complete.push(std::mem::take(&mut self.data));
                }
                b'\n' | b'\r' => {
                    if let Some(data) = self.line.strip_prefix(b"data:") {
                        self.data.extend(data.iter().chain(b"\n"));
                    }
                    self.line.clear();
                }
                _ if self.line.len() + self.data.len() >= MAX_MESSAGE_BYTES => return None,
                _ => self.line.push(byte),
            }
            self.follows_return = byte == b'\r';
        }
        Some(complete)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_however_lines_end_and_chunks_fall() {
        for end in ["\n", "\r\n", "\r"] {
            let stream =
                "id: 1\n: note\ndata: [1,\ndata:2]\n\ndata: 3\n\ndata: cut".replace('\n', end);
            for size in 1..=stream.len() {
                let mut events = Events::default();
                let chunks = stream.as_bytes().chunks(size);
                let read = Vec::from_iter(chunks.flat_map(|chunk| events.read(chunk).unwrap()));
                assert_eq!(read, [&b" [1,\n2]\n"[..], b" 3\n"]);
            }
        }
    }
}
