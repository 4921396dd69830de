//! Starting a run.

use std::sync::Arc;

use interlock_core::RunId;
use interlock_dag::{Definitions, Input, Run, RunView, Status};
use interlock_store::MemoryStore;

use super::Engine;
use super::request_keys::{Claim, Sight};
use crate::driver::{Context, NewRun, Slot};
use crate::journal::digest_of;
use crate::{Error, Journal, StartRequest};

impl Engine {
    pub async fn start(&self, request: &StartRequest) -> Result<RunView, Error> {
        self.start_within(request, Sight::AllRuns).await
    }

    pub(crate) async fn start_within(
        &self,
        request: &StartRequest,
        sight: Sight,
    ) -> Result<RunView, Error> {
        request.check_limits()?;
        self.start_once(request, sight).await
    }

    /// The one way to act under a webhook's name.
    pub(crate) async fn start_as_webhook(&self, request: &StartRequest) -> Result<RunView, Error> {
        request.check_all_but_caller()?;
        self.start_once(request, Sight::OwnRuns).await
    }

    async fn start_once(&self, request: &StartRequest, sight: Sight) -> Result<RunView, Error> {
        let earlier = loop {
            let Claim { earlier, free } = self.settled_claim(request, sight).await?;
            match earlier {
                Some(id) => break id,
                None => match self.begin(request, free).await {
                    // Two requests with one key raced, and this one lost.
                    Err(Error::KeyReused(_)) => {}
                    outcome => return outcome,
                },
            }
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

    /// Makes the reads, sends no write or notification, and stores nothing. A row of a batch is
    /// masked, as lists are.
    pub async fn dry_run(&self, request: &StartRequest) -> Result<RunView, Error> {
        request.check_limits()?;
        let is_listed = request.batch.is_some();
        match self.claim_of(request, Sight::AllRuns).await?.earlier {
            Some(id) if is_listed => return self.journal().listed_run(id).await,
            Some(id) => return self.journal().run(id).await,
            None => {}
        }
        let counted = self.slot_for(&request.workflow)?;
        let scratch = Arc::new(MemoryStore::over(self.journal().store.clone()));
        let journal = Journal::open(scratch, self.host().clone()).await?;
        let context = Context::new(journal, self.context.loaded(), self.host().clone(), true);
        // Its driver goes on if the caller leaves, and so must its place among the live runs.
        let request = request.clone();
        let work = tokio::spawn(async move {
            let _counted = counted;
            let engine = Self::over(context);
            let run = engine.begin(&request, Vec::new()).await?;
            match is_listed {
                true => engine.journal().listed_run(run.id).await,
                false => Ok(run),
            }
        });
        (work.await).unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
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

    async fn begin(&self, request: &StartRequest, keys: Vec<String>) -> Result<RunView, Error> {
        let (journal, loaded) = (self.journal(), self.context.loaded());
        let plan = self.plan_for(&loaded.project, request).await?;
        let definitions = Definitions {
            workflow: digest_of(&plan.source),
            catalogue: loaded.setup.catalogue,
        };
        let id = RunId::new(journal.now(), self.host().random());
        let start = request.to_start(id, &plan, definitions, self.context.is_dry)?;
        journal.definitions.remember(definitions, &plan).await;
        let claim = |key| (key, self.request_key(request, id));
        let new = NewRun {
            slot: self.slot_for(&plan.name)?,
            run: Run::new(id, plan, start.clone()),
            request_keys: keys.into_iter().map(claim).collect(),
        };
        let input = Input::Start(Box::new(start));
        self.context.ask(id, Some(new), input, self.patience).await
    }
}
