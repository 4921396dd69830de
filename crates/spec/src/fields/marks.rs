//! The keywords `sensitive` and `keep`, and which parts of a value they mark.

use std::collections::BTreeMap;

use interlock_core::{Map, Value};

use super::SchemaFinding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Masked in logs, lists and callbacks.
    Sensitive,
    /// Stays when its customer is erased.
    Keep,
}

impl Mark {
    pub(super) const ALL: [Self; 2] = [Self::Sensitive, Self::Keep];

    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Sensitive => "sensitive",
            Self::Keep => "keep",
        }
    }
}

/// The parts of a value that have one mark.
#[derive(Debug, Default)]
pub(super) enum Marked {
    #[default]
    Nothing,
    Whole,
    Parts(Box<Parts>),
}

#[derive(Debug, Default)]
pub(super) struct Parts {
    named: BTreeMap<String, Marked>,
    others: Marked,
    items: Marked,
}

impl Parts {
    fn field(&self, name: &str) -> &Marked {
        self.named.get(name).unwrap_or(&self.others)
    }

    fn has_fields(&self) -> bool {
        self.named.values().chain([&self.others]).any(Marked::any)
    }

    fn or_nothing(self) -> Marked {
        match self.has_fields() || self.items.any() {
            true => Marked::Parts(Box::new(self)),
            false => Marked::Nothing,
        }
    }
}

impl Marked {
    /// Takes each field's name and schema.
    pub fn of_fields(schemas: &Map, mark: Mark) -> Self {
        let named = Self::each(schemas, mark);
        Parts {
            named,
            ..Parts::default()
        }
        .or_nothing()
    }

    fn each(schemas: &Map, mark: Mark) -> BTreeMap<String, Self> {
        let of = |(name, schema): (&String, &Value)| (name.clone(), Self::of(schema, mark));
        schemas.iter().map(of).collect()
    }

    fn of(schema: &Value, mark: Mark) -> Self {
        if schema.get(mark.keyword()) == Some(&Value::Bool(true)) {
            return Self::Whole;
        }
        let under = |keyword| schema.get(keyword).map(|inner| Self::of(inner, mark));
        let properties = schema.get("properties").and_then(Value::as_map);
        let named = properties.map(|schemas| Self::each(schemas, mark));
        Parts {
            named: named.unwrap_or_default(),
            others: under("additionalProperties").unwrap_or_default(),
            items: under("items").unwrap_or_default(),
        }
        .or_nothing()
    }

    pub fn any(&self) -> bool {
        !matches!(self, Self::Nothing)
    }

    /// A value that lacks the shape in which its marked parts would be found is replaced whole.
    pub fn replace(&self, value: &Value, with: &mut impl FnMut(&Value) -> Value) -> Value {
        match (self, value) {
            (Self::Nothing, _) | (_, Value::Null) => value.clone(),
            (Self::Parts(parts), Value::Map(fields)) if parts.has_fields() => Value::map(
                (fields.iter()).map(|(name, field)| (name, parts.field(name).replace(field, with))),
            ),
            (Self::Parts(parts), Value::List(items)) if parts.items.any() => {
                Value::list(items.iter().map(|item| parts.items.replace(item, with)))
            }
            (Self::Whole | Self::Parts(_), _) => with(value),
        }
    }

    pub fn only(&self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Self::Whole, _) => Some(value.clone()),
            (Self::Parts(parts), Value::Map(fields)) => {
                let marked = fields.iter().filter_map(|(name, field)| {
                    Some((name.clone(), parts.field(name).only(field)?))
                });
                let marked: Map = marked.collect();
                (!marked.is_empty()).then(|| marked.into())
            }
            (Self::Parts(parts), Value::List(items)) => {
                let marked: Vec<_> = items.iter().map(|item| parts.items.only(item)).collect();
                let has_any = marked.iter().any(Option::is_some);
                has_any.then(|| Value::list(marked.into_iter().map(Option::unwrap_or_default)))
            }
            (Self::Nothing | Self::Parts(_), _) => None,
        }
    }
}

/// The schema as other programs are to see it, since some refuse a keyword that they do not know.
pub(super) fn unmarked(schema: &Value) -> Value {
    let Some(keywords) = schema.as_map() else {
        return schema.clone();
    };
    let is_mark = |key: &str| Mark::ALL.iter().any(|mark| mark.keyword() == key);
    let rest = keywords.iter().filter(|(key, _)| !is_mark(key));
    Value::map(rest.map(|(key, value)| {
        let value = match (key.as_str(), value) {
            ("items" | "additionalProperties", _) => unmarked(value),
            ("properties", Value::Map(named)) => {
                Value::map(named.iter().map(|(name, inner)| (name, unmarked(inner))))
            }
            _ => value.clone(),
        };
        (key, value)
    }))
}

