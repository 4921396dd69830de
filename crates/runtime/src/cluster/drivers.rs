//! Which node drives which run, and the news by which one node wakes another's.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use interlock_core::RunId;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;

use super::{Node, NodeId};
use crate::journal::{Walk, id_in};
use crate::{Error, keys};

/// It changes only in a commit that appends to the run. This is a stored format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DriverMark {
    pub node: NodeId,
    /// Of the run's stream, so that one look tells a driver whether another node has added to it.
    pub length: u64,
}

impl Node {
    pub async fn driver_of(&self, run: RunId) -> Result<Option<DriverMark>, Error> {
        self.transaction().get(&keys::driver(run)).await
    }

    pub async fn is_another_and_alive(self: &Arc<Self>, node: NodeId) -> Result<bool, Error> {
        Ok(node != self.id().await? && self.is_alive(node).await?)
    }

    pub async fn is_driven_elsewhere(self: &Arc<Self>, run: RunId) -> Result<bool, Error> {
        match self.driver_of(run).await? {
            Some(mark) => self.is_another_and_alive(mark.node).await,
            None => Ok(false),
        }
    }

    pub async fn runs_driven_elsewhere(self: &Arc<Self>) -> Result<HashSet<RunId>, Error> {
        let mut marks = Walk::new(&*self.store, keys::DRIVERS.to_owned());
        let mut by_node = BTreeMap::<NodeId, Vec<RunId>>::new();
        while let Some((key, mark)) = marks.next_value::<DriverMark>().await? {
            by_node.entry(mark.node).or_default().push(id_in(&key)?);
        }
        let mut all = HashSet::new();
        for (node, runs) in by_node {
            if self.is_another_and_alive(node).await? {
                all.extend(runs);
            }
        }
        Ok(all)
    }

    /// Whoever has this run in memory should look at it. They do so in a while anyway.
    pub fn announce(&self, run: RunId) {
        if let Some(sharing) = self.store.sharing() {
            sharing.announce(keys::run(run));
        }
    }

    /// Until `hear` gives false, or the store is closed.
    pub fn listen(
        &self,
        mut hear: impl FnMut(RunId) -> bool + Send + 'static,
    ) -> Result<(), Error> {
        let mut news = self.sharing()?.listen();
        tokio::spawn(async move {
            loop {
                match news.recv().await.map(|word| id_in(&word)) {
                    Ok(Ok(run)) if !hear(run) => return,
                    Ok(_) | Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return,
                }
            }
        });
        Ok(())
    }
}
