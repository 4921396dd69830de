//! Equality and order. Values of different kinds have neither, but anything may be tested for null.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use interlock_core::Value;

use super::Args;
use crate::expr::meter::{Meter, deeper};
use crate::expr::number::{Number, is_full};
use crate::expr::val::{Outcome, Val};

fn order_of(a: &Val, b: &Val) -> Outcome<Ordering> {
    order_by(a, b, Number::compare)
}

fn rank(a: &Val, b: &Val) -> Outcome<Ordering> {
    order_by(a, b, |a, b| Ok(a.rank(b)))
}

fn order_by(
    a: &Val,
    b: &Val,
    numbers: fn(&Number, &Number) -> Outcome<Ordering>,
) -> Outcome<Ordering> {
    Ok(match (a, b) {
        (Val::Json(Value::Text(a)), Val::Json(Value::Text(b))) => a.cmp(b),
        (Val::Json(Value::Bool(a)), Val::Json(Value::Bool(b))) => a.cmp(b),
        (Val::Timestamp(a), Val::Timestamp(b)) => a.cmp(b),
        (Val::Duration(a), Val::Duration(b)) => a.cmp(b),
        (Val::Json(Value::Number(a)), Val::Json(Value::Number(b)))
            if !is_full(*a) && !is_full(*b) =>
        {
            a.cmp(b)
        }
        _ if a.is_number() && b.is_number() => numbers(&a.number()?, &b.number()?)?,
        _ => return Err(format!("{} cannot be compared with {}", a.kind(), b.kind())),
    })
}

fn text_len(value: &Val) -> usize {
    value.json().and_then(Value::as_str).map_or(0, str::len)
}

fn same(a: &Val, b: &Val, depth: usize, meter: &mut Meter) -> Outcome<bool> {
    meter.spend(1 + a.steps() + b.steps())?;
    meter.read_text(text_len(a).min(text_len(b)))?;
    if [a, b]
        .iter()
        .any(|side| matches!(side, Val::Json(Value::Null)))
    {
        return Ok(a.kind() == b.kind());
    }
    let lens = a
        .list_len()
        .zip(b.list_len())
        .or(a.map_len().zip(b.map_len()));
    match lens {
        None => return Ok(order_of(a, b)?.is_eq()),
        Some((ours, theirs)) if ours != theirs => return Ok(false),
        Some(_) => {}
    }
    let depth = deeper(depth)?;
    for (ours, theirs) in a.items().zip(b.items()) {
        if !same(&ours, &theirs, depth, meter)? {
            return Ok(false);
        }
    }
    for ((our_key, ours), (their_key, theirs)) in a.entries().zip(b.entries()) {
        meter.read_text(our_key.len())?;
        if our_key != their_key || !same(&ours, &theirs, depth, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn equal(args: &mut Args) -> Outcome<bool> {
    same(&args.values[0], &args.values[1], 0, args.meter)
}

pub(super) fn order(args: &mut Args) -> Outcome<Ordering> {
    order_of(&args.values[0], &args.values[1])
}

/// Looks at every item, so that one of the wrong kind is an error wherever it stands.
fn occurrences(wanted: &Val, list: &Val, meter: &mut Meter) -> Outcome<usize> {
    list.items()
        .map(|item| same(wanted, &item, 0, meter).map(usize::from))
        .sum()
}

pub(super) fn is_in_list(args: &mut Args) -> Outcome {
    Ok((occurrences(&args.values[0], &args.values[1], args.meter)? > 0).into())
}

pub(super) fn count(args: &mut Args) -> Outcome {
    occurrences(&args.values[1], &args.values[0], args.meter).map(Val::integer)
}

/// The items of the one list, or else the arguments themselves, in order.
fn sorted(args: &mut Args) -> Outcome<Vec<Val>> {
    let mut items = match args.values {
        [_] => args.items(0)?,
        several => several.to_vec(),
    };
    for item in &items {
        rank(item, &items[0])?;
        args.meter.spend(item.steps())?;
        args.meter.read_text(text_len(item))?;
    }
    // Each item compares with the first, so each compares with every other.
    items.sort_by(|a, b| rank(a, b).unwrap_or(Ordering::Equal));
    Ok(items)
}

pub(super) fn sort(args: &mut Args) -> Outcome {
    sorted(args).map(Val::list)
}

const EMPTY: &str = "the list is empty";

pub(super) fn least(args: &mut Args) -> Outcome {
    Ok(sorted(args)?.first().cloned().ok_or(EMPTY)?)
}

pub(super) fn greatest(args: &mut Args) -> Outcome {
    Ok(sorted(args)?.pop().ok_or(EMPTY)?)
}

/// Keeps the first of each.
pub(super) fn distinct(args: &mut Args) -> Outcome {
    let items = args.items(0)?;
    let model = items
        .iter()
        .find(|item| !matches!(item, Val::Json(Value::Null)));
    let (mut seen, mut kept) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for item in &items {
        // As with `==`, mixed kinds and numbers too wide to compare are errors.
        same(item, model.unwrap_or(item), 0, args.meter)?;
        same(item, item, 0, args.meter)?;
        // Different fractions can share their first 28 digits.
        let digits = args.meter.export(item)?.canonical().to_string();
        let alike = seen.entry(digits).or_default();
        if occurrences(item, &Val::list(alike.clone()), args.meter)? == 0 {
            alike.push(item.clone());
            kept.push(item.clone());
        }
    }
    Ok(Val::list(kept))
}
