//! Every function and operator. `x.f(y)` is another way to write `f(x, y)`.

use chrono::{Datelike, Timelike};
use num_rational::BigRational;
use num_traits::Signed;

use super::Shape::{Any, Bool, Duration, ListOf, Number, Object, Ordered, Same, Text, Timestamp};
use super::{Args, Function, Shape, compare, lists, numbers, text, time};
use crate::expr::Type;
use crate::expr::val::{Outcome, Val};

const LIST: Shape = ListOf(&Any);

const fn row(
    name: &'static str,
    takes: &'static [Shape],
    gives: fn(&[Type]) -> Type,
    run: fn(&mut Args) -> Outcome,
) -> Function {
    Function {
        name,
        takes,
        gives,
        run,
    }
}

#[rustfmt::skip]
pub(super) static TABLE: &[Function] = &[
    row("!", &[Bool], boolean, |a| Ok((!a.values[0].flag()?).into())),
    row("==", &[Any, Any], boolean, |a| Ok(compare::equal(a)?.into())),
    row("!=", &[Any, Any], boolean, |a| Ok((!compare::equal(a)?).into())),
    row("<", &[Ordered, Same], boolean, |a| Ok(compare::order(a)?.is_lt().into())),
    row("<=", &[Ordered, Same], boolean, |a| Ok(compare::order(a)?.is_le().into())),
    row(">", &[Ordered, Same], boolean, |a| Ok(compare::order(a)?.is_gt().into())),
    row(">=", &[Ordered, Same], boolean, |a| Ok(compare::order(a)?.is_ge().into())),
    row("in", &[Any, LIST], boolean, compare::is_in_list),
    row("in", &[Text, Object], boolean, |a| Ok(a.values[1].field(a.text(0)?).is_some().into())),
    row("[]", &[LIST, Number], item, lists::index),
    row("[]", &[Object, Text], field, lists::look_up),

    row("+", &[Number, Number], arithmetic, numbers::add),
    row("+", &[Text, Text], string, text::concatenate),
    row("+", &[LIST, LIST], both_lists, |a| Ok(Val::list([a.items(0)?, a.items(1)?].concat()))),
    row("+", &[Timestamp, Duration], timestamp, |a| time::shift(a.timestamp(0)?, a.duration(1)?)),
    row("+", &[Duration, Timestamp], timestamp, |a| time::shift(a.timestamp(1)?, a.duration(0)?)),
    row("+", &[Duration, Duration], duration, |a| time::extend(a.duration(0)?, a.duration(1)?)),
    row("-", &[Number, Number], arithmetic, numbers::subtract),
    row("-", &[Timestamp, Timestamp], duration, |a| Ok(Val::Duration(a.timestamp(0)? - a.timestamp(1)?))),
    row("-", &[Timestamp, Duration], timestamp, |a| time::shift(a.timestamp(0)?, -a.duration(1)?)),
    row("-", &[Duration, Duration], duration, |a| time::extend(a.duration(0)?, -a.duration(1)?)),
    row("-", &[Number], arithmetic, |a| Ok(a.number(0)?.signed(|value| -value))),
    row("-", &[Duration], duration, |a| Ok(Val::Duration(-a.duration(0)?))),
    row("*", &[Number, Number], arithmetic, numbers::multiply),
    row("/", &[Number, Number], number, numbers::divide),
    row("%", &[Number, Number], arithmetic, numbers::remainder),

    row("decimal", &[Number], number, |a| a.number(0).and_then(|_| unchanged(a))),
    row("decimal", &[Text], number, |a| Ok(numbers::read(a.text(0)?)?.into())),
    row("double", &[Number], number, numbers::nearest),
    row("double", &[Text], number, numbers::nearest),
    row("int", &[Number], integer, numbers::truncate),
    row("int", &[Text], integer, numbers::truncate),
    row("int", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.timestamp()))),
    row("uint", &[Number], integer, numbers::unsigned),
    row("uint", &[Text], integer, numbers::unsigned),
    row("bool", &[Bool], boolean, unchanged),
    row("bool", &[Text], boolean, text::read_bool),
    row("string", &[Ordered], string, text::write),
    row("dyn", &[Any], dynamic, unchanged),

    row("abs", &[Number], arithmetic, |a| Ok(a.number(0)?.signed(|value| value.abs()))),
    row("round", &[Number], integer, |a| numbers::round(a, BigRational::round)),
    row("round", &[Number, Number], number, |a| numbers::round(a, BigRational::round)),
    row("floor", &[Number], integer, |a| numbers::round(a, BigRational::floor)),
    row("floor", &[Number, Number], number, |a| numbers::round(a, BigRational::floor)),
    row("ceil", &[Number], integer, |a| numbers::round(a, BigRational::ceil)),
    row("ceil", &[Number, Number], number, |a| numbers::round(a, BigRational::ceil)),
    row("sum", &[ListOf(&Number)], |t| arithmetic(&[item(t)]), numbers::sum),
    row("min", &[ListOf(&Ordered)], item, compare::least),
    row("min", &[Ordered, Same], either, compare::least),
    row("max", &[ListOf(&Ordered)], item, compare::greatest),
    row("max", &[Ordered, Same], either, compare::greatest),

    row("size", &[Text], integer, |a| Ok(Val::integer(a.text(0)?.chars().count()))),
    row("size", &[LIST], integer, lists::size),
    row("size", &[Object], integer, lists::size),
    row("range", &[Number], |_| Type::list(Type::Integer), lists::range),
    row("count", &[LIST, Any], integer, compare::count),
    row("distinct", &[LIST], same_list, compare::distinct),
    row("sort", &[ListOf(&Ordered)], same_list, compare::sort),
    row("flatten", &[ListOf(&LIST)], |t| same_list(&[item(t)]), lists::flatten),

    row("contains", &[Text, Text], boolean, |a| Ok(a.text(0)?.contains(a.text(1)?).into())),
    row("startsWith", &[Text, Text], boolean, |a| Ok(a.text(0)?.starts_with(a.text(1)?).into())),
    row("endsWith", &[Text, Text], boolean, |a| Ok(a.text(0)?.ends_with(a.text(1)?).into())),
    row("matches", &[Text, Text], boolean, text::matches),
    row("lowerAscii", &[Text], string, |a| Ok(a.text(0)?.to_ascii_lowercase().into())),
    row("upperAscii", &[Text], string, |a| Ok(a.text(0)?.to_ascii_uppercase().into())),
    row("trim", &[Text], string, |a| Ok(a.text(0)?.trim().into())),
    row("split", &[Text, Text], |_| Type::list(Type::String), text::split),
    row("join", &[ListOf(&Text)], string, |a| text::join(a, "")),
    row("join", &[ListOf(&Text), Text], string, |a| text::join(a, a.text(1)?)),
    row("replace", &[Text, Text, Text], string, text::replace),

    row("timestamp", &[Text], timestamp, |a| time::read_timestamp(a.text(0)?)),
    row("timestamp", &[Number], timestamp, |a| time::from_seconds(a.number(0)?.to_decimal()?)),
    row("timestamp", &[Timestamp], timestamp, unchanged),
    row("duration", &[Text], duration, |a| time::read_duration(a.text(0)?)),
    row("duration", &[Duration], duration, unchanged),
    row("getFullYear", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.year()))),
    row("getMonth", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.month0()))),
    row("getDate", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.day()))),
    row("getDayOfMonth", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.day0()))),
    row("getDayOfYear", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.ordinal0()))),
    row("getDayOfWeek", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.weekday().num_days_from_sunday()))),
    row("getHours", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.hour()))),
    row("getMinutes", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.minute()))),
    row("getSeconds", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.second()))),
    row("getMilliseconds", &[Timestamp], integer, |a| Ok(Val::integer(a.timestamp(0)?.timestamp_subsec_millis()))),
    row("getHours", &[Duration], integer, |a| Ok(Val::integer(a.duration(0)?.num_hours()))),
    row("getMinutes", &[Duration], integer, |a| Ok(Val::integer(a.duration(0)?.num_minutes()))),
    row("getSeconds", &[Duration], integer, |a| Ok(Val::integer(a.duration(0)?.num_seconds()))),
    row("getMilliseconds", &[Duration], integer, |a| Ok(Val::integer(a.duration(0)?.num_milliseconds()))),
];

