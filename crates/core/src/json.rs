//! `Value` to and from JSON text. Numbers pass through serde_json as raw text, never as floats.

use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::{fmt, io};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::value::{Map, Value};

/// The most that a run's input or a tool's reply may hold.
pub const MAX_INPUT_BYTES: usize = 1 << 20;
pub const MAX_INPUT_DEPTH: usize = 64;
/// Expressions and events wrap input in further levels, so the journal reads deeper than input.
pub const MAX_STORED_DEPTH: usize = 128;

/// serde_json cannot read an object that opens with such a key. Keys are stored sorted, so it is
/// refused wherever it stands, or a record could be written that can never be read.
pub const RESERVED_KEY_PREFIX: &str = "$serde_json::private::";

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("it has a key that begins with `{RESERVED_KEY_PREFIX}`, which is reserved; rename it")]
    ReservedKey,
    #[error("it is larger than the limit of 1 MiB{}", most_of_it(.largest_field))]
    TooLarge { largest_field: Option<String> },
    #[error("`{field}` is nested deeper than the limit of {limit} levels")]
    TooDeep { field: String, limit: usize },
    #[error("`{field}` is given twice; keep one")]
    RepeatedKey { field: String },
    #[error("it is not valid JSON: {0}")]
    Syntax(#[from] serde_json::Error),
}

fn most_of_it(field: &Option<String>) -> String {
    field
        .iter()
        .map(|name| format!("; the largest field is `{name}`"))
        .collect()
}

impl Value {
    /// Reads JSON that came from outside, within the limits above.
    pub fn parse(bytes: &[u8]) -> Result<Value, JsonError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(JsonError::TooLarge {
                largest_field: largest_field(bytes),
            });
        }
        read(serde_json::from_slice(bytes)?, 0, MAX_INPUT_DEPTH)
    }
}

