//! The engine as one principal may use it. Every check of a scope is here, so that the API, the
//! console and the command line cannot differ. Roles and digests are the executor's to judge.

mod agents;
mod approvals;
mod audit;
mod batches;
mod controls;
mod conversations;
mod runs;
mod watching;

use std::collections::BTreeSet;
use std::time::Duration;

use interlock_core::RunId;
use interlock_dag::Actor;

pub use self::agents::{AgentDesk, Binding};
pub use self::conversations::Toolkit;
use crate::engine::Sight;
use crate::journal::shows;
use crate::request::check_is_no_webhook;
use crate::{Engine, Error, Principal, Scope, keys};

#[derive(Clone)]
pub struct Desk {
    engine: Engine,
    principal: Principal,
}

impl Engine {
    pub fn desk(&self, principal: Principal) -> Desk {
        Desk {
            engine: self.clone(),
            principal,
        }
    }
}

impl Desk {
    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    /// As `Engine::within`.
    pub fn within(&self, patience: Duration) -> Self {
        self.engine.within(patience).desk(self.principal.clone())
    }

    fn actor(&self) -> Actor {
        self.principal.actor.clone()
    }

    fn visible(&self) -> Option<&BTreeSet<String>> {
        self.principal.workflows.as_ref()
    }

    fn sight(&self) -> Sight {
        match self.principal.oversees() {
            true => Sight::AllRuns,
            false => Sight::OwnRuns,
        }
    }

    fn need(&self, any_of: &[Scope]) -> Result<(), Error> {
        check_is_no_webhook(&self.principal.actor)?;
        if any_of.iter().any(|scope| self.principal.has(*scope)) {
            return Ok(());
        }
        let scopes: Vec<String> = any_of.iter().map(|scope| format!("`{scope}`")).collect();
        Err(Error::Forbidden(format!(
            "this needs the scope {}",
            scopes.join(" or ")
        )))
    }

    fn need_oversight(&self) -> Result<(), Error> {
        self.need(&[Scope::Operate, Scope::Audit])
    }

    fn need_workflow(&self, workflow: &str) -> Result<(), Error> {
        self.principal.need_workflow(workflow)
    }

    fn need_all_workflows(&self) -> Result<(), Error> {
        self.visible()
            .map_or(Ok(()), |_| Err(self.principal.held_to_workflows()))
    }

    /// With one of `any_of` for any run, or with `start` for its own if that is listed. A run that
    /// is not theirs to see reads as one that is not there.
    async fn need_for_run(&self, id: RunId, any_of: &[Scope]) -> Result<(), Error> {
        self.need(any_of)?;
        let journal = self.engine.journal();
        let run = journal
            .summary(id)
            .await?
            .filter(|run| shows(self.visible(), &run.workflow));
        let run = run.ok_or(Error::UnknownRun(id))?;
        let for_any_run: Vec<Scope> = any_of
            .iter()
            .copied()
            .filter(|scope| *scope != Scope::Start)
            .collect();
        match self.need(&for_any_run) {
            Err(_) if run.caller == keys::person(&journal.secret, &self.principal.actor.name) => {
                Ok(())
            }
            Err(_) if !self.principal.oversees() => Err(Error::UnknownRun(id)),
            outcome => outcome,
        }
    }
}
