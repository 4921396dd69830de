//! What a tool sent back, as the journal may keep it: within its limits, and without secrets.

use interlock_core::{JsonError, Value};
use interlock_dag::{Body, Reply, Request};

use super::secrets::Secrets;

/// Enough of an error's body for an operator to see what the backend objected to.
const MAX_EXCERPT_CHARS: usize = 500;
pub(super) const TOO_LARGE: &str = "it is larger than the limit of 1 MiB";

pub(super) fn done(body: Body) -> Reply {
    answered(200, body)
}

/// It said no, and changed nothing. Its words may hold customers' data, so they go in the body,
/// which only the journal keeps, and not in a cause, which the logs and the run's caller get too.
pub(super) fn declined(said: Body) -> Reply {
    answered(422, said)
}

/// It went wrong, and something may have changed.
pub(super) fn faulted(said: Body) -> Reply {
    answered(500, said)
}

fn answered(status: u16, body: Body) -> Reply {
    Reply::Answered {
        status,
        body,
        retry_at: None,
    }
}

/// What a rule or a write may rest on is never altered: such a reply is refused instead.
pub(super) fn result(bytes: &[u8], request: &Request, secrets: &Secrets) -> Body {
    let mut value = match Value::parse(bytes) {
        Ok(value) => value,
        Err(error) => {
            return Body::Unreadable {
                cause: without_data(&error),
            };
        }
    };
    for secret in secrets.credentials() {
        let hidden = secret.hide_in(&value);
        if value != hidden && reads_otherwise(request, &value, &hidden) {
            let cause = match &secret.variable {
                Some(variable) => format!(
                    "it repeats the value of env.{variable}, which is never journaled. If that is no secret, write it in interlock.yaml itself; otherwise give the tool an `output` without that field"
                ),
                None => "it repeats a token or secret of `oauth2`, which is never journaled. Give the tool an `output` without that field".to_owned(),
            };
            return Body::Unreadable { cause };
        }
        value = hidden;
    }
    Body::Json(value)
}

/// Whether the tool's conditions, or an expression over its result, could tell the two apart.
fn reads_otherwise(request: &Request, real: &Value, hidden: &Value) -> bool {
    let (mut real, mut hidden) = (real.clone(), hidden.clone());
    if let Some(reading) = request.tool.reading() {
        match [&real, &hidden].map(|reply| reading.setback(&request.args, reply).ok()) {
            [Some(None), Some(None)] => {}
            [one, other] => return one != other,
        }
        match [&real, &hidden].map(|reply| reading.pick(reply).ok()) {
            [Some(one), Some(other)] => (real, hidden) = (one, other),
            [one, other] => return one != other,
        }
    }
    request.result_is_used
        && match &request.tool.output {
            Some(output) => (output.names()).any(|field| real.get(field) != hidden.get(field)),
            None => real != hidden,
        }
}

/// A cause reaches the logs and the run's caller, and a reply's keys may be customers' data.
fn without_data(error: &JsonError) -> String {
    match error {
        JsonError::RepeatedKey { .. } => "it gives a key twice".to_owned(),
        JsonError::TooDeep { limit, .. } => {
            format!("it is nested deeper than the limit of {limit} levels")
        }
        JsonError::TooLarge { .. } => TOO_LARGE.to_owned(),
        JsonError::Syntax(_) | JsonError::ReservedKey => error.to_string(),
    }
}

pub(super) fn excerpt(bytes: &[u8], secrets: &Secrets) -> Body {
    // Parsed first, since JSON's escapes could disguise a secret.
    let value =
        Value::parse(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).as_ref().into());
    let value = secrets.hide_in(value);
    let text = value.to_text();
    match text.char_indices().nth(MAX_EXCERPT_CHARS) {
        Some((end, _)) => Body::Json(format!("{}…", &text[..end]).into()),
        None => Body::Json(value),
    }
}

/// The end of what a program wrote on standard error, where the fault usually is.
pub(super) fn last_words(text: &str) -> &str {
    let text = text.trim();
    let start = text.char_indices().nth_back(MAX_EXCERPT_CHARS - 1);
    start.map_or(text, |(start, _)| &text[start..])
}
