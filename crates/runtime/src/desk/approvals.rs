//! The approval queue.

use interlock_core::{ApprovalId, Digest, RunId, Value};
use interlock_dag::{ApprovalView, CardView, Denied, Edit, Input, RunView, Verdict, Vote};

use super::Desk;
use crate::Scope::{self, Audit, Operate};
use crate::{Error, InboxFilter, Page};

impl Desk {
    pub async fn inbox(&self, filter: &InboxFilter) -> Result<Page<ApprovalView>, Error> {
        self.need(&[Operate])?;
        self.engine
            .journal()
            .inbox_within(filter, self.visible())
            .await
    }

    /// Also for an approval that is no longer open.
    pub async fn run_of(&self, approval: ApprovalId) -> Result<RunId, Error> {
        self.need_for_card(approval, &[Operate, Audit]).await
    }

    pub async fn card(&self, approval: ApprovalId) -> Result<CardView, Error> {
        self.run_of(approval).await?;
        self.engine.journal().card(approval).await
    }

    /// Why the executor would turn away this principal's vote on the card as it stands, if it would.
    pub async fn obstacle(
        &self,
        card: &ApprovalView,
        verdict: Verdict,
    ) -> Result<Option<Denied>, Error> {
        let journal = self.engine.journal();
        let run = journal.load(self.run_of(card.id).await?).await?.run;
        let vote = self.ballot(card.id, card.digest, verdict, None);
        Ok(run.would_admit(&Input::Vote(vote), journal.now()).err())
    }

    pub async fn vote(
        &self,
        approval: ApprovalId,
        digest: Digest,
        verdict: Verdict,
        comment: Option<String>,
    ) -> Result<RunView, Error> {
        self.need_for_card(approval, &[Operate]).await?;
        self.engine
            .vote(self.ballot(approval, digest, verdict, comment))
            .await
    }

    pub async fn edit(
        &self,
        approval: ApprovalId,
        digest: Digest,
        input: Value,
        comment: Option<String>,
    ) -> Result<RunView, Error> {
        self.need_for_card(approval, &[Operate]).await?;
        self.engine
            .edit(Edit {
                approval,
                digest,
                input,
                by: self.actor(),
                comment,
            })
            .await
    }

    pub async fn claim(&self, approval: ApprovalId) -> Result<RunView, Error> {
        self.need_for_card(approval, &[Operate]).await?;
        self.engine.claim(approval, self.actor()).await
    }

    pub async fn release(&self, approval: ApprovalId) -> Result<RunView, Error> {
        self.need_for_card(approval, &[Operate]).await?;
        self.engine.release(approval, self.actor()).await
    }

    fn ballot(
        &self,
        approval: ApprovalId,
        digest: Digest,
        verdict: Verdict,
        comment: Option<String>,
    ) -> Vote {
        Vote {
            approval,
            digest,
            verdict,
            by: self.actor(),
            comment,
        }
    }

    async fn need_for_card(&self, approval: ApprovalId, any_of: &[Scope]) -> Result<RunId, Error> {
        self.need(any_of)?;
        let run = self.engine.journal().run_of_approval(approval).await?;
        match self.need_for_run(run, any_of).await {
            Err(Error::UnknownRun(_)) => Err(Error::UnknownApproval(approval)),
            outcome => outcome.map(|()| run),
        }
    }
}
