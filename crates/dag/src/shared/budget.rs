//! What one `limit` has counted for one value of its `per`.

use interlock_core::{Decimal, Time, Value};
use serde::{Deserialize, Serialize};

use crate::Event;

/// A budget is rewritten whole at each use, so its size is bounded.
const MAX_SPENDS: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BudgetId {
    pub rule: Vec<String>,
    pub per: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// By runs that have yet to write. It has no date, so it never ages out.
    held: Decimal,
    /// Oldest first.
    spent: Vec<(Time, Decimal)>,
}

impl Budget {
    pub fn used(&self, since: Option<Time>) -> Decimal {
        let counted = self.spent.iter().filter(|(at, _)| Some(*at) > since);
        counted.fold(self.held, |total, (_, amount)| {
            total.saturating_add(*amount)
        })
    }

    /// Whichever budget the event itself names.
    pub fn count(&mut self, at: Time, event: &Event) {
        match event {
            Event::BudgetHeld {
                hold,
                counted_since,
            } => self.hold(hold.amount, *counted_since),
            Event::BudgetSpent(hold) => self.spend(hold.amount, at),
            Event::BudgetReturned(hold) => self.give_back(hold.amount),
            _ => {}
        }
    }

    pub fn hold(&mut self, amount: Decimal, counted_since: Option<Time>) {
        self.spent.retain(|(at, _)| Some(*at) > counted_since);
        self.held = self.held.saturating_add(amount);
    }

    pub fn give_back(&mut self, amount: Decimal) {
        self.held = self.held.saturating_sub(amount).max(Decimal::ZERO);
    }

    pub fn spend(&mut self, amount: Decimal, at: Time) {
        self.give_back(amount);
        let place = self.spent.partition_point(|(earlier, _)| *earlier <= at);
        self.spent.insert(place, (at, amount));
        if self.spent.len() > MAX_SPENDS {
            self.merge_closest_spends();
        }
    }

    /// The earlier takes the later's date, so it may count for too long but never for too short.
    /// The span is measured from the spend before both, or one entry could creep forward for ever.
    fn merge_closest_spends(&mut self) {
        let span = |index: &usize| self.spent[index + 1].0.since(self.spent[index - 1].0);
        if let Some(index) = (1..self.spent.len() - 1).min_by_key(span) {
            let (_, amount) = self.spent.remove(index);
            self.spent[index].1 = self.spent[index].1.saturating_add(amount);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const WINDOW: i64 = 100_000;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_busy_budget_never_undercounts_and_overcounts_little(
            uses in prop::collection::vec((0..400i64, 1..100i64), 1..1500),
        ) {
            let (mut budget, mut spends, mut now) = (Budget::default(), Vec::new(), 2 * WINDOW);
            for (gap, amount) in uses {
                now += gap;
                let since = Some(Time::from_millis(now - WINDOW));
                budget.hold(amount.into(), since);
                budget.spend(amount.into(), Time::from_millis(now));
                spends.push((now, amount));
                let within = |span: i64| -> Decimal {
                    spends.iter().filter(|(at, _)| *at > now - span).map(|(_, amount)| amount).sum::<i64>().into()
                };
                prop_assert!(budget.spent.len() <= MAX_SPENDS);
                prop_assert!((within(WINDOW)..=within(WINDOW + WINDOW / 50)).contains(&budget.used(since)));
            }
        }
    }

    #[test]
    fn a_hold_never_ages_out_and_spending_dates_from_the_write() {
        let at = |millis| Some(Time::from_millis(millis));
        let mut budget = Budget::default();
        budget.hold(60.into(), at(0));
        assert_eq!(budget.used(at(9_000)), 60.into());
        budget.spend(60.into(), Time::from_millis(10_000));
        assert_eq!(
            [budget.used(at(9_999)), budget.used(at(10_000))],
            [60.into(), Decimal::ZERO]
        );
    }
}
