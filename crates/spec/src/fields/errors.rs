//! Validation errors in plain words. They name places and quote the schema, but never a value.

use interlock_core::Value;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};

use super::FieldError;
use super::instance::View;
use super::schema::Schema;
use crate::expr::{shortened, suggestion};

const MAX_ERRORS: usize = 20;

/// Whether a path may show keys that the schema does not declare. In a reply they are the
/// backend's data, such as other customers' ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    Shown,
    Hidden,
}

/// The first few faults, and a note if there were more.
#[derive(Default)]
pub(super) struct Faults(Vec<FieldError>);

impl Faults {
    pub fn add(&mut self, make: impl FnOnce() -> FieldError) {
        self.extend(std::iter::once_with(make));
    }

    pub fn extend(&mut self, errors: impl IntoIterator<Item = FieldError>) {
        let room = MAX_ERRORS + 1 - self.0.len();
        self.0.extend(errors.into_iter().take(room));
    }

    pub fn into_result(mut self) -> Result<(), Vec<FieldError>> {
        if self.0.len() > MAX_ERRORS {
            self.0.truncate(MAX_ERRORS);
            self.0[MAX_ERRORS - 1].problem += " (there are more faults than these)";
        }
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(self.0)
        }
    }
}

pub(super) fn fault(path: &str, problem: impl Into<String>) -> FieldError {
    FieldError {
        field: path.to_owned(),
        problem: problem.into(),
    }
}

pub(super) fn child(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    format!("{path}{dot}{}", shortened(name))
}

pub(super) fn missing(path: &str, name: &str) -> FieldError {
    fault(&child(path, name), "is required, but is missing")
}

pub(super) fn unknown<'a>(
    path: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> FieldError {
    fault(
        &child(path, name),
        format!(
            "is not a known field; {}",
            suggestion(name, "fields", known)
        ),
    )
}

/// The rest of the path to the first number that 28 digits cannot hold.
pub(super) fn wide_number(value: &Value) -> Option<String> {
    match value {
        Value::WideNumber(_) => Some(String::new()),
        Value::List(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| wide_number(item).map(|rest| format!("[{index}]{rest}"))),
        Value::Map(entries) => entries.iter().find_map(|(key, item)| {
            wide_number(item).map(|rest| format!(".{}{rest}", shortened(key)))
        }),
        _ => None,
    }
}

pub(super) fn validate(schema: &Schema, name: &str, value: &Value, keys: Keys) -> Vec<FieldError> {
    let mut faults = Faults::default();
    for error in schema
        .validator
        .iter_errors(View(value))
        .take(MAX_ERRORS + 1)
    {
        let (path, found) = locate(&error, schema, name, value, keys);
        match error.kind() {
            Kind::Required { property } => {
                faults.add(|| missing(&path, property.as_str().unwrap_or_default()))
            }
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                faults.extend(
                    unexpected
                        .iter()
                        .map(|name| unknown(&path, name, siblings(&error, schema))),
                );
            }
            // Few people can read a pattern, so its description is given where it has one.
            Kind::Pattern { .. }
                if let Some(words) =
                    beside(&error, schema, "description").and_then(|found| found.as_str()) =>
            {
                faults.add(|| fault(&path, format!("is not well formed: {words}")))
            }
            kind => faults.add(|| fault(&path, problem(kind, found))),
        }
    }
    faults.0
}

/// The path of the value at fault, and that value.
fn locate<'a>(
    error: &ValidationError,
    schema: &Schema,
    name: &str,
    mut value: &'a Value,
    keys: Keys,
) -> (String, &'a Value) {
    let mut path = shortened(name);
    for segment in error.instance_path().as_str().split('/').skip(1) {
        let key = segment.replace("~1", "/").replace("~0", "~");
        let inner = if let Value::List(items) = value {
            path += &format!("[{key}]");
            key.parse().ok().and_then(|index: usize| items.get(index))
        } else {
            let shown = keys == Keys::Shown || schema.declared.contains(&key);
            path = child(&path, if shown { &key } else { "*" });
            value.get(&key)
        };
        value = inner.unwrap_or(value);
    }
    (path, value)
}

/// A keyword that stands beside the one that failed.
fn beside<'a>(
    error: &ValidationError,
    schema: &'a Schema,
    keyword: &str,
) -> Option<&'a serde_json::Value> {
    let (parent, _) = error.schema_path().as_str().rsplit_once('/')?;
    schema.document.pointer(parent)?.get(keyword)
}

fn siblings<'a>(error: &ValidationError, schema: &'a Schema) -> impl Iterator<Item = &'a str> {
    let properties = beside(error, schema, "properties").and_then(|found| found.as_object());
    properties
        .into_iter()
        .flat_map(|properties| properties.keys().map(String::as_str))
}

fn problem(kind: &Kind, found: &Value) -> String {
    let count = |bound: &str, limit: &u64, thing: &str| {
        format!(
            "must have {bound} {limit} {thing}{}",
            if *limit == 1 { "" } else { "s" }
        )
    };
    match kind {
        Kind::Custom { message, .. } => message.clone(),
        Kind::Type { kind } => wrong_type(kind, found),
        Kind::MinLength { limit: 1 } | Kind::MinItems { limit: 1 } => {
            "must not be empty".to_owned()
        }
        Kind::MinLength { limit } => count("at least", limit, "character"),
        Kind::MaxLength { limit } => count("at most", limit, "character"),
        Kind::MinItems { limit } => count("at least", limit, "item"),
        Kind::MaxItems { limit } => count("at most", limit, "item"),
        Kind::MinProperties { limit } => count("at least", limit, "field"),
        Kind::MaxProperties { limit } => count("at most", limit, "field"),
        Kind::Pattern { pattern } => format!("must match the pattern `{pattern}`"),
        Kind::Format { format } => format!("must be a valid `{format}`"),
        Kind::UniqueItems => "must not hold the same item twice".to_owned(),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            "fits none of the forms that its schema allows".to_owned()
        }
        Kind::OneOfMultipleValid { .. } => {
            "fits more than one of the forms under `oneOf`".to_owned()
        }
        Kind::FalseSchema => "is not allowed".to_owned(),
        other => format!("breaks the `{}` of its schema", other.keyword()),
    }
}

fn wrong_type(wanted: &TypeKind, found: &Value) -> String {
    let types = match wanted {
        TypeKind::Single(only) => vec![*only],
        TypeKind::Multiple(several) => several.iter().collect(),
    };
    let names: Vec<_> = types.iter().map(type_name).collect();
    let fraction = types.contains(&JsonType::Integer) && found.as_number().is_some();
    let found = if fraction {
        "has a fraction".to_owned()
    } else {
        format!("is {}", found.kind())
    };
    format!("must be {}, but {found}", names.join(" or "))
}

fn type_name(ty: &JsonType) -> &'static str {
    match ty {
        JsonType::Null => "null",
        JsonType::Boolean => "a boolean",
        JsonType::Integer => "an integer",
        JsonType::Number => "a number",
        JsonType::String => "a string",
        JsonType::Array => "a list",
        JsonType::Object => "an object",
    }
}
