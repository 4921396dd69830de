//! Keeping runs going, for a program that keeps running. A restart is the ordinary loop.

use std::time::Duration;

use interlock_core::RunId;
use interlock_dag::Status;
use tokio::time::{Instant, sleep};

use super::Engine;
use crate::{Error, audit, keys, notices, webhooks};

const TICK: Duration = Duration::from_millis(250);
/// For a run that could not be driven, as when its backend lacks a setting, and for one that waits
/// far back at a lock, and may still name a run that has left the queue.
const STUCK_RUNS_WAIT: Duration = Duration::from_secs(30);

impl Engine {
    /// Fires timers, delivers notices, seals and archives history, and takes up runs that were cut off or whose
    /// pause has ended. Returns once the engine begins to drain, or with the error that stopped its
    /// store.
    pub async fn keep_going(&self) -> Result<(), Error> {
        self.begin_serving().await?;
        let mut draining = self.context.draining.subscribe();
        let notices = notices::deliver_for_ever(&self.context);
        let seals = audit::seal_for_ever(self.journal());
        let (ticks, archives) = (self.tick_for_ever(), self.archive_for_ever());
        let (second_looks, nodes) = (self.look_again(), self.mind_other_nodes());
        let work = async { tokio::try_join!(second_looks, ticks, notices, seals, archives, nodes) };
        tokio::select! {
            biased;
            outcome = work => outcome.map(drop),
            _ = draining.wait_for(|draining| *draining) => Ok(()),
        }
    }

    async fn look_again(&self) -> Result<(), Error> {
        for resumed in self.drive_all(self.second_looks().await?).await {
            if let Some(error) = resumed.error {
                tracing::warn!(run = %resumed.run, "it cannot be driven on: {error}");
            }
        }
        Ok(())
    }

    async fn tick_for_ever(&self) -> Result<(), Error> {
        let mut stuck_tried_at = Instant::now();
        loop {
            let tries_stuck = stuck_tried_at.elapsed() >= STUCK_RUNS_WAIT;
            if tries_stuck {
                stuck_tried_at = Instant::now();
            }
            let mut walks = vec![self.journal().walk(&keys::with_status(Status::Running))];
            walks.extend(self.free_to_move(self.journal().now()).await?);
            walks.extend(tries_stuck.then(|| self.journal().walk(keys::QUEUED)));
            let elsewhere = self.runs_driven_elsewhere().await?;
            for mut runs in walks {
                while let Some(id) = runs.next_run().await? {
                    let is_left_alone = !tries_stuck && self.context.registry.is_stuck(id);
                    if !is_left_alone && !elsewhere.contains(&id) {
                        self.take_up(id).await?;
                    }
                }
            }
            webhooks::forget_old_events(self.journal()).await?;
            sleep(TICK).await;
        }
    }

    /// A backlog is worked off at half of its workflow's live runs, and so leaves room for new ones.
    async fn take_up(&self, id: RunId) -> Result<(), Error> {
        let registry = &self.context.registry;
        if registry.is_driven(id) {
            return Ok(());
        }
        // A run that cannot be read must not stop the others. Its driver will say what is wrong.
        let workflow = match self.journal().summary(id).await {
            // Under load, many end between the look at the index and this one.
            Ok(Some(run)) if run.status.has_ended() => return Ok(()),
            Ok(Some(run)) => run.workflow,
            Ok(None) | Err(Error::Unreadable(_)) => String::new(),
            Err(error) => return Err(error),
        };
        let share = self
            .context
            .loaded()
            .project
            .settings
            .max_live_runs
            .div_ceil(2);
        if let Some(slot) = registry.backlog_slot(&workflow, share) {
            self.context.wake_into(id, slot);
        }
        Ok(())
    }
}
