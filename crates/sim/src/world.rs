//! What all the parts of one simulation share.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::clock::Clock;
use crate::dice::Dice;
use crate::evidence::Evidence;
use crate::faults::Rates;
use crate::rules::Rules;
use crate::shop::Shop;
use crate::{Allowance, Fault, Outcome, Tally};

/// One thread runs it. The mutexes are there because the engine's tasks must be `Send`.
pub struct World {
    pub dice: Dice,
    pub clock: Clock,
    pub rules: Rules,
    rates: Rates,
    is_calm: AtomicBool,
    shop: Mutex<Shop>,
    evidence: Mutex<Evidence>,
    tally: Mutex<Tally>,
    digest: Mutex<DefaultHasher>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl World {
    pub fn new(dice: Dice, rules: Rules, size: usize) -> Self {
        Self {
            rates: Rates::draw(&dice, size),
            dice,
            clock: Clock::start(),
            rules,
            is_calm: AtomicBool::new(false),
            shop: Mutex::default(),
            evidence: Mutex::default(),
            tally: Mutex::default(),
            digest: Mutex::default(),
        }
    }

    /// Whether this fault happens on this occasion. If so it is counted.
    pub fn strikes(&self, fault: Fault) -> bool {
        let strikes = !self.is_calm() && self.rates.roll(fault, &self.dice);
        if strikes {
            self.tally().faults.note(fault);
            self.witness(fault);
        }
        strikes
    }

    pub fn first_to_strike(&self, faults: &[Fault]) -> Option<Fault> {
        faults.iter().copied().find(|fault| self.strikes(*fault))
    }

    /// No fault strikes from now on.
    pub fn calm_down(&self) {
        self.is_calm.store(true, Ordering::Relaxed);
    }

    pub fn is_calm(&self) -> bool {
        self.is_calm.load(Ordering::Relaxed)
    }

    pub fn count(&self, outcome: Outcome) {
        self.tally().outcomes.note(outcome);
    }

    pub fn allow(&self, allowance: Allowance) {
        self.tally().allowances.note(allowance);
    }

    /// `settle` and `visible_after` are measured by the wall clock. Once that has stepped, runs and
    /// nodes may disagree on it for a long time, so the shop no longer uses up either.
    pub fn must_hurry(&self, allowance: Allowance) -> bool {
        let has_stepped = self.clock.error() > 0;
        if has_stepped {
            self.allow(allowance);
        }
        has_stepped
    }

    /// Adds something that happened, and when, to the digest by which two plays are compared.
    pub fn witness(&self, what: impl Hash) {
        (self.clock.now(), what).hash(&mut *locked(&self.digest));
    }

    pub fn digest(&self) -> u64 {
        locked(&self.digest).finish()
    }

    pub fn shop(&self) -> MutexGuard<'_, Shop> {
        locked(&self.shop)
    }

    pub fn evidence(&self) -> MutexGuard<'_, Evidence> {
        locked(&self.evidence)
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        locked(&self.tally)
    }
}
