//! Sending what is due. A queue is read only when something may have come due in it, and then only
//! its head, so a backlog costs neither memory nor time while it waits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use interlock_core::Time;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::delivery::deliver;
use super::destination::{Destinations, Line};
use super::outbox::{Notice, Queue};
use crate::driver::Context;
use crate::mutex::locked;
use crate::{Error, Journal, keys};

/// How often the host's clock is looked at.
const TICK: Duration = Duration::from_millis(100);
/// Other nodes' runs ring no bell here.
const ROUNDS_EVERY: Duration = Duration::from_millis(500);
/// Time enough to take back a mistaken edit of the settings.
const STRANDED_ARE_KEPT: Duration = Duration::from_hours(72);
const STRANDED_AT_ONCE: usize = 100;
const STRANDED: &str = "interlock.yaml no longer has its destination, or gives it another url";

/// How a run tells the courier which queues have grown.
#[derive(Default)]
pub(crate) struct Bell {
    grown: Mutex<BTreeSet<Queue>>,
    rung: Notify,
}

impl Bell {
    pub fn ring(&self, owed: Vec<Notice>) {
        for Notice { queue, .. } in owed {
            queue.count("owed");
            self.grown(|grown| grown.insert(queue));
            self.rung.notify_one();
        }
    }

    fn grown<T>(&self, act: impl FnOnce(&mut BTreeSet<Queue>) -> T) -> T {
        act(&mut locked(&self.grown))
    }
}

/// What the courier knows of one queue.
#[derive(Default)]
struct Lane {
    /// `None` while there is nothing to look for.
    look_at: Option<Time>,
    rests_until: Time,
    in_flight: BTreeSet<String>,
}

type Deliveries = JoinSet<(Notice, Result<Option<Time>, Error>)>;

/// Returns only with the error that stopped the store. Dropping it leaves what is in flight owed.
/// Of many nodes one delivers, so that no destination gets more at once than it would from one.
pub(crate) async fn deliver_for_ever(context: &Context) -> Result<(), Error> {
    while let Some(turn) = context.journal.turn(keys::NOTICES_TURN).await? {
        tokio::select! {
            biased;
            () = turn.lost() => {}
            outcome = deliver_alone(context) => return outcome,
        }
    }
    deliver_alone(context).await
}

async fn deliver_alone(context: &Context) -> Result<(), Error> {
    let (journal, mut loaded) = (&context.journal, context.loaded.subscribe());
    let (mut lanes, mut deliveries) = (BTreeMap::<Queue, Lane>::new(), Deliveries::new());
    let (mut has_unsynced, mut last_round) = (false, Instant::now());
    loaded.mark_changed();
    loop {
        let (is_reloaded, in_force) = {
            let latest = loaded.borrow_and_update();
            (latest.has_changed(), latest.clone())
        };
        let mut changed = context.bell.grown(std::mem::take);
        if is_reloaded || (journal.node.is_some() && last_round.elapsed() >= ROUNDS_EVERY) {
            changed.extend(Queue::all(journal).await?);
            last_round = Instant::now();
        }
        if is_reloaded {
            let problems = in_force.destinations.problems();
            problems.for_each(|problem| tracing::warn!("{problem}. Its notices wait."));
        }
        for queue in changed {
            lanes.entry(queue).or_default().look_again();
        }
        for (queue, lane) in &mut lanes {
            let destinations = &in_force.destinations;
            (lane.work(journal, queue, destinations, &mut deliveries)).await?;
        }
        tokio::select! {
            Some(ended) = deliveries.join_next() => {
                let (notice, outcome) =
                    ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
                lanes.entry(notice.queue.clone()).or_default().land(&notice, outcome?);
                has_unsynced = true;
            }
            () = context.bell.rung.notified() => {}
            () = tokio::time::sleep(TICK) => {
                // Or a crash, however much later, would have the last ones sent again.
                if std::mem::take(&mut has_unsynced) {
                    journal.store.sync().await?;
                }
            }
        }
    }
}

impl Lane {
    fn look_again(&mut self) {
        self.look_at = Some(Time::default());
    }

    fn land(&mut self, notice: &Notice, rest_until: Option<Time>) {
        self.in_flight.remove(&notice.terms.id);
        self.rests_until = self.rests_until.max(rest_until.unwrap_or_default());
        self.look_again();
    }

    async fn work(
        &mut self,
        journal: &Journal,
        queue: &Queue,
        destinations: &Destinations,
        deliveries: &mut Deliveries,
    ) -> Result<(), Error> {
        let (now, rests_until) = (journal.now(), self.rests_until);
        if (self.look_at.take_if(|at| now >= rests_until.max(*at))).is_none() {
            return Ok(());
        }
        match destinations.get(queue).map(|it| &it.line) {
            Some(Ok(line)) => self.send_due(journal, queue, line, deliveries).await,
            None if self.in_flight.is_empty() => self.give_up_stranded(journal, queue).await,
            Some(Err(_)) | None => Ok(()),
        }
    }

    async fn send_due(
        &mut self,
        journal: &Journal,
        queue: &Queue,
        line: &Arc<Line>,
        deliveries: &mut Deliveries,
    ) -> Result<(), Error> {
        let mut walk = journal.walk(&queue.0);
        while self.in_flight.len() < line.most_at_once()
            && let Some(notice) = queue.next(&mut walk).await?
        {
            if notice.terms.due > journal.now() {
                self.look_at = Some(notice.terms.due);
                break;
            }
            if self.in_flight.insert(notice.terms.id.clone()) {
                let (journal, line) = (journal.clone(), line.clone());
                deliveries.spawn(async move {
                    let outcome = deliver(&journal, &line, &notice).await;
                    (notice, outcome)
                });
            }
        }
        Ok(())
    }

    async fn give_up_stranded(&mut self, journal: &Journal, queue: &Queue) -> Result<(), Error> {
        let (mut walk, mut stranded) = (journal.walk(&queue.0), Vec::new());
        while let Some(notice) = queue.next(&mut walk).await? {
            let kept_until = notice.terms.due + STRANDED_ARE_KEPT;
            if kept_until > journal.now() || stranded.len() == STRANDED_AT_ONCE {
                self.look_at = Some(kept_until);
                break;
            }
            stranded.push(notice);
        }
        if !stranded.is_empty() {
            queue.give_up(journal, &stranded, STRANDED).await?;
        }
        Ok(())
    }
}
