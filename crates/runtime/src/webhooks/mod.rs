//! Events from outside. Each thing that a delivery does can be done twice to no effect, and the event
//! is noted as delivered last of all. So a crash or a race at any point is mended by the next delivery.

mod memory;
mod rules;
mod signature;

use std::collections::BTreeMap;
use std::time::Duration;

use interlock_core::{Digest, RunId, Time, Value};
use interlock_dag::{Actor, Arrival, Denied, Input};
use interlock_spec::Settings;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use memory::{Recent, forget_old_events};
use rules::Deed;
use signature::Sender;

use crate::request::WEBHOOK_CALLER;
use crate::{Engine, Error, Host, StartRequest, keys};

const MAX_ID_BYTES: usize = 160;

/// What came of a delivery. All of it is on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    pub outcome: DeliveryOutcome,
    /// Those that an accepted event started.
    pub runs: Vec<RunId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryOutcome {
    Accepted,
    /// Another delivery of this event was accepted.
    Repeated,
    /// No rule applies to it, and nothing of it was kept.
    Ignored,
}

#[derive(Debug, thiserror::Error)]
pub enum DeliveryError {
    #[error("interlock.yaml has no such webhook")]
    UnknownWebhook,
    #[error("{0}")]
    BadSignature(&'static str),
    /// It may quote the event, so it is for the sender and not for a log.
    #[error("{0}")]
    Unusable(String),
    #[error("{0}")]
    Unready(String),
    /// A later delivery may fare better.
    #[error(transparent)]
    Engine(#[from] Error),
}

/// The webhooks in force, with their secrets read.
pub(crate) struct Senders(BTreeMap<String, Result<Sender, String>>);

impl Senders {
    pub fn new(settings: &Settings, host: &Host) -> Self {
        let senders = settings.webhooks.iter().map(|(name, webhook)| {
            let tell = |problem| format!("the webhook `{name}` cannot be used: {problem}");
            (name.clone(), Sender::new(webhook, host).map_err(tell))
        });
        Self(senders.collect())
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.0.values().filter_map(|it| it.as_ref().err().cloned())
    }
}

/// An event whose signature holds.
struct Signed {
    webhook: String,
    id: String,
    digest: Digest,
    received_at: Time,
}

impl Engine {
    /// Takes one delivery to a webhook of interlock.yaml, with the body's bytes as they came. It does
    /// not wait for the runs that it wakes or starts.
    pub async fn deliver(
        &self,
        webhook: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Receipt, DeliveryError> {
        let outcome = self.take_delivery(webhook, headers, body).await;
        let (webhook, word) = match &outcome {
            Ok(receipt) => (webhook, receipt.outcome.into()),
            // Anyone can make up names.
            Err(DeliveryError::UnknownWebhook) => ("", "refused"),
            Err(DeliveryError::BadSignature(_)) => (webhook, "refused"),
            Err(DeliveryError::Unusable(_)) => (webhook, "unusable"),
            Err(DeliveryError::Unready(_) | DeliveryError::Engine(_)) => (webhook, "failed"),
        };
        if word == "unusable" {
            tracing::warn!(
                webhook,
                "a signed event could not be used; its sender was told why"
            );
        }
        metrics::counter!("interlock_webhook_deliveries_total", "webhook" => webhook.to_owned(), "outcome" => word)
            .increment(1);
        outcome
    }

    async fn take_delivery(
        &self,
        webhook: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Receipt, DeliveryError> {
        let (loaded, now) = (self.context.loaded(), self.journal().now());
        let sender = loaded
            .senders
            .0
            .get(webhook)
            .ok_or(DeliveryError::UnknownWebhook)?;
        let sender = sender
            .as_ref()
            .map_err(|it| DeliveryError::Unready(it.clone()))?;
        let signed_id = sender
            .verify(headers, body, now)
            .map_err(DeliveryError::BadSignature)?;
        let event = Value::parse(body)
            .map_err(|error| DeliveryError::Unusable(format!("the body is not usable: {error}")))?;
        let id = checked_id(signed_id.or_else(|| event.get("id")?.as_str()))?;
        let deeds = rules::deeds(&sender.settings, &event, now);
        let signed = Signed {
            webhook: webhook.to_owned(),
            digest: self.journal().secret.digest(["event", webhook, id]),
            id: id.to_owned(),
            received_at: now,
        };
        // It goes on if the sender hangs up, or an event with many runs to wake might never be done.
        let engine = self.within(Duration::ZERO);
        let work = tokio::spawn(async move { engine.act_once(&signed, deeds).await });
        (work.await).unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    /// A rule that fails holds up no other.
    async fn act_once(
        &self,
        event: &Signed,
        deeds: Vec<Result<Deed, String>>,
    ) -> Result<Receipt, DeliveryError> {
        let (journal, mut runs, mut fault) = (self.journal(), Vec::new(), None);
        let is_wanted = !deeds.is_empty();
        let is_new = !memory::was_delivered(journal, event).await?;
        for deed in deeds.into_iter().filter(|_| is_new) {
            let done = match deed {
                Ok(Deed::Wake(name)) => self.wake_for(event, name).await.map_err(Into::into),
                Ok(Deed::Start {
                    workflow,
                    subject,
                    input,
                }) => {
                    let started = self.start_for(event, &workflow, &subject, input).await;
                    started.map(|run| runs.push(run))
                }
                Err(problem) => Err(DeliveryError::Unusable(problem)),
            };
            fault = fault.or(done.err());
        }
        fault.map_or(Ok(()), Err)?;
        let outcome = match is_new {
            true if !is_wanted => DeliveryOutcome::Ignored,
            true if memory::note_delivered(journal, event).await? => DeliveryOutcome::Accepted,
            _ => DeliveryOutcome::Repeated,
        };
        runs.retain(|_| outcome == DeliveryOutcome::Accepted);
        journal.store.sync().await.map_err(Error::from)?;
        tracing::info!(
            webhook = event.webhook,
            event = event.id,
            outcome = <&str>::from(outcome),
            "delivered"
        );
        Ok(Receipt { outcome, runs })
    }

    /// The note comes before the search, so that a run which begins its wait meanwhile meets one of them.
    async fn wake_for(&self, event: &Signed, name: String) -> Result<(), Error> {
        let journal = self.journal();
        memory::note_recent(journal, event, &name).await?;
        let waiting = journal.walk(&keys::awaiting(&journal.secret, &name));
        let input = Input::Woken(Arrival {
            name,
            webhook: event.webhook.clone(),
            id: Some(event.id.clone()),
            digest: event.digest,
            received_at: event.received_at,
        });
        let inputs = waiting
            .runs()
            .await?
            .into_iter()
            .map(|run| (run, input.clone()));
        let woken = self.drive_all(inputs.collect()).await;
        let mut errors = woken.into_iter().filter_map(|run| run.error);
        let is_a_fault =
            |it: &Error| !matches!(it, Error::Denied(Denied::NotAwaited)) && !it.is_gone();
        errors.find(is_a_fault).map_or(Ok(()), Err)
    }

    async fn start_for(
        &self,
        event: &Signed,
        workflow: &str,
        subject: &str,
        input: Value,
    ) -> Result<RunId, DeliveryError> {
        let caller = Actor::new(&format!("{WEBHOOK_CALLER}{}", event.webhook), &[]);
        let request = StartRequest {
            // Not by the rule's place, which may change between two deliveries.
            key: Some(format!("{workflow}/{}", event.id)),
            event: Some(event.id.clone()),
            ..StartRequest::new(workflow, input, caller, subject)
        };
        match self.start_as_webhook(&request).await {
            Ok(run) => Ok(run.id),
            Err(Error::KeyReused(run)) => Ok(run),
            Err(error @ (Error::BadInput(_) | Error::InputTooLarge(_) | Error::BadText { .. })) => {
                Err(DeliveryError::Unusable(format!(
                    "`{workflow}` was not started: {error}"
                )))
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn checked_id(id: Option<&str>) -> Result<&str, DeliveryError> {
    let is_plain = |id: &&str| id.bytes().all(|byte| byte.is_ascii_graphic());
    let id = id
        .filter(is_plain)
        .filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()));
    id.ok_or_else(|| {
        DeliveryError::Unusable(format!(
            "the event needs an id of 1 to {MAX_ID_BYTES} ASCII letters, digits and signs"
        ))
    })
}
