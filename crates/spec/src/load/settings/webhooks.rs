//! Loads `webhooks`. Only `secret` reads the environment: the rules' `${{ }}` are expressions.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::by_name;
use super::env_text::credential;
use super::notices::{check_names, signing_key};
use crate::expr::{Env, Type};
use crate::load::compiler::Compiler;
use crate::load::{duration, every, if_given, owned};
use crate::report::Report;
use crate::rules::unfit_webhook;
use crate::yaml::Node;
use crate::{SignatureScheme, Webhook, WebhookAction, WebhookRule};

const DEFAULT_TOLERANCE: Duration = Duration::from_mins(5);

pub(crate) fn event_env() -> Env {
    Env::default().with("event", Type::Any)
}

pub(super) fn webhooks(report: &mut Report, tree: &Node) -> Option<BTreeMap<String, Arc<Webhook>>> {
    check_names(report, tree, "webhooks", "webhook");
    by_name(report, tree, "webhooks", webhook)
}

fn webhook(report: &mut Report, node: &Node) -> Option<Arc<Webhook>> {
    unfit_webhook::check_lists(report, node);
    let scheme = match node.text_of("signature") {
        Some("stripe") => Some(SignatureScheme::Stripe),
        Some("standard") => Some(SignatureScheme::Standard),
        _ => None,
    };
    let secrets = every(node.items_of("secret").iter().map(|secret| match scheme {
        Some(SignatureScheme::Standard) => signing_key(report, secret),
        Some(SignatureScheme::Stripe) | None => credential(report, secret),
    }));
    let mut compiler = Compiler::new(report);
    let rules = every((node.items_of("rules").iter()).map(|node| rule(&mut compiler, node)));
    Some(Arc::new(Webhook {
        scheme: scheme?,
        secrets: secrets?,
        tolerance: if_given(node, "tolerance", duration)?.unwrap_or(DEFAULT_TOLERANCE),
        rules: rules?,
    }))
}

fn rule(compiler: &mut Compiler, node: &Node) -> Option<WebhookRule> {
    unfit_webhook::check_rule(compiler.report, node);
    let env = event_env();
    let condition = if_given(node, "if", |node| compiler.condition(node, &env));
    let action = match node.get("wake") {
        Some(name) => compiler.event_name(name, &env).map(WebhookAction::Wake),
        None => start(compiler, node, &env),
    };
    Some(WebhookRule {
        condition: condition?,
        action: action?,
    })
}

fn start(compiler: &mut Compiler, rule: &Node, env: &Env) -> Option<WebhookAction> {
    let subject = rule.get("subject").and_then(|node| {
        let (subject, checked) = compiler.template(node, env)?;
        unfit_webhook::check_subject(compiler.report, node, &checked.ty);
        Some(subject)
    });
    let fields = rule.entries_of("input").iter();
    let input =
        every(fields.map(|(name, node)| Some((name.to_string(), compiler.value(node, env)?))));
    Some(WebhookAction::Start {
        workflow: owned(rule.text_of("start"))?,
        subject: subject?,
        input: input?,
    })
}
