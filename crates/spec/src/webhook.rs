//! A sender of events, as `interlock.yaml` describes it.

use std::time::Duration;

use crate::{Arguments, EnvText, Expr, Template};

#[derive(Debug)]
#[non_exhaustive]
pub struct Webhook {
    pub scheme: SignatureScheme,
    /// A signature by any one will do.
    pub secrets: Vec<EnvText>,
    /// How far a delivery's timestamp may be from now, either way.
    pub tolerance: Duration,
    pub rules: Vec<WebhookRule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureScheme {
    Stripe,
    /// Standard Webhooks.
    Standard,
}

/// Expressions here see `event` and `now`.
#[derive(Debug)]
#[non_exhaustive]
pub struct WebhookRule {
    pub condition: Option<Expr>,
    pub action: WebhookAction,
}

#[derive(Debug)]
pub enum WebhookAction {
    /// Gives the name that steps wait for with `wake_on`.
    Wake(Template),
    Start {
        workflow: String,
        subject: Template,
        input: Arguments,
    },
}
