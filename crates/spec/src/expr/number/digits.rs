//! A number on its way out of an expression as 28 digits, and on its way back in.
//!
//! A `let` step keeps only the digits. They are chosen so that reading them gives either the
//! very fraction that was written, or a number known to be rounded.

use interlock_core::Decimal;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use super::{Number, power_of_ten};
use crate::expr::val::Outcome;

pub(in crate::expr) const TOO_LONG: &str = "the result does not fit in 28 digits";
pub(in crate::expr) const MAX_PLACES: u32 = 28;
/// Rounding to fit must leave at least this many places.
const KEPT_PLACES: u32 = 8;
/// Places beyond those that it takes to tell one simple fraction from the next.
const SPARE_PLACES: u32 = 4;

/// Whether it uses every digit, as a number that was rounded to fit does.
pub(in crate::expr) fn is_full(decimal: Decimal) -> bool {
    decimal.scale() == MAX_PLACES
        || (decimal.scale() >= KEPT_PLACES
            && decimal.mantissa().abs() >= 10_i128.pow(MAX_PLACES - 1))
}

/// The one fraction with a short denominator that rounds to these digits, if there is one.
///
/// It must be a convergent of their continued fraction. The remainder in Euclid's algorithm,
/// over the convergent's denominator, is how many last places it is off by.
fn simple_fraction(decimal: Decimal) -> Option<BigRational> {
    let longest = 10_i128.pow(decimal.scale() - SPARE_PLACES).isqrt();
    let (mut dividend, mut divisor) = (decimal.mantissa().abs(), 10_i128.pow(decimal.scale()));
    let (mut before, mut last) = ((0, 1), (1, 0));
    loop {
        let (times, remainder) = (dividend / divisor, dividend % divisor);
        let (above, below) = (times * last.0 + before.0, times * last.1 + before.1);
        if below > longest {
            return None;
        }
        if 2 * remainder <= below {
            let above = above * decimal.mantissa().signum();
            return Some(BigRational::new(above.into(), below.into()));
        }
        (before, last) = (last, (above, below));
        (dividend, divisor) = (divisor, remainder);
    }
}

impl Number {
    /// Reads a number from JSON, where an earlier expression may have left it.
    pub fn stored(decimal: Decimal) -> Self {
        let written = Self::written(decimal);
        if !is_full(decimal) {
            return written;
        }
        match simple_fraction(decimal) {
            Some(value) if value == written.value => written,
            Some(value) => Self {
                value,
                places: 0,
                rounded: false,
            },
            None => Self {
                rounded: true,
                ..written
            },
        }
    }

    /// The decimal that is exactly this number, padded as far as zeros fit.
    pub fn terminating(&self) -> Option<Decimal> {
        let below = self.value.denom().to_i128()?;
        let scale = (0..=MAX_PLACES).find(|scale| 10_i128.pow(*scale) % below == 0)?;
        let above = self.value.numer().to_i128()?;
        let digits = above.checked_mul(10_i128.pow(scale) / below)?;
        let mut decimal = Decimal::try_from_i128_with_scale(digits, scale).ok()?;
        decimal.rescale(self.places.max(scale));
        Some(decimal)
    }

    /// The number as it leaves an expression.
    pub fn to_decimal(&self) -> Outcome<Decimal> {
        let decimal = self.terminating().or_else(|| self.rounded_to_fit());
        Ok(decimal.ok_or(TOO_LONG)?)
    }

    /// The nearest digits, or those on the other side if these would read as another fraction.
    fn rounded_to_fit(&self) -> Option<Decimal> {
        let whole = self.value.to_integer().abs().to_u128()?;
        let whole_digits = whole.checked_ilog10().map_or(0, |log| log + 1);
        let scale = MAX_PLACES.checked_sub(whole_digits)?;
        let scaled = &self.value * power_of_ten(scale);
        if scale < KEPT_PLACES || scaled.numer().abs() < *scaled.denom() {
            return None;
        }
        [scaled.round(), scaled.floor(), scaled.ceil()]
            .iter()
            .filter_map(|digits| {
                Decimal::try_from_i128_with_scale(digits.numer().to_i128()?, scale).ok()
            })
            .find(|decimal| simple_fraction(*decimal).is_none_or(|read| read == self.value))
    }
}
