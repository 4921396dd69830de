//! Enough of the right people approved a card that showed exactly this write, in time.

use std::collections::BTreeSet;

use super::{Breach, Case, Finding, Line};
use crate::evidence::{Ballot, Card, Ticket};
use crate::rules::{Approval, Approvers};

pub(super) fn are_exact(case: &Case, lines: &[Line]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for line in lines.iter().filter(|line| !line.tool.is_undo) {
        let (write, ticket) = (&line.landing.write, line.ticket);
        let shown = || ticket.cards.iter().filter(|it| it.writes.contains(write));
        let approves = |card: &Card, by: Approvers| {
            terms_of(case, card)
                .is_some_and(|terms| voters(case, line, card, by, terms) >= by.count)
        };
        let mut breach = |problem: String| {
            findings.push(line.finding(Breach::ApprovalMissing, problem));
        };
        if let Some(by) = line.tool.approval.filter(|by| write.amount > by.above)
            && !shown().any(|card| approves(card, by))
        {
            breach(format!("its tool demands {} of {}", by.count, by.role));
        }
        for stage in &line.path {
            let by = stage.approval.map(|it| it.by);
            if let Some(by) = by.filter(|by| write.amount > by.above)
                && !shown().any(|card| is_of(card, &stage.id) && approves(card, by))
            {
                breach(format!("{} demands {} of {}", stage.id, by.count, by.role));
            }
        }
        let is_granted = |card| terms_of(case, card).is_some_and(|it| approves(card, it.by));
        if write.amount != ticket.amount && !ticket.cards.iter().any(is_granted) {
            breach("nobody approved the edit that gave this amount".to_owned());
        }
    }
    findings
}

fn is_of(card: &Card, stage: &str) -> bool {
    card.step.ends_with(&format!("{stage}_review"))
}

fn terms_of(case: &Case, card: &Card) -> Option<Approval> {
    let mut stages = case.rules.workflows.iter().flat_map(|it| &it.stages);
    stages.find(|stage| is_of(card, &stage.id))?.approval
}

fn voters(case: &Case, line: &Line, card: &Card, by: Approvers, terms: Approval) -> usize {
    let ticket = line.ticket;
    // It was first asked no later than it was first seen.
    let versions = ticket.cards.iter().filter(|it| it.id == card.id);
    let first_seen = versions.map(|it| it.seen_at).min().unwrap_or(card.seen_at);
    let last_chance = (first_seen + terms.expires + case.clock_error).min(line.landing.at);
    let counts = |vote: &&Ballot| {
        (vote.digest == card.digest && vote.role == by.role)
            && (!vote.is_void && vote.cast_at <= last_chance)
            && !is_a_requester(ticket, vote)
    };
    let votes = ticket.votes.iter().filter(counts);
    BTreeSet::from_iter(votes.map(|vote| vote.name.to_lowercase())).len()
}

fn is_a_requester(ticket: &Ticket, vote: &Ballot) -> bool {
    let edits = ticket.edits.iter();
    let earlier = edits.filter(|edit| edit.acknowledged_at.is_some_and(|at| at < vote.cast_at));
    let mut names = (earlier.map(|edit| &edit.name)).chain([&ticket.caller, &ticket.subject]);
    names.any(|name| name.eq_ignore_ascii_case(&vote.name))
}
