mod checking;
mod evaluation;
mod fractions;
mod limits;
mod structure;
mod templates;

use interlock_core::Value;

use super::*;
use crate::Fields;

const INPUT: &str = r#"{"id": "A1", "amount": 30.20, "count": 3, "tags": ["b", "a"], "secret": "hunter2",
    "extra": {"z": 1, "a": "600", "nothing": null, "wide": 0.1234567890123456789012345678901, "vast": 1e400},
    "status": "shipped", "placed": "2027-01-01T18:00:00+08:00",
    "items": [{"sku": "x", "price": 11.85}, {"sku": "y", "price": 18.35}]}"#;

const SCHEMAS: &str = r#"{"id": {"type": "string"}, "amount": {"type": "number"}, "count": {"type": "integer"},
    "tags": {"type": "array", "items": {"type": "string"}}, "secret": {"type": "string"}, "extra": {"type": "object"},
    "status": {"enum": ["pending", "shipped"]}, "placed": {"type": "string"},
    "note": {"type": ["string", "null"], "optional": true},
    "items": {"type": "array", "items": {"properties": {"sku": {"type": "string"}, "price": {"type": "number"}}}}}"#;

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn scope() -> Scope<'static> {
    static VALUE: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| json(INPUT));
    Scope::at("2027-01-03T10:00:00Z".parse().unwrap()).with("input", &VALUE)
}

fn env() -> Env {
    let (fields, _) = Fields::compile(json(SCHEMAS).as_map().unwrap());
    let steps = Type::object([("order", Type::Any), ("risk-check", Type::Any)]);
    Env::default()
        .with("input", fields.ty())
        .with("steps", steps)
}

fn parsed(text: &str) -> Expr {
    Expr::parse(text).unwrap_or_else(|findings| panic!("{text}: {findings:?}"))
}

/// The result as JSON, or the error.
fn outcome(text: &str) -> String {
    let result = parsed(text).evaluate(&scope());
    result.map_or_else(|error| error.to_string(), |value| value.to_string())
}

/// Takes lines of `expression => expected`, and reports every line that differs.
fn table(lines: &str, actual: impl Fn(&str) -> String) {
    let rows = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    let wrong: Vec<_> = rows
        .map(|line| line.split_once(" => ").unwrap())
        .map(|(text, expected)| (text, expected, actual(text)))
        .filter(|(_, expected, actual)| expected != actual)
        .map(|(text, expected, actual)| {
            format!("{text}\n  expected {expected}\n  but got  {actual}")
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
