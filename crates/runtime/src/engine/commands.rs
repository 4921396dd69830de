//! What people can tell a run. The executor judges roles, requesters and digests.

use std::collections::BTreeMap;

use interlock_core::{ApprovalId, Digest, RunId};
use interlock_dag::{Actor, Edit, Input, Resolution, RunView, Status, Verdict, Vote};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Engine;
use crate::request::{check_actor, check_command, check_value};
use crate::{Error, keys};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Cancellation {
    pub cancelled: Vec<RunId>,
    /// Those that could not be cancelled, such as one with a write in doubt.
    pub left: Vec<LeftRun>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LeftRun {
    pub run: RunId,
    pub why: String,
}

impl Engine {
    pub async fn vote(&self, vote: Vote) -> Result<RunView, Error> {
        check_command(&vote.by, vote.comment.as_deref())?;
        if vote.verdict == Verdict::Approve {
            self.check_proven(&vote.by)?;
        }
        self.tell_card(vote.approval, Input::Vote(vote)).await
    }

    /// Passes on the customer's answer to the run's `confirmation`. `by` must be who started it.
    pub async fn confirm(
        &self,
        run: RunId,
        digest: Digest,
        agreed: bool,
        by: Actor,
    ) -> Result<RunView, Error> {
        check_actor(&by)?;
        self.ask(run, Input::Confirm { digest, agreed, by }).await
    }

    /// Replaces the input of a run that waits at a card, and does every step again.
    pub async fn edit(&self, edit: Edit) -> Result<RunView, Error> {
        check_command(&edit.by, edit.comment.as_deref())?;
        check_value(&edit.input)?;
        self.check_proven(&edit.by)?;
        self.tell_card(edit.approval, Input::Edit(edit)).await
    }

    pub async fn claim(&self, approval: ApprovalId, by: Actor) -> Result<RunView, Error> {
        check_actor(&by)?;
        self.tell_card(approval, Input::Claim { approval, by })
            .await
    }

    pub async fn release(&self, approval: ApprovalId, by: Actor) -> Result<RunView, Error> {
        check_actor(&by)?;
        self.tell_card(approval, Input::Release { approval, by })
            .await
    }

    pub async fn resolve(
        &self,
        id: RunId,
        by: Actor,
        resolution: Resolution,
        comment: String,
    ) -> Result<RunView, Error> {
        self.resolve_as_seen(id, None, by, resolution, comment)
            .await
    }

    /// With the doubt's `digest`, it is denied if another write has fallen in doubt since.
    pub async fn resolve_as_seen(
        &self,
        id: RunId,
        digest: Option<Digest>,
        by: Actor,
        resolution: Resolution,
        comment: String,
    ) -> Result<RunView, Error> {
        check_command(&by, Some(&comment))?;
        if let Resolution::Applied { result } = &resolution {
            check_value(result)?;
        }
        self.ask(
            id,
            Input::Resolve {
                by,
                resolution,
                comment,
                digest,
            },
        )
        .await
    }

    pub async fn cancel(
        &self,
        id: RunId,
        by: Actor,
        comment: Option<String>,
    ) -> Result<RunView, Error> {
        check_command(&by, comment.as_deref())?;
        self.ask(id, Input::Cancel { by, comment }).await
    }

    /// Cancels the unfinished runs of one version of a workflow, whether or not its file is still there.
    pub async fn cancel_version(
        &self,
        workflow: &str,
        version: &str,
        by: Actor,
        comment: Option<String>,
    ) -> Result<Cancellation, Error> {
        check_command(&by, comment.as_deref())?;
        let cancel = Input::Cancel { by, comment };
        let runs = self.unfinished_runs_of(workflow).await?.into_iter();
        let runs = runs.filter(|(_, begun_under)| begun_under == version);
        let inputs: BTreeMap<_, _> = runs.map(|(id, _)| (id, cancel.clone())).collect();
        if inputs.is_empty() {
            self.context.loaded().project.version(workflow, version)?;
        }
        let mut outcome = Cancellation::default();
        for resumed in self.drive_all(inputs).await {
            match resumed.error {
                None => outcome.cancelled.push(resumed.run),
                Some(error) => outcome.left.push(LeftRun {
                    run: resumed.run,
                    why: error.to_string(),
                }),
            }
        }
        Ok(outcome)
    }

    /// Tries again a write in doubt that has a key or a probe, an undo that was abandoned, or a
    /// failed run that has undone nothing.
    pub async fn retry(&self, id: RunId, by: Actor) -> Result<RunView, Error> {
        check_actor(&by)?;
        self.ask(id, Input::Retry { by: Some(by) }).await
    }

    pub async fn acknowledge(
        &self,
        id: RunId,
        by: Actor,
        comment: Option<String>,
    ) -> Result<RunView, Error> {
        check_command(&by, comment.as_deref())?;
        self.ask(id, Input::Acknowledge { by, comment }).await
    }

    /// Each with its version.
    pub(super) async fn unfinished_runs_of(
        &self,
        workflow: &str,
    ) -> Result<BTreeMap<RunId, String>, Error> {
        let mut runs = BTreeMap::new();
        // Twice `Running`, for a run that goes from one status to the other while they are read.
        for status in [
            Status::Running,
            Status::Waiting,
            Status::InDoubt,
            Status::Running,
        ] {
            for id in self
                .journal()
                .walk(&keys::with_status(status))
                .runs()
                .await?
            {
                let run = self
                    .journal()
                    .summary(id)
                    .await?
                    .filter(|run| run.workflow == workflow);
                runs.extend(run.map(|run| (id, run.version)));
            }
        }
        Ok(runs)
    }

    async fn tell_card(&self, approval: ApprovalId, input: Input) -> Result<RunView, Error> {
        self.ask(self.journal().run_of_approval(approval).await?, input)
            .await
    }

    /// An editor is barred from approving by name, so an edit needs the same proof as an approval.
    fn check_proven(&self, by: &Actor) -> Result<(), Error> {
        let cause = match &by.asserted_by {
            Some(_) if self.journal().node.is_some() => "many share this store",
            Some(_) if self.context.loaded().project.settings.oidc.is_some() => {
                "single sign-on is set up"
            }
            Some(_) | None => return Ok(()),
        };
        Err(Error::Forbidden(format!(
            "{cause}, so a name that is only asserted cannot approve or edit; use the console, or a token"
        )))
    }
}
