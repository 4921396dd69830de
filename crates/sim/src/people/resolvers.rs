//! Settling writes in doubt. A resolver is slow, but says only what the shop's ledger showed.

use std::sync::Arc;

use interlock_runtime::{Actor, Engine, Resolution, RunView, Status};

use super::{People, supervisor};
use crate::clock::{Clock, Millis, sleep};
use crate::evidence::Doubt;
use crate::shop::{Write, receipt};
use crate::{Fault, Outcome};

/// An attempt may leave for 3 seconds after its intent, and nobody looks a write up faster.
const TIME_TO_LOOK: Millis = 3_001;

impl People {
    /// For the runs that nobody follows.
    pub async fn sweep_doubts(self: Arc<Self>) {
        while !self.have_left() {
            for run in self
                .runs_that_are(Status::InDoubt)
                .await
                .unwrap_or_default()
            {
                tokio::spawn(self.clone().resolve(run));
            }
            sleep(self.world.dice.within(5_000..=15_000)).await;
        }
    }

    /// Cards are left to expire. A customer has half an hour, which is too long to sit out.
    pub async fn see_through(self: Arc<Self>, run: RunView) {
        if let Some(asked) = &run.confirmation {
            let (id, digest, by) = (run.id, asked.digest, Actor::new(&run.caller, &[]));
            let decline =
                |engine: Engine| async move { engine.confirm(id, digest, false, by).await };
            drop(self.fleet.call(decline).await);
        }
        self.resolve(run).await;
    }

    /// Gives the write that is in doubt.
    fn note_doubt(&self, run: &RunView) -> Option<Write> {
        let doubt = run.in_doubt.as_ref()?;
        let write = Write::of(&doubt.tool, &doubt.args);
        let doubt = Doubt {
            write: write.clone(),
            began_at: Clock::true_time_of(doubt.sent_at),
        };
        let mut evidence = self.world.evidence();
        let known = &mut evidence.tickets.get_mut(write.id.ticket)?.doubts;
        if !known.contains(&doubt) {
            known.push(doubt);
            self.world.count(Outcome::DoubtSeen);
        }
        Some(write)
    }

    pub(super) async fn resolve(self: Arc<Self>, run: RunView) -> Option<()> {
        let (world, dice) = (&self.world, &self.world.dice);
        let (write, digest) = (self.note_doubt(&run)?, run.in_doubt?.digest);
        let ticket = write.id.ticket;
        if run.can_retry && world.strikes(Fault::RunRetried) {
            let (people, delay) = (self.clone(), dice.within(0..=5_000));
            tokio::spawn(async move {
                sleep(delay).await;
                people.retry(ticket, run.id).await.is_ok()
            });
        }
        sleep(TIME_TO_LOOK).await;
        if self.note(ticket, |it| it.attempts.iter().any(|it| it.is_in_flight)) {
            return None;
        }
        let (resolution, outcome) = match world.shop().has(&write.id) {
            true => (
                Resolution::Applied { result: receipt() },
                Outcome::ResolvedAsApplied,
            ),
            false => (Resolution::NotApplied, Outcome::ResolvedAsNotApplied),
        };
        sleep(dice.within(0..=2_000)).await;
        let resolved = self.command(ticket, |engine, comment| async move {
            let by = supervisor();
            (engine.resolve_as_seen(run.id, Some(digest), by, resolution, comment)).await
        });
        resolved.await.ok()?;
        world.count(outcome);
        Some(())
    }
}
