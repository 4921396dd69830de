//! Budgets.

use interlock_core::{Decimal, Time};
use interlock_spec::{Limit, Plan, Scope, Step, Template};

use super::evaluate::fault;
use super::stop::fail;
use super::{Decider, Flow, Halt};
use crate::shared::{Answer, BudgetId, Question};
use crate::{CheckKind, Event, Excerpt, Hold, Holder, LimitCheck, Pause, ReasonKind, Site};

/// One use of a limit, weighed but not yet held.
pub(super) struct Claim {
    pub held: Event,
    /// How it passes `max`, if it does.
    pub excess: Option<String>,
}

/// A tool's limit has no id, so it is known by what it counts. Moving it or changing `max` keeps
/// its count.
pub fn tool_rule(tool: &str, limit: &Limit) -> Vec<String> {
    let sum = limit.sum.as_ref().map_or("", Template::canonical);
    let window = limit
        .window
        .map(|window| window.as_millis().to_string())
        .unwrap_or_default();
    ["tool", tool, limit.per.canonical(), sum, &window]
        .map(str::to_owned)
        .into()
}

impl Decider<'_> {
    pub(super) fn hold_step_limit(&mut self, step: &str, limit: &Limit) -> Flow {
        [&limit.per, &limit.max]
            .into_iter()
            .chain(&limit.sum)
            .try_for_each(|template| self.know(template.steps()))?;
        // A child's budget is the one that its own runs draw on.
        let (home, id) = self.plan.home_of(step);
        let rule = ["workflow", &home.name, id].map(str::to_owned).into();
        let claim = self.check_step(step, CheckKind::Limit, || {
            let holder = Holder::Step(step.to_owned());
            self.claim(step, holder, rule, limit, &self.run.scope())
        })?;
        if let Some(excess) = claim.excess {
            let pause = limit.pauses.then(|| Pause::Workflow(home.name.clone()));
            return Err(self.refuse_by_limit(step, excess, pause));
        }
        self.emit(claim.held);
        Ok(())
    }

    pub(super) fn claim(
        &self,
        step: &str,
        holder: Holder,
        rule: Vec<String>,
        limit: &Limit,
        scope: &Scope,
    ) -> Flow<Claim> {
        let quantity = |key: &str, template: &Template| {
            let number = template.evaluate(scope).map_err(fault(step))?.as_number();
            let problem = || {
                fail(
                    ReasonKind::Expression,
                    Some(step),
                    format!("a limit's `{key}` must be a number, zero or more"),
                )
            };
            number
                .filter(|number| *number >= Decimal::ZERO)
                .ok_or_else(problem)
        };
        let max = quantity("max", &limit.max)?;
        let amount = limit
            .sum
            .as_ref()
            .map_or(Ok(Decimal::ONE), |sum| quantity("sum", sum))?;
        let budget = BudgetId {
            rule,
            per: limit.per.evaluate_canonical(scope).map_err(fault(step))?,
        };
        let counted_since = limit.window.map(|window| self.run.now - window);
        let used = self.used(&budget, counted_since)?;
        let fits = used.checked_add(amount).is_some_and(|total| total <= max);
        self.note(|check| {
            check.limit = Some(LimitCheck {
                per: Excerpt::of(&budget.per),
                counted_since,
                used: used.into(),
                amount: amount.into(),
                max: max.into(),
                fits,
            })
        });
        Ok(Claim {
            held: Event::BudgetHeld {
                hold: Hold {
                    holder,
                    budget,
                    amount,
                },
                counted_since,
            },
            excess: (!fits).then(|| format!("{used} of {max} is used, and this needs {amount}")),
        })
    }

    fn used(&self, wanted: &BudgetId, since: Option<Time>) -> Flow<Decimal> {
        let known = self.run.answers.iter().find_map(|answer| match answer {
            Answer::Budget { budget, used } => (budget == wanted).then_some(*used),
            Answer::Turn(_) | Answer::Session { .. } | Answer::ChildSession { .. } => None,
        });
        known.ok_or_else(|| {
            Halt::Ask(Question::Budget {
                budget: wanted.clone(),
                since,
            })
        })
    }

    pub(super) fn refuse_by_limit(&self, step: &str, detail: String, pause: Option<Pause>) -> Halt {
        let plain = "A limit has been reached.";
        let mut halt = self.refuse(ReasonKind::Limit, step, plain, Some(detail));
        if let Halt::Stop(stop) = &mut halt {
            stop.pause = pause;
        }
        halt
    }

    /// A repeated step weighs its limit anew. Both changes are in one commit, so no run slips between.
    pub(super) fn return_step_hold(&mut self, step: &str) {
        self.close_holds(
            Event::BudgetReturned,
            |_, holder| matches!(holder, Holder::Step(id) if id == step),
        );
    }

    pub(super) fn return_write_holds(&mut self, site: &Site) {
        self.close_holds(
            Event::BudgetReturned,
            |_, holder| matches!(holder, Holder::Write(write) if write == site),
        );
    }

    pub(super) fn spend_holds(&mut self, site: &Site) {
        self.close_holds(Event::BudgetSpent, |decider, holder| match holder {
            Holder::Write(write) => write == site,
            Holder::Step(step) => {
                let (limit, write) = (decider.run.index_of(step), decider.run.index_of(&site.step));
                limit
                    .zip(write)
                    .is_some_and(|(limit, write)| decider.run.precedes(limit, write))
                    && decider.spenders_of(step)(&site.step)
            }
        });
    }

    /// A limit with no write after it is spent by any write of the run.
    pub(super) fn close_accounts(&mut self) {
        self.close_holds(Event::BudgetSpent, |decider, holder| match holder {
            Holder::Step(step) => decider.is_spent_at_the_end(step),
            Holder::Write(_) => false,
        });
        self.close_holds(Event::BudgetReturned, |_, _| true);
        self.return_session();
    }

    fn is_spent_at_the_end(&self, limit: &str) -> bool {
        let (may_spend, at) = (self.spenders_of(limit), self.run.index_of(limit));
        let mut writes = self.plan.steps.iter().filter(|it| it.write().is_some());
        let follows = |write: &Step| at.is_some_and(|at| write.ancestors.contains(at));
        self.run.landed.iter().any(|it| may_spend(&it.site.step))
            && !writes.any(|write| may_spend(&write.id) && follows(write))
    }

    /// A child that can run and write alone spends its limit as it would alone: by its own writes.
    fn spenders_of(&self, limit: &str) -> impl Fn(&str) -> bool {
        let writes = |plan: &Plan| plan.steps.iter().any(|step| step.write().is_some());
        let mut around = self.plan.children_around(limit);
        let owner = around.rfind(|it| !it.plan.child_only && writes(&it.plan));
        move |write| owner.is_none_or(|child| child.holds(write))
    }

    fn close_holds(&mut self, closing: fn(Hold) -> Event, chosen: impl Fn(&Self, &Holder) -> bool) {
        let holds: Vec<Hold> = self
            .run
            .holds
            .iter()
            .filter(|hold| chosen(self, &hold.holder))
            .cloned()
            .collect();
        holds.into_iter().for_each(|hold| self.emit(closing(hold)));
    }
}
