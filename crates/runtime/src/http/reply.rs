//! Reading a response within its limits, and keeping secrets that it echoes out of the journal.

use std::time::Duration;

use chrono::DateTime;
use interlock_core::{MAX_INPUT_BYTES, Time, Value};
use interlock_dag::{Body, Reply};
use interlock_spec::Tool;
use reqwest::Response;
use reqwest::header::RETRY_AFTER;

use super::backend::{Backend, EnvValue, HIDDEN};
use crate::host::RunClock;

/// Enough of an error's body for an operator to see what the backend objected to.
const MAX_EXCERPT_CHARS: usize = 500;
/// A shorter value is no credential, and would be found in honest data by chance.
const MIN_SECRET_BYTES: usize = 8;

pub(super) async fn read(
    mut response: Response,
    tool: &Tool,
    backend: &Backend,
    clock: &RunClock,
) -> Reply {
    let retry_after = response
        .headers()
        .get(RETRY_AFTER)
        .and_then(|value| value.to_str().ok());
    let retry_at = retry_after.and_then(|text| retry_time(text, clock.now()));
    let status = response.status();
    let body = match bytes_of(&mut response).await {
        // Half a reply can be asked for again. But a write's 2xx must never be forgotten.
        Err(error) if status.is_success() && tool.write_rules().is_none() => {
            return Reply::Lost {
                cause: backend.describe(error),
            };
        }
        Err(error) => Body::Unreadable {
            cause: backend.describe(error),
        },
        Ok(None) => Body::Unreadable {
            cause: "it is larger than the limit of 1 MiB".to_owned(),
        },
        Ok(Some(bytes)) if bytes.trim_ascii().is_empty() => Body::Empty,
        Ok(Some(bytes)) if status.is_success() => result(&bytes, tool, backend),
        Ok(Some(bytes)) => excerpt(&bytes, backend),
    };
    Reply::Answered {
        status: status.as_u16(),
        body,
        retry_at,
    }
}

/// `None` past the limit.
async fn bytes_of(response: &mut Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MAX_INPUT_BYTES {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}

fn retry_time(text: &str, now: Time) -> Option<Time> {
    match text.trim().parse() {
        Ok(seconds) => Some(now + Duration::from_secs(seconds)),
        Err(_) => DateTime::parse_from_rfc2822(text)
            .ok()
            .map(|date| Time::from_millis(date.timestamp_millis())),
    }
}

/// A declared field is never altered, since rules and writes rest on it: such a reply is refused.
fn result(bytes: &[u8], tool: &Tool, backend: &Backend) -> Body {
    let mut value = match Value::parse(bytes) {
        Ok(value) => value,
        Err(error) => {
            return Body::Unreadable {
                cause: backend.hide_all(&error.to_string()),
            };
        }
    };
    for EnvValue {
        variable,
        value: secret,
    } in backend
        .header_secrets
        .iter()
        .filter(|secret| secret.value.len() >= MIN_SECRET_BYTES)
    {
        let hidden = hide(&value, &|text| text.replace(secret, HIDDEN));
        let mut declared = tool.output.iter().flat_map(|output| output.names());
        if let Some(field) = declared.find(|field| value.get(field) != hidden.get(field)) {
            let mend = "if that is no secret, write it in interlock.yaml itself";
            return Body::Unreadable {
                cause: format!(
                    "`{field}` repeats the value of env.{variable}, which is never journaled; {mend}"
                ),
            };
        }
        value = hidden;
    }
    Body::Json(value)
}

fn excerpt(bytes: &[u8], backend: &Backend) -> Body {
    // Parsed first, since JSON's escapes could disguise a secret.
    let value =
        Value::parse(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).as_ref().into());
    let value = hide(&value, &|text| backend.hide_all(text));
    let text = value.to_text();
    match text.char_indices().nth(MAX_EXCERPT_CHARS) {
        Some((end, _)) => Body::Json(format!("{}…", &text[..end]).into()),
        None => Body::Json(value),
    }
}

fn hide(value: &Value, rewrite: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::Text(text) => rewrite(text).into(),
        Value::List(items) => Value::list(items.iter().map(|item| hide(item, rewrite))),
        Value::Map(entries) => Value::map(
            entries
                .iter()
                .map(|(key, item)| (rewrite(key), hide(item, rewrite))),
        ),
        Value::Number(_) | Value::WideNumber(_) if rewrite(&value.to_string()).contains(HIDDEN) => {
            HIDDEN.into()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::WideNumber(_) => value.clone(),
    }
}
