//! What can go wrong around a run. A refusal or a failed run is not an error: it is a run.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::{ApprovalId, ConversationId, RecordError, RunId, Time};
use interlock_dag::{Denied, Pause};
use interlock_freeform::Unwelcome;
use interlock_store::StoreError;

#[derive(Clone, Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Error {
    #[error("{} is not a project folder: it has no interlock.yaml. Name one with --project, or make one with `interlock init`", .0.display())]
    NoProject(PathBuf),
    #[error("the project fails its check; `interlock check` shows why")]
    ProjectFailsCheck,
    #[error("the project fails its check: {}", .0.join("; "))]
    BadProject(Vec<String>),
    #[error("there is no workflow `{name}`; this project has: {known}")]
    UnknownWorkflow { name: String, known: String },
    #[error("the input is not valid: {}", .0.join("; "))]
    BadInput(Vec<String>),
    #[error("the input is not valid: {0}")]
    InputTooLarge(String),
    #[error("the {what} {problem}")]
    BadText { what: &'static str, problem: String },
    #[error(
        "this key was used for run {0}, with another workflow, subject, input or `proposed`; give each request its own key"
    )]
    KeyReused(RunId),
    #[error(
        "run {0} has this key with other capitals or other zeros before a number, as when a spreadsheet has saved it; write the key as it was, or take the row out. Give it a plainly different key only if it is a further request"
    )]
    #[strum(serialize = "key_reused")]
    KeyRespelt(RunId),
    #[error("the backend `{backend}` cannot be used: {problem}")]
    Backend { backend: String, problem: String },
    #[error("the MCP server `{server}` cannot be used: {problem}")]
    McpServer { server: String, problem: String },
    #[error("the script of `{tool}` cannot be run: {problem}")]
    Script { tool: String, problem: String },
    #[error(
        "the tool `{tool}` is the function `{function}`, which only a program that embeds the library can supply, with `Host::with_function`"
    )]
    MissingFunction { tool: String, function: String },
    #[error("the files were not loaded, and those from before stay in force: {}", .0.join("; "))]
    LoadRefused(Vec<String>),
    #[error("there is no write tool `{name}`; this project has: {known}")]
    UnknownTool { name: String, known: String },
    #[error("`{workflow}` has no version {version}; it has: {known}")]
    UnknownVersion {
        workflow: String,
        version: String,
        known: String,
    },
    #[error(
        "`{0}` has no earlier version to go back to; put its file back beside the present one, or pause the workflow"
    )]
    NothingToRollBackTo(String),
    #[error(
        "the stable version of `{0}` was rolled back, and no earlier one is loaded; restore it, or name another in `versions`"
    )]
    NoVersionInService(String),
    #[error(
        "`{workflow}` runs version {version} of `{child}`, which was rolled back; \
         name another as `stable` under `versions` in interlock.yaml, or restore it"
    )]
    ChildRolledBack {
        workflow: String,
        child: String,
        version: String,
    },
    #[error("`{name}` is `child_only`, and runs only as part of a workflow such as `{parent}`")]
    ChildOnly { name: String, parent: String },
    #[error("{0} is not paused")]
    NotPaused(Pause),
    #[error("`{workflow}` has {limit} live runs, which is its limit; try again shortly")]
    TooManyRuns { workflow: String, limit: usize },
    #[error("the engine is stopping, and changed nothing; try again shortly")]
    ShuttingDown,
    #[error("this node cannot reach its store, and its work waits for that")]
    OutOfTouch,
    #[error("{}", StoreError::Deposed)]
    Deposed,
    #[error("this token or sign-in is unknown, revoked or expired")]
    NotSignedIn,
    #[error("{0}")]
    Forbidden(String),
    #[error("there is no token or sign-in {0}")]
    UnknownToken(String),
    #[error("this store has no run {0}")]
    UnknownRun(RunId),
    #[error("this store has no approval {0}")]
    UnknownApproval(ApprovalId),
    #[error("this store has no conversation {0}")]
    UnknownConversation(ConversationId),
    #[error("the store cannot sign: {0}")]
    CannotSign(String),
    #[error("{what} was erased at {}, with the rest of its customer's data", .at.to_the_second())]
    Erased { what: String, at: Time },
    #[error("{what} has moved to the archive {archive}")]
    Archived { what: String, archive: String },
    #[error("run {0} was not erased")]
    NotErased(RunId),
    #[error(
        "this store has nothing of that customer: they were erased already, or their runs spell them otherwise"
    )]
    UnknownCustomer,
    #[error("nothing was erased, since this customer has open work: {}", .0.join("; "))]
    StillOpen(Vec<String>),
    #[error("the archive {} is needed, and {problem}; put a sound copy there, and try again", .path.display())]
    ArchiveNeeded { path: PathBuf, problem: String },
    #[error("cannot write the archive {}: {cause}; no record was lost", .path.display())]
    ArchiveUnwritable { path: PathBuf, cause: String },
    #[error("an erasure or archiving is decided, but the old records are still on the disk: {0}")]
    Unfinished(String),
    #[error("a customer was erased meanwhile; export again")]
    ExportAgain,
    #[error("too many turns are under way or waiting; try again shortly")]
    TooManyTurns,
    #[error(transparent)]
    Unwelcome(#[from] Unwelcome),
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
    /// A word for programs, such as `key_reused` or `wrong_digest`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Denied(denied) => denied.into(),
            Self::Unwelcome(unwelcome) => unwelcome.into(),
            other => other.into(),
        }
    }

    /// True if the request was at fault and changed nothing; false if the engine or its store was.
    pub fn is_the_callers(&self) -> bool {
        !matches!(
            self,
            Self::Store(_)
                | Self::CutOffAfterWrite { .. }
                | Self::Unreadable(_)
                | Self::DriverLost(_)
                | Self::Unfinished(_)
                | Self::ArchiveUnwritable { .. }
                | Self::TooManyRuns { .. }
                | Self::TooManyTurns
                | Self::ShuttingDown
                | Self::OutOfTouch
                | Self::Deposed
        )
    }

    pub(crate) fn is_gone(&self) -> bool {
        matches!(self, Self::Erased { .. } | Self::Archived { .. })
    }

    /// Another node has appended to the stream.
    pub(crate) fn is_overtaken(&self) -> bool {
        matches!(self, Self::Store(error) if matches!(**error, StoreError::StreamMoved { .. }))
    }

    pub(crate) fn is_conflict(&self) -> bool {
        matches!(self, Self::Store(error) if matches!(**error, StoreError::KeyChanged))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Damaged { .. } => Self::Unreadable(error.to_string()),
            StoreError::Deposed => Self::Deposed,
            error => Self::Store(Arc::new(error)),
        }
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

/// For the `known` of an error.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    match names.into_iter().map(String::as_str).collect::<Vec<_>>() {
        names if names.is_empty() => "none".to_owned(),
        names => names.join(", "),
    }
}
