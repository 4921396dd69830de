//! The notices that are owed: a queue of keys for each destination, the soonest due first.

use interlock_core::{RunId, Time};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::topic::Topic;
use crate::journal::Walk;
use crate::{Action, Error, Journal, keys};

/// The prefix of one destination's keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Queue(pub String);

#[derive(Clone)]
pub(crate) struct Notice {
    pub(super) queue: Queue,
    pub terms: Terms,
}

/// What a notice's key holds. This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(super) id: String,
    pub(super) run: RunId,
    pub(super) topic: Topic,
    pub(super) due: Time,
    pub(super) failures: usize,
}

/// A notice that was given up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LostNotice {
    /// A callback's `webhook-id`.
    pub id: String,
    pub run: RunId,
    /// Such as `run.ended` or `approval.opened`.
    pub topic: String,
}

/// The key and run of each.
pub(crate) async fn all_owed(journal: &Journal) -> Result<Vec<(String, RunId)>, Error> {
    let (mut walk, mut owed) = (journal.walk(keys::OUTBOX), Vec::new());
    while let Some((key, terms)) = walk.next_value::<Terms>().await? {
        owed.push((key, terms.run));
    }
    Ok(owed)
}

impl Queue {
    /// Every queue that holds a notice, at the cost of one key each.
    pub async fn all(journal: &Journal) -> Result<Vec<Self>, Error> {
        let (mut walk, mut queues) = (journal.walk(keys::OUTBOX), Vec::new());
        while let Some((key, _)) = walk.next().await? {
            let prefix = key.trim_end_matches(|letter| letter != '/');
            walk.skip(prefix);
            queues.push(Self(prefix.to_owned()));
        }
        Ok(queues)
    }

    /// The destination's name, which outlives its settings.
    pub fn destination(&self) -> &str {
        self.0.split('/').nth(1).unwrap_or_default()
    }

    pub async fn next(&self, walk: &mut Walk<'_>) -> Result<Option<Notice>, Error> {
        Ok(walk.next_value().await?.map(|(_, terms)| Notice {
            queue: self.clone(),
            terms,
        }))
    }

    pub fn count(&self, outcome: &'static str) {
        let destination = self.destination().to_owned();
        metrics::counter!("interlock_notices_total", "destination" => destination, "outcome" => outcome)
            .increment(1);
    }

    pub async fn give_up(
        &self,
        journal: &Journal,
        notices: &[Notice],
        cause: &str,
    ) -> Result<(), Error> {
        let lost = notices.iter().map(|Notice { terms, .. }| LostNotice {
            id: terms.id.clone(),
            run: terms.run,
            topic: terms.topic.name().to_owned(),
        });
        let destination = self.destination();
        let action = Action::NoticesGivenUp {
            destination: destination.to_owned(),
            cause: cause.to_owned(),
            notices: lost.collect(),
        };
        let keys = Vec::from_iter(notices.iter().map(Notice::key));
        journal.note(None, action, &keys).await?;
        for Notice { terms, .. } in notices {
            tracing::error!(destination, notice = terms.id, run = %terms.run, cause, "a notice was given up");
            self.count("given_up");
        }
        Ok(())
    }
}

impl Notice {
    pub(super) fn new(queue: &Queue, run: RunId, topic: Topic, due: Time) -> Self {
        Self {
            queue: queue.clone(),
            terms: Terms {
                id: format!("msg_{}", hex::encode(rand::random::<[u8; 16]>())),
                run,
                topic,
                due,
                failures: 0,
            },
        }
    }

    pub fn key(&self) -> String {
        let Terms { id, due, .. } = &self.terms;
        format!("{}{}.{id}", self.queue.0, keys::sortable(*due))
    }

    pub(super) async fn remove(&self, journal: &Journal) -> Result<(), Error> {
        self.replace(journal, None).await
    }

    pub(super) async fn put_off(&self, journal: &Journal, until: Time) -> Result<(), Error> {
        let mut later = self.clone();
        later.terms.due = until;
        later.terms.failures += 1;
        self.replace(journal, Some(later)).await
    }

    /// Needs no sync: if it is lost, the notice is sent once more.
    async fn replace(&self, journal: &Journal, with: Option<Self>) -> Result<(), Error> {
        let mut keys = journal.transaction();
        keys.remove(self.key());
        if let Some(notice) = with {
            keys.set(notice.key(), &notice.terms)?;
        }
        journal.append_keys(keys).await
    }
}
