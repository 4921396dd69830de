//! What people were told still stands, and agrees with the ledger.

use std::collections::{BTreeMap, BTreeSet};

use interlock_runtime::{RunView, Status};

use super::{Breach, Case, Finding, Line};
use crate::evidence::Ticket;
use crate::rules::{Deed, Rules, Workflow};
use crate::shop::{Write, WriteId};

pub(super) fn runs_stand(case: &Case, lines: &[Line]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut by_ticket = BTreeMap::<usize, Vec<&Line>>::new();
    for line in lines {
        by_ticket.entry(line.id.ticket).or_default().push(line);
    }
    for ticket @ Ticket { number, .. } in &case.evidence.tickets {
        let lines = by_ticket.remove(number).unwrap_or_default();
        let mut breach = |breach, problem: String| {
            findings.push(Finding::new(breach, format!("ticket {number}: {problem}")));
        };
        for (id, told) in BTreeSet::from_iter(&ticket.told) {
            // Only a run that has failed can be tried again, and so end otherwise.
            let is_final = told.has_ended() && *told != Status::Failed;
            match case.runs.get(id).map(|run| run.status) {
                Some(status) if !is_final || status == *told => {}
                Some(status) => breach(
                    Breach::AcknowledgedLost,
                    format!("run {id} was {told}, and is now {status}"),
                ),
                None => breach(
                    Breach::AcknowledgedLost,
                    format!("run {id} was {told}, and is gone"),
                ),
            }
        }
        let run = ticket.told.first().and_then(|(id, _)| case.runs.get(id));
        if let Some(problem) = run.and_then(|run| untruth(case.rules, ticket, run, &lines)) {
            breach(Breach::OutcomeUntrue, problem);
        }
    }
    findings
}

fn untruth(rules: &Rules, ticket: &Ticket, run: &RunView, lines: &[&Line]) -> Option<String> {
    let (undos, writes): (Vec<&Line>, Vec<_>) = lines.iter().partition(|it| it.tool.is_undo);
    let stands = |it: &&&Line| undos.iter().all(|undo| undo.id.site() != it.id.site());
    let standing = BTreeSet::from_iter(writes.iter().filter(stands).map(|it| it.id.clone()));
    let (id, status) = (run.id, run.status);
    if status == Status::Completed {
        let due = writes_due(rules, &rules.workflows[ticket.workflow], ticket.lines.len());
        let problem = if ticket.was_stopped {
            "someone was told that they had stopped it".to_owned()
        } else if standing.len() != due {
            format!("{} of its {due} writes stand", standing.len())
        } else {
            return None;
        };
        return Some(format!("run {id} is completed, but {problem}"));
    }
    let listed = run.standing_writes.iter();
    let listed = BTreeSet::from_iter(listed.map(|it| Write::of(&it.tool, &it.args).id));
    let odd: &WriteId = standing.symmetric_difference(&listed).next()?;
    let (tool, step, stands) = (&odd.tool, &odd.step, standing.contains(odd));
    let truth = if stands {
        "stands unlisted"
    } else {
        "is listed, and does not stand"
    };
    (status.has_ended()).then(|| format!("run {id} is {status}, but {tool} at {step} {truth}"))
}

fn writes_due(rules: &Rules, workflow: &Workflow, lines: usize) -> usize {
    let of_stage = workflow.stages.iter().map(|stage| {
        let times = if stage.for_each_line { lines } else { 1 };
        match stage.deed {
            Deed::Write { .. } => times,
            Deed::Child(child) => times * writes_due(rules, &rules.workflows[child], lines),
        }
    });
    of_stage.sum()
}

/// A caller's key gives one run, and only to the request that first had it.
pub(super) fn keys_hold(case: &Case) -> Vec<Finding> {
    let mut answers = BTreeMap::<_, BTreeSet<_>>::new();
    for ticket in &case.evidence.tickets {
        if let Some(key) = &ticket.key {
            let told = ticket.told.iter().map(|(run, _)| (ticket.number, *run));
            answers
                .entry((&ticket.caller, key))
                .or_default()
                .extend(told);
        }
    }
    let broken = answers.into_iter().filter(|(_, answers)| answers.len() > 1);
    let finding = |((caller, key), answers)| {
        let detail = format!("{caller}'s {key} gave these tickets these runs: {answers:?}");
        Finding::new(Breach::KeyWithTwoRuns, detail)
    };
    broken.map(finding).collect()
}
