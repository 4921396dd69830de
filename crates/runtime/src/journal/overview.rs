//! Counts over recent runs and the approval queue, from the indexes alone.

use std::collections::BTreeMap;
use std::time::Duration;

use interlock_core::{RunId, Time};
use interlock_dag::{Outage, ReasonKind, Status};
use interlock_store::Order;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Journal;
use super::page::{Visible, shows};
use crate::index::{CardEntry, Refusal, Summary};
use crate::{Error, keys};

const MAX_COUNTED_RUNS: usize = 50_000;

/// Where one entry of `QueueLane::by_age` ends and the next begins.
pub const QUEUE_AGES: [Duration; 4] = [
    Duration::from_mins(15),
    Duration::from_hours(1),
    Duration::from_hours(4),
    Duration::from_hours(24),
];

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Overview {
    /// The runs that started from this time on are counted.
    pub since: Time,
    /// There were more than 50,000, so `since` is later than was asked.
    pub is_cut_short: bool,
    pub outcomes: Vec<Outcomes>,
    /// Most frequent first.
    pub refusals: Vec<Refusals>,
    /// Every open card, however old its run.
    pub queue: Vec<QueueLane>,
    pub needing_attention: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Outcomes {
    pub workflow: String,
    pub version: String,
    /// How many runs have each status.
    pub runs: BTreeMap<Status, usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Refusals {
    pub workflow: String,
    pub kind: ReasonKind,
    pub step: Option<String>,
    pub runs: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueLane {
    pub workflow: String,
    /// The role that was asked first.
    pub role: String,
    pub open: usize,
    pub oldest_asked_at: Time,
    /// How many have waited under 15 minutes, an hour, 4 hours, a day, and longer.
    pub by_age: Vec<usize>,
}

impl Journal {
    pub(crate) async fn overview(
        &self,
        since: Time,
        visible: Visible<'_>,
    ) -> Result<Overview, Error> {
        let first = keys::run(RunId::first_at(since));
        let mut runs = self
            .walk(keys::RUNS)
            .between(Some(first), None, Order::Descending);
        let (mut tally, mut examined, mut cut_at) = (Tally::default(), 0, None);
        while let Some((key, run)) = runs.next_value::<Summary>().await? {
            if examined == MAX_COUNTED_RUNS {
                cut_at = Some(super::id_in::<RunId>(&key)?.started_at());
                break;
            }
            examined += 1;
            if shows(visible, &run.workflow) {
                tally.add(run);
            }
        }
        let (outcomes, refusals) = tally.into_lists();
        Ok(Overview {
            since: cut_at.unwrap_or(since),
            is_cut_short: cut_at.is_some(),
            outcomes,
            refusals,
            queue: self.queue(visible).await?,
            needing_attention: self.count_needing_attention(visible).await?,
        })
    }

    /// It reads a key for every open card.
    pub async fn queue(&self, visible: Visible<'_>) -> Result<Vec<QueueLane>, Error> {
        let (now, mut cards) = (self.now(), self.walk(keys::INBOX));
        let (expired, mut lanes) = (keys::past(&keys::sortable(now)), BTreeMap::new());
        while let Some((key, card)) = cards.next_value::<CardEntry>().await? {
            let is_open = key
                .rsplit('/')
                .next()
                .is_some_and(|position| *position > *expired);
            if !is_open || card.is_escalation || !shows(visible, &card.workflow) {
                continue;
            }
            let lane = lanes.entry((card.workflow.clone(), card.role.clone()));
            let lane = lane.or_insert_with(|| QueueLane {
                workflow: card.workflow,
                role: card.role,
                open: 0,
                oldest_asked_at: card.asked_at,
                by_age: vec![0; QUEUE_AGES.len() + 1],
            });
            lane.open += 1;
            lane.oldest_asked_at = lane.oldest_asked_at.min(card.asked_at);
            lane.by_age[QUEUE_AGES.partition_point(|age| *age <= now.since(card.asked_at))] += 1;
        }
        Ok(lanes.into_values().collect())
    }

    /// By backend, the outage that each parked run waits for.
    pub async fn outages(&self) -> Result<BTreeMap<String, Vec<Outage>>, Error> {
        let (mut runs, mut all) = (self.walk(keys::OUTAGE), BTreeMap::<_, Vec<_>>::new());
        while let Some((_, outage)) = runs.next_value::<Outage>().await? {
            all.entry(outage.backend.clone()).or_default().push(outage);
        }
        Ok(all)
    }

    pub async fn count_needing_attention(&self, visible: Visible<'_>) -> Result<usize, Error> {
        let (mut runs, mut count) = (self.walk(keys::ATTENTION), 0);
        while let Some(id) = runs.next_run().await? {
            let run = self.summary(id).await?;
            count += usize::from(run.is_some_and(|run| shows(visible, &run.workflow)));
        }
        Ok(count)
    }
}

#[derive(Default)]
struct Tally {
    outcomes: BTreeMap<(String, String), BTreeMap<Status, usize>>,
    refusals: BTreeMap<(String, Refusal), usize>,
}

impl Tally {
    fn add(&mut self, run: Summary) {
        if let Some(refusal) = run.refusal {
            *self
                .refusals
                .entry((run.workflow.clone(), refusal))
                .or_default() += 1;
        }
        let counts = self
            .outcomes
            .entry((run.workflow, run.version))
            .or_default();
        *counts.entry(run.status).or_default() += 1;
    }

    fn into_lists(self) -> (Vec<Outcomes>, Vec<Refusals>) {
        let outcomes = (self.outcomes.into_iter()).map(|((workflow, version), runs)| Outcomes {
            workflow,
            version,
            runs,
        });
        let mut refusals: Vec<Refusals> = (self.refusals.into_iter())
            .map(|((workflow, Refusal { kind, step }), runs)| Refusals {
                workflow,
                kind,
                step,
                runs,
            })
            .collect();
        refusals.sort_by_key(|refusals| std::cmp::Reverse(refusals.runs));
        (outcomes.collect(), refusals)
    }
}
