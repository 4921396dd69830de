//! Work that one node does at a time. A turn lasts until it is dropped, or its node's lease ends.

use std::sync::Arc;
use std::time::Duration;

use super::{Node, NodeId};
use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Turn {
    pub(super) node: Arc<Node>,
    pub(super) key: String,
    pub(super) holder: NodeId,
}

impl Node {
    pub async fn turn(self: &Arc<Self>, key: &str) -> Result<Turn, Error> {
        let mut pause = FIRST_PAUSE;
        loop {
            // In a task of its own, so that a caller who leaves cannot strand a turn that it got.
            let attempt = tokio::spawn(self.clone().take_if_free(key.to_owned())).await;
            if let Some(turn) = attempt.map_err(|_| Error::ShuttingDown)?? {
                return Ok(turn);
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
        }
    }

    /// `Some(false)` for a turn whose node died in the middle of it.
    pub async fn has_live_holder(self: &Arc<Self>, key: &str) -> Result<Option<bool>, Error> {
        match self.transaction().get(key).await? {
            Some(holder) => self.is_alive(holder).await.map(Some),
            None => Ok(None),
        }
    }

    /// Returns once the turns that were dropped are free for others.
    pub async fn idle(&self) {
        drop(self.releases.subscribe().wait_for(|it| *it == 0).await);
    }

    async fn take_if_free(self: Arc<Self>, key: String) -> Result<Option<Turn>, Error> {
        let (holder, mut keys) = (self.id().await?, self.transaction());
        if let Some(other) = keys.get(&key).await?
            && self.is_alive(other).await?
        {
            return Ok(None);
        }
        keys.set(&key, &holder)?;
        let is_taken = keys.try_commit().await?;
        Ok(is_taken.then(|| Turn {
            node: self,
            key,
            holder,
        }))
    }

    async fn give_back(&self, key: &str, holder: NodeId) -> Result<(), Error> {
        let mut keys = self.transaction();
        if keys.get(key).await? == Some(holder) {
            keys.remove(key);
            keys.try_commit().await?;
        }
        Ok(())
    }
}

impl Turn {
    /// Returns once this node has learnt that its lease was ended.
    pub async fn lost(&self) {
        let mut tenure = self.node.tenure.subscribe();
        let ended = tenure.wait_for(|it| it.is_none_or(|it| it.id != self.holder));
        drop(ended.await);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // Without a runtime there is no renewal either, and the turn ends with the lease.
        let Ok(runtime) = tokio::runtime::Handle::try_current() else {
            return;
        };
        let (node, key, holder) = (self.node.clone(), self.key.clone(), self.holder);
        node.releases.send_modify(|count| *count += 1);
        runtime.spawn(async move {
            if let Err(error) = node.give_back(&key, holder).await {
                tracing::debug!("{key} was not given back: {error}");
            }
            node.releases.send_modify(|count| *count -= 1);
        });
    }
}
