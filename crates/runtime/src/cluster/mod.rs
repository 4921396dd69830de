//! One node among many on a shared store. All that they agree on is in the store's versioned keys.
//!
//! A lease only says when to stop waiting for a node. What keeps a deposed node from harm is that
//! its next commit to a stream fails once another has appended to it.

mod catalogue;
mod clock;
mod drivers;
mod fence;
mod lease;
mod turns;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use interlock_store::{Sharing, Store, StoreError};
use tokio::sync::{Mutex, watch};

use clock::StoreClock;
pub(crate) use drivers::DriverMark;
pub(crate) use fence::{Fenced, need_turn};
pub(crate) use lease::NodeId;
use lease::{Heartbeat, Tenure};
pub(crate) use turns::Turn;

use crate::journal::Transaction;
use crate::{Error, Host};

pub(crate) struct Node {
    pub store: Arc<dyn Store>,
    host: Host,
    clock: StoreClock,
    /// `None` until it first needs a lease, which a command that only reads never does.
    tenure: watch::Sender<Option<Tenure>>,
    heartbeat: Mutex<Option<Heartbeat>>,
    serves: AtomicBool,
    /// How many turns are still to be given back.
    releases: watch::Sender<usize>,
}

impl Node {
    /// `None` if the store is not shared.
    pub async fn on(store: &Arc<dyn Store>, host: &Host) -> Result<Option<Arc<Self>>, Error> {
        let Some(sharing) = store.sharing() else {
            return Ok(None);
        };
        Ok(Some(Arc::new(Self {
            clock: StoreClock::set_by(sharing).await?,
            store: store.clone(),
            host: host.clone(),
            tenure: watch::Sender::default(),
            heartbeat: Mutex::default(),
            serves: AtomicBool::default(),
            releases: watch::Sender::default(),
        })))
    }

    /// A timer or an expiry must mean the same on every node, whatever their own clocks say.
    pub fn timed_host(&self) -> Host {
        let (host, clock) = (self.host.clone(), self.clock.clone());
        match host.has_own_clock {
            true => host,
            false => host.with_clock(move || clock.now()),
        }
    }

    fn sharing(&self) -> Result<&dyn Sharing, Error> {
        Ok(self.store.sharing().ok_or(StoreError::Closed)?)
    }

    pub fn transaction(&self) -> Transaction<'_> {
        Transaction::new(&*self.store)
    }
}
