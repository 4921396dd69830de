//! The keywords that compare values. jsonschema holds a schema's numbers as floats, so these are
//! given to it under names of our own, with their operand as JSON text.

use interlock_core::{Decimal, Value};
use jsonschema::{Draft, Keyword, PatternOptions, ValidationError, Validator};

use super::instance::{Exact, View};
use crate::expr::{MAX_PATTERN_BYTES, Type};

pub(super) const TOO_WIDE: &str = "is a number that does not fit in 28 digits";

#[derive(Clone, Copy)]
enum Test {
    /// What the number must be, and whether it is so, given the operand.
    Number(&'static str, fn(Decimal, Decimal) -> bool),
    OneOf,
    Equals,
}

const TESTS: [(&str, Test); 7] = [
    (
        "minimum",
        Test::Number("at least", |number, limit| number >= limit),
    ),
    (
        "maximum",
        Test::Number("at most", |number, limit| number <= limit),
    ),
    (
        "exclusiveMinimum",
        Test::Number("more than", |number, limit| number > limit),
    ),
    (
        "exclusiveMaximum",
        Test::Number("less than", |number, limit| number < limit),
    ),
    (
        "multipleOf",
        Test::Number("a multiple of", |number, step| {
            number.checked_rem(step).is_some_and(|rest| rest.is_zero())
        }),
    ),
    ("enum", Test::OneOf),
    ("const", Test::Equals),
];

fn our_name(keyword: &str) -> String {
    format!("exact-{keyword}")
}

/// The entry that stands for this keyword in the schema that jsonschema sees, if it is one of ours.
pub(super) fn entry(keyword: &str, operand: &Value) -> Option<(String, serde_json::Value)> {
    let ours = TESTS.iter().any(|(name, _)| *name == keyword);
    ours.then(|| (our_name(keyword), operand.to_string().into()))
}

pub(super) fn validator(
    document: &serde_json::Value,
) -> Result<Validator<Exact>, ValidationError<'static>> {
    let mut options = jsonschema::options_for::<Exact>()
        .with_draft(Draft::Draft202012)
        .offline()
        .should_validate_formats(true)
        .should_ignore_unknown_formats(false)
        .with_pattern_options(PatternOptions::regex().size_limit(MAX_PATTERN_BYTES));
    for (keyword, test) in TESTS {
        options = options.with_keyword(our_name(keyword), move |_, operand, _| {
            let operand = serde_json::from_str(operand.as_str().unwrap_or_default())
                .map_err(|error| ValidationError::schema(error.to_string()))?;
            Ok(Box::new(Comparison { test, operand }))
        });
    }
    options.build(document)
}

struct Comparison {
    test: Test,
    operand: Value,
}

impl Comparison {
    fn allowed(&self) -> &[Value] {
        match (self.test, self.operand.as_list()) {
            (Test::OneOf, Some(values)) => values,
            _ => std::slice::from_ref(&self.operand),
        }
    }
}

impl<'i> Keyword<'i, Exact> for Comparison {
    fn is_valid(&self, View(value): View<'i>) -> bool {
        match (self.test, value) {
            (Test::Number(_, holds), Value::Number(number)) => self
                .operand
                .as_number()
                .is_some_and(|operand| holds(*number, operand)),
            (Test::Number(..), other) => !matches!(other, Value::WideNumber(_)),
            (Test::OneOf | Test::Equals, _) => self.allowed().contains(value),
        }
    }

    fn validate(&self, value: View<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value.clone()) {
            return Ok(());
        }
        Err(ValidationError::custom(match (self.test, value.0) {
            (Test::Number(..), Value::WideNumber(_)) => TOO_WIDE.to_owned(),
            (Test::Number(relation, _), _) => format!("must be {relation} {}", self.operand),
            (Test::OneOf | Test::Equals, _) => {
                format!("must be {}", Type::Enum(self.allowed().into()))
            }
        }))
    }
}
