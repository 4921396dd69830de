//! The store names the current catalogue, so that a tightened rule holds on every node at once.

use interlock_core::Digest;

use super::Node;
use crate::journal::Transaction;
use crate::{Error, keys};

impl Node {
    /// Makes a server's catalogue the current one, unless the store has moved on from it: a node
    /// that restarts, or reloads late, must not bring old rules back. `replacing` is what a running
    /// server had until now. If that is the current one, the way back was meant.
    pub async fn offer(&self, catalogue: Digest, replacing: Option<Digest>) -> Result<(), Error> {
        loop {
            let mut keys = self.transaction();
            let current: Option<Digest> = keys.get(keys::CATALOGUE).await?;
            let is_retired = keys.get::<()>(&keys::retired(catalogue)).await?.is_some();
            if current == Some(catalogue) || (is_retired && current != replacing) {
                return Ok(());
            }
            keys.set(keys::CATALOGUE, &catalogue)?;
            if let Some(current) = current {
                keys.set(keys::retired(current), &())?;
            }
            if keys.try_commit().await? {
                return Ok(());
            }
        }
    }

    /// The current catalogue, if it is not this one. It is read in `keys`, so that no commit that
    /// begins a write can follow the change that forbids it.
    pub async fn newer_than(
        keys: &mut Transaction<'_>,
        catalogue: Digest,
    ) -> Result<Option<Digest>, Error> {
        let current: Option<Digest> = keys.get(keys::CATALOGUE).await?;
        Ok(current.filter(|current| *current != catalogue))
    }
}
