//! The one way from a conversation to a write: a proposed run, which the customer must confirm.

use std::time::Duration;

use interlock_core::{Digest, RunId};
use interlock_dag::{Denied, Input, RunView, Status};
use interlock_freeform::{Conversation, Proposing, RunNews, Standing};

use super::Record;
use crate::{Engine, Error, Principal, StartRequest};

/// Then the customer is told that the run is under way.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

impl Engine {
    pub(super) async fn propose(
        &self,
        host: &Principal,
        Conversation { caller, .. }: &Conversation,
        Proposing {
            workflow,
            input,
            key,
            replaces,
        }: Proposing<'_>,
    ) -> Result<RunNews, Error> {
        host.need_workflow(workflow)?;
        for &earlier in replaces {
            if self.journal().run(earlier).await?.confirmation.is_some() {
                let why = "a later proposal corrects it".to_owned();
                self.cancel(earlier, host.actor.clone(), Some(why)).await?;
            }
        }
        let request = StartRequest {
            tier: Some(caller.tier.clone()),
            session: Some(caller.session.clone()),
            key: Some(key.to_owned()),
            proposed: true,
            ..StartRequest::new(workflow, input.clone(), host.actor.clone(), &caller.subject)
        };
        let began_at = self.journal().now();
        let mut run = self.start(&request).await?;
        // A second run beside one that can be retried could pay twice. A retry asks the customer again.
        if run.status == Status::Failed && run.can_retry && run.updated_at < began_at {
            run = self.retry(run.id, host.actor.clone()).await?;
        }
        Ok(news_of(&run))
    }

    pub(super) async fn confirm_proposal(
        &self,
        host: &Principal,
        Record { conversation, .. }: &Record,
        run: RunId,
        digest: Digest,
        agreed: bool,
    ) -> Result<(), Error> {
        let mut proposals = conversation.proposals.iter();
        let proposal = proposals.find(|it| it.news.iter().any(|news| news.run == run));
        host.need_workflow(&proposal.ok_or(Denied::NothingToConfirm)?.workflow)?;
        self.confirm(run, digest, agreed, host.actor.clone())
            .await?;
        Ok(())
    }

    /// With no server to fire its timers, a run that has expired would seem to wait for ever.
    pub(super) async fn unsettled_runs(
        &self,
        conversation: &Conversation,
    ) -> Result<Vec<RunView>, Error> {
        let (journal, mut runs) = (self.journal(), Vec::new());
        for id in Vec::from_iter(conversation.unsettled_runs()) {
            let run = journal.run(id).await?;
            runs.push(match run.deadline.is_some_and(|at| at <= journal.now()) {
                true => self.ask(id, Input::Wake).await.unwrap_or(run),
                false => run,
            });
        }
        Ok(runs)
    }
}

pub(super) fn news_of(run: &RunView) -> RunNews {
    let standing = match run.status {
        Status::Completed => Standing::Completed,
        Status::Waiting if run.confirmation.is_some() => Standing::AwaitsConfirmation,
        Status::Waiting if !run.approvals.is_empty() => Standing::AwaitsApproval,
        Status::Running | Status::Waiting => Standing::UnderWay,
        Status::InDoubt => Standing::WithOperators,
        _ if !run.standing_writes.is_empty() => Standing::WithOperators,
        Status::Refused => Standing::Refused,
        Status::Failed => Standing::NotDone,
        Status::Cancelled => Standing::Withdrawn,
    };
    let reason = run
        .reason
        .as_ref()
        .filter(|_| standing == Standing::Refused);
    RunNews {
        run: run.id,
        standing,
        refusal: reason.map(|reason| reason.message.clone()),
        output: run.output.clone(),
        came_to_nothing: matches!(
            standing,
            Standing::Refused | Standing::NotDone | Standing::Withdrawn
        ) && !run.can_retry,
    }
}
