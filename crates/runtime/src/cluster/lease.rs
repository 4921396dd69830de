//! A node's lease, and ending that of another. A lease that was ended is never renewed: its node
//! comes back under a new id, and holds nothing of what it held.

use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use interlock_core::Time;
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::Node;
use crate::journal::Walk;
use crate::{Error, keys};

const LEASE: Duration = Duration::from_secs(5);
const RENEWS_EVERY: Duration = Duration::from_secs(1);
/// After a longer gap between renewals, the store may have been away for every node.
const LONGEST_GAP: Duration = Duration::from_millis(2_500);
/// Then, and when it has just come, a node leaves the others this long to renew theirs.
const GRACE: Duration = Duration::from_secs(3);
/// Longer than a node waits for its store.
const FORGOTTEN_AFTER: Duration = Duration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct NodeId(#[serde(with = "hex")] [u8; 12]);

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct Lease {
    expires_at: Time,
    /// It keeps runs going, and is no passing command.
    serves: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Tenure {
    pub id: NodeId,
    renewed: Instant,
    judges_from: Instant,
}

impl Tenure {
    fn is_steady(self) -> bool {
        self.renewed.elapsed() < LONGEST_GAP
    }

    /// On a store that is always slow, graces must leave time between them to judge in.
    fn is_due_grace(self) -> bool {
        let has_had_time = self.judges_from + GRACE <= Instant::now();
        self.renewed.elapsed() >= LEASE || (!self.is_steady() && has_had_time)
    }
}

/// Dropping it ends the renewals.
pub(super) type Heartbeat = JoinSet<()>;

impl Node {
    /// Takes a lease if it has none yet.
    pub async fn id(self: &Arc<Self>) -> Result<NodeId, Error> {
        if let Some(tenure) = *self.tenure.borrow() {
            return Ok(tenure.id);
        }
        let mut heartbeat = self.heartbeat.lock().await;
        if let Some(tenure) = *self.tenure.borrow() {
            return Ok(tenure.id);
        }
        self.forget_the_long_dead().await?;
        let id = self.renew().await?;
        (heartbeat.insert(JoinSet::new())).spawn(renew_for_ever(Arc::downgrade(self)));
        Ok(id)
    }

    pub async fn begin_serving(self: &Arc<Self>) -> Result<(), Error> {
        self.serves.store(true, Ordering::Relaxed);
        self.id().await.map(drop)
    }

    /// Others need not wait for its lease to run out.
    pub async fn leave(&self) -> Result<(), Error> {
        let mut heartbeat = self.heartbeat.lock().await;
        if let Some(mut renewals) = heartbeat.take() {
            renewals.shutdown().await;
        }
        self.serves.store(false, Ordering::Relaxed);
        if let Some(tenure) = self.tenure.send_replace(None) {
            let mut keys = self.transaction();
            keys.remove(keys::node(tenure.id));
            keys.try_commit().await?;
        }
        Ok(())
    }

    /// Ends that node's lease if it has run out. Once false, it is false for good.
    pub async fn is_alive(self: &Arc<Self>, other: NodeId) -> Result<bool, Error> {
        if other == self.id().await? {
            return Ok(true);
        }
        let (mut keys, key) = (self.transaction(), keys::node(other));
        let Some(lease) = keys.get::<Lease>(&key).await? else {
            return Ok(false);
        };
        if lease.expires_at > self.clock.now()
            || lease.expires_at > self.clock.read(self.sharing()?).await?
            || !self.may_judge()
        {
            return Ok(true);
        }
        keys.remove(key);
        let is_ended = keys.try_commit().await?;
        if is_ended {
            tracing::warn!(node = %other, "a node's lease has run out, so its work is taken over");
        }
        Ok(!is_ended)
    }

    /// With this one.
    pub async fn servers(self: &Arc<Self>) -> Result<u32, Error> {
        let (own, mut leases) = (keys::node(self.id().await?), self.leases());
        let mut count = 1;
        while let Some((key, lease)) = leases.next_value::<Lease>().await? {
            count += u32::from(key != own && lease.serves && lease.expires_at > self.clock.now());
        }
        Ok(count)
    }

    /// It has a lease, and has not been able to renew it in time.
    pub fn is_out_of_touch(&self) -> bool {
        (self.tenure.borrow()).is_some_and(|it| it.renewed.elapsed() >= LEASE)
    }

    fn may_judge(&self) -> bool {
        let is_past_grace = |it: Tenure| it.is_steady() && it.judges_from <= Instant::now();
        self.tenure.borrow().is_some_and(is_past_grace)
    }

    async fn renew(&self) -> Result<NodeId, Error> {
        let before = *self.tenure.borrow();
        loop {
            let (mut keys, renewed) = (self.transaction(), Instant::now());
            let lease = Lease {
                expires_at: self.clock.read(self.sharing()?).await? + LEASE,
                serves: self.serves.load(Ordering::Relaxed),
            };
            let id = match before {
                Some(Tenure { id, .. }) if keys.get::<Lease>(&keys::node(id)).await?.is_some() => {
                    id
                }
                Some(_) | None => NodeId(self.host.random()),
            };
            keys.set(keys::node(id), &lease)?;
            if !keys.try_commit().await? {
                continue;
            }
            if before.is_some_and(|it| it.id != id) {
                tracing::warn!(node = %id, "this node had lost its lease, and has taken a new one");
            }
            let judges_from = match before {
                Some(before) if !before.is_due_grace() => before.judges_from,
                Some(_) | None => Instant::now() + GRACE,
            };
            self.tenure.send_replace(Some(Tenure {
                id,
                renewed,
                judges_from,
            }));
            return Ok(id);
        }
    }

    /// Nobody has had cause to end the lease of a node that held nothing.
    async fn forget_the_long_dead(&self) -> Result<(), Error> {
        let mut leases = self.leases();
        let is_old = |lease: &Lease| lease.expires_at + FORGOTTEN_AFTER < self.clock.now();
        let mut keys = self.transaction();
        while let Some((key, lease)) = leases.next_value::<Lease>().await? {
            if is_old(&lease) && keys.get(&key).await?.as_ref().is_some_and(is_old) {
                keys.remove(key);
            }
        }
        if keys.has_changes() {
            keys.try_commit().await?;
        }
        Ok(())
    }

    fn leases(&self) -> Walk<'_> {
        Walk::new(&*self.store, keys::NODES.to_owned())
    }
}

/// A store that has stopped fails all other work too, and that is where it is reported.
async fn renew_for_ever(node: Weak<Node>) {
    loop {
        tokio::time::sleep(RENEWS_EVERY).await;
        let Some(node) = node.upgrade() else {
            return;
        };
        if let Err(error) = node.renew().await {
            tracing::debug!("the lease was not renewed: {error}");
        }
    }
}
