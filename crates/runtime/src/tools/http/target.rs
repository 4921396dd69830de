//! Placing a call's arguments in its path, query and body.

use interlock_core::{Map, Value};
use interlock_dag::Request;
use interlock_spec::{Encoding, Http, PathPart};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const MAX_FORM_NAME_BYTES: usize = 4 << 20;
const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) struct Target {
    pub path_and_query: String,
    pub body: Option<String>,
}

/// Names and values, not yet percent-encoded.
type Pairs = Vec<(String, String)>;

impl Target {
    pub fn of(http: &Http, request: &Request) -> Result<Self, String> {
        let mut path = String::new();
        for part in &http.path {
            match part {
                PathPart::Text(text) => path.push_str(text),
                PathPart::Argument(name) => path.push_str(&segment(name, request.args.get(name))?),
            }
        }
        let key = request.write.as_ref().map(|terms| terms.key.as_str());
        let payload = (http.payload(&request.args, key)).map_err(|error| error.to_string())?;
        // A resend without the key would be a second write.
        let must_carry_key = (request.tool.idempotency()).is_some_and(|it| it.header.is_none());
        if must_carry_key && !key.is_some_and(|key| payload.to_string().contains(key)) {
            return Err(
                "`send` does not give `call.key` whole, and `idempotency` has no `header`"
                    .to_owned(),
            );
        }
        let text = match (http.encoding, http.method.has_body()) {
            (Encoding::Json, true) => payload.to_string(),
            (Encoding::Json, false) => joined(&flat_pairs(fields(&payload)?)),
            (Encoding::Form, _) => joined(&form_pairs(fields(&payload)?)?),
        };
        if !http.method.has_body() && !text.is_empty() {
            path.push(if path.contains('?') { '&' } else { '?' });
            path.push_str(&text);
        }
        Ok(Self {
            path_and_query: path,
            body: http.method.has_body().then_some(text),
        })
    }
}

fn fields(payload: &Value) -> Result<&Map, String> {
    let kind = payload.kind();
    (payload.as_map()).ok_or_else(|| format!("`send` must give an object, but gives {kind}"))
}

/// A list repeats its name.
fn flat_pairs(fields: &Map) -> Pairs {
    let mut pairs = Pairs::new();
    for (name, value) in fields {
        let values = value.as_list().unwrap_or(std::slice::from_ref(value));
        let values = values.iter().filter(|value| **value != Value::Null);
        pairs.extend(values.map(|value| (name.clone(), value.to_text())));
    }
    pairs
}

fn form_pairs(fields: &Map) -> Result<Pairs, String> {
    let mut form = Form::default();
    for (key, value) in fields {
        form.add(form_key(key)?.to_owned(), value)?;
    }
    Ok(form.pairs)
}

#[derive(Default)]
struct Form {
    pairs: Pairs,
    bytes: usize,
}

impl Form {
    fn add(&mut self, name: String, value: &Value) -> Result<(), String> {
        // Each value repeats the keys above it, so a small input could make a huge form.
        self.bytes += name.len();
        if self.bytes > MAX_FORM_NAME_BYTES {
            return Err("the names of its form's fields pass the limit of 4 MiB".to_owned());
        }
        match value {
            Value::Null => {}
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.add(format!("{name}[{index}]"), item)?;
                }
            }
            Value::Map(fields) => {
                for (key, inner) in fields.iter() {
                    self.add(format!("{name}[{}]", form_key(key)?), inner)?;
                }
            }
            Value::Bool(_) | Value::Number(_) | Value::WideNumber(_) | Value::Text(_) => {
                self.pairs.push((name, value.to_text()));
            }
        }
        Ok(())
    }
}

/// Servers look for brackets after they have decoded a name, so no encoding keeps one as text.
fn form_key(key: &str) -> Result<&str, String> {
    match key.is_empty() || key.contains(['[', ']']) {
        true => Err(
            "a key in its form is empty or holds `[` or `]`, and would name another field"
                .to_owned(),
        ),
        false => Ok(key),
    }
}

fn joined(pairs: &Pairs) -> String {
    let pair = |(name, value): &(String, String)| format!("{}={}", encode(name), encode(value));
    Vec::from_iter(pairs.iter().map(pair)).join("&")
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

pub(super) fn encode(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}
