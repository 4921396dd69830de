//! Taking up runs and waiting for them, for a program that does not keep running.

use std::collections::BTreeMap;

use interlock_core::{RunId, Time};
use interlock_dag::{Denied, Input, PATIENCE, Pause, Status};
use interlock_store::Order;
use tokio::task::JoinSet;

use super::{Engine, PauseMarks};
use crate::journal::Walk;
use crate::{Error, keys};

const MAX_RESUMED_AT_ONCE: usize = 64;

type Inputs = BTreeMap<RunId, Input>;

/// A run that `resume` or `fire_timers` took up, and why it could not be driven, if it could not.
#[derive(Debug)]
pub struct Resumed {
    pub run: RunId,
    pub error: Option<Error>,
}

impl Engine {
    /// Drives every unfinished run as far as it goes.
    pub async fn resume(&self) -> Result<Vec<Resumed>, Error> {
        let mut walks = self.free_to_move(self.journal().now() + PATIENCE).await?;
        walks.push(self.journal().walk(&keys::with_status(Status::Running)));
        let mut inputs = wakes(walks).await?;
        inputs.extend(self.second_looks().await?);
        // Unlike a timer's, a short pause for an outage is sat out only if the run is asked to.
        for id in self.journal().walk(keys::OUTAGE).runs().await? {
            (inputs.entry(id)).and_modify(|input| *input = Input::Retry { by: None });
        }
        Ok(self.drive_all(inputs).await)
    }

    /// Drives the waiting runs whose time has come or whose pause has ended, so that an expired one
    /// gives back its budget.
    pub async fn fire_timers(&self) -> Result<Vec<Resumed>, Error> {
        let walks = self.free_to_move(self.journal().now()).await?;
        Ok(self.drive_all(wakes(walks).await?).await)
    }

    /// The runs with a deadline by `time`, and those held by a pause that is no longer in force.
    pub(super) async fn free_to_move(&self, time: Time) -> Result<Vec<Walk<'_>>, Error> {
        let journal = self.journal();
        let end = Some(keys::past(&keys::due(time)));
        let mut walks = vec![journal.walk(keys::DUE).between(None, end, Order::Ascending)];
        let marks: PauseMarks = journal.value(keys::PAUSES).await?.unwrap_or_default();
        let own = (self.has_old_catalogue().await?).then_some(&Pause::OldCatalogue);
        let own = own.map(|pause| keys::pause(&journal.secret, pause));
        let mut held = journal.walk(keys::HELD);
        while let Some((key, _)) = held.next().await? {
            let pause = key.split('/').nth(1).unwrap_or_default();
            held.skip(&keys::held(pause));
            let is_over = !marks.contains_key(pause) && own.as_deref() != Some(pause);
            walks.extend(is_over.then(|| journal.walk(&keys::held(pause))));
        }
        Ok(walks)
    }

    /// Runs at rest for which things may have changed while no engine ran.
    pub(super) async fn second_looks(&self) -> Result<Inputs, Error> {
        let mut inputs = wakes(vec![self.journal().walk(keys::QUEUED)]).await?;
        let in_doubt = self.journal().walk(&keys::with_status(Status::InDoubt));
        inputs.extend(
            in_doubt
                .runs()
                .await?
                .into_iter()
                .map(|id| (id, Input::Retry { by: None })),
        );
        Ok(inputs)
    }

    pub(crate) async fn drive_all(&self, inputs: Inputs) -> Vec<Resumed> {
        let (mut driving, mut resumed) = (JoinSet::new(), Vec::new());
        for (run, input) in inputs {
            if driving.len() >= MAX_RESUMED_AT_ONCE {
                resumed.extend(driving.join_next().await.and_then(Result::ok));
            }
            let engine = self.clone();
            driving.spawn(async move {
                let error = engine.ask(run, input).await.err();
                let is_news =
                    |error: &Error| !matches!(error, Error::Denied(Denied::CannotRetry(_)));
                Resumed {
                    run,
                    error: error.filter(is_news),
                }
            });
        }
        resumed.extend(driving.join_all().await);
        resumed.sort_by_key(|resumed| resumed.run);
        resumed
    }
}

async fn wakes(walks: Vec<Walk<'_>>) -> Result<Inputs, Error> {
    let mut inputs = Inputs::new();
    for walk in walks {
        inputs.extend(walk.runs().await?.into_iter().map(|id| (id, Input::Wake)));
    }
    Ok(inputs)
}
