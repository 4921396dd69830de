//! Standing in line for a write's turn and token, while the run hears its other inputs.

use std::sync::Arc;

use interlock_dag::{Input, Request, Run};
use tokio::task::JoinSet;

use super::Loaded;
use crate::tools::{Access, Pass, Visits};

#[derive(Default)]
pub(super) struct Line {
    visits: Visits,
    backend: Option<String>,
    waiting: JoinSet<Pass>,
    /// From `Input::Cleared` until the calls of that commit are dispatched.
    pass: Option<Pass>,
}

impl Line {
    /// Call it after each dispatch. A pass that no write took is given up.
    pub fn follow(&mut self, run: &Run, loaded: &Arc<Loaded>) {
        self.pass = None;
        if self.backend.as_deref() == run.awaited_clearance() {
            return;
        }
        self.backend = run.awaited_clearance().map(str::to_owned);
        self.waiting = JoinSet::new();
        if let Some(backend) = self.backend.clone() {
            // A resend must not stand behind new runs while its key grows old.
            if run.has_unsettled_write() {
                self.visits.note(&backend);
            }
            let (loaded, visits) = (loaded.clone(), self.visits.clone());
            (self.waiting).spawn(async move { loaded.tools.pass(&backend, &visits).await });
        }
    }

    /// `None` at once if the run is in no line.
    pub async fn cleared(&mut self) -> Option<Input> {
        let pass = self.waiting.join_next().await?.unwrap_or_default();
        let waited_long = pass.waited_long;
        self.pass = Some(pass);
        Some(Input::Cleared {
            backend: self.backend.take()?,
            waited_long,
        })
    }

    pub fn access_for(&mut self, request: &Request) -> Access {
        Access {
            visits: self.visits.clone(),
            pass: self.pass.take_if(|_| request.write.is_some()),
        }
    }
}
