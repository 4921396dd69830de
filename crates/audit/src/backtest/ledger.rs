//! What the export's runs have drawn on budgets and claimed of sessions. One ledger follows the
//! record and one each set of files that is played, and an answer is the recorded one, moved by the
//! difference. So what lies outside the export still counts, wherever history asked.

use std::collections::HashMap;
use std::time::Duration;

use interlock_core::{Digest, Time};
use interlock_dag::Event;
use interlock_dag::shared::{Budget, BudgetId, Session};
use interlock_spec::Plan;

const FIRST_SWEEP: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SessionKey([u8; 12]);

impl SessionKey {
    pub fn of(session: &str) -> Self {
        let digest = Digest::of([session]);
        Self(std::array::from_fn(|at| digest.as_bytes()[at]))
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    accounts: HashMap<Digest, Account>,
    sessions: HashMap<SessionKey, Session>,
    kept_at_last_sweep: usize,
    /// A run could not be followed to its end, so a count that history did not keep may be short.
    pub has_lost_track: bool,
}

#[derive(Clone, Default)]
pub(super) struct Account {
    pub budget: Budget,
    window: Option<Duration>,
}

impl Ledger {
    pub fn account(&self, budget: &BudgetId) -> Account {
        self.accounts.get(&key(budget)).cloned().unwrap_or_default()
    }

    pub fn excluder(&self, session: SessionKey, plan: &Plan) -> Option<String> {
        self.sessions.get(&session)?.excluder_of(plan)
    }

    pub fn note(&mut self, session: SessionKey, plan: &Plan, at: Time, event: &Event) {
        if let Some(budget) = event.budget() {
            self.count(budget, at, event);
        } else if event.is_about_session() {
            self.sessions.entry(session).or_default().count(plan, event);
        }
    }

    /// Whichever budget the event itself names.
    pub fn count(&mut self, budget: &BudgetId, at: Time, event: &Event) {
        self.accounts
            .entry(key(budget))
            .or_default()
            .count(at, event);
    }

    pub fn forget(&mut self, session: SessionKey) {
        self.sessions.remove(&session);
    }

    /// Forgets the budgets that have aged out, whenever their number has doubled.
    pub fn sweep(&mut self, now: Time) {
        if self.accounts.len() >= FIRST_SWEEP.max(2 * self.kept_at_last_sweep) {
            let since = |account: &Account| account.window.map(|window| now - window);
            (self.accounts).retain(|_, account| !account.budget.used(since(account)).is_zero());
            self.kept_at_last_sweep = self.accounts.len();
        }
    }
}

impl Account {
    pub fn count(&mut self, at: Time, event: &Event) {
        if let Event::BudgetHeld { counted_since, .. } = event {
            self.window = counted_since.map(|since| at.since(since));
        }
        self.budget.count(at, event);
    }
}

fn key(budget: &BudgetId) -> Digest {
    let per = budget.per.canonical().to_string();
    Digest::of(budget.rule.iter().chain([&per]))
}

#[cfg(test)]
mod tests {
    use interlock_dag::{Hold, Holder};

    use super::*;

    #[test]
    fn budgets_that_have_aged_out_are_forgotten_and_holds_are_not() {
        let hold = |per: i64| Hold {
            holder: Holder::Step("daily".into()),
            budget: BudgetId {
                rule: Vec::new(),
                per: per.into(),
            },
            amount: 5.into(),
        };
        let mut ledger = Ledger::default();
        for customer in 0..3 * FIRST_SWEEP as i64 {
            let (hold, at) = (hold(customer), Time::from_millis(1_000 + customer));
            let held = Event::BudgetHeld {
                hold: hold.clone(),
                counted_since: Some(at - Duration::from_millis(10)),
            };
            ledger.count(&hold.budget, at, &held);
            if customer > 0 {
                ledger.count(&hold.budget, at, &Event::BudgetSpent(hold.clone()));
            }
            ledger.sweep(at);
            assert!(ledger.accounts.len() <= FIRST_SWEEP);
            assert_eq!(ledger.account(&hold.budget).budget.used(None), 5.into());
        }
        assert_eq!(ledger.account(&hold(0).budget).budget.used(None), 5.into());
    }
}
