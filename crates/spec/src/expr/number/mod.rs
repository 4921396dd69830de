//! Numbers while an expression runs: fractions, so that no operation rounds.

mod digits;
mod short;

use std::cmp::Ordering;
use std::sync::Arc;

use interlock_core::Decimal;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Signed;

use super::meter::Meter;
use super::val::{Outcome, Val};

pub(super) use digits::{MAX_PLACES, TOO_LONG, is_full};
pub(super) use short::Short;

/// Just over 1,200 digits.
const MAX_DENOMINATOR_BITS: u64 = 4_000;
const BITS_PER_STEP: u64 = 16;
const ROUNDED: &str = "a number was rounded to fit in 28 digits, so the result could be wrong; \
    `round` it first, or multiply before dividing";

#[derive(Clone, Debug)]
pub(super) struct Number {
    value: BigRational,
    /// Zeros pad it to this many places.
    pub places: u32,
    /// `value` is only within one last place of the true number.
    rounded: bool,
}

fn power_of_ten(places: u32) -> BigInt {
    BigInt::from(10).pow(places)
}

impl Number {
    /// Exactly what its digits say.
    pub fn written(decimal: Decimal) -> Self {
        Self {
            value: BigRational::new(decimal.mantissa().into(), power_of_ten(decimal.scale())),
            places: decimal.scale(),
            rounded: false,
        }
    }

    /// The result of an operation, if it is within the limits.
    pub fn computed(value: BigRational, places: u32, meter: &mut Meter) -> Outcome<Self> {
        if value.denom().bits() > MAX_DENOMINATOR_BITS {
            return Err(
                "a fraction is longer than the limit of 1,200 digits; `round` its parts".into(),
            );
        }
        if value.to_integer().abs() > Decimal::MAX.mantissa().into() {
            return Err(TOO_LONG.into());
        }
        let number = Self {
            value,
            places: places.min(MAX_PLACES),
            rounded: false,
        };
        meter.spend(number.steps())?;
        Ok(number)
    }

    /// What handling it counts as. Reducing a long fraction is slow.
    pub fn steps(&self) -> usize {
        (self.value.denom().bits() / BITS_PER_STEP) as usize
    }

    /// Its value for arithmetic, which would magnify an earlier rounding.
    pub fn exact(&self) -> Outcome<&BigRational> {
        if self.rounded {
            return Err(ROUNDED.into());
        }
        Ok(&self.value)
    }

    /// Takes a rounded number at its word.
    pub fn trusted(self) -> Self {
        Self {
            rounded: false,
            ..self
        }
    }

    /// For a change of sign, which leaves a rounding as it was.
    pub fn signed(self, sign: fn(BigRational) -> BigRational) -> Val {
        let value = sign(self.value);
        Self { value, ..self }.into_val()
    }

    /// `to_whole` says which way to go.
    pub fn round(&self, places: u32, to_whole: fn(&BigRational) -> BigRational) -> Self {
        let unit = power_of_ten(places);
        Self {
            value: to_whole(&(&self.value * &unit)) / unit,
            places,
            rounded: false,
        }
    }

    /// A total order, for sorting. Multiplying across avoids the recursion of `Ratio::cmp`.
    pub fn rank(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (&self.value, &other.value);
        (ours.numer() * theirs.denom()).cmp(&(theirs.numer() * ours.denom()))
    }

    /// An error where the digits lost to rounding would decide it.
    pub fn compare(&self, other: &Self) -> Outcome<Ordering> {
        if self.rounded != other.rounded {
            let places = if self.rounded { self } else { other }.places;
            let gap = (&self.value - &other.value).abs() * power_of_ten(places);
            if gap.numer() < gap.denom() {
                return Err(ROUNDED.into());
            }
        }
        Ok(self.rank(other))
    }

    /// Plain JSON wherever that reads back as the same number.
    pub fn into_val(self) -> Val {
        match self.terminating() {
            Some(decimal) if self.rounded || !is_full(decimal) => decimal.into(),
            _ => Val::Exact(Arc::new(self)),
        }
    }
}
