//! Exit codes, which scripts rely on.

use interlock_dag::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Refused = 3,
    Waiting = 4,
    InDoubt = 5,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Completed => Self::Done,
            Status::Failed | Status::Cancelled => Self::Failed,
            Status::Refused => Self::Refused,
            Status::Waiting | Status::Running => Self::Waiting,
            Status::InDoubt => Self::InDoubt,
        }
    }
}
