//! A request for a run, and the limits on what callers and operators type.

use interlock_core::{Digest, JsonError, RunId, Secret, Value};
use interlock_dag::{Actor, Caller, Definitions, Start};
use interlock_spec::Plan;

use crate::Error;

const MAX_NAME_CHARS: usize = 256;
const MAX_ROLES: usize = 64;
const MAX_COMMENT_CHARS: usize = 4_000;
/// With its name, this is the caller of the runs that a webhook starts.
pub(crate) const WEBHOOK_CALLER: &str = "webhook:";

#[derive(Clone, Debug)]
pub struct StartRequest {
    pub workflow: String,
    pub input: Value,
    pub by: Actor,
    /// The customer that the run is for, as `by` vouches.
    pub subject: String,
    pub tier: Option<String>,
    pub session: Option<String>,
    /// The same key from the same caller gives the same run.
    pub key: Option<String>,
    /// A W3C `traceparent`, which the run's calls carry on. One that is malformed is dropped.
    pub traceparent: Option<String>,
    /// A model asked for it. The run then sends no write or notification until the customer has
    /// agreed, and `by` has passed that on.
    pub proposed: bool,
    /// The id of the event that asks for it, for the run's history.
    pub event: Option<String>,
    /// The name of the batch that it is a row of. It then needs a key, which belongs to the
    /// workflow: whoever sends that key in a batch again gets the same run.
    pub batch: Option<String>,
}

impl StartRequest {
    pub fn new(workflow: &str, input: Value, by: Actor, subject: &str) -> Self {
        Self {
            workflow: workflow.to_owned(),
            input,
            by,
            subject: subject.to_owned(),
            tier: None,
            session: None,
            key: None,
            traceparent: None,
            event: None,
            batch: None,
            proposed: false,
        }
    }

    pub(crate) fn check_limits(&self) -> Result<(), Error> {
        check_actor(&self.by)?;
        self.check_all_but_caller()
    }

    pub(crate) fn check_all_but_caller(&self) -> Result<(), Error> {
        check_name("subject", &self.subject)?;
        for (what, text) in [
            ("tier", &self.tier),
            ("session", &self.session),
            ("key", &self.key),
            ("event's id", &self.event),
            ("batch's name", &self.batch),
        ] {
            text.as_deref()
                .map_or(Ok(()), |text| check_name(what, text))?;
        }
        if self.batch.is_some() && self.key.is_none() {
            return Err(Error::BadText {
                what: "key",
                problem: "is missing, and a row of a batch needs one".to_owned(),
            });
        }
        check_value(&self.input)
    }

    /// Over the input as it was given, so that a repeat is known even after the workflow is edited.
    pub(crate) fn fingerprint(&self, secret: &Secret) -> Digest {
        secret.digest([
            if self.proposed { "proposal" } else { "request" },
            &self.workflow,
            &self.subject,
            &self.input.canonical().to_string(),
        ])
    }

    pub(crate) fn to_start(
        &self,
        id: RunId,
        plan: &Plan,
        definitions: Definitions,
        dry_run: bool,
    ) -> Result<Start, Error> {
        let input = plan.input.accept(&self.input);
        Ok(Start {
            workflow: plan.name.clone(),
            version: plan.version.clone(),
            definitions,
            input: input.map_err(|faults| {
                Error::BadInput(faults.iter().map(ToString::to_string).collect())
            })?,
            caller: Caller {
                actor: self.by.clone(),
                subject: self.subject.clone(),
                tier: self.tier.clone(),
                session: self.session.clone().unwrap_or_else(|| id.to_string()),
            },
            dry_run,
            proposed: self.proposed,
            event: self.event.clone(),
            traceparent: self.traceparent.clone().filter(|text| is_traceparent(text)),
            batch: self.batch.clone(),
        })
    }
}

fn is_traceparent(text: &str) -> bool {
    let is_hex = |part: &str, length| {
        part.len() == length
            && part
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let is_id = |part: &str, length| is_hex(part, length) && part.bytes().any(|byte| byte != b'0');
    matches!(
        text.split('-').collect::<Vec<_>>()[..],
        ["00", trace, parent, flags] if is_id(trace, 32) && is_id(parent, 16) && is_hex(flags, 2)
    )
}

/// A value built in Rust meets the same limits as one that came as text.
pub(crate) fn check_value(value: &Value) -> Result<(), Error> {
    Value::parse(value.to_string().as_bytes())
        .map(drop)
        .map_err(|error| match error {
            JsonError::TooLarge { .. } => Error::InputTooLarge(error.to_string()),
            _ => Error::BadInput(vec![error.to_string()]),
        })
}

pub(crate) fn check_actor(actor: &Actor) -> Result<(), Error> {
    if actor.roles.len() > MAX_ROLES {
        return Err(Error::BadText {
            what: "list of roles",
            problem: format!("is longer than {MAX_ROLES}"),
        });
    }
    check_name("name", &actor.name)?;
    check_is_no_webhook(actor)?;
    actor
        .roles
        .iter()
        .try_for_each(|role| check_name("role", role))
}

/// One name is one caller, so such a one would have a webhook's runs, keys and confirmations.
pub(crate) fn check_is_no_webhook(actor: &Actor) -> Result<(), Error> {
    match Actor::plain_name(&actor.name).starts_with(WEBHOOK_CALLER) {
        true => Err(Error::BadText {
            what: "name",
            problem: format!(
                "begins with `{WEBHOOK_CALLER}`, which is kept for webhooks; use another"
            ),
        }),
        false => Ok(()),
    }
}

pub(crate) fn check_command(by: &Actor, comment: Option<&str>) -> Result<(), Error> {
    check_actor(by)?;
    comment.map_or(Ok(()), |comment| {
        check_length("comment", comment, MAX_COMMENT_CHARS)
    })
}

pub(crate) fn check_name(what: &'static str, text: &str) -> Result<(), Error> {
    if text.contains(char::is_control) {
        return Err(Error::BadText {
            what,
            problem: "has a control character, such as a line end; remove it".to_owned(),
        });
    }
    check_length(what, text, MAX_NAME_CHARS)
}

pub(crate) fn check_length(what: &'static str, text: &str, max: usize) -> Result<(), Error> {
    let problem = match text.chars().count() {
        _ if text.trim().is_empty() => "is empty".to_owned(),
        length if length > max => format!("has {length} characters, and the limit is {max}"),
        _ => return Ok(()),
    };
    Err(Error::BadText { what, problem })
}
