//! Watching a recorded decision being made again. The journal holds what was decided and not the
//! values behind it, and only the executor can say which those were.

use std::cell::RefCell;

use interlock_core::Time;
use interlock_spec::{Catalogue, EvalError, Expr, Requirement, Scope, Tool};

use super::interlock::Candidate;
use super::{Decider, Flow, Halt, Moment, decide_before};
use crate::{
    Check, CheckKind, CheckOutcome, Event, Excerpt, ReadCheck, ReasonKind, RuleCheck, Run, Seen,
    Site,
};

#[derive(Default)]
pub(super) struct Witness {
    under_way: RefCell<Option<Check>>,
    made: RefCell<Vec<(usize, Check)>>,
}

#[derive(Debug, Default)]
pub struct Witnessed {
    /// Each with the place, among the decision's events, of the one that it led to.
    pub checks: Vec<(usize, Check)>,
    /// The first of the events that the executor would not decide so. No check is told from there on.
    pub differs_at: Option<usize>,
}

impl Run {
    /// `recorded` is the next decision's events, and `today` the catalogue that was then in force.
    pub fn witness(&self, now: Time, recorded: &[Event], today: &Catalogue) -> Witnessed {
        let setup = match recorded.get(1) {
            Some(Event::SetupSeen(setup)) => setup,
            _ => &*self.setup,
        };
        let moment = Moment {
            now,
            setup,
            catalogue: today,
        };
        let is_card_of_0_1_0 =
            |event: &Event| matches!(event, Event::ApprovalAsked(card) if card.waives.is_none());
        let (witness, mut run) = (Witness::default(), self.clone());
        run.note_waivers(!recorded.iter().any(is_card_of_0_1_0));
        let decided = match recorded.first() {
            Some(Event::Heard(input)) => decide_before(Some(&witness), run, moment, input.clone())
                .map_or(Vec::new(), |(_, decision)| decision.events),
            _ => Vec::new(),
        };
        let pairs = recorded.iter().zip(&decided);
        let agreed = pairs.take_while(|(old, new)| old == new).count();
        // A check that led to no event was broken off for a question, and is made again.
        let mut checks = witness.made.into_inner();
        checks.retain(|(place, _)| *place < agreed);
        Witnessed {
            checks,
            differs_at: (agreed < recorded.len()).then_some(agreed),
        }
    }
}

impl Decider<'_> {
    pub(super) fn check_step<T>(
        &self,
        step: &str,
        kind: CheckKind,
        judge: impl FnOnce() -> Flow<T>,
    ) -> Flow<T> {
        let site = || Site {
            step: step.to_owned(),
            item: None,
            undo: false,
        };
        self.watch(|| blank(site(), kind), judge, outcome_of)
    }

    pub(super) fn check_entry<T>(
        &self,
        write: Candidate,
        requirement: &Requirement,
        judge: impl FnOnce() -> Flow<T>,
    ) -> Flow<T> {
        self.watch(|| self.blank_entry(write, requirement), judge, outcome_of)
    }

    pub(super) fn check_probe(
        &self,
        site: &Site,
        applied: &Expr,
        scope: &Scope,
    ) -> Result<bool, EvalError> {
        self.watch(
            || blank(site.clone(), CheckKind::Probe),
            || self.holds(applied, scope),
            |found, _| match found {
                Ok(true) => CheckOutcome::Met,
                Ok(false) => CheckOutcome::Unmet,
                Err(_) => CheckOutcome::Error,
            },
        )
    }

    pub(super) fn holds(&self, rule: &Expr, scope: &Scope) -> Result<bool, EvalError> {
        let holds = rule.holds(scope);
        self.note_rule(rule, scope, holds.as_ref().ok().copied());
        holds
    }

    pub(super) fn note_rule(&self, rule: &Expr, scope: &Scope, holds: Option<bool>) {
        self.note(|check| {
            let now = || ("now".to_owned(), self.run.now.to_string().into());
            let readings = rule.readings(scope).into_iter();
            let values = readings.chain(rule.uses("now").then(now));
            let seen = |(name, value)| Seen {
                name,
                excerpt: Excerpt::of(&value),
            };
            check.rule = Some(RuleCheck {
                source: rule.source().to_owned(),
                values: values.map(seen).collect(),
                holds,
            });
        });
    }

    /// Adds to the check that is under way, if one is being watched.
    pub(super) fn note(&self, add: impl FnOnce(&mut Check)) {
        if let Some(witness) = self.witness
            && let Some(check) = &mut *witness.under_way.borrow_mut()
        {
            add(check);
        }
    }

    fn watch<T>(
        &self,
        blank: impl FnOnce() -> Check,
        judge: impl FnOnce() -> T,
        outcome: impl FnOnce(&T, &Check) -> CheckOutcome,
    ) -> T {
        let Some(witness) = self.witness else {
            return judge();
        };
        witness.under_way.replace(Some(blank()));
        let judged = judge();
        if let Some(mut check) = witness.under_way.take() {
            check.outcome = outcome(&judged, &check);
            witness.made.borrow_mut().push((self.events.len(), check));
        }
        judged
    }

    fn blank_entry(&self, write: Candidate, requirement: &Requirement) -> Check {
        let place = |(version, tool): (usize, &Tool)| {
            let mut requires = tool.write_rules()?.requires.iter();
            let entry = requires.position(|it| std::ptr::eq(it, requirement))?;
            Some((version, entry))
        };
        let found = self.versions(write.tool).enumerate().find_map(place);
        let (version, entry) = found.unwrap_or_default();
        let kind = CheckKind::Requirement {
            entry: entry + 1,
            is_newer: version > 0,
        };
        let read = requirement.read.as_ref().map(|read| ReadCheck {
            tool: read.tool.clone(),
            same: read.same.clone(),
            matches: (self.facts_for(write, read))
                .filter(|fact| fact.epoch == self.run.epoch)
                .count(),
        });
        Check {
            read,
            ..blank(write.site.clone(), kind)
        }
    }
}

fn blank(site: Site, kind: CheckKind) -> Check {
    Check {
        site,
        kind,
        outcome: CheckOutcome::Error,
        read: None,
        rule: None,
        limit: None,
        approved_by: None,
        or_approved_by: None,
    }
}

fn outcome_of<T>(judged: &Flow<T>, check: &Check) -> CheckOutcome {
    let falls_short = check.rule.iter().any(|rule| rule.holds == Some(false))
        || check.limit.iter().any(|limit| !limit.fits);
    match judged {
        Ok(_) if !falls_short => CheckOutcome::Met,
        Ok(_) if check.or_approved_by.is_some() => CheckOutcome::Waived,
        Ok(_) => CheckOutcome::Unmet,
        Err(Halt::Stop(stop)) if stop.reason.kind != ReasonKind::Expression => CheckOutcome::Unmet,
        Err(_) => CheckOutcome::Error,
    }
}
