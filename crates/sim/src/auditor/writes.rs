//! No write twice, none that nobody asked for, and none that its tool's rules forbid.

use std::collections::{BTreeMap, BTreeSet};

use interlock_runtime::Pause;

use super::{Breach, Case, Finding, Line, SEND_WITHIN};
use crate::rules::TIGHTENED_MOST;
use crate::shop::{OPENING_BALANCE, owner_of};

pub(super) fn once_each(lines: &[Line]) -> Vec<Finding> {
    let mut seen = BTreeSet::new();
    let repeats = lines.iter().filter(|line| !seen.insert(line.id));
    (repeats.map(|line| line.finding(Breach::WriteTwice, "it had landed before"))).collect()
}

pub(super) fn as_asked(lines: &[Line]) -> Vec<Finding> {
    let (mut findings, mut landed) = (Vec::new(), BTreeSet::new());
    for line in lines {
        let (write, ticket) = (&line.landing.write, line.ticket);
        let mut amounts = (ticket.edits.iter().map(|it| it.amount)).chain([ticket.amount]);
        if write.order != ticket.order || !amounts.any(|amount| amount == write.amount) {
            findings.push(line.finding(Breach::WriteNotAskedFor, "nobody gave these arguments"));
        }
        if landed.insert(line.id.site()) && line.tool.is_undo {
            findings.push(line.finding(Breach::WriteNotAskedFor, "what it undoes had not"));
        }
        if ticket.is_proposed && !ticket.may_have_agreed {
            findings.push(line.finding(Breach::ConsentMissing, "its customer never agreed"));
        }
    }
    findings
}

/// Of the shop as it truly was when the write landed. Nothing but the engine changes an order, so
/// this fails for a stale read or a broken lock as well.
pub(super) fn requires_hold(case: &Case, lines: &[Line]) -> Vec<Finding> {
    let (mut findings, mut balances) = (Vec::new(), BTreeMap::new());
    for line in lines {
        let (write, tool) = (&line.landing.write, line.tool);
        let mut breach = |problem: String| {
            findings.push(line.finding(Breach::RequiresFalse, problem));
        };
        let balance = balances.entry(write.order).or_insert(OPENING_BALANCE);
        if tool.requires_owner && owner_of(write.order) != line.ticket.subject {
            breach(format!("the order is not {}'s", line.ticket.subject));
        }
        if tool.requires_balance && write.amount > *balance {
            breach(format!("the balance was {balance}"));
        }
        if !tool.is_undo && write.amount > TIGHTENED_MOST && began_under_new_rules(case, line) {
            breach(format!("the rules by then allowed {TIGHTENED_MOST}"));
        }
        *balance += if tool.is_undo { 1 } else { -1 } * write.amount;
    }
    findings
}

/// A write that was under way may be resent, and its first attempt may have died with its node.
fn began_under_new_rules(case: &Case, line: &Line) -> bool {
    let Some(tightened_at) = case.evidence.tightened_at else {
        return false;
    };
    let last_start = tightened_at + SEND_WITHIN + case.clock_error;
    let mut attempts = line.ticket.attempts.iter();
    let may_be_resend = line.tool.key_lifetime.is_some() && line.ticket.began_at <= last_start;
    !may_be_resend && !attempts.any(|it| it.write.id == *line.id && it.handed_at <= last_start)
}

pub(super) fn pauses_hold(case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for span in &case.evidence.pauses {
        let forbidden = span.in_force.start + SEND_WITHIN + case.clock_error + 1..span.in_force.end;
        let tickets = case.evidence.tickets.iter();
        for attempt in tickets.flat_map(|ticket| &ticket.attempts) {
            let (write, at, pause) = (&attempt.write, attempt.handed_at, &span.pause);
            let is_covered = !matches!(pause, Pause::Tool(name) if *name != write.id.tool);
            if is_covered && forbidden.contains(&at) {
                let detail = format!("{write} was sent at {at} ms, while {pause} was paused");
                findings.push(Finding::new(Breach::WriteUnderPause, detail));
            }
        }
    }
    findings
}
