//! Placing a call's arguments in its path, query and body.

use interlock_core::Value;
use interlock_spec::{Http, Method, PathPart};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) struct Target {
    pub path_and_query: String,
    pub body: Option<String>,
}

impl Target {
    pub fn of(http: &Http, args: &Value) -> Result<Self, String> {
        let mut others = args.as_map().cloned().unwrap_or_default();
        let mut path = String::new();
        for part in &http.path {
            match part {
                PathPart::Text(text) => path.push_str(text),
                PathPart::Argument(name) => {
                    path.push_str(&segment(name, args.get(name))?);
                    others.remove(name);
                }
            }
        }
        if !matches!(http.method, Method::Get | Method::Delete) {
            return Ok(Self {
                path_and_query: path,
                body: Some(Value::from(others).to_string()),
            });
        }
        for (name, value) in &others {
            let values = value.as_list().unwrap_or(std::slice::from_ref(value));
            for value in values.iter().filter(|value| **value != Value::Null) {
                let joint = if path.contains('?') { '&' } else { '?' };
                path.push_str(&format!(
                    "{joint}{}={}",
                    encode(name),
                    encode(&value.to_text())
                ));
            }
        }
        Ok(Self {
            path_and_query: path,
            body: None,
        })
    }
}

/// URL parsers resolve `.` and `..` even when they are encoded, which would reach another resource.
fn segment(name: &str, value: Option<&Value>) -> Result<String, String> {
    let text = match value {
        Some(Value::Null | Value::List(_) | Value::Map(_)) | None => {
            return Err(format!(
                "`{name}` goes in the path, so it must be a string or a number"
            ));
        }
        Some(scalar) => scalar.canonical().to_text(),
    };
    if matches!(text.as_str(), "" | "." | "..") {
        return Err(format!(
            "`{name}` goes in the path, so it cannot be empty, `.` or `..`"
        ));
    }
    Ok(encode(&text))
}

fn encode(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}
