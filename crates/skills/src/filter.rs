//! Cutting a result down to what a model may see.

use std::collections::BTreeMap;

use interlock_core::{Map, Value};
use interlock_spec::Mask;

pub const MASKED: &str = "***";

/// Only what lies on these paths. A value that a path cannot go into is dropped.
pub(crate) fn keep(value: &Value, paths: &[&[String]]) -> Option<Value> {
    if paths.iter().any(|path| path.is_empty()) {
        return Some(value.clone());
    }
    match value {
        Value::List(items) => Some(Value::list(items.iter().filter_map(|it| keep(it, paths)))),
        Value::Map(entries) => Some(Value::map(entries.iter().filter_map(|(key, item)| {
            let rests = paths.iter().filter(|path| path[0] == *key);
            let rests = Vec::from_iter(rests.map(|path| &path[1..]));
            let kept = (!rests.is_empty()).then(|| keep(item, &rests))??;
            Some((key, kept))
        }))),
        _ => None,
    }
}

pub(crate) fn mask(
    value: &Value,
    Mask {
        path, keep_last, ..
    }: &Mask,
) -> Value {
    mask_at(value, path, *keep_last)
}

fn mask_at(value: &Value, path: &[String], keep_last: usize) -> Value {
    match (value, path) {
        (Value::Null, _) => Value::Null,
        (Value::List(items), _) => {
            Value::list(items.iter().map(|item| mask_at(item, path, keep_last)))
        }
        (Value::Map(entries), [key, rest @ ..]) => {
            let mut entries = Map::clone(entries);
            if let Some(item) = entries.get_mut(key) {
                *item = mask_at(item, rest, keep_last);
            }
            entries.into()
        }
        (_, []) => masked(value, keep_last),
        // Text where an object was expected may hold the very field.
        _ => MASKED.into(),
    }
}

/// Wherever a field has one of these names, each with the characters to keep.
pub(crate) fn mask_named(value: &Value, names: &BTreeMap<&str, usize>) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(|item| mask_named(item, names))),
        Value::Map(entries) => Value::map(entries.iter().map(|(key, item)| {
            let item = match names.get(key.as_str()) {
                Some(keep_last) => mask_at(item, &[], *keep_last),
                None => mask_named(item, names),
            };
            (key, item)
        })),
        other => other.clone(),
    }
}

/// Never more than half is left, or a short value would be shown whole.
fn masked(value: &Value, keep_last: usize) -> Value {
    if value.as_map().is_some() {
        return MASKED.into();
    }
    let text = value.to_text();
    let length = text.chars().count();
    let end = text.chars().skip(length - keep_last.min(length / 2));
    String::from_iter(MASKED.chars().chain(end)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        Value::parse(text.as_bytes()).unwrap()
    }

    fn path(text: &str) -> Vec<String> {
        text.split('.').map(String::from).collect()
    }

    #[test]
    fn paths_go_through_lists_and_nothing_beside_them_is_kept() {
        let order =
            json(r#"{"a": [{"b": 1, "c": 2}, "b=1,c=2"], "d": {"e": 1}, "f": "g=1", "h": 3}"#);
        let paths = ["a.b", "d", "f.g"].map(path);
        let kept = keep(&order, &paths.each_ref().map(Vec::as_slice));
        assert_eq!(kept, Some(json(r#"{"a": [{"b": 1}], "d": {"e": 1}}"#)));
        assert_eq!(keep(&json("\"text\""), &[&path("a")]), None);
    }

    #[test]
    fn a_mask_hides_values_of_every_shape() {
        for (value, at, hidden) in [
            (r#"{"p": "5035550142"}"#, "p", r#"{"p": "***0142"}"#),
            (r#"{"p": 5035550142}"#, "p", r#"{"p": "***0142"}"#),
            (r#"{"p": "一二三四"}"#, "p", r#"{"p": "***三四"}"#),
            (
                r#"{"p": ["123456789", null]}"#,
                "p",
                r#"{"p": ["***6789", null]}"#,
            ),
            (r#"{"p": {"home": "123456789"}}"#, "p", r#"{"p": "***"}"#),
            (r#"{"a": "p=123456789"}"#, "a.p", r#"{"a": "***"}"#),
            (
                r#"{"a": [{"p": "1", "q": 2}]}"#,
                "a.p",
                r#"{"a": [{"p": "***", "q": 2}]}"#,
            ),
        ] {
            assert_eq!(mask_at(&json(value), &path(at), 4), json(hidden));
        }
    }
}
