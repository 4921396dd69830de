//! The engine, one file for each thing that can be asked of it.

mod background;
mod commands;
mod loading;
mod membership;
mod pauses;
mod request_keys;
mod resume;
mod rows;
mod start;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::RunId;
use interlock_dag::{Input, RunView};
use interlock_store::Store;

pub use commands::{Cancellation, LeftRun};
pub use loading::InForce;
pub use pauses::PauseView;
pub(crate) use pauses::{PauseMark, PauseMarks};
pub(crate) use request_keys::Sight;
pub use resume::Resumed;
pub use versions::{Service, VersionView, WorkflowView};

use crate::access::Admissions;
use crate::driver::{Context, Loaded};
use crate::tools::Gates;
use crate::{Error, Host, Journal, Project};

/// Cheap to clone. A store that is not shared has one engine at a time. A call that moves a run
/// returns when the run has ended or waits, and the run goes on even if the call is dropped.
#[derive(Clone)]
pub struct Engine {
    pub(crate) context: Arc<Context>,
    pub(crate) admissions: Arc<Admissions>,
    patience: Duration,
}

impl Engine {
    pub async fn open(store: Arc<dyn Store>, project: Project, host: Host) -> Result<Self, Error> {
        let journal = Journal::open(store, host).await?;
        let host = journal.host.clone();
        journal.finish_upkeep(&project).await?;
        journal.masking.put_in_force(&project);
        let gates = Gates::of_store(&journal, &host);
        let loaded = Arc::new(Loaded::new(project, &host, &journal, gates));
        loaded.tools.put_in_force();
        let engine = Self::over(Context::new(journal, loaded, host, false));
        engine.context.hear_other_nodes()?;
        Ok(engine)
    }

    fn over(context: Context) -> Self {
        Self {
            context: Arc::new(context),
            admissions: Arc::default(),
            patience: Duration::MAX,
        }
    }

    /// The same engine, whose calls give a run that is still `running` after this long as it stands.
    pub fn within(&self, patience: Duration) -> Self {
        Self {
            patience,
            ..self.clone()
        }
    }

    pub fn journal(&self) -> &Journal {
        &self.context.journal
    }

    pub fn host(&self) -> &Host {
        &self.context.host
    }

    /// By workflow: the runs that have work under way. A run that waits is not live.
    pub fn live_runs(&self) -> BTreeMap<String, usize> {
        self.context.registry.live_runs().collect()
    }

    /// Returns once no run is being driven. Finishing one run can set others going.
    pub async fn idle(&self) {
        self.context.registry.idle().await;
        self.context.loaded().gates.idle().await;
        if let Some(node) = &self.journal().node {
            node.idle().await;
        }
    }

    /// Takes no further command and begins no further write, and returns once the writes in flight
    /// are heard out and on disk. The next engine on this store goes on with what is left.
    pub async fn drain(&self) -> Result<(), Error> {
        self.context.begin_draining();
        self.idle().await;
        drop(self.journal().upkeep.lock().await);
        if let Some(node) = &self.journal().node {
            node.leave().await?;
        }
        Ok(self.journal().store.sync().await?)
    }

    pub fn is_draining(&self) -> bool {
        self.context.is_draining()
    }

    pub(crate) async fn ask(&self, id: RunId, input: Input) -> Result<RunView, Error> {
        self.context.ask(id, None, input, self.patience).await
    }
}
