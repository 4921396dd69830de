//! A call's arguments, as they were written. rmcp would round a number to a float, and keep the
//! last of two amounts, so they pass through it as one string.

use std::collections::BTreeMap;

use interlock_core::Value;
use rmcp::model::JsonObject;
use serde_json::value::{RawValue, to_raw_value};

use super::Setback;

const AS_WRITTEN: &str = "as_written";

type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// `None` for a message that has no arguments.
pub fn wrap(message: &str) -> Option<String> {
    let mut fields: Fields = serde_json::from_str(message.trim_start_matches('\u{feff}')).ok()?;
    let mut params: Fields = serde_json::from_str(fields.get("params")?.get()).ok()?;
    let arguments = params.get_mut("arguments")?;
    let wrapped = to_raw_value(&BTreeMap::from([(AS_WRITTEN, arguments.get())])).ok()?;
    *arguments = &wrapped;
    let params = to_raw_value(&params).ok()?;
    fields.insert("params".to_owned(), &params);
    serde_json::to_string(&fields).ok()
}

pub fn unwrap(arguments: Option<&JsonObject>) -> Result<Value, Setback> {
    let text = arguments.map(|it| it.get(AS_WRITTEN).and_then(|text| text.as_str()));
    let text = match text {
        None | Some(Some("null")) => "{}",
        Some(text) => text.unwrap_or_default(),
    };
    Value::parse(text.as_bytes()).map_err(|error| {
        Setback(format!(
            "Not called, since the input is not valid: {error}."
        ))
    })
}
