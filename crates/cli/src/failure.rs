//! Why a command could not do its job. A run that is refused or fails is a result, and not this.

use std::io;
use std::path::PathBuf;

use interlock_audit::Flaw;
use interlock_runtime::Error;
use interlock_server::ClientError;
use interlock_store::{DatabaseProblem, StoreError};

use crate::exit::Exit;
use crate::print::{self, Page};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Engine(#[from] Error),
    #[error(transparent)]
    Api(#[from] ClientError),
    #[error(transparent)]
    OpeningStore(#[from] StoreError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    #[error(
        "the store was moved from {} while the server ran, so the server has stopped. Put it back before anything else runs: a new store knows of no earlier run, and would pay again. Keep it outside what you deploy, with --store",
        .0.display()
    )]
    StoreMoved(PathBuf),
    #[error(
        "the database has lost commits, and could not be paused: {0}. Run `interlock pause --everything` before any node starts"
    )]
    NotPaused(Box<Failure>),
    #[error("{}, {}", .0.display(), .1)]
    Export(PathBuf, Flaw),
    #[error("the demo did not go as told: {0}")]
    Demo(String),
}

impl Failure {
    pub fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io {
            action: action.into(),
            cause,
        }
    }

    /// Tells the user, and gives the exit code.
    pub fn report(&self) -> Exit {
        let mut page = Page::default();
        page.line(format!("error: {self}"));
        if let Some(mend) = self.mend() {
            page.line(format!("help: {mend}"));
        }
        print::to_stderr(&page);
        self.exit()
    }

    /// The engine's word for what went wrong.
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Engine(error) => Some(error.code()),
            Self::Api(ClientError::Problem(problem)) => Some(&problem.code),
            _ => None,
        }
    }

    /// The request was turned away as it stood.
    pub fn changed_nothing(&self) -> bool {
        self.exit() == Exit::Usage
    }

    fn exit(&self) -> Exit {
        match self {
            _ if self.code() == Some("cut_off_after_write") => Exit::InDoubt,
            Self::Api(ClientError::ReplyLost(_)) => Exit::InDoubt,
            Self::Engine(error) if error.is_the_callers() => Exit::Usage,
            Self::Api(ClientError::Problem(problem)) if problem.is_of_request_or_settings() => {
                Exit::Usage
            }
            Self::OpeningStore(
                StoreError::NotAStore { .. }
                | StoreError::IsABackup { .. }
                | StoreError::NotAFolder { .. }
                | StoreError::NoJournal { .. }
                | StoreError::Occupied { .. }
                | StoreError::Inside { .. }
                | StoreError::NotABackup { .. }
                | StoreError::Moved { .. }
                | StoreError::BadAddress(_)
                | StoreError::Database {
                    problem:
                        DatabaseProblem::NoStore
                        | DatabaseProblem::Occupied
                        | DatabaseProblem::NotTheCopy { .. },
                    ..
                },
            )
            | Self::Api(ClientError::Unsendable(_))
            | Self::Usage(_) => Exit::Usage,
            Self::Engine(_)
            | Self::Api(_)
            | Self::OpeningStore(_)
            | Self::Io { .. }
            | Self::StoreMoved(_)
            | Self::NotPaused(_)
            | Self::Export(..)
            | Self::Demo(_) => Exit::Failed,
        }
    }

    /// The engine knows no flags or verbs, so those mends are named here.
    fn mend(&self) -> Option<&'static str> {
        if let Self::Api(ClientError::ReplyLost(_)) = self {
            return Some(
                "look with `interlock runs list --newest` before you repeat it; a run with --key is safe to repeat",
            );
        }
        if let Self::Api(ClientError::BrokenOff(_)) = self {
            return Some("export again; erasing a customer breaks off an export that is under way");
        }
        Some(match self.code()? {
            "unknown_customer" => {
                "`interlock runs list --search NAME` finds a name in any letter case"
            }
            "still_open" => {
                "let each end, or use `interlock runs cancel`, `runs resolve` or `runs ack`; then erase again"
            }
            "archive_needed" => {
                "if no copy of it exists any more, tell `interlock audit erase` so with --destroyed and the file's name"
            }
            "erased" => "for a run, `interlock runs show` tells what was kept",
            "unknown_run" => "`interlock runs list` shows the runs in this store",
            "unknown_approval" | "approval_closed" => {
                "`interlock approvals list` shows the open approvals"
            }
            "approval_expired" => "start a new run to ask again",
            "wrong_role" => "if you hold that role, say so with --role, or use a token that has it",
            "own_request" | "second_vote" => {
                "another person must decide, and names themselves with --as or by their token"
            }
            "bad_result" => "give it with --result, as JSON or a file",
            "write_unsettled" => {
                "`interlock resume` finishes a write in flight, and `interlock runs resolve` settles one in doubt. If it waits out an outage, shorten the backend's `outage`, and `interlock runs retry` it: it is in doubt if that try fails"
            }
            "unknown_token" => "`interlock token list` shows the tokens",
            "not_paused" => "`interlock pauses` shows what is",
            _ => return None,
        })
    }
}
