//! Seals and exports. An export holds every payload, so it is for auditors, and not for operators.

use interlock_audit::{ExportFilter, PublicKey, Seal};

use super::Desk;
use crate::Scope::{Admin, Audit};
use crate::{Error, Export, Rotation};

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
        self.engine.journal().rotate_key(rotation).await
    }

    /// Any export has the definitions of every workflow.
    fn need_to_audit(&self) -> Result<(), Error> {
        self.need(&[Audit])?;
        self.need_all_workflows()
    }
}
