//! Asking the chat model. Each provider's file has its wire format, and the loop is not here.

mod anthropic;
mod by_schema;
mod openai;

use std::time::Duration;

use interlock_core::{MAX_INPUT_BYTES, Value};
use interlock_skills::{ModelReply, ModelRequest};
use interlock_spec::{Model, ModelKind};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode, Url};

use crate::tools::secrets::Secrets;
use crate::{Host, http};

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

pub(crate) struct ChatModel {
    client: Client,
    url: Url,
    name: String,
    max_tokens: u32,
    format: &'static dyn Format,
    /// What came from the environment, which a provider may echo in an error.
    secrets: Secrets,
    host: Host,
}

trait Format: Sync {
    fn path(&self) -> &'static [&'static str];
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;
    fn body(&self, request: &ModelRequest, model: &str, max_tokens: u32) -> Value;
    /// `None` if it is not in this format.
    fn reply(&self, body: &Value) -> Option<ModelReply>;
}

enum Fault {
    /// With the pause that the provider asks for.
    Passing(String, Option<Duration>),
    Lasting(String),
}

impl ChatModel {
    pub fn new(model: &Model, host: &Host) -> Result<Self, String> {
        Self::resolve(model, host).map_err(|problem| format!("`model` cannot be used: {problem}"))
    }

    fn resolve(model: &Model, host: &Host) -> Result<Self, String> {
        let format: &dyn Format = match model.kind {
            ModelKind::Anthropic => &anthropic::Messages,
            ModelKind::OpenAi if model.calls_by_schema => &by_schema::BySchema,
            ModelKind::OpenAi => &openai::Completions,
        };
        let mut read = Vec::new();
        let url = host.fill_noting(&model.url, &mut read)?.parse().ok();
        let mut url = url
            .filter(|url: &Url| ["http", "https"].contains(&url.scheme()))
            .ok_or("its `url` must begin with https:// or http://")?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(format.path());
        }
        let key = model.key.as_ref().map(|key| host.fill(key)).transpose()?;
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in format.headers(key.as_deref()) {
            let value = HeaderValue::try_from(value);
            let mut value = value.map_err(|_| "its `key` has a control character")?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let client = http::client_for(&url).default_headers(headers);
        let client = client.timeout(model.timeout).build();
        Ok(Self {
            client: client.map_err(|error| http::root_cause(error, &url))?,
            name: host.fill_noting(&model.name, &mut read)?,
            max_tokens: model.max_tokens,
            secrets: Secrets::new(&url, &read, &[]).and_tokens(&key),
            host: host.clone(),
            format,
            url,
        })
    }

    /// Asking again changes nothing, so what may pass is tried again.
    pub async fn ask(&self, request: &ModelRequest) -> Result<ModelReply, String> {
        let body = self.format.body(request, &self.name, self.max_tokens);
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.attempt(body.to_string()).await {
                Ok(reply) => return Ok(reply),
                Err(Fault::Passing(_, asked))
                    if attempts < ATTEMPTS && asked.is_none_or(|it| it <= LONGEST_PAUSE) =>
                {
                    tokio::time::sleep(asked.unwrap_or(FIRST_PAUSE * attempts)).await;
                }
                Err(Fault::Passing(cause, _) | Fault::Lasting(cause)) => {
                    return Err(format!("the model {cause}"));
                }
            }
        }
    }

    async fn attempt(&self, body: String) -> Result<ModelReply, Fault> {
        let lost = |error| {
            let cause = http::root_cause(error, &self.url);
            Fault::Passing(format!("gave no reply: {cause}"), None)
        };
        let request = self.client.post(self.url.clone()).body(body);
        let mut response = request.send().await.map_err(lost)?;
        let (status, now) = (response.status(), (self.host.clock)());
        let pause = http::retry_at(&response, now).map(|at| at.since(now));
        let bytes = http::bytes_of(&mut response, MAX_INPUT_BYTES).await;
        let bytes = bytes.map_err(lost)?;
        let bytes = bytes.ok_or_else(|| Fault::Lasting("answered more than 1 MiB".to_owned()))?;
        let body = Value::parse(&bytes).unwrap_or_default();
        let reply = self.format.reply(&body).filter(|_| status.is_success());
        reply.ok_or_else(|| {
            let cause = format!(
                "answered {}{}",
                status.as_u16(),
                self.explanation(&body, status)
            );
            match status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
                true => Fault::Passing(cause, pause),
                false => Fault::Lasting(cause),
            }
        })
    }

    fn explanation(&self, body: &Value, status: StatusCode) -> String {
        let message = body.get("error").and_then(|it| it.get("message")?.as_str());
        match (status.as_u16(), message) {
            // Its own words would quote a part of the key.
            (401 | 403, _) => "; check `model.key`".to_owned(),
            (_, Some(message)) => format!(": {:.300}", self.secrets.hide_in_text(message)),
            (_, None) => {
                ", which is no reply of this `model.kind`; check it and `model.url`".to_owned()
            }
        }
    }
}

/// The count under this key of a reply's `usage`, or 0.
fn tokens(body: &Value, key: &str) -> u64 {
    let count = body.get("usage").and_then(|it| it.get(key)?.as_number());
    count.and_then(|it| it.try_into().ok()).unwrap_or_default()
}

fn text_at<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    value.get(key)?.as_str()
}
