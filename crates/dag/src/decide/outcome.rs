//! What a reply means, and when to try again.

use std::time::Duration;

use interlock_core::{Time, Value};
use interlock_spec::Tool;

use super::evaluate::list_faults;
use crate::{Body, Reply};

const MAX_BACKOFF: Duration = Duration::from_secs(60 * 60);
/// A `Retry-After` beyond this is taken as "not at all".
const MAX_RETRY_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// What one attempt at a call came to.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The result, held to the tool's `output`.
    Done(Value),
    /// A 2xx whose body cannot be used.
    Garbled(String),
    /// It had no effect, and a later attempt may.
    TryAgain(String),
    /// The backend said no to what was asked.
    Rejected(String),
    /// It had no effect, through a fault on our side. The customer is not told that it was refused.
    OurFault(String),
    /// It may have had its effect.
    Unknown(String),
}

/// Each cause reads on from the tool's name.
pub fn classify(tool: &Tool, reply: &Reply) -> Outcome {
    let name = &tool.name;
    let (status, body) = match reply {
        Reply::Answered { status, body, .. } => (*status, body),
        Reply::NotSent { cause } => {
            return Outcome::TryAgain(format!("{name} was not sent: {cause}"));
        }
        Reply::Unsendable { cause } => {
            return Outcome::OurFault(format!("{name} cannot be sent: {cause}"));
        }
        Reply::Declined { cause } => return Outcome::Rejected(format!("{name} declined: {cause}")),
        Reply::Lost { cause } => return Outcome::Unknown(format!("{name} gave no reply: {cause}")),
    };
    let answered = match (tool.backend(), status) {
        (Some(_), _) | (None, 429) => format!("{name} answered {status}"),
        (None, 200..=299) => format!("{name} answered"),
        (None, 400..=499) => format!("{name} declined"),
        (None, _) => format!("{name} reported an error"),
    };
    match status {
        200..=299 => result_of(tool, body).map_or_else(
            |problem| Outcome::Garbled(format!("{answered}, but {problem}")),
            Outcome::Done,
        ),
        429 => Outcome::TryAgain(answered),
        401 | 403 => Outcome::OurFault(format!(
            "{answered}; check the headers of the backend `{}`",
            tool.backend().unwrap_or_default()
        )),
        408 | 409 | 425 => Outcome::Unknown(answered),
        400..=499 => Outcome::Rejected(answered),
        _ => Outcome::Unknown(answered),
    }
}

fn result_of(tool: &Tool, body: &Body) -> Result<Value, String> {
    match body {
        Body::Json(value) => accept_result(tool, value)
            .map_err(|faults| format!("its reply breaks `output`: {faults}")),
        Body::Empty if tool.output.is_some() => {
            Err("its reply is empty, and the tool has `output`".to_owned())
        }
        Body::Empty => Ok(Value::Null),
        // Chat hooks answer a plain "ok", and nothing is decided on a notification's reply.
        Body::Unreadable { .. } if tool.is_notify() && tool.output.is_none() => Ok(Value::Null),
        Body::Unreadable { cause } => Err(format!("its reply cannot be read: {cause}")),
    }
}

pub(super) fn accept_result(tool: &Tool, result: &Value) -> Result<Value, String> {
    match &tool.output {
        Some(output) => output
            .accept_reply(result)
            .map_err(|faults| list_faults(&faults)),
        None => Ok(result.clone()),
    }
}

/// When the next attempt may go, if there is to be one.
pub fn next_attempt(
    tool: &Tool,
    attempts_made: u32,
    reply: Option<&Reply>,
    now: Time,
) -> Option<Time> {
    let doubling = 2u32.saturating_pow(attempts_made.saturating_sub(1));
    let backoff = now
        + tool
            .retry
            .backoff
            .saturating_mul(doubling)
            .min(MAX_BACKOFF.max(tool.retry.backoff));
    let asked = if let Some(Reply::Answered {
        retry_at: Some(at), ..
    }) = reply
    {
        *at
    } else {
        now
    };
    (attempts_made < tool.retry.attempts && asked <= now + MAX_RETRY_AFTER)
        .then_some(backoff.max(asked))
}