/// How many bytes it has as JSON, without making the text.
pub fn json_len(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    // Neither a value nor a counter can fail.
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

fn largest_field(bytes: &[u8]) -> Option<String> {
    let Entries(entries) = serde_json::from_slice(bytes).ok()?;
    let (name, _) = entries.into_iter().max_by_key(|(_, raw)| raw.get().len())?;
    Some(name.chars().take(80).collect())
}

/// `depth` is how many lists and objects are around it.
fn read(raw: &RawValue, depth: usize, limit: usize) -> Result<Value, JsonError> {
    let text = raw.get();
    Ok(match text.as_bytes().first() {
        Some(b'{' | b'[') if depth >= limit => {
            let field = String::new();
            return Err(JsonError::TooDeep { field, limit });
        }
        Some(b'{') => read_map(serde_json::from_str(text)?, depth + 1, limit)?,
        Some(b'[') => read_list(serde_json::from_str(text)?, depth + 1, limit)?,
        Some(b'"') => serde_json::from_str::<String>(text)?.into(),
        Some(b't' | b'f') => Value::Bool(text == "true"),
        Some(b'n') => Value::Null,
        _ => {
            Value::exact_decimal(text).map_or_else(|| Value::WideNumber(text.into()), Value::Number)
        }
    })
}

fn read_map(Entries(entries): Entries, depth: usize, limit: usize) -> Result<Value, JsonError> {
    let mut map = Map::new();
    for (key, raw) in entries {
        if key.starts_with(RESERVED_KEY_PREFIX) {
            return Err(JsonError::ReservedKey);
        }
        let value = read(raw, depth, limit).map_err(|error| error.under(&key))?;
        match map.entry(key) {
            Entry::Vacant(place) => place.insert(value),
            Entry::Occupied(taken) => {
                let field = taken.key().clone();
                return Err(JsonError::RepeatedKey { field });
            }
        };
    }
    Ok(map.into())
}

fn read_list(raws: Vec<&RawValue>, depth: usize, limit: usize) -> Result<Value, JsonError> {
    let item = |(index, raw): (usize, &RawValue)| {
        read(raw, depth, limit).map_err(|error| error.under(&index.to_string()))
    };
    let items = raws.into_iter().enumerate().map(item);
    Ok(Value::List(Arc::new(items.collect::<Result<_, _>>()?)))
}

impl JsonError {
    /// The place is put together on the way out, so that reading sound JSON spends nothing on it.
    fn under(self, key: &str) -> Self {
        match self {
            Self::TooDeep { limit, .. } => Self::TooDeep {
                field: key.to_owned(),
                limit,
            },
            Self::RepeatedKey { field } => Self::RepeatedKey {
                field: format!("{key}.{field}"),
            },
            Self::ReservedKey | Self::TooLarge { .. } | Self::Syntax(_) => self,
        }
    }
}

/// An object's entries with its repeats kept: a map would silently keep the last amount of two.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// Works with serde_json only, and not inside untagged, internally tagged or flattened types.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        read(&raw, 0, MAX_STORED_DEPTH).map_err(serde::de::Error::custom)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digits = match self {
            Self::Null => return serializer.serialize_unit(),
            Self::Bool(flag) => return serializer.serialize_bool(*flag),
            Self::Text(text) => return serializer.serialize_str(text),
            Self::List(items) => return items.serialize(serializer),
            Self::Map(entries) => return entries.serialize(serializer),
            Self::Number(number) => number.to_string(),
            Self::WideNumber(digits) => digits.to_string(),
        };
        RawValue::from_string(digits)
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Value, String> {
        Value::parse(text.as_bytes()).map_err(|error| error.to_string())
    }

    #[test]
    fn numbers_keep_their_digits() {
        let text = "[30.20,12345678901234567.89,-0.1,1e400,0.1234567890123456789012345678901]";
        let value = parse(text).unwrap();
        assert_eq!(value.to_string(), text);
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), value);
        assert!(matches!(
            value.as_list().unwrap()[3..],
            [Value::WideNumber(_), Value::WideNumber(_)]
        ));
    }

    #[test]
    fn numbers_compare_by_value() {
        assert_eq!(parse("[1.50, 100]").unwrap(), parse("[1.5, 1e2]").unwrap());
        assert_eq!(
            parse(r#"{"a": [1.50]}"#).unwrap().canonical().to_string(),
            r#"{"a":[1.5]}"#
        );
    }

    #[test]
    fn a_repeated_key_is_named() {
        let error = parse(r#"{"line": {"amount": 1, "amount": 900}}"#).unwrap_err();
        assert_eq!(error, "`line.amount` is given twice; keep one");
    }

    #[test]
    fn a_key_that_could_not_be_read_back_is_refused_in_any_position() {
        let error = parse(r#"{"a": 1, "$serde_json::private::RawValue": 2}"#).unwrap_err();
        assert!(error.contains("reserved"), "{error}");
    }

    #[test]
    fn depth_is_limited_to_64_levels() {
        let nested = |levels: usize| {
            format!(
                r#"{{"note": {}{}}}"#,
                "[".repeat(levels - 1),
                "]".repeat(levels - 1)
            )
        };
        assert!(parse(&nested(64)).is_ok());
        for levels in [65, 100_000] {
            assert_eq!(
                parse(&nested(levels)).unwrap_err(),
                "`note` is nested deeper than the limit of 64 levels"
            );
        }
    }

    #[test]
    fn oversized_input_names_its_largest_field() {
        let error = parse(&format!(
            r#"{{"id": "A1", "note": "{}"}}"#,
            "x".repeat(5 << 20)
        ))
        .unwrap_err();
        assert_eq!(
            error,
            "it is larger than the limit of 1 MiB; the largest field is `note`"
        );
    }

    #[test]
    fn a_byte_order_mark_and_padding_change_nothing() {
        assert_eq!(
            parse("\u{feff} \r\n{\"a\": true}\r\n"),
            parse(r#"{"a":true}"#)
        );
    }
}
