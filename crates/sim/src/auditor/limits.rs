//! Budgets and `excludes`, added up from the ledger.

use std::collections::{BTreeMap, BTreeSet};

use super::{Breach, Case, Finding, Line};
use crate::clock::Millis;
use crate::rules::Limit;

pub(super) fn are_kept(case: &Case, lines: &[Line]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut spent = BTreeMap::<(&str, &str), Vec<(Millis, i64)>>::new();
    let mut passed = BTreeSet::new();
    for line in lines.iter().filter(|line| !line.tool.is_undo) {
        let (id, at) = (line.id, line.landing.at);
        let mut limits = Vec::from_iter(line.tool.limit.map(|it| (line.tool.name.as_str(), it)));
        // A step's limit is spent once, by the first write after it. Each copy of a child has its own.
        for stage in &line.path {
            let copy = (stage.id == id.step).then_some((&id.via, &id.copy));
            let copy = copy.filter(|(via, _)| !via.is_empty());
            let limit = (stage.limit).filter(|_| passed.insert((id.ticket, &stage.id, copy)));
            limits.extend(limit.map(|it| (stage.id.as_str(), it)));
        }
        for (owner, Limit { max, window, .. }) in limits {
            let spends = spent.entry((owner, &line.ticket.subject)).or_default();
            spends.push((at, line.landing.write.amount));
            let since = window.map_or(Millis::MIN, |window| at - window + case.clock_error);
            let counted = spends.iter().filter(|(spent_at, _)| *spent_at > since);
            let total: i64 = counted.map(|(_, amount)| amount).sum();
            if total > max {
                let problem = format!("it made {total} of the {max} that {owner} allows");
                findings.push(line.finding(Breach::LimitPassed, problem));
            }
        }
    }
    findings
}

pub(super) fn excludes_hold(case: &Case, lines: &[Line]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut writers = BTreeMap::<&str, BTreeMap<usize, usize>>::new();
    let excludes = |one: usize, other: usize| {
        let workflows = &case.rules.workflows;
        workflows[one].excludes.as_ref() == Some(&workflows[other].name)
    };
    for line in lines {
        let (own, earlier) = (
            line.ticket.workflow,
            writers.entry(&line.ticket.session).or_default(),
        );
        if earlier.contains_key(&line.id.ticket) {
            continue;
        }
        let clash = (earlier.iter()).find(|(_, it)| excludes(own, **it) || excludes(**it, own));
        if let Some((other, _)) = clash {
            let problem = format!("ticket {other} had written in its session");
            findings.push(line.finding(Breach::ExcludesBroken, problem));
        }
        earlier.insert(line.id.ticket, own);
    }
    findings
}
