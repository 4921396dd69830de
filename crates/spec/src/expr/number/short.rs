//! Sums of money, which need no fractions to be added or padded. Each gives what `Number` would.

use interlock_core::{Decimal, Value};

use crate::expr::val::Val;

/// With more, a `Number` would count as a step of work.
const MAX_PLACES: u32 = 4;
const MAX_DIGITS: i128 = 10_i128.pow(18);

#[derive(Clone, Copy)]
pub(in crate::expr) struct Short(Decimal);

impl Short {
    pub fn of(value: &Val) -> Option<Self> {
        let number = value.json().and_then(Value::as_number)?;
        (number.scale() <= MAX_PLACES && number.mantissa().abs() < MAX_DIGITS)
            .then_some(Self(number))
    }

    /// `sign` is 1 or -1.
    pub fn plus(self, sign: i128, other: Self) -> Val {
        let places = self.0.scale().max(other.0.scale());
        let digits = self.digits_at(places) + sign * other.digits_at(places);
        Decimal::from_i128_with_scale(digits, places).into()
    }

    /// `None` where that would be rounding.
    pub fn padded(self, places: u32) -> Option<Val> {
        let only_pads = (self.0.scale()..=MAX_PLACES).contains(&places);
        only_pads.then(|| Decimal::from_i128_with_scale(self.digits_at(places), places).into())
    }

    fn digits_at(self, places: u32) -> i128 {
        self.0.mantissa() * 10_i128.pow(places - self.0.scale())
    }
}

#[cfg(test)]
mod tests {
    use num_rational::BigRational;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::expr::meter::Meter;
    use crate::expr::number::Number;

    fn decimal() -> impl Strategy<Value = Decimal> {
        let digits = prop_oneof![-2..3_i128, -5_000..5_000_i128, 1 - MAX_DIGITS..MAX_DIGITS];
        (digits, 0..=MAX_PLACES)
            .prop_map(|(digits, places)| Decimal::from_i128_with_scale(digits, places))
    }

    fn text(value: Val) -> String {
        value.json().unwrap().to_string()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn it_gives_the_digits_that_fractions_give(a in decimal(), b in decimal(), places in 0..6_u32) {
            let ([x, y], short) = ([a, b].map(Number::stored), |it: Decimal| Short::of(&it.into()).unwrap());
            for (sign, value) in [(1, &x.value + &y.value), (-1, &x.value - &y.value)] {
                let long = Number::computed(value, x.places.max(y.places), &mut Meter::default()).unwrap();
                prop_assert_eq!(long.steps(), 0);
                prop_assert_eq!(text(short(a).plus(sign, short(b))), text(long.into_val()));
            }
            if let Some(padded) = short(a).padded(places) {
                prop_assert_eq!(text(padded), text(x.round(places, BigRational::ceil).into_val()));
            }
        }
    }
}
