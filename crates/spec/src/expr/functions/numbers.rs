//! Arithmetic, rounding and conversions.

use interlock_core::{Decimal, Value};
use num_rational::BigRational;
use num_traits::{Signed, Zero};

use super::Args;
use crate::expr::meter::Meter;
use crate::expr::number::{MAX_PLACES, Number, Short, TOO_LONG};
use crate::expr::val::{Outcome, Val};

fn plus(a: &Number, b: &Number, meter: &mut Meter) -> Outcome<Number> {
    Number::computed(a.exact()? + b.exact()?, a.places.max(b.places), meter)
}

fn short_sum(args: &Args, sign: i128) -> Option<Val> {
    Some(Short::of(&args.values[0])?.plus(sign, Short::of(&args.values[1])?))
}

pub(super) fn add(args: &mut Args) -> Outcome {
    if let Some(sum) = short_sum(args, 1) {
        return Ok(sum);
    }
    plus(&args.number(0)?, &args.number(1)?, args.meter).map(Number::into_val)
}

pub(super) fn subtract(args: &mut Args) -> Outcome {
    if let Some(difference) = short_sum(args, -1) {
        return Ok(difference);
    }
    let (a, b) = (args.number(0)?, args.number(1)?);
    result(a.exact()? - b.exact()?, a.places.max(b.places), args)
}

pub(super) fn sum(args: &mut Args) -> Outcome {
    let mut total = Number::written(Decimal::ZERO);
    for item in args.items(0)? {
        args.meter.spend(item.steps())?;
        total = plus(&total, &item.number()?, args.meter)?;
    }
    Ok(total.into_val())
}

pub(super) fn multiply(args: &mut Args) -> Outcome {
    let (a, b) = (args.number(0)?, args.number(1)?);
    result(a.exact()? * b.exact()?, a.places + b.places, args)
}

pub(super) fn divide(args: &mut Args) -> Outcome {
    let (a, b) = dividend_and_divisor(args)?;
    result(
        a.exact()? / b.exact()?,
        a.places.saturating_sub(b.places),
        args,
    )
}

pub(super) fn remainder(args: &mut Args) -> Outcome {
    let (a, b) = dividend_and_divisor(args)?;
    let of_decimals = || a.terminating()?.checked_rem(b.terminating()?);
    let places = of_decimals().map_or(a.places.max(b.places), |rest| rest.scale());
    result(a.exact()? % b.exact()?, places, args)
}

fn dividend_and_divisor(args: &Args) -> Outcome<(Number, Number)> {
    let (a, b) = (args.number(0)?, args.number(1)?);
    if b.exact()?.is_zero() {
        return Err("it divides by zero".into());
    }
    Ok((a, b))
}

fn result(value: BigRational, places: u32, args: &mut Args) -> Outcome {
    Number::computed(value, places, args.meter).map(Number::into_val)
}

pub(super) fn round(args: &mut Args, to_whole: fn(&BigRational) -> BigRational) -> Outcome {
    let places = if args.values.len() > 1 {
        args.natural(1)?
    } else {
        0
    };
    let places = u32::try_from(places)
        .ok()
        .filter(|places| *places <= MAX_PLACES);
    let places = places.ok_or("a number has at most 28 places")?;
    match Short::of(&args.values[0]).and_then(|short| short.padded(places)) {
        Some(padded) => Ok(padded),
        None => Ok(args.number(0)?.round(places, to_whole).into_val()),
    }
}

/// rust_decimal alone would also take `1_000`.
fn is_numeral(text: &str) -> bool {
    text.parse::<f64>().is_ok() && text.ends_with(|last: char| last.is_ascii_digit())
}

pub(super) fn read(text: &str) -> Outcome<Decimal> {
    let number = is_numeral(text)
        .then(|| Value::exact_decimal(text))
        .flatten();
    number
        .map(|number| {
            if number.is_zero() {
                number.abs()
            } else {
                number
            }
        })
        .ok_or_else(|| "the string is not a number of up to 28 digits, such as `19.99`".into())
}

pub(super) fn nearest(args: &mut Args) -> Outcome {
    let digits = match args.values[0].json() {
        Some(Value::Text(digits) | Value::WideNumber(digits)) => digits,
        _ => return Ok(args.number(0)?.trusted().into_val()),
    };
    let float = digits.parse::<f64>().ok().filter(|_| is_numeral(digits));
    let float = float.ok_or("the string is not a number")?;
    // Parsing rounds plain digits to fit. An exponent has first to be written out.
    let plain = if digits.contains(['e', 'E']) {
        float.to_string()
    } else {
        digits.to_string()
    };
    let number = read(digits).ok().or_else(|| plain.parse().ok());
    Ok(Number::written(number.ok_or(TOO_LONG)?).into_val())
}

pub(super) fn truncate(args: &mut Args) -> Outcome {
    let Some(text) = args.values[0].json().and_then(Value::as_str) else {
        return round(args, BigRational::trunc);
    };
    let number = Some(read(text)?).filter(Decimal::is_integer);
    Ok(number
        .ok_or("the string is not a whole number")?
        .trunc()
        .into())
}

pub(super) fn unsigned(args: &mut Args) -> Outcome {
    let whole = truncate(args)?;
    if whole.number()?.exact()?.is_negative() {
        return Err("the number is negative".into());
    }
    Ok(whole)
}
