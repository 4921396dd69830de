//! What became of each row.

use interlock_dag::{RunView, Status};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// As a spreadsheet counts, or its line.
    pub row: usize,
    pub key: String,
    pub subject: String,
    /// Its run's, or `not_started`, or `unknown` where the engine's reply was lost.
    pub status: Standing,
    /// Its run was there before this go at the file.
    pub earlier: bool,
    /// Why it was not started or driven on.
    pub problem: Option<String>,
    /// Masked, as in a list.
    pub run: Option<RunView>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Run(Status),
    NotStarted,
    Unknown,
}

impl std::fmt::Display for Standing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Run(status) => status.fmt(f),
            Self::NotStarted => f.write_str("not_started"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

impl Serialize for Standing {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}
