//! A played run's part in locks, budgets and sessions.

use std::collections::{BTreeSet, VecDeque};

use interlock_core::{Decimal, Time};
use interlock_dag::shared::{Answer, BudgetId, Question, Turn};
use interlock_dag::{Event, Hold, Holder, Input, Run};
use interlock_spec::Plan;

use super::Scene;
use super::counterparts::{maxima, same_budget};
use crate::backtest::Assumption;
use crate::backtest::history::Beat;

#[derive(Default)]
pub(super) struct Shares {
    /// Those of the present beat that it has yet to be told.
    turns: VecDeque<Turn>,
    holds: Vec<Hold>,
    spent: Vec<(Holder, BudgetId)>,
    has_claimed: bool,
    mode: Mode,
    /// Those on which runs outside the export had drawn.
    pub shared_limits: BTreeSet<String>,
}

#[derive(Default, PartialEq)]
enum Mode {
    #[default]
    Played,
    /// Its writes are assumed to land, and the executor does not spend for those.
    Assumed,
    /// Nobody knows what it would have done, so it draws as it did in history.
    AsRecorded,
}

impl Shares {
    pub fn begin_beat(&mut self, scene: &mut Scene, plan: &Plan) {
        let turn = |event: &Event| match event {
            Event::Heard(Input::Answer(Answer::Turn(turn))) => Some(*turn),
            _ => None,
        };
        self.turns = scene.beat().shared.iter().filter_map(turn).collect();
        if self.mode == Mode::AsRecorded {
            self.copy(scene, plan, scene.beat());
        }
    }

    pub fn note(&mut self, scene: &mut Scene, plan: &Plan, events: &[(Time, Event)]) {
        for (at, event) in events {
            match event {
                Event::BudgetHeld { hold, .. } => {
                    let is_spent = |(holder, budget): &(Holder, BudgetId)| {
                        (holder, budget) == (&hold.holder, &hold.budget)
                    };
                    if self.mode == Mode::Assumed && self.spent.iter().any(is_spent) {
                        continue;
                    }
                    self.holds.push(hold.clone());
                }
                Event::BudgetSpent(hold) | Event::BudgetReturned(hold) => {
                    let Some(place) = self.holds.iter().position(|held| held == hold) else {
                        continue;
                    };
                    let Hold { holder, budget, .. } = self.holds.remove(place);
                    if matches!(event, Event::BudgetSpent(_)) {
                        self.spent.push((holder, budget));
                    }
                }
                Event::SessionClaimed => self.has_claimed = true,
                Event::SessionReturned => self.has_claimed = false,
                Event::ChildClaimed { .. } | Event::ChildReturned { .. } => {}
                _ => continue,
            }
            scene.ledger.note(scene.recalled.session, plan, *at, event);
            if self.mode == Mode::Assumed {
                self.assume_writes(scene, *at);
            }
        }
    }

    pub fn assume_writes(&mut self, scene: &mut Scene, at: Time) {
        self.mode = Mode::Assumed;
        for hold in std::mem::take(&mut self.holds) {
            (scene.ledger).count(&hold.budget, at, &Event::BudgetSpent(hold.clone()));
            self.spent.push((hold.holder, hold.budget));
        }
    }

    /// A limit that history did not have is spent if the recorded run wrote. False if the run
    /// has to do with no limit.
    pub fn follow_history(&mut self, scene: &mut Scene, run: &Run) -> bool {
        let (history, plan) = (scene.history, run.plan());
        let events = history.beats.iter().flat_map(|beat| &beat.shared);
        let recorded = events.filter_map(|it| same_budget(it.budget()?, &history.plan, plan));
        let (recorded, wrote) = (Vec::from_iter(recorded), !history.outcome.writes.is_empty());
        let draws = !(recorded.is_empty() && self.holds.is_empty());
        for hold in std::mem::take(&mut self.holds) {
            let closing = match wrote && !recorded.contains(&hold.budget) {
                true => Event::BudgetSpent(hold.clone()),
                false => Event::BudgetReturned(hold.clone()),
            };
            scene.ledger.count(&hold.budget, run.updated_at(), &closing);
        }
        self.mode = Mode::AsRecorded;
        for beat in &history.beats[..scene.recalled.heard] {
            self.copy(scene, plan, beat);
        }
        draws
    }

