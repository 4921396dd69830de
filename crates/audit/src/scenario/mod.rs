//! Scenario tests: a case's run is played on the real executor, and held to what the case expects.

mod compare;
mod coverage;
mod others;
mod play;
mod replies;
mod save;

use interlock_dag::Status;
use interlock_spec::Case;
use serde::Serialize;

pub use coverage::{Coverage, Gap, WorkflowCoverage};
pub use save::{Recording, Saved, Unsaveable, save};

#[derive(Debug, Serialize)]
pub struct CaseReport {
    pub file: String,
    pub line: usize,
    pub name: String,
    pub workflow: String,
    pub version: String,
    pub passed: bool,
    pub status: Status,
    /// How the run stood at the end, in words, with the rule that stopped it.
    pub outcome: String,
    pub failures: Vec<Mismatch>,
}

/// One way in which a run departs from its case.
#[derive(Debug, Serialize)]
pub struct Mismatch {
    pub line: usize,
    /// Such as `status` or `write 2`.
    pub what: String,
    pub expected: String,
    pub happened: String,
}

impl Mismatch {
    fn new(
        line: usize,
        what: impl ToString,
        expected: impl ToString,
        happened: impl ToString,
    ) -> Self {
        Self {
            line,
            what: what.to_string(),
            expected: expected.to_string(),
            happened: happened.to_string(),
        }
    }
}

/// Plays a case. Only one that passes counts towards `coverage`.
pub fn run_case(case: &Case, coverage: &mut Coverage) -> CaseReport {
    let mut player = play::Player::new(case);
    let stuck = player.play().err();
    let view = player.stage.run.view_at(player.now);
    let events = Vec::from_iter(player.stage.events.drain(..).map(|(_, event)| event));
    let failures = match stuck {
        Some(stuck) => [stuck]
            .into_iter()
            .chain(compare::so_far(case, &events))
            .collect(),
        None => Some(compare::at_the_end(case, &view, &events))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| player.left_over()),
    };
    if failures.is_empty() {
        coverage.count(&player.stage.run, &events);
    }
    CaseReport {
        file: case.file.clone(),
        line: case.line,
        name: case.name.clone(),
        workflow: view.workflow.clone(),
        version: view.version.clone(),
        passed: failures.is_empty(),
        status: view.status,
        outcome: compare::in_words(&view, events.iter()),
        failures,
    }
}
