//! Functions and operators. One table tells the type check and the evaluator what each takes.

mod compare;
mod lists;
mod numbers;
mod table;
mod text;
pub(super) mod time;

use interlock_core::{Decimal, Value};
use num_traits::ToPrimitive;
use regex::Regex;

use super::Type;
use super::meter::Meter;
use super::number::Number;
use super::tree::{Call, is_word};
use super::val::{Outcome, Val};
use table::TABLE;

pub(crate) use text::MAX_PATTERN_BYTES;
pub(super) use text::compile_pattern;

/// One overload.
#[derive(Debug)]
pub(super) struct Function {
    name: &'static str,
    takes: &'static [Shape],
    pub gives: fn(&[Type]) -> Type,
    run: fn(&mut Args) -> Outcome,
}

/// What a parameter accepts.
#[derive(Clone, Copy, Debug)]
enum Shape {
    Any,
    Bool,
    Number,
    Text,
    Timestamp,
    Duration,
    Object,
    ListOf(&'static Shape),
    /// Anything that `<` applies to.
    Ordered,
    /// Of the first argument's kind.
    Same,
}

pub(super) struct Args<'a> {
    pub values: &'a [Val],
    pub meter: &'a mut Meter,
    pub pattern: Option<&'a Regex>,
    pub trim_zeros: bool,
}

pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Function> {
    TABLE.iter().filter(move |function| function.name == name)
}

/// Without the operators.
pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    TABLE
        .iter()
        .map(|function| function.name)
        .filter(|name| is_word(name) && *name != "in")
}

pub(super) fn apply(call: &Call, mut args: Args) -> Outcome {
    let values = args.values;
    let Some(function) = call
        .overloads
        .iter()
        .find(|function| function.accepts(values))
    else {
        return Err(cannot_take(&call.name, values.iter().map(Val::kind)));
    };
    let texts = values.iter().filter_map(|value| value.json()?.as_str());
    args.meter.read_text(texts.map(str::len).sum())?;
    args.meter.spend(values.iter().map(Val::steps).sum())?;
    (function.run)(&mut args)
}

pub(super) fn cannot_take(name: &str, kinds: impl Iterator<Item = impl ToString>) -> String {
    let kinds: Vec<_> = kinds.map(|kind| kind.to_string()).collect();
    if kinds.is_empty() {
        return format!("`{name}` needs an argument");
    }
    format!("`{name}` cannot take {}", kinds.join(" and "))
}

impl Function {
    fn accepts(&self, values: &[Val]) -> bool {
        self.takes.len() == values.len()
            && self
                .takes
                .iter()
                .zip(values)
                .all(|(shape, value)| shape.accepts(value, &values[0]))
    }

    pub fn admits(&self, types: &[Type]) -> bool {
        self.takes.len() == types.len()
            && self
                .takes
                .iter()
                .zip(types)
                .all(|(shape, ty)| shape.admits(ty, &types[0]))
    }

    /// As a message shows it: `round(number, number)`, or `number + number`.
    pub fn signature(&self) -> String {
        let shapes: Vec<_> = self.takes.iter().map(|shape| shape.describe()).collect();
        match (self.name, shapes.as_slice()) {
            ("[]", [from, key]) => format!("{from}[{key}]"),
            (name, _) if is_word(name) && name != "in" => format!("{name}({})", shapes.join(", ")),
            (operator, [operand]) => format!("{operator}{operand}"),
            (operator, _) => shapes.join(&format!(" {operator} ")),
        }
    }
}

impl Shape {
    /// A list's items are left for the function to look at.
    fn accepts(self, value: &Val, first: &Val) -> bool {
        match self {
            Self::Any => true,
            Self::Bool => matches!(value, Val::Json(Value::Bool(_))),
            Self::Number => value.is_number(),
            Self::Text => matches!(value, Val::Json(Value::Text(_))),
            Self::Timestamp => matches!(value, Val::Timestamp(_)),
            Self::Duration => matches!(value, Val::Duration(_)),
            Self::Object => value.map_len().is_some(),
            Self::ListOf(_) => value.list_len().is_some(),
            Self::Ordered => ORDERED.iter().any(|shape| shape.accepts(value, first)),
            Self::Same => value.kind() == first.kind(),
        }
    }

    /// Whether some value of the type would be accepted.
    fn admits(self, ty: &Type, first: &Type) -> bool {
        match self {
            Self::Any => true,
            Self::Bool => ty.can_equal(&Type::Bool),
            Self::Number => ty.can_equal(&Type::Number),
            Self::Text => ty.can_equal(&Type::String),
            Self::Timestamp => ty.can_equal(&Type::Timestamp),
            Self::Duration => ty.can_equal(&Type::Duration),
            Self::Object => ty.any_field().is_some(),
            Self::ListOf(shape) => ty.item().is_some_and(|item| shape.admits(&item, first)),
            Self::Ordered => Self::Same.admits(ty, ty),
            Self::Same => ORDERED
                .iter()
                .any(|shape| shape.admits(ty, first) && shape.admits(first, first)),
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Any => "value",
            Self::Bool => "boolean",
            Self::Number => "number",
            Self::Text => "string",
            Self::Timestamp => "timestamp",
            Self::Duration => "duration",
            Self::Object => "object",
            Self::ListOf(Self::Any) => "list",
            Self::ListOf(Self::Ordered) => "list of numbers, strings or times",
            Self::ListOf(shape) => return format!("list of {}s", shape.describe()),
            Self::Ordered => "number, string or time",
            Self::Same => "one of the same kind",
        }
        .to_owned()
    }
}

const ORDERED: [Shape; 5] = [
    Shape::Number,
    Shape::Text,
    Shape::Timestamp,
    Shape::Duration,
    Shape::Bool,
];

impl<'a> Args<'a> {
    fn number(&self, index: usize) -> Outcome<Number> {
        self.values[index].number()
    }

    fn text(&self, index: usize) -> Outcome<&'a str> {
        self.values[index].text()
    }

    /// A count or a position.
    fn natural(&self, index: usize) -> Outcome<usize> {
        let number = self
            .number(index)?
            .terminating()
            .filter(Decimal::is_integer);
        number
            .and_then(|whole| whole.to_usize())
            .ok_or_else(|| "a whole number, zero or more, is needed".into())
    }

    fn items(&mut self, index: usize) -> Outcome<Vec<Val>> {
        self.meter
            .spend(self.values[index].list_len().unwrap_or(0))?;
        Ok(self.values[index].items().collect())
    }
}
