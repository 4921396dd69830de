//! What the store keeps of events, and for how long. This is a stored format.

use std::time::Duration;

use interlock_core::{Digest, Time};
use interlock_dag::Arrival;
use interlock_store::Order;
use serde::{Deserialize, Serialize};

use super::Signed;
use crate::{Error, Journal, keys};

/// Senders try again for days, and let people resend for weeks.
const DELIVERED_LASTS: Duration = Duration::from_hours(31 * 24);
/// What an older event told of, a run's first read shows.
const RECENT_LASTS: Duration = Duration::from_hours(1);
const FORGOTTEN_AT_ONCE: usize = 1_000;

/// What every key here holds.
#[derive(Serialize, Deserialize)]
struct Kept {
    until: Time,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recent {
    until: Time,
    webhook: String,
    digest: Digest,
    received_at: Time,
}

impl Recent {
    pub fn arrival(self, name: &str, now: Time) -> Option<Arrival> {
        (now < self.until).then(|| Arrival {
            name: name.to_owned(),
            webhook: self.webhook,
            id: None,
            digest: self.digest,
            received_at: self.received_at,
        })
    }
}

pub(super) async fn was_delivered(journal: &Journal, event: &Signed) -> Result<bool, Error> {
    let kept: Option<Kept> = journal.value(&keys::delivered(event.digest)).await?;
    Ok(kept.is_some())
}

/// False if another delivery was there first.
pub(super) async fn note_delivered(journal: &Journal, event: &Signed) -> Result<bool, Error> {
    let (key, until) = (
        keys::delivered(event.digest),
        event.received_at + DELIVERED_LASTS,
    );
    let mut keys = journal.transaction();
    keys.set(keys::fading(until) + &key, &())?;
    keys.insert(key, &Kept { until })?;
    keys.try_commit().await
}

pub(super) async fn note_recent(
    journal: &Journal,
    event: &Signed,
    name: &str,
) -> Result<(), Error> {
    let (key, mut keys) = (keys::recent(&journal.secret, name), journal.transaction());
    let recent = Recent {
        until: event.received_at + RECENT_LASTS,
        webhook: event.webhook.clone(),
        digest: event.digest,
        received_at: event.received_at,
    };
    keys.set(keys::fading(recent.until) + &key, &())?;
    keys.set(key, &recent)?;
    keys.try_commit().await.map(drop)
}

/// Some of those whose time has passed. A key that a later event has renewed stays.
pub(crate) async fn forget_old_events(journal: &Journal) -> Result<(), Error> {
    let (now, mut keys) = (journal.now(), journal.transaction());
    let end = Some(keys::past(&keys::fading(now)));
    let mut due = journal
        .walk(keys::FADING)
        .between(None, end, Order::Ascending);
    let mut count = 0;
    while count < FORGOTTEN_AT_ONCE
        && let Some((entry, _)) = due.next().await?
    {
        let key = entry.splitn(3, '/').nth(2).unwrap_or_default();
        if keys
            .get::<Kept>(key)
            .await?
            .is_some_and(|it| it.until <= now)
        {
            keys.remove(key);
        }
        keys.remove(entry);
        count += 1;
    }
    if count > 0 {
        keys.try_commit().await?;
    }
    Ok(())
}
