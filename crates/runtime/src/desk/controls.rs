//! Pauses, versions, tokens, and the record of what was done with them.

use interlock_dag::Pause;

use super::Desk;
use crate::Scope::{Admin, Audit, Chat, Operate, Start};
use crate::journal::shows;
use crate::{
    ActionRecord, Error, Grant, Holder, IssuedToken, Page, PauseView, Resumed, TokenView,
    WorkflowView,
};

impl Desk {
    pub async fn pauses(&self) -> Result<Vec<PauseView>, Error> {
        self.need_oversight()?;
        let mut pauses = self.engine.pauses().await?;
        pauses.retain(|view| {
            matches!(view.pause, Pause::Tool(_) | Pause::Everything)
                || self.need_reach(&view.pause).is_ok()
        });
        Ok(pauses)
    }

    pub fn pausable_tools(&self) -> Result<Vec<String>, Error> {
        self.need(&[Operate])?;
        self.need_all_workflows()?;
        Ok(self.engine.in_force().write_tools().cloned().collect())
    }

    pub async fn pause(&self, pause: Pause, comment: Option<String>) -> Result<(), Error> {
        self.need(&[Operate])?;
        self.need_reach(&pause)?;
        self.engine.pause(pause, self.actor(), comment).await
    }

    pub async fn unpause(&self, pause: Pause, comment: Option<String>) -> Result<(), Error> {
        self.need(&[Operate])?;
        self.need_reach(&pause)?;
        self.engine.unpause(pause, self.actor(), comment).await
    }

    /// A tool and a caller reach across workflows.
    fn need_reach(&self, pause: &Pause) -> Result<(), Error> {
        match pause {
            Pause::Workflow(name) => self.need_workflow(name),
            Pause::Tool(_)
            | Pause::Caller(_)
            | Pause::Everything
            | Pause::Shutdown
            | Pause::OldCatalogue => self.need_all_workflows(),
        }
    }

    pub async fn resume(&self) -> Result<Vec<Resumed>, Error> {
        self.need(&[Operate])?;
        self.need_all_workflows()?;
        self.engine.resume().await
    }

    pub async fn workflows(&self) -> Result<Vec<WorkflowView>, Error> {
        self.need(&[Start, Chat, Operate, Audit])?;
        let mut workflows = self.engine.workflows().await?;
        workflows.retain(|workflow| shows(self.visible(), &workflow.name));
        Ok(workflows)
    }

    pub async fn roll_back(&self, workflow: &str, version: Option<&str>) -> Result<String, Error> {
        self.need(&[Operate])?;
        self.need_workflow(workflow)?;
        self.engine.roll_back(workflow, version, self.actor()).await
    }

    pub async fn restore(&self, workflow: &str, version: &str) -> Result<(), Error> {
        self.need(&[Operate])?;
        self.need_workflow(workflow)?;
        self.engine.restore(workflow, version, self.actor()).await
    }

    /// Why the files in the folder are not in force. Empty if they are.
    pub fn load_findings(&self) -> Result<Vec<String>, Error> {
        self.need_oversight()?;
        self.need_all_workflows()?;
        Ok(self.engine.load_findings())
    }

    pub async fn actions(
        &self,
        cursor: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Page<ActionRecord>, Error> {
        self.need(&[Audit])?;
        self.need_all_workflows()?;
        self.engine.journal().actions(cursor, limit).await
    }

    /// Whoever can make a token can make one that is held to nothing.
    fn need_administration(&self) -> Result<(), Error> {
        self.need(&[Admin])?;
        self.need_all_workflows()
    }

    pub async fn tokens(&self) -> Result<Vec<TokenView>, Error> {
        self.need_administration()?;
        self.engine.tokens().await
    }

    pub async fn create_token(&self, grant: Grant) -> Result<IssuedToken, Error> {
        self.need_administration()?;
        self.engine.create_token(grant, self.actor()).await
    }

    pub async fn revoke(&self, holder: &Holder) -> Result<usize, Error> {
        self.need_administration()?;
        self.engine.revoke(holder, self.actor()).await
    }
}
