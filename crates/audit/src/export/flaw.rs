//! Where an export is at fault, and how.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Flaw {
    /// From 1, as an editor counts.
    pub line: u64,
    pub problem: String,
}

impl Flaw {
    pub(crate) fn at(line: u64, problem: impl ToString) -> Self {
        Self {
            line,
            problem: problem.to_string(),
        }
    }
}
