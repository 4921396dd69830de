//! What a case's run shares with other runs: budgets, its session and its locks.

use std::collections::BTreeMap;

use interlock_core::{Decimal, RunId, Time};
use interlock_dag::Event;
use interlock_dag::shared::{Answer, Budget, BudgetId, Question, Session, Turn};
use interlock_spec::{Given, Placed, Plan};

use super::Mismatch;
use crate::Stage;

/// The limits that one run has met, and what it has itself counted against them.
#[derive(Default)]
pub(super) struct Limits {
    tools_rules: BTreeMap<String, Vec<Vec<String>>>,
    own: BTreeMap<(Vec<String>, String), Budget>,
}

impl Limits {
    /// As `used` names it. A write meets its tool's limits in the catalogue's order.
    pub fn name_of(&mut self, plan: &Plan, budget: &BudgetId) -> String {
        match budget.rule.as_slice() {
            [kind, tool, ..] if kind == "tool" => {
                let rules = self.tools_rules.entry(tool.clone()).or_default();
                let known = rules.iter().position(|rule| *rule == budget.rule);
                rules.extend(known.is_none().then(|| budget.rule.clone()));
                Given::name_of_limit(tool, known.map_or(rules.len(), |index| index + 1))
            }
            [_, workflow, step] => Given::name_of_step_limit(plan, workflow, step),
            rule => rule.join("/"),
        }
    }

    pub fn own(&mut self, budget: &BudgetId) -> &mut Budget {
        let key = (budget.rule.clone(), budget.per.to_string());
        self.own.entry(key).or_default()
    }

    pub fn see(&mut self, at: Time, event: &Event) {
        if let Some(budget) = event.budget() {
            self.own(budget).count(at, event);
        }
    }
}

#[derive(Default)]
pub(super) struct Others {
    used: BTreeMap<String, Decimal>,
    /// The entries of `used` that no limit has asked about.
    unasked: Vec<Placed<String>>,
    session: Session,
    is_locked: bool,
    limits: Limits,
    events_seen: usize,
}

impl Others {
    pub fn take(&mut self, given: &Given) {
        for (name, amount) in &given.used {
            self.used.insert(name.clone(), amount.value);
            let (line, value) = (amount.line, name.clone());
            self.unasked.push(Placed { line, value });
        }
        if let Some(writers) = &given.wrote {
            self.session = Session::default();
            writers.iter().for_each(|plan| self.session.claim(plan));
        }
        self.is_locked = given.locked.unwrap_or(self.is_locked);
    }

    pub fn answer(&mut self, stage: &Stage, question: Question) -> Answer {
        for (at, event) in stage.events.iter().skip(self.events_seen) {
            self.limits.see(*at, event);
            self.session.count(stage.run.plan(), event);
        }
        self.events_seen = stage.events.len();
        match question {
            Question::Turn { .. } => Answer::Turn(Turn {
                behind: self.is_locked.then(|| RunId::first_at(Time::default())),
                stalled: self.is_locked,
                ..Turn::default()
            }),
            Question::Budget { budget, since } => {
                let name = self.limits.name_of(stage.run.plan(), &budget);
                self.unasked.retain(|entry| entry.value != name);
                let theirs = self.used.get(&name).copied().unwrap_or_default();
                let used = theirs.saturating_add(self.limits.own(&budget).used(since));
                Answer::Budget { budget, used }
            }
            Question::Session { child } => {
                Answer::on_session(stage.run.plan(), child, |it| self.session.excluder_of(it))
            }
        }
    }

    pub fn left_over(&self) -> impl Iterator<Item = Mismatch> {
        self.unasked.iter().map(|entry| {
            let what = format!("the limit `{}`", entry.value);
            Mismatch::new(entry.line, what, "the run meets it", "it does not")
        })
    }
}
