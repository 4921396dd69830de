//! Running a file of rows through the API. Nothing about it is kept but its runs, so running it again
//! is how it resumes.

mod checking;
mod starting;

use std::num::NonZeroUsize;

use interlock_batch::{Dialect, Fault, Outcome, Row};

use crate::Client;

#[derive(Clone, Debug)]
pub struct Job {
    pub workflow: String,
    /// Its runs carry it.
    pub name: String,
    pub concurrency: NonZeroUsize,
    /// Runs that fail or fall in doubt in this go, and rows that the engine will not take.
    pub max_failures: NonZeroUsize,
    /// Tries again the earlier runs that have `can_retry`.
    pub retries: bool,
    pub is_dry: bool,
}

pub enum Checked<'a> {
    Sound(Batch<'a>),
    /// In the order of their rows.
    Faulty(Vec<Fault>),
}

/// Only a file with no fault in any row becomes one.
pub struct Batch<'a> {
    api: &'a Client,
    job: &'a Job,
    rows: Vec<Row>,
    /// The indexes of those that this go has sent.
    begun: Vec<usize>,
    /// One for each row, in their order. They are up to date even if `run` is dropped.
    pub outcomes: Vec<Outcome>,
    /// What was passed over in the file.
    pub notes: Vec<String>,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The rows that this go has something to do for.
    pub due: usize,
    pub done: usize,
    pub failures: usize,
}

/// Why rows were left unstarted.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Asked,
    TooManyFailures,
    /// It stayed out of reach, or busy.
    NoServer(String),
}
