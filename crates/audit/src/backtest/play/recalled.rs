//! How far a run's history has been heard, and what its answers tell of runs outside the export.

use std::collections::BTreeMap;
use std::time::Duration;

use interlock_core::{Decimal, Time};
use interlock_dag::shared::{Answer, BudgetId, Turn};
use interlock_dag::{Event, Input};
use interlock_spec::Plan;

use super::is_about;
use crate::backtest::history::History;
use crate::backtest::ledger::{Account, Ledger, SessionKey};

pub(in crate::backtest) struct Recalled {
    /// A number of beats.
    pub heard: usize,
    pub session: SessionKey,
    /// The last answer about each budget.
    counts: Vec<Count>,
    pub(super) turn: Turn,
    /// By the name of its workflow or a child's.
    pub(super) exclusions: BTreeMap<String, Exclusion>,
}

/// A recorded answer, beside what the export's own runs had come to at that moment.
#[derive(Clone)]
pub(super) struct Count {
    pub budget: BudgetId,
    at: Time,
    used: Decimal,
    within: Account,
}

pub(super) struct Exclusion {
    pub answered: Option<String>,
    /// As far as the export's own runs tell.
    pub within: Option<String>,
}

impl Recalled {
    pub fn new(history: &History) -> Self {
        Self {
            heard: 0,
            session: SessionKey::of(&history.start.caller.session),
            counts: Vec::new(),
            turn: Turn::default(),
            exclusions: BTreeMap::new(),
        }
    }

    fn note_exclusion(&mut self, plan: &Plan, answered: &Option<String>, recorded: &Ledger) {
        let exclusion = Exclusion {
            answered: answered.clone(),
            within: recorded.excluder(self.session, plan),
        };
        self.exclusions.insert(plan.name.clone(), exclusion);
    }

    pub fn hear_next(&mut self, history: &History, recorded: &mut Ledger) {
        let beat = &history.beats[self.heard];
        self.heard += 1;
        for event in &beat.shared {
            match event {
                Event::Heard(Input::Answer(Answer::Budget { budget, used })) => {
                    self.counts.retain(|count| count.budget != *budget);
                    self.counts.push(Count {
                        budget: budget.clone(),
                        at: beat.at,
                        used: *used,
                        within: recorded.account(budget),
                    });
                }
                Event::Heard(Input::Answer(Answer::Session { excluded_by })) => {
                    self.note_exclusion(&history.plan, excluded_by, recorded)
                }
                Event::Heard(Input::Answer(Answer::ChildSession { child, excluded_by })) => {
                    let plan = history.plan.child(child).unwrap_or(&history.plan);
                    self.note_exclusion(plan, excluded_by, recorded)
                }
                Event::Heard(Input::Answer(Answer::Turn(turn))) => self.turn = *turn,
                _ => recorded.note(self.session, &history.plan, beat.at, event),
            }
        }
    }

    /// What history was told of a budget at about this time, or is about to be.
    pub(super) fn count(
        &self,
        history: &History,
        recorded: &Ledger,
        now: Time,
        is_wanted: impl Fn(&BudgetId) -> bool,
    ) -> Option<Count> {
        let mut past = self.counts.iter();
        if let Some(count) = past.find(|it| is_about(it.at, now) && is_wanted(&it.budget)) {
            return Some(count.clone());
        }
        let soon = history.beats[self.heard..].iter();
        let soon = soon.take_while(|beat| is_about(beat.at, now));
        let soon = Vec::from_iter(soon.flat_map(|it| it.shared.iter().map(|event| (it.at, event))));
        soon.iter().enumerate().find_map(|(place, (at, event))| {
            let Event::Heard(Input::Answer(Answer::Budget { budget, used })) = event else {
                return None;
            };
            let mut within = is_wanted(budget).then(|| recorded.account(budget))?;
            (soon[..place]
                .iter()
                .filter(|(_, it)| it.budget() == Some(budget)))
            .for_each(|(at, event)| within.count(*at, event));
            Some(Count {
                budget: budget.clone(),
                at: *at,
                used: *used,
                within,
            })
        })
    }
}

impl Count {
    /// What runs outside the export had drawn. It is below zero where runs of one millisecond were
    /// committed in another order than they are played in, and then makes up for that.
    pub fn outside(&self, window: Option<Duration>) -> Decimal {
        let since = window.map(|window| self.at - window);
        self.used.saturating_sub(self.within.budget.used(since))
    }
}
