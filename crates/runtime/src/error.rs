//! What can go wrong around a run. A refusal or a failed run is not an error: it is a run.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::{ApprovalId, RecordError, RunId};
use interlock_dag::Denied;
use interlock_store::StoreError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not a project folder: it has no interlock.yaml. Name one with --project, or make one with `interlock init`", .0.display())]
    NoProject(PathBuf),
    #[error("the project fails its check; `interlock check` shows why")]
    ProjectFailsCheck,
    #[error("there is no workflow `{name}`; this project has: {known}")]
    UnknownWorkflow { name: String, known: String },
    #[error("the input is not valid: {}", .0.join("; "))]
    BadInput(Vec<String>),
    #[error("the {what} {problem}")]
    BadText { what: &'static str, problem: String },
    #[error(
        "this key was used for run {0}, with another workflow, subject or input; give each request its own key"
    )]
    KeyReused(RunId),
    #[error("the backend `{backend}` cannot be used: {problem}")]
    Backend { backend: String, problem: String },
    #[error("this store has no run {0}")]
    UnknownRun(RunId),
    #[error("this store has no approval {0}")]
    UnknownApproval(ApprovalId),
    #[error(transparent)]
    Denied(#[from] Denied),

    #[error("the store has stopped, so nothing more is sent: {0}")]
    Store(Arc<StoreError>),
    #[error(
        "run {run} has made a write, or may have, and was cut off there. Do not start it anew: `interlock resume` goes on with it once this is mended: {cause}"
    )]
    CutOffAfterWrite { run: RunId, cause: Arc<StoreError> },
    #[error("the store holds something that cannot be read: {0}")]
    Unreadable(String),
    #[error("run {0} lost its driver; `interlock resume` takes it up again")]
    DriverLost(RunId),
}

impl Error {
    /// True if the request was at fault and changed nothing; false if the engine or its store was.
    pub fn is_the_callers(&self) -> bool {
        !matches!(
            self,
            Self::Store(_)
                | Self::CutOffAfterWrite { .. }
                | Self::Unreadable(_)
                | Self::DriverLost(_)
        )
    }

    pub(crate) fn is_conflict(&self) -> bool {
        matches!(self, Self::Store(error) if matches!(**error, StoreError::KeyChanged))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Store(Arc::new(error))
    }
}

impl From<RecordError> for Error {
    fn from(error: RecordError) -> Self {
        Self::Unreadable(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}
