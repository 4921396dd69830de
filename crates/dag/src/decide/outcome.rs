//! What a reply means, and when to try again.

use std::time::Duration;

use interlock_core::{Time, Value};
use interlock_spec::{EvalError, Setback, Tool};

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
    /// A 2xx of which the tool's conditions cannot tell whether it is a success.
    Unclear(String),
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
pub fn classify(tool: &Tool, args: &Value, reply: &Reply) -> Outcome {
    let name = &tool.name;
    let (status, body) = match reply {
        Reply::Answered { status, body, .. } => (*status, body),
        Reply::NotSent { cause } | Reply::Postponed { cause, .. } => {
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
        200..=299 => classify_success(tool, args, body, &answered),
        429 => Outcome::TryAgain(answered),
        401 | 403 => Outcome::OurFault(format!(
            "{answered}; check the headers of the backend `{}`",
            tool.backend().unwrap_or_default()
        )),
        408 | 409 | 425 => Outcome::Unknown(answered),
        400..=499 if tool.http().is_some_and(|it| !it.rejects_with(status)) => {
            Outcome::OurFault(format!(
                "{answered}, which is not among its `rejections`; check its request and the backend's url"
            ))
        }
        400..=499 => Outcome::Rejected(answered),
        _ => Outcome::Unknown(answered),
    }
}

/// A 401, or a 2xx that the tool's `fail_if` counts as one.
pub fn refuses_token(tool: &Tool, args: &Value, reply: &Reply) -> bool {
    let Reply::Answered { status, body, .. } = reply else {
        return false;
    };
    match status {
        200..=299 => matches!(setback_in(tool, args, body), Ok(Some(Setback::Fail))),
        _ => *status == 401,
    }
}

/// No cause quotes the body, since the run's caller gets it.
fn classify_success(tool: &Tool, args: &Value, body: &Body, answered: &str) -> Outcome {
    let but = |problem: String| format!("{answered}, but {problem}");
    let setback = match setback_in(tool, args, body) {
        Ok(Some(setback)) => setback,
        Ok(None) => {
            return result_of(tool, body)
                .map_or_else(|problem| Outcome::Garbled(but(problem)), Outcome::Done);
        }
        Err(problem) => return Outcome::Unclear(but(problem)),
    };
    let cause = but(format!("its `{}` is true of the reply", setback.key()));
    match setback {
        Setback::Unknown => Outcome::Unknown(cause),
        Setback::Retry => Outcome::TryAgain(cause),
        Setback::Fail => Outcome::OurFault(cause),
        Setback::Error => Outcome::Rejected(cause),
    }
}

fn setback_in(tool: &Tool, args: &Value, body: &Body) -> Result<Option<Setback>, String> {
    let Some(reading) = tool.reading().filter(|it| !it.conditions.is_empty()) else {
        return Ok(None);
    };
    let reply = match body {
        Body::Json(reply) => reply,
        Body::Empty => &Value::Null,
        Body::Picked(_) => return Ok(None),
        Body::Unreadable { cause } => return Err(format!("its reply cannot be read: {cause}")),
    };
    (reading.setback(args, reply)).map_err(|error| format!("its reply cannot be judged: {error}"))
}

fn result_of(tool: &Tool, body: &Body) -> Result<Value, String> {
    let is_plain = tool.reading().is_none_or(|it| it.result.is_none());
    match body {
        Body::Empty if is_plain && tool.output.is_some() => {
            Err("its reply is empty, and the tool has `output`".to_owned())
        }
        // Chat hooks answer a plain "ok", and nothing is decided on a notification's reply.
        Body::Unreadable { .. } if is_plain && tool.is_notify() && tool.output.is_none() => {
            Ok(Value::Null)
        }
        Body::Unreadable { cause } => Err(format!("its reply cannot be read: {cause}")),
        Body::Empty | Body::Json(_) | Body::Picked(_) => {
            let result = result_in(tool, body)
                .map_err(|error| format!("its `result` cannot be picked: {error}"))?;
            accept_result(tool, &result)
                .map_err(|faults| format!("its reply breaks `output`: {faults}"))
        }
    }
}

/// What the tool takes from this body, before `output` is applied.
pub fn result_in(tool: &Tool, body: &Body) -> Result<Value, EvalError> {
    let reply = match body {
        Body::Picked(result) => return Ok(result.clone()),
        Body::Json(reply) => reply,
        Body::Empty | Body::Unreadable { .. } => &Value::Null,
    };
    (tool.reading()).map_or_else(|| Ok(reply.clone()), |reading| reading.pick(reply))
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
    let asked = reply.and_then(Reply::retry_at).unwrap_or(now);
    (attempts_made < tool.retry.attempts && asked <= now + MAX_RETRY_AFTER)
        .then_some(backoff.max(asked))
}