fn unchanged(args: &mut Args) -> Outcome {
    Ok(args.values[0].clone())
}

fn boolean(_: &[Type]) -> Type {
    Type::Bool
}

fn number(_: &[Type]) -> Type {
    Type::Number
}

fn integer(_: &[Type]) -> Type {
    Type::Integer
}

fn string(_: &[Type]) -> Type {
    Type::String
}

fn timestamp(_: &[Type]) -> Type {
    Type::Timestamp
}

fn duration(_: &[Type]) -> Type {
    Type::Duration
}

fn arithmetic(types: &[Type]) -> Type {
    if types.iter().all(Type::is_integer) {
        Type::Integer
    } else {
        Type::Number
    }
}

fn item(types: &[Type]) -> Type {
    types[0].item().unwrap_or(Type::Any)
}

fn field(types: &[Type]) -> Type {
    types[0].any_field().unwrap_or(Type::Any)
}

/// The two are of one kind, so one that is known speaks for both.
fn either(types: &[Type]) -> Type {
    let known = types
        .iter()
        .filter(|ty| **ty != Type::Any)
        .flat_map(Type::kinds);
    match Type::union(known) {
        Type::Integer => arithmetic(types),
        other => other,
    }
}

fn same_list(types: &[Type]) -> Type {
    Type::list(item(types))
}

fn both_lists(types: &[Type]) -> Type {
    Type::list(Type::union(types.iter().filter_map(Type::item)))
}

/// Times keep their type: without it they could not be read back from a `let` step.
fn dynamic(types: &[Type]) -> Type {
    if types[0].holds_time() {
        types[0].clone()
    } else {
        Type::Any
    }
}
