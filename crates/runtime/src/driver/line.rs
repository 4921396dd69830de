//! Standing in line for a call's turn and token, while the run hears its other inputs.

use std::sync::Arc;

use interlock_dag::{Input, Request, Run};
use interlock_spec::Backend;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::{Context, Loaded};
use crate::tools::{Access, Pass, Visits};

#[derive(Default)]
pub(super) struct Line {
    visits: Visits,
    backend: Option<String>,
    waiting: JoinSet<Pass>,
    /// From `Input::Cleared` until the calls of that commit are dispatched.
    pass: Option<Pass>,
    /// The run or the engine is stopping.
    is_closed: watch::Sender<bool>,
}

impl Line {
    /// Call it after each dispatch. A pass that no write took is given up.
    pub fn follow(&mut self, run: &Run, context: &Arc<Context>) {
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
            (self.waiting).spawn(good_pass(context.clone(), backend, self.visits.clone()));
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

    pub fn close_if(&self, is_stopping: bool) {
        self.is_closed.send_replace(is_stopping);
    }

    /// `None` for a notification that was still waiting when the line closed. One that has left is
    /// heard out, so this is the only point at which it can be taken back.
    pub fn access_for(
        &mut self,
        request: &Request,
        loaded: &Arc<Loaded>,
    ) -> impl Future<Output = Option<Access>> + use<> {
        let mut pass = self.pass.take_if(|_| request.write.is_some());
        let (tool, loaded, visits) = (request.tool.clone(), loaded.clone(), self.visits.clone());
        let mut is_closed = self.is_closed.subscribe();
        async move {
            if let Some(backend) = tool.backend().filter(|_| tool.is_notify()) {
                let settings = loaded.project.settings().backends.get(backend);
                if settings.is_some_and(Backend::has_a_line) && *is_closed.borrow() {
                    return None;
                }
                tokio::select! {
                    biased;
                    own = loaded.tools.pass(backend, &visits) => pass = Some(own),
                    _ = is_closed.wait_for(|it| *it) => return None,
                }
            }
            Some(Access { visits, pass })
        }
    }
}

/// A reload during the wait may ask for another token, or for a turn. The intent leaves no time for either.
async fn good_pass(context: Arc<Context>, backend: String, visits: Visits) -> Pass {
    let mut waited_long = false;
    loop {
        let mut pass = context.loaded().tools.pass(&backend, &visits).await;
        waited_long |= pass.waited_long;
        if context.loaded().tools.takes(&backend, &pass) {
            pass.waited_long = waited_long;
            return pass;
        }
    }
}
