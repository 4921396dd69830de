//! Starting a run, once for each request key.

use std::collections::BTreeSet;
use std::sync::Arc;

use interlock_core::RunId;
use interlock_dag::{Actor, Definitions, Input, Run, RunView, Status};
use interlock_store::MemoryStore;

use super::Engine;
use crate::driver::{Context, NewRun, Slot};
use crate::journal::digest_of;
use crate::keys::{self, RequestKey};
use crate::{Error, Journal, StartRequest};

impl Engine {
    pub async fn start(&self, request: &StartRequest) -> Result<RunView, Error> {
        request.check_limits()?;
        let earlier = match self.earlier_run(request).await? {
            Some(id) => id,
            None => match self.begin(request).await {
                // Two requests with one key raced, and this one lost.
                Err(Error::KeyReused(id)) => self.earlier_run(request).await?.unwrap_or(id),
                outcome => return outcome,
            },
        };
        match self.ask(earlier, Input::Wake).await {
            Err(error) if error.is_gone() => self.journal().run(earlier).await,
            outcome => outcome,
        }
    }

    /// The run, once it is no longer `running`.
    pub async fn wait(&self, id: RunId) -> Result<RunView, Error> {
        let run = self.journal().run(id).await?;
        if run.status != Status::Running || self.patience.is_zero() {
            return Ok(run);
        }
        match self.ask(id, Input::Wake).await {
            Err(error) if error.is_the_callers() || self.is_draining() => Ok(run),
            outcome => outcome,
        }
    }

    /// Makes the reads, sends no write or notification, and stores nothing.
    pub async fn dry_run(&self, request: &StartRequest) -> Result<RunView, Error> {
        request.check_limits()?;
        if let Some(id) = self.earlier_run(request).await? {
            return self.journal().run(id).await;
        }
        let counted = self.slot_for(&request.workflow)?;
        let scratch = Arc::new(MemoryStore::over(self.journal().store.clone()));
        let journal = Journal::open(scratch, self.host().clone()).await?;
        let context = Context::new(journal, self.context.loaded(), self.host().clone(), true);
        // Its driver goes on if the caller leaves, and so must its place among the live runs.
        let request = request.clone();
        let work = tokio::spawn(async move {
            let _counted = counted;
            Self::over(context).begin(&request).await
        });
        (work.await).unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    async fn earlier_run(&self, request: &StartRequest) -> Result<Option<RunId>, Error> {
        let (journal, name) = (self.journal(), &request.by.name);
        let mut earlier = None;
        // Keys that version 0.1.0 stored are under the caller's name as it was spelt.
        for name in BTreeSet::from([name.clone(), Actor::plain_name(name)]) {
            if let (None, Some(key)) = (&earlier, self.request_key(&name, request)) {
                earlier = journal.value::<RequestKey>(&key).await?;
            }
        }
        match earlier {
            Some(earlier) if earlier.fingerprint != request.fingerprint(&self.journal().secret) => {
                Err(Error::KeyReused(earlier.run))
            }
            earlier => Ok(earlier.map(|earlier| earlier.run)),
        }
    }

    fn request_key(&self, caller: &str, request: &StartRequest) -> Option<String> {
        let key = request.key.as_ref()?;
        Some(keys::request(&self.journal().secret, caller, key))
    }

    /// Each workflow has its own limit, so that one with a slow backend shuts out no other.
    fn slot_for(&self, workflow: &str) -> Result<Slot, Error> {
        let loaded = self.context.loaded();
        let (workflow, limit) = (
            &loaded.project.plan(workflow)?.name,
            loaded.project.settings.max_live_runs,
        );
        let slot = self.context.registry.slot_within(workflow, limit);
        slot.ok_or_else(|| Error::TooManyRuns {
            workflow: workflow.clone(),
            limit,
        })
    }

    async fn begin(&self, request: &StartRequest) -> Result<RunView, Error> {
        let (journal, loaded) = (self.journal(), self.context.loaded());
        let plan = self.plan_for(&loaded.project, request).await?;
        let definitions = Definitions {
            workflow: digest_of(&plan.source),
            catalogue: loaded.setup.catalogue,
        };
        let id = RunId::new(journal.now(), rand::random());
        let start = request.to_start(id, &plan, definitions, self.context.is_dry)?;
        journal.definitions.remember(definitions, &plan).await;
        let claim = |key| {
            (
                key,
                RequestKey {
                    run: id,
                    fingerprint: request.fingerprint(&journal.secret),
                },
            )
        };
        let new = NewRun {
            slot: self.slot_for(&plan.name)?,
            run: Run::new(id, plan, start.clone()),
            request_key: self
                .request_key(&Actor::plain_name(&request.by.name), request)
                .map(claim),
        };
        let input = Input::Start(Box::new(start));
        self.context.ask(id, Some(new), input, self.patience).await
    }
}
