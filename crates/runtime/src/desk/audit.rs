//! Seals, exports, erasures and archives. An export holds every payload, so it is for auditors, and not for operators.

use interlock_audit::{ExportFilter, PublicKey, Seal};

use super::Desk;
use crate::Scope::{Admin, Audit, Operate};
use crate::{
    Archival, ArchiveOrder, Erased, Erasure, ErasureOrder, Error, Export, Rotation, RunId,
};

impl Desk {
    pub async fn public_key(&self) -> Result<PublicKey, Error> {
        self.need_oversight()?;
        self.engine.journal().public_key().await
    }

    /// As `Journal::seal`.
    pub async fn seal(&self) -> Result<Seal, Error> {
        self.need_to_audit()?;
        self.engine.journal().seal().await
    }

    pub async fn export(&self, filter: ExportFilter) -> Result<Export, Error> {
        self.need_to_audit()?;
        let export = self.engine.journal().export(filter).await?;
        tracing::info!(by = self.principal.actor.name, "an export was begun");
        Ok(export)
    }

    pub async fn rotate_key(&self, rotation: &Rotation) -> Result<Seal, Error> {
        self.need(&[Admin])?;
        self.need_all_workflows()?;
        (self.engine.journal().rotate_key(rotation, &self.actor())).await
    }

    /// As `Engine::erase`.
    pub async fn erase(&self, order: &ErasureOrder) -> Result<Erasure, Error> {
        self.need(&[Admin])?;
        self.need_all_workflows()?;
        self.engine.erase(order, self.actor()).await
    }

    /// As `Journal::erasure_of`.
    pub async fn erasure_of(&self, id: RunId) -> Result<Erased, Error> {
        self.need_for_run(id, &[Operate, Audit]).await?;
        self.engine.journal().erasure_of(id).await
    }

    /// As `Engine::archive`.
    pub async fn archive(&self, order: &ArchiveOrder) -> Result<Archival, Error> {
        self.need(&[Admin])?;
        self.need_all_workflows()?;
        self.engine.archive(order, self.actor()).await
    }

    /// Any export has the definitions of every workflow.
    fn need_to_audit(&self) -> Result<(), Error> {
        self.need(&[Audit])?;
        self.need_all_workflows()
    }
}
