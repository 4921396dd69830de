//! Files as people save them, against the values that they mean.

#![cfg(test)]

mod cells;
mod columns;
mod currencies;
mod files;
mod keys;
mod lines;
mod results;

use interlock_batch::{Options, Sheet};
use interlock_core::Value;

const REFUND: &str = r#"{"order_id": {"type": "string"}, "amount": {"type": "number"}}"#;

fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

fn read(fields: &str, file: impl AsRef<[u8]>, options: &Options) -> Sheet {
    Sheet::read(file.as_ref(), json(fields).as_map().unwrap(), options)
}

/// Each row as `KEY SUBJECT INPUT`, or else each fault.
fn told(fields: &str, file: impl AsRef<[u8]>, options: &Options) -> String {
    let sheet = read(fields, file, options);
    let rows = (sheet.rows.iter()).map(|row| format!("{} {} {}", row.key, row.subject, row.input));
    let lines = match sheet.faults.is_empty() {
        true => Vec::from_iter(rows),
        false => Vec::from_iter(sheet.faults.iter().map(ToString::to_string)),
    };
    lines.join("\n")
}

fn keyed(template: &str) -> Options {
    Options {
        key: Some(template.parse().unwrap()),
        ..Options::default()
    }
}

#[track_caller]
fn begins(told: String, start: &str) {
    assert!(told.starts_with(start), "`{told}` does not begin `{start}`");
}
