//! Why a command could not do its job. A run that is refused or fails is a result, and not this.

use std::io;

use interlock_dag::Denied;
use interlock_runtime::Error;
use interlock_store::StoreError;

use crate::exit::Exit;
use crate::print::{self, Page};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Engine(#[from] Error),
    #[error(transparent)]
    OpeningStore(#[from] StoreError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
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

    fn exit(&self) -> Exit {
        match self {
            Self::Engine(error) if error.is_the_callers() => Exit::Usage,
            Self::Engine(Error::CutOffAfterWrite { .. }) => Exit::InDoubt,
            Self::OpeningStore(StoreError::NotAStore { .. } | StoreError::NotAFolder { .. })
            | Self::Usage(_) => Exit::Usage,
            Self::Engine(_) | Self::OpeningStore(_) | Self::Io { .. } | Self::Demo(_) => {
                Exit::Failed
            }
        }
    }

    /// The engine knows no flags or verbs, so those mends are named here.
    fn mend(&self) -> Option<&'static str> {
        let Self::Engine(error) = self else {
            return None;
        };
        Some(match error {
            Error::UnknownRun(_) => "`interlock runs list` shows the runs in this store",
            Error::UnknownApproval(_) | Error::Denied(Denied::ApprovalClosed) => {
                "`interlock approvals list` shows the open approvals"
            }
            Error::Denied(Denied::ApprovalExpired(_)) => "start a new run to ask again",
            Error::Denied(Denied::WrongRole(_)) => "if you hold that role, say so with --role",
            Error::Denied(Denied::OwnRequest(_) | Denied::SecondVote(_)) => {
                "another person must decide, and names themselves with --as"
            }
            Error::Denied(Denied::BadResult { .. }) => "give it with --result, as JSON or a file",
            Error::Denied(Denied::WriteUnsettled) => {
                "`interlock resume` finishes a write in flight, and `interlock runs resolve` settles one in doubt"
            }
            _ => return None,
        })
    }
}
