//! Once faults stop, every run ends, waits for a person or is in doubt for a true reason.

use interlock_runtime::{RunView, Status, Wait};

use super::{Breach, Case, Finding, SEND_WITHIN};
use crate::clock::Millis;
use crate::evidence::{Doubt, Ticket};
use crate::world::World;

/// A lease and its grace. Meanwhile a command at another node can begin a write for a dead driver.
const DEATH_UNNOTICED: Millis = 8_000;

/// Finds those that are at rest for no such reason, or not at rest yet.
pub fn need_a_person(world: &World, unfinished: &[RunView]) -> Vec<Finding> {
    let needs_a_person = |run: &RunView| match (run.status, &run.waiting_for) {
        (Status::InDoubt, _) | (Status::Waiting, Some(Wait::Confirmation | Wait::Pause(_))) => true,
        (Status::Waiting, Some(Wait::Approval)) => {
            (run.approvals.iter()).any(|card| card.expires_at > world.clock.wall())
        }
        _ => false,
    };
    let is_held_up = |run: &&RunView| {
        let ahead_of = |run: &&RunView| match run.waiting_for {
            Some(Wait::Run(ahead)) => unfinished.iter().find(|it| it.id == ahead),
            _ => None,
        };
        let line = std::iter::successors(Some(*run), ahead_of);
        line.take(unfinished.len()).any(needs_a_person)
    };
    let moving = unfinished.iter().filter(|run| !is_held_up(run));
    moving.map(|run| stuck(run, "faults stopped")).collect()
}

pub fn never_ended(unfinished: &[RunView]) -> Vec<Finding> {
    let runs = unfinished.iter();
    runs.map(|run| stuck(run, "people did their part"))
        .collect()
}

pub fn no_node_answers() -> Finding {
    Finding::new(Breach::Stuck, "no node answers, long after faults stopped")
}

fn stuck(run: &RunView, since: &str) -> Finding {
    let (id, status, wait) = (run.id, run.status, &run.waiting_for);
    let detail = format!("run {id} is {status} ({wait:?}), long after {since}");
    Finding::new(Breach::Stuck, detail)
}

pub(super) fn doubts_have_causes(case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for ticket in &case.evidence.tickets {
        for doubt in ticket
            .doubts
            .iter()
            .filter(|it| !has_cause(case, ticket, it))
        {
            let detail = format!("{} was in doubt, with every attempt answered", doubt.write);
            findings.push(Finding::new(Breach::DoubtWithoutCause, detail));
        }
    }
    findings
}

/// An attempt had no clear answer, or some node was interrupted between the intent and the reply.
fn has_cause(case: &Case, ticket: &Ticket, doubt: &Doubt) -> bool {
    let timeout = (case.rules.tool(&doubt.write.id.tool)).map_or(0, |tool| tool.timeout);
    let unnoticed = if case.rules.has_shared_store {
        DEATH_UNNOTICED
    } else {
        0
    };
    let from = doubt.began_at - unnoticed - case.clock_error;
    let until = doubt.began_at + SEND_WITHIN + timeout + case.clock_error;
    let mut attempts = ticket.attempts.iter().filter(|it| it.write == doubt.write);
    attempts.any(|attempt| !attempt.is_answered)
        || (case.evidence.interruptions.iter()).any(|it| it.start <= until && from <= it.end)
}
