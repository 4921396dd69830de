//! Waiting for a backend that is down, with one attempt after each pause.

use std::time::Duration;

use interlock_core::{Digest, Time};
use interlock_spec::Tool;

use super::Decider;
use crate::{Event, Outage, PATIENCE, Reply, Site};

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
/// A longer `outage` has longer pauses, so that a run's records stay bounded.
const PAUSES_IN_A_LONG_OUTAGE: u32 = 100;

/// An attempt that did not get through.
#[derive(Clone, Copy)]
pub(super) struct Failed<'a> {
    pub site: &'a Site,
    pub tool: &'a Tool,
    pub reply: Option<&'a Reply>,
    /// No later try could be made.
    pub last_chance: Option<Time>,
}

impl Decider<'_> {
    /// When to try again: at `own`, the time of the tool's next attempt, or after a pause for an
    /// outage, which is then journaled.
    pub(super) fn next_try(&mut self, failed: Failed, own: Option<Time>) -> Option<Time> {
        let asked = failed.reply.and_then(Reply::retry_at);
        let earliest = asked.unwrap_or_default().max(self.run.now);
        let must_park = own.is_none() || earliest > self.run.now + PATIENCE;
        let Some((outage, limit)) = self.outage_behind(failed, must_park) else {
            return own;
        };
        if earliest >= outage.until {
            return own;
        }
        let next_try = match self.run.outage_hold() {
            Some((_, held_until)) => held_until.max(earliest),
            None => (earliest + self.pause_after(outage.since, limit)).min(outage.until),
        };
        self.emit(Event::OutageMet {
            site: failed.site.clone(),
            outage,
            next_try,
        });
        Some(next_try)
    }

    /// Whether this call's backend has been found down, and has not been seen to work since.
    pub(super) fn is_down(&self, site: &Site, tool: &Tool) -> bool {
        (tool.backend()).is_some_and(|backend| self.run.down_since(backend, site).is_some())
    }

    /// With the backend's `outage`.
    fn outage_behind(&self, failed: Failed, must_park: bool) -> Option<(Outage, Duration)> {
        let backend = failed.tool.backend().filter(|_| !self.run.start.dry_run)?;
        let limit = Duration::from_millis(self.run.terms_for(failed.tool).outage_ms?);
        let begins = (must_park && is_a_sign_of_outage(failed.reply)).then_some(self.run.now);
        let since = self.run.down_since(backend, failed.site).or(begins)?;
        let until = since + limit;
        let outage = Outage {
            backend: backend.to_owned(),
            since,
            until: failed.last_chance.map_or(until, |last| last.min(until)),
        };
        Some((outage, limit))
    }

    /// It grows with the outage. Each run draws its own from the upper half, so that runs which
    /// failed together do not come back together.
    fn pause_after(&self, since: Time, limit: Duration) -> Duration {
        let longest = LONGEST_PAUSE.max(limit / PAUSES_IN_A_LONG_OUTAGE);
        let half = (self.run.now.since(since) / 2).clamp(FIRST_PAUSE, longest) / 2;
        let draw = Digest::of([self.run.id.to_string(), self.run.outages.tries.to_string()]);
        let [high, low, ..] = *draw.as_bytes();
        half + half * u16::from_be_bytes([high, low]).into() / u16::MAX.into()
    }
}

/// A redirect or a conflict comes from a backend that works.
fn is_a_sign_of_outage(reply: Option<&Reply>) -> bool {
    !matches!(
        reply,
        Some(Reply::Answered {
            status: 300..=399 | 409 | 425,
            ..
        })
    )
}
