//! Exact decimal arithmetic. rust_decimal rounds a result that does not fit; here that is an error.

use interlock_core::{Decimal, Value};
use rust_decimal::RoundingStrategy;

use super::Args;
use crate::expr::val::{Outcome, Val};

const TOO_LONG: &str = "the result does not fit in 28 digits";
const MAX_PLACES: u32 = 28;
/// A fraction with more significant digits than this is no price: it was rounded already.
const EXACT_FRACTION_DIGITS: u32 = 12;
/// Rounding such a number again must leave at least this many places.
const KEPT_PLACES: u32 = 8;

/// Zero has no sign.
pub(super) fn tidy(number: Decimal) -> Decimal {
    if number.is_zero() {
        number.abs()
    } else {
        number
    }
}

fn was_rounded(number: Decimal) -> bool {
    number.fract().normalize().mantissa().abs() >= 10_i128.pow(EXACT_FRACTION_DIGITS)
}

fn unless_digits_were_lost(
    result: Decimal,
    exact: bool,
    operands: [Decimal; 2],
) -> Outcome<Decimal> {
    if exact || (result.scale() >= KEPT_PLACES && operands.into_iter().any(was_rounded)) {
        Ok(tidy(result))
    } else {
        Err(TOO_LONG.into())
    }
}

/// Pads with zeros, as far as they fit.
fn with_places(mut number: Decimal, places: u32) -> Decimal {
    number.rescale(places.min(MAX_PLACES).max(number.scale()));
    number
}

pub(super) fn add(a: Decimal, b: Decimal) -> Outcome<Decimal> {
    let sum = a.checked_add(b).ok_or(TOO_LONG)?;
    let exact = sum.checked_sub(a) == Some(b) && sum.checked_sub(b) == Some(a);
    unless_digits_were_lost(with_places(sum, a.scale().max(b.scale())), exact, [a, b])
}

pub(super) fn sum(args: &mut Args) -> Outcome {
    let items = args.items(0)?;
    let total = items
        .iter()
        .try_fold(Decimal::ZERO, |total, item| add(total, item.number()?));
    total.map(Val::from)
}

pub(super) fn multiply(args: &mut Args) -> Outcome {
    let (a, b) = (args.number(0)?, args.number(1)?);
    let product = a.checked_mul(b).ok_or(TOO_LONG)?;
    let places = a.scale() + b.scale();
    let factors = |prime| times_divisible(a, prime) + times_divisible(b, prime);
    let exact =
        a.is_zero() || b.is_zero() || product.scale() + factors(2).min(factors(5)) >= places;
    Ok(with_places(unless_digits_were_lost(product, exact, [a, b])?, places).into())
}

/// How often `prime` divides the number's digits. Each pair of a 2 and a 5 is a trailing zero.
fn times_divisible(number: Decimal, prime: i128) -> u32 {
    let (mut digits, mut times) = (number.mantissa(), 0);
    while digits != 0 && digits % prime == 0 {
        digits /= prime;
        times += 1;
    }
    times
}

fn dividend_and_divisor(args: &Args) -> Outcome<(Decimal, Decimal)> {
    let (a, b) = (args.number(0)?, args.number(1)?);
    if b.is_zero() {
        return Err("it divides by zero".into());
    }
    Ok((a, b))
}

pub(super) fn divide(args: &mut Args) -> Outcome {
    let (a, b) = dividend_and_divisor(args)?;
    let quotient = a.checked_div(b).ok_or(TOO_LONG)?.normalize();
    Ok(with_places(quotient, a.scale().saturating_sub(b.scale())).into())
}

pub(super) fn remainder(args: &mut Args) -> Outcome {
    let (a, b) = dividend_and_divisor(args)?;
    Ok(tidy(a.checked_rem(b).ok_or(TOO_LONG)?).into())
}

pub(super) fn round(args: &mut Args, strategy: RoundingStrategy) -> Outcome {
    let places = if args.values.len() > 1 {
        args.natural(1)?
    } else {
        0
    };
    let places = u32::try_from(places)
        .ok()
        .filter(|places| *places <= MAX_PLACES);
    let places = places.ok_or("a number has at most 28 places")?;
    let rounded = args.number(0)?.round_dp_with_strategy(places, strategy);
    Ok(with_places(tidy(rounded), places).into())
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
        .map(tidy)
        .ok_or_else(|| "the string is not a number of up to 28 digits, such as `19.99`".into())
}

pub(super) fn nearest(args: &mut Args) -> Outcome {
    let digits = match args.values[0].json() {
        Some(Value::Text(digits) | Value::WideNumber(digits)) => digits,
        _ => return Ok(args.number(0)?.into()),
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
    Ok(tidy(number.ok_or(TOO_LONG)?).into())
}

pub(super) fn truncate(args: &mut Args) -> Outcome {
    let Some(text) = args.values[0].json().and_then(Value::as_str) else {
        return Ok(tidy(args.number(0)?.trunc()).into());
    };
    let number = Some(read(text)?).filter(Decimal::is_integer);
    Ok(number
        .ok_or("the string is not a whole number")?
        .trunc()
        .into())
}

pub(super) fn unsigned(args: &mut Args) -> Outcome {
    let whole = truncate(args)?;
    if whole.number()?.is_sign_negative() {
        return Err("the number is negative".into());
    }
    Ok(whole)
}