    fn copy(&self, scene: &mut Scene, plan: &Plan, beat: &Beat) {
        for event in &beat.shared {
            if let Some(budget) = event.budget() {
                let is_own = |it: &BudgetId| self.spent.iter().any(|(_, spent)| spent == it);
                same_budget(budget, &scene.history.plan, plan)
                    .filter(|budget| !is_own(budget))
                    .inspect(|budget| scene.ledger.count(budget, beat.at, event));
            } else if !self.has_claimed {
                (scene.ledger).note(scene.recalled.session, plan, beat.at, event);
            }
        }
    }

    pub fn answer(
        &mut self,
        scene: &Scene,
        run: &Run,
        question: Question,
        assumes: &mut BTreeSet<Assumption>,
    ) -> Answer {
        match question {
            Question::Turn { .. } => {
                let queue = scene.beat().is_queued.then_some(scene.recalled.turn);
                Answer::Turn(self.turns.pop_front().or(queue).unwrap_or_default())
            }
            Question::Budget { budget, since } => Answer::Budget {
                used: self.used(scene, run, &budget, since, assumes),
                budget,
            },
            Question::Session { child } => Answer::on_session(run.plan(), child, |plan| {
                let (history, excluded_by) = (scene.history, excluder(scene, plan));
                let is_alone = history.start.caller.session == history.id.to_string();
                if excluded_by.is_none() && !is_alone && !scene.extent.covers_sessions() {
                    let added = plan
                        .excludes
                        .iter()
                        .filter(|it| !did_exclude(scene, plan, it));
                    assumes.extend(
                        added
                            .cloned()
                            .map(|workflow| Assumption::PartialSession { workflow }),
                    );
                }
                excluded_by
            }),
        }
    }

    fn used(
        &mut self,
        scene: &Scene,
        run: &Run,
        budget: &BudgetId,
        since: Option<Time>,
        assumes: &mut BTreeSet<Assumption>,
    ) -> Decimal {
        let (history, now) = (scene.history, run.updated_at());
        let is_same =
            |old: &_| same_budget(old, &history.plan, run.plan()).as_ref() == Some(budget);
        let count = (scene.recalled).count(history, scene.recorded, now, is_same);
        let is_covered = scene.extent.covers(budget, since, now);
        let limit = || match &budget.rule[..] {
            [_, workflow, step] => format!("the limit `{step}` of {workflow}"),
            rule => format!("a limit of {}", rule.get(1).map_or("", String::as_str)),
        };
        if count.is_none() && (!is_covered || scene.ledger.has_lost_track) {
            assumes.insert(Assumption::PartialCount { limit: limit() });
        }
        let window = since.map(|since| now.since(since));
        let outside = (count.as_ref()).map_or(Decimal::ZERO, |count| count.outside(window));
        if let Some(count) = count.filter(|_| !is_covered) {
            // Under another `max`, runs that cannot be played might have drawn more, or less.
            if maxima(&count.budget, &history.plan) != maxima(budget, run.plan()) {
                assumes.insert(Assumption::OthersAsRecorded { limit: limit() });
            } else if outside > Decimal::ZERO {
                self.shared_limits.insert(limit());
            }
        }
        let within = scene.ledger.account(budget).budget.used(since);
        within.saturating_add(outside).max(Decimal::ZERO)
    }
}

/// Whether this workflow had the other in its `excludes` when the run was recorded.
fn did_exclude(scene: &Scene, plan: &Plan, other: &str) -> bool {
    let recorded = scene.history.plan.member(&plan.name);
    recorded.is_some_and(|it| it.excludes.contains(other))
}

fn excluder(scene: &Scene, plan: &Plan) -> Option<String> {
    let played = scene.ledger.excluder(scene.recalled.session, plan);
    let Some(exclusion) = scene.recalled.exclusions.get(&plan.name) else {
        return played;
    };
    let still_clashes = |other: &String| {
        let excluded_this = !did_exclude(scene, plan, other);
        let theirs = scene.candidate.stable(other);
        plan.excludes.contains(other)
            || theirs.map_or(excluded_this, |it| it.excludes.contains(&plan.name))
    };
    match (&exclusion.answered, &exclusion.within) {
        // That run's claim was committed after this question, in the same millisecond.
        (None, within @ Some(_)) if *within == played => None,
        (outside @ Some(_), None) => played.or(outside.clone().filter(still_clashes)),
        _ => played,
    }
}