/// Why the mark at the end of `path` could not be honoured. `path` starts with the name of the
/// field whose schema is `root`.
pub(super) fn misplaced(root: &Value, path: &[String], recurs: bool) -> Option<SchemaFinding> {
    let [_, way @ .., mark] = path else {
        return None;
    };
    let finding = |message: String, help: &str| SchemaFinding {
        path: path.to_vec(),
        on_key: true,
        message,
        help: Some(help.to_owned()),
    };
    if recurs && !way.is_empty() {
        let message = format!("`{mark}` cannot be inside a schema that has `$ref: \"#\"`");
        return Some(finding(message, "mark the whole field"));
    }
    let (mut schema, mut is_within_mark) = (root, false);
    let mut way = way.iter().map(String::as_str);
    while let Some(keyword) = way.next() {
        is_within_mark |= schema.get(mark) == Some(&Value::Bool(true));
        let rival = match keyword {
            "properties" => None,
            "items" => Some("prefixItems"),
            "additionalProperties" => Some("patternProperties"),
            _ => {
                let help = "mark a field itself, or what is under its `properties`, `items` or \
                    `additionalProperties`";
                return Some(finding(
                    format!("`{mark}` cannot be under `{keyword}`"),
                    help,
                ));
            }
        };
        if let Some(rival) = rival.filter(|rival| schema.get(rival).is_some()) {
            let message =
                format!("`{mark}` cannot be under an `{keyword}` that has `{rival}` beside it");
            return Some(finding(message, "mark the whole list or object"));
        }
        schema = schema.get(keyword)?;
        if keyword == "properties" {
            schema = schema.get(way.next()?)?;
        }
    }
    (is_within_mark && schema.get(mark) == Some(&Value::Bool(false))).then(|| {
        let message = format!("`{mark}: false` cannot be inside a field that has `{mark}: true`");
        finding(
            message,
            "mark the other parts one by one, and not the whole",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::super::Fields;
    use super::*;

    fn json(text: &str) -> Value {
        serde_json::from_str(text).unwrap()
    }

    fn order() -> Fields {
        let schemas = json(
            r#"{"id": {"type": "string", "keep": true},
                "tax": {"keep": true, "sensitive": true},
                "to": {"properties": {"city": {"sensitive": true}, "keep": {"type": "string"}}},
                "notes": {"properties": {"shop": {}}, "additionalProperties": {"sensitive": true}},
                "lines": {"items": {"properties": {"sum": {"keep": true}, "for": {"sensitive": true}}}}}"#,
        );
        let (fields, findings) = Fields::compile(schemas.as_map().unwrap());
        assert_eq!(findings, []);
        fields
    }

    const ORDER: &str = r#"{"id": "A", "tax": 7, "to": {"city": "Oslo", "keep": "x"}, "more": 1,
        "notes": {"shop": "a", "own": "b"}, "lines": [{"for": "Bo"}, {"sum": 1.50, "for": null}]}"#;

    #[test]
    fn marked_values_are_found_at_any_depth() {
        let (fields, value) = (order(), json(ORDER));
        let masked = r#"{"id": "A", "tax": "*", "to": {"city": "*", "keep": "x"}, "more": 1,
            "notes": {"shop": "a", "own": "*"}, "lines": [{"for": "*"}, {"sum": 1.50, "for": null}]}"#;
        assert_eq!(
            fields.replace_marked(Mark::Sensitive, &value, |_| "*".into()),
            json(masked)
        );
        let found = Value::list(fields.marked(Mark::Sensitive, &value));
        assert_eq!(found, json(r#"["Bo", "b", 7, "Oslo"]"#));
        let kept = r#"{"id": "A", "tax": 7, "lines": [null, {"sum": 1.50}]}"#;
        assert_eq!(fields.only_marked(Mark::Keep, &value), Some(json(kept)));
        assert!(fields.has_mark(Mark::Keep) && !Fields::default().has_mark(Mark::Keep));
    }

    #[test]
    fn a_value_of_the_wrong_shape_is_masked_whole_and_not_kept() {
        let value = json(r#"{"to": "Oslo", "lines": {"for": "Bo", "sum": 1}}"#);
        let masked = order().replace_marked(Mark::Sensitive, &value, |_| "*".into());
        assert_eq!(masked, json(r#"{"to": "*", "lines": "*"}"#));
        assert_eq!(order().only_marked(Mark::Keep, &value), None);
    }

    #[test]
    fn other_programs_see_no_mark() {
        let schemas = Value::map(order().schemas());
        assert!(!schemas.to_string().contains("true"), "{schemas}");
        let to = r#"{"properties": {"city": {}, "keep": {"type": "string"}}}"#;
        assert_eq!(schemas.get("to"), Some(&json(to)));
    }

    #[test]
    fn a_mark_that_could_not_be_honoured_is_an_error() {
        for (schema, words) in [
            (r#"{"anyOf": [{"keep": true}]}"#, "under `anyOf`"),
            (r#"{"$defs": {"a": {"sensitive": true}}}"#, "under `$defs`"),
            (
                r#"{"items": {"not": {"properties": {"a": {"keep": true}}}}}"#,
                "under `not`",
            ),
            (
                r#"{"prefixItems": [{}], "items": {"keep": true}}"#,
                "has `prefixItems`",
            ),
            (
                r#"{"patternProperties": {"a": {}}, "additionalProperties": {"keep": true}}"#,
                "has `patternProperties`",
            ),
            (
                r##"{"properties": {"a": {"sensitive": true}, "b": {"$ref": "#"}}}"##,
                "`$ref: \"#\"`",
            ),
            (
                r#"{"keep": true, "items": {"keep": false}}"#,
                "`keep: false`",
            ),
            (r#"{"keep": "yes"}"#, "`true` or `false`"),
        ] {
            let (_, findings) = Fields::compile(&Map::from([("x".to_owned(), json(schema))]));
            assert!(
                matches!(&findings[..], [found] if found.message.contains(words)),
                "{schema}: {findings:?}"
            );
        }
    }
}
