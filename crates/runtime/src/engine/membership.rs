//! What a server on a shared store does beside what any server does.

use std::collections::HashSet;
use std::time::Duration;

use interlock_core::RunId;
use interlock_dag::Input;

use super::Engine;
use crate::cluster::Node;
use crate::{Error, keys};

const LOOKS_EVERY: Duration = Duration::from_secs(1);

impl Engine {
    /// Counts this engine as a server, and offers the store its catalogue. `keep_going` does it
    /// too; do it first so that no early request finds another catalogue in force.
    pub async fn begin_serving(&self) -> Result<(), Error> {
        let Some(node) = &self.journal().node else {
            return Ok(());
        };
        let loaded = self.context.loaded();
        node.begin_serving().await?;
        // Other nodes decide by it from the moment that it is the current one.
        let (journal, source) = (self.journal(), &loaded.project.catalogue.source);
        (journal
            .definitions
            .keep(loaded.setup.catalogue, source, journal.now())
            .await)?;
        node.offer(loaded.setup.catalogue, None).await?;
        loaded.gates.share_among(node.servers().await?);
        Ok(())
    }

    /// If so, it begins no write, and leaves its runs at their writes for the nodes that do.
    pub async fn has_old_catalogue(&self) -> Result<bool, Error> {
        let Some(node) = &self.journal().node else {
            return Ok(false);
        };
        let catalogue = self.context.loaded().setup.catalogue;
        Ok(Node::newer_than(&mut node.transaction(), catalogue)
            .await?
            .is_some())
    }

    /// Whether it takes requests, and can be expected to answer them.
    pub fn health(&self) -> Result<(), Error> {
        match &self.journal().node {
            _ if self.is_draining() => Err(Error::ShuttingDown),
            Some(node) if node.is_out_of_touch() => Err(Error::OutOfTouch),
            Some(_) | None => Ok(()),
        }
    }

    pub(super) async fn runs_driven_elsewhere(&self) -> Result<HashSet<RunId>, Error> {
        match &self.journal().node {
            Some(node) => node.runs_driven_elsewhere().await,
            None => Ok(HashSet::new()),
        }
    }

    pub(super) async fn mind_other_nodes(&self) -> Result<(), Error> {
        let Some(node) = &self.journal().node else {
            return Ok(());
        };
        let mut was_old = false;
        loop {
            let (loaded, is_old) = (self.context.loaded(), self.has_old_catalogue().await?);
            if is_old && !was_old {
                tracing::error!(
                    "this node's tools.yaml is not the store's current one, so it begins no write; give it the current file. To go back to this one on purpose, change it in any way, as by a comment"
                );
            }
            was_old = is_old;
            loaded.gates.share_among(node.servers().await?);
            if node.has_live_holder(keys::UPKEEP_TURN).await? == Some(false) {
                self.journal().finish_upkeep(&loaded.project).await?;
            }
            self.wake_those_called(node).await?;
            tokio::time::sleep(LOOKS_EVERY).await;
        }
    }

    /// The node that freed their lock wakes them at once, unless it has stopped since.
    async fn wake_those_called(&self, node: &Node) -> Result<(), Error> {
        for id in self.journal().walk(keys::CALLED).runs().await? {
            let mut keys = node.transaction();
            if keys.get::<()>(&keys::called(id)).await?.is_none() {
                continue;
            }
            match self.within(Duration::ZERO).ask(id, Input::Wake).await {
                Err(Error::ShuttingDown) => return Ok(()),
                Err(error) => tracing::warn!(run = %id, "it cannot be driven on: {error}"),
                Ok(_) => {}
            }
            keys.remove(keys::called(id));
            keys.try_commit().await?;
        }
        Ok(())
    }
}
