//! What a webhook's rules make of an event.

use std::collections::BTreeSet;

use interlock_core::{Map, Time, Value};
use interlock_dag::event_name;
use interlock_spec::{Scope, Webhook, WebhookAction, WebhookRule};

pub(super) enum Deed {
    Wake(String),
    Start {
        workflow: String,
        subject: String,
        input: Value,
    },
}

/// One for each rule that applies, or of which that could not be told. The first such rule to name a
/// workflow claims it even if it fails, or a later one would start it with the wrong input.
pub(super) fn deeds(webhook: &Webhook, event: &Value, now: Time) -> Vec<Result<Deed, String>> {
    let (scope, mut claimed) = (Scope::at(now).with("event", event), BTreeSet::new());
    let deeds = webhook.rules.iter().zip(1..).filter_map(|(rule, number)| {
        let deed = deed(rule, &scope).transpose()?;
        let is_first = match &rule.action {
            WebhookAction::Wake(_) => true,
            WebhookAction::Start { workflow, .. } => claimed.insert(workflow),
        };
        let placed = |problem| format!("rule {number} of this webhook: {problem}");
        is_first.then(|| deed.map_err(placed))
    });
    deeds.collect()
}

fn deed(rule: &WebhookRule, scope: &Scope) -> Result<Option<Deed>, String> {
    let applies = rule
        .condition
        .as_ref()
        .map_or(Ok(true), |it| it.holds(scope));
    if !applies.map_err(|error| format!("`if`: {error}"))? {
        return Ok(None);
    }
    Ok(Some(match &rule.action {
        WebhookAction::Wake(name) => {
            let name = name
                .evaluate(scope)
                .map_err(|error| format!("`wake`: {error}"))?;
            Deed::Wake(event_name(&name).map_err(|problem| format!("`wake` {problem}"))?)
        }
        WebhookAction::Start {
            workflow,
            subject,
            input,
        } => {
            let subject = match subject.evaluate(scope) {
                Ok(id @ (Value::Text(_) | Value::Number(_) | Value::WideNumber(_))) => id.to_text(),
                Ok(other) => return Err(format!("`subject` gave {}, not text", other.kind())),
                Err(error) => return Err(format!("`subject`: {error}")),
            };
            // A field that the event lacks is left out, for the workflow's `input` to judge.
            let mut fields = Map::new();
            for (name, template) in input {
                let value = template.evaluate_optional(scope);
                let value = value.map_err(|error| format!("`input.{name}`: {error}"))?;
                fields.extend(value.map(|value| (name.clone(), value)));
            }
            Deed::Start {
                workflow: workflow.clone(),
                subject,
                input: fields.into(),
            }
        }
    }))
}
