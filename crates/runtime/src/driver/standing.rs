//! Whose a run is. On a shared store any node may commit a command to a run, but only the node that
//! the run's mark names sends its calls.

use interlock_dag::{Input, Run};

use super::{Driver, Line, has_work};
use crate::cluster::{DriverMark, NodeId};
use crate::host::RunClock;
use crate::index::Indexed;
use crate::journal::Transaction;
use crate::{Error, keys};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// Whatever work the run has, this driver began. On a shared store, it did so under this lease.
    Own(Option<NodeId>),
    /// The journal shows work under way whose driver is known to be gone.
    CutOff,
    /// The same, but its node has only lost its lease.
    Orphaned,
    /// This other node drives it.
    Guest(NodeId),
}

impl Standing {
    /// As far as its records tell.
    pub fn of_stored(run: &Run) -> Self {
        match has_work(run) {
            true => Self::CutOff,
            false => Self::Own(None),
        }
    }

    pub fn is_guest(self) -> bool {
        matches!(self, Self::Guest(_))
    }

    pub fn is_own(self) -> bool {
        matches!(self, Self::Own(_))
    }

    /// What the run must hear before anything else.
    pub fn restart(self) -> Option<Input> {
        match self {
            Self::CutOff => Some(Input::Restart),
            Self::Orphaned => Some(Input::Takeover),
            Self::Own(_) | Self::Guest(_) => None,
        }
    }
}

impl Driver {
    /// Learns what other nodes have done to the run. If they do more, the next commit fails.
    pub(super) async fn catch_up(&mut self) -> Result<(), Error> {
        let (id, is_fresh) = (self.run.id(), std::mem::take(&mut self.is_fresh));
        let Some(node) = self.context.journal.node.clone() else {
            return Ok(());
        };
        if self.chain.length() == 0 || (is_fresh && !has_work(&self.run)) {
            return Ok(());
        }
        let mut mark = node.driver_of(id).await?;
        let has_moved = mark.is_none_or(|mark| mark.length != self.chain.length());
        if has_moved {
            self.reload().await?;
            // Only a mark that is read after the records can be trusted to go with them.
            mark = node.driver_of(id).await?;
        }
        let standing = match mark.filter(|_| has_work(&self.run)).map(|it| it.node) {
            None => Standing::of_stored(&self.run),
            Some(holder) if self.standing == Standing::Own(Some(holder)) => {
                // A guest may have begun a write. What can be read is not always on a replica yet,
                // and what lies before a commit of its own is.
                if has_moved {
                    node.transaction().try_commit().await?;
                }
                return Ok(());
            }
            Some(holder) if holder == node.id().await? => Standing::CutOff,
            Some(holder) if node.is_alive(holder).await? => Standing::Guest(holder),
            Some(_) => Standing::Orphaned,
        };
        self.standing = standing;
        self.sent.drain().for_each(|(_, task)| task.abort());
        self.line = Line::default();
        Ok(())
    }

    async fn reload(&mut self) -> Result<(), Error> {
        let history = self.context.journal.load(self.run.id()).await?;
        let now = history.run.updated_at().max(self.clock.now());
        self.clock = RunClock::new(&self.context.host, now);
        self.indexed = Indexed::of(&self.context.journal.secret, &history.run);
        (self.run, self.chain) = (history.run, history.chain);
        Ok(())
    }

    /// Names the run's driver in the commit that takes its stream to `length`. Gives this driver's
    /// standing after that commit.
    pub(super) async fn mark(
        &self,
        keys: &mut Transaction<'_>,
        run: &Run,
        length: u64,
    ) -> Result<Standing, Error> {
        let Some(own) = &self.context.journal.node else {
            return Ok(Standing::Own(None));
        };
        if !has_work(run) {
            keys.remove(keys::driver(run.id()));
            return Ok(Standing::Own(None));
        }
        let (node, standing) = match self.standing {
            Standing::Guest(node) => (node, self.standing),
            Standing::Own(_) | Standing::CutOff | Standing::Orphaned => {
                let node = own.id().await?;
                (node, Standing::Own(Some(node)))
            }
        };
        keys.set(keys::driver(run.id()), &DriverMark { node, length })?;
        Ok(standing)
    }
}
