//! The end of a world: faults have stopped, and every run must come to rest.

use std::sync::Arc;

use interlock_runtime::{RunView, Status};

use crate::auditor::{Finding, progress};
use crate::clock::{Millis, sleep};
use crate::people::People;
use crate::world::World;

/// Several times the longest chain of waits that a world's rules allow one run.
const TIME_ALLOWED: Millis = 600_000;
const LOOKS_EVERY: Millis = 5_000;

/// With nobody's help, each run must end or come to need a person.
pub async fn leave_alone(world: &World, people: &People) -> Vec<Finding> {
    let deadline = world.clock.now() + TIME_ALLOWED;
    loop {
        sleep(LOOKS_EVERY).await;
        let findings = match unfinished(people).await {
            Some(runs) => progress::need_a_person(world, &runs),
            None => vec![progress::no_node_answers()],
        };
        if findings.is_empty() || world.clock.now() > deadline {
            return findings;
        }
    }
}

/// With that help, each must end. This shows up a lock or a wait that nothing will ever release.
pub async fn help_to_the_end(world: &World, people: &Arc<People>) -> Vec<Finding> {
    let mut deadline = world.clock.now() + TIME_ALLOWED;
    let mut fewest = usize::MAX;
    loop {
        people.end_pauses().await;
        let runs = unfinished(people).await;
        match &runs {
            Some(runs) if runs.is_empty() => return Vec::new(),
            Some(runs) if runs.len() < fewest => {
                (fewest, deadline) = (runs.len(), world.clock.now() + TIME_ALLOWED);
            }
            Some(runs) if world.clock.now() > deadline => return progress::never_ended(runs),
            None if world.clock.now() > deadline => return vec![progress::no_node_answers()],
            Some(_) | None => {}
        }
        for run in runs.into_iter().flatten() {
            tokio::spawn(people.clone().see_through(run));
        }
        sleep(LOOKS_EVERY).await;
    }
}

async fn unfinished(people: &People) -> Option<Vec<RunView>> {
    let mut runs = Vec::new();
    // Twice `Running`, for a run that changes its status while they are listed.
    for status in [
        Status::Running,
        Status::Waiting,
        Status::InDoubt,
        Status::Running,
    ] {
        runs.extend(people.runs_that_are(status).await?);
    }
    Some(runs)
}
