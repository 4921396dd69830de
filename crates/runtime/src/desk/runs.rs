//! Runs.

use interlock_audit::Explanation;
use interlock_core::{Digest, RunId, Time};
use interlock_dag::{Resolution, RunView};

use super::Desk;
use crate::Scope::{Audit, Operate, Start};
use crate::{
    Cancellation, DefinitionsView, Error, HistoryView, Overview, Page, QueueLane, RunFilter,
    StartRequest,
};

impl Desk {
    /// It is started by this desk's principal, whoever `request.by` names.
    pub async fn start(&self, request: StartRequest) -> Result<RunView, Error> {
        (self
            .engine
            .start_within(&self.as_own(request)?, self.sight()))
        .await
    }

    /// It tells the arguments of writes and which rule would refuse, and so is for those who may
    /// also read a history.
    pub async fn dry_run(&self, request: StartRequest) -> Result<RunView, Error> {
        if !(self.principal.has(Start) && self.principal.oversees()) {
            let needs = "a dry run needs the scope `start`, and also `operate` or `audit`";
            return Err(Error::Forbidden(needs.to_owned()));
        }
        self.engine.dry_run(&self.as_own(request)?).await
    }

    fn as_own(&self, request: StartRequest) -> Result<StartRequest, Error> {
        self.need(&[Start])?;
        self.need_workflow(&request.workflow)?;
        Ok(StartRequest {
            by: self.actor(),
            ..request
        })
    }

    pub async fn run(&self, id: RunId) -> Result<RunView, Error> {
        self.need_for_run(id, &[Start, Operate, Audit]).await?;
        self.engine.journal().run(id).await
    }

    /// As a list has it, with its sensitive values masked.
    pub async fn listed_run(&self, id: RunId) -> Result<RunView, Error> {
        self.need_for_run(id, &[Start, Operate, Audit]).await?;
        self.engine.journal().listed_run(id).await
    }

    /// The run, once it is no longer `running`.
    pub async fn wait(&self, id: RunId) -> Result<RunView, Error> {
        self.need_for_run(id, &[Start, Operate, Audit]).await?;
        self.engine.wait(id).await
    }

    pub async fn runs(&self, mut filter: RunFilter) -> Result<Page<RunView>, Error> {
        self.need(&[Start, Operate, Audit])?;
        let me = &self.principal.actor;
        if !self.principal.oversees()
            && !me.is(filter.caller.get_or_insert_with(|| me.name.clone()))
        {
            self.need_oversight()?;
        }
        self.engine
            .journal()
            .runs_within(&filter, self.visible())
            .await
    }

    pub async fn history(&self, id: RunId) -> Result<HistoryView, Error> {
        self.need_for_run(id, &[Operate, Audit]).await?;
        let journal = self.engine.journal();
        Ok(journal.history(id).await?.into_view(journal.now()))
    }

    /// Why it wrote, or why not. It has the customer's messages only for those who may see traces.
    pub async fn explain(&self, id: RunId) -> Result<Explanation, Error> {
        self.need_for_run(id, &[Operate, Audit]).await?;
        let sees_traces = self.need_to_watch().is_ok();
        self.engine.journal().explain(id, sees_traces).await
    }

    pub async fn definitions(&self, id: RunId) -> Result<DefinitionsView, Error> {
        self.need_for_run(id, &[Operate, Audit]).await?;
        Ok(self.engine.journal().history(id).await?.definitions())
    }

    /// As `Engine::confirm`. Those who may see the run are told why they cannot answer it.
    pub async fn confirm(
        &self,
        run: RunId,
        digest: Digest,
        agreed: bool,
    ) -> Result<RunView, Error> {
        self.need(&[Start])?;
        self.need_for_run(run, &[Start, Operate, Audit]).await?;
        self.engine.confirm(run, digest, agreed, self.actor()).await
    }

    pub async fn cancel(&self, id: RunId, comment: Option<String>) -> Result<RunView, Error> {
        self.need_for_run(id, &[Start, Operate]).await?;
        self.engine.cancel(id, self.actor(), comment).await
    }

    pub async fn retry(&self, id: RunId) -> Result<RunView, Error> {
        self.need_for_run(id, &[Start, Operate]).await?;
        self.engine.retry(id, self.actor()).await
    }

    pub async fn resolve(
        &self,
        id: RunId,
        resolution: Resolution,
        comment: String,
    ) -> Result<RunView, Error> {
        self.resolve_as_seen(id, None, resolution, comment).await
    }

    /// As `Engine::resolve_as_seen`.
    pub async fn resolve_as_seen(
        &self,
        id: RunId,
        digest: Option<Digest>,
        resolution: Resolution,
        comment: String,
    ) -> Result<RunView, Error> {
        self.need_for_run(id, &[Operate]).await?;
        self.engine
            .resolve_as_seen(id, digest, self.actor(), resolution, comment)
            .await
    }

    pub async fn acknowledge(&self, id: RunId, comment: Option<String>) -> Result<RunView, Error> {
        self.need_for_run(id, &[Operate]).await?;
        self.engine.acknowledge(id, self.actor(), comment).await
    }

    pub async fn cancel_version(
        &self,
        workflow: &str,
        version: &str,
        comment: Option<String>,
    ) -> Result<Cancellation, Error> {
        self.need(&[Operate])?;
        self.need_workflow(workflow)?;
        self.engine
            .cancel_version(workflow, version, self.actor(), comment)
            .await
    }

    pub async fn overview(&self, since: Time) -> Result<Overview, Error> {
        self.need_oversight()?;
        self.engine.journal().overview(since, self.visible()).await
    }

    pub async fn queue(&self) -> Result<Vec<QueueLane>, Error> {
        self.need_oversight()?;
        self.engine.journal().queue(self.visible()).await
    }

    pub async fn count_needing_attention(&self) -> Result<usize, Error> {
        self.need_oversight()?;
        self.engine
            .journal()
            .count_needing_attention(self.visible())
            .await
    }
}
