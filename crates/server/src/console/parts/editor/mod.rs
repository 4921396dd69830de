//! A form made from JSON Schemas, and the value that it gives back. A field's type comes from its
//! schema and never from what was typed, so `007` stays text and `1.50` keeps its digits.
//! Whether the value is valid is for the engine to say.

mod view;

use interlock_core::{Map, Value};

use crate::console::Problem;
use crate::console::params::Params;
use crate::console::words::{is_hidden, visible};

pub struct Editor<'a> {
    fields: Vec<Field<'a>>,
    /// What the form has no field for stays as it is here.
    original: Map,
}

struct Field<'a> {
    path: Vec<&'a str>,
    schema: &'a Value,
    is_optional: bool,
    present: Option<&'a Value>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Kind {
    Text,
    Number,
    Choice,
    Json,
}

impl<'a> Editor<'a> {
    pub fn new(schemas: &'a Map, original: &'a Value) -> Self {
        let mut editor = Self {
            fields: Vec::new(),
            original: original.as_map().cloned().unwrap_or_default(),
        };
        for (name, schema) in schemas {
            let is_optional =
                schema.get("default").is_some() || schema.get("optional") == Some(&true.into());
            editor.add(vec![name], schema, is_optional, original.get(name));
        }
        editor.fields.sort_by_key(|field| field.path.len() > 1);
        editor
    }

    /// An object that must be there gets a field for each property. One that may be left out is
    /// edited whole, so that it can be.
    fn add(
        &mut self,
        path: Vec<&'a str>,
        schema: &'a Value,
        is_optional: bool,
        present: Option<&'a Value>,
    ) {
        let properties = schema.get("properties").and_then(Value::as_map);
        let is_object = type_of(schema) == Some("object") && !is_optional;
        let Some(properties) = properties.filter(|all| is_object && !all.is_empty()) else {
            let kind = kind_of(schema, present);
            return self.fields.push(Field {
                path,
                schema,
                is_optional,
                present,
                kind,
            });
        };
        let required = schema
            .get("required")
            .and_then(Value::as_list)
            .unwrap_or_default();
        let rank = |name: &str| required.iter().position(|it| it.as_str() == Some(name));
        let mut properties = Vec::from_iter(properties);
        properties.sort_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
        for (name, inner) in properties {
            let present = present.and_then(|object| object.get(name));
            self.add(
                [&path[..], &[name]].concat(),
                inner,
                rank(name).is_none(),
                present,
            );
        }
    }

    pub fn read(&self, form: &Params) -> Result<Value, Problem> {
        let (mut whole, mut faults) = (self.original.clone(), Vec::new());
        for field in &self.fields {
            match form.get(&field.name()).map(|typed| field.read(typed)) {
                None => {}
                Some(Ok(value)) => put(&mut whole, &field.path, value),
                Some(Err(fault)) => faults.push(format!("`{}`: {fault}", field.path.join("."))),
            }
        }
        match faults.is_empty() {
            true => Ok(whole.into()),
            false => Err(Problem::BadJson(faults)),
        }
    }
}

impl Field<'_> {
    /// With its kind, so that what was typed as JSON is never read as text.
    fn name(&self) -> String {
        let parts = self
            .path
            .iter()
            .map(|part| part.replace('~', "~0").replace('.', "~1"));
        format!("{}:{}", self.kind, Vec::from_iter(parts).join("."))
    }

    fn initial(&self) -> String {
        let Some(present) = self.present else {
            return String::new();
        };
        match self.kind {
            Kind::Text | Kind::Number => present.to_text(),
            Kind::Choice => present.to_string(),
            Kind::Json => {
                let text = serde_json::to_string_pretty(present).unwrap_or_default();
                Vec::from_iter(text.lines().map(visible)).join("\n")
            }
        }
    }

    /// `None` leaves the field out.
    fn read(&self, typed: &str) -> Result<Option<Value>, interlock_core::JsonError> {
        let json = || Value::parse(typed.as_bytes());
        Ok(match self.kind {
            _ if typed == self.initial() => self.present.cloned(),
            Kind::Text => Some(typed.into()).filter(|_| !(typed.is_empty() && self.is_optional)),
            _ if typed.trim().is_empty() => None,
            Kind::Number => Some(json().unwrap_or_else(|_| typed.into())),
            Kind::Choice | Kind::Json => Some(json()?),
        })
    }
}

fn type_of(schema: &Value) -> Option<&str> {
    schema.get("type")?.as_str()
}

/// A text box would drop a line end and show nothing of what is hidden, so such text is edited as JSON.
fn kind_of(schema: &Value, present: Option<&Value>) -> Kind {
    let has_hidden = present
        .and_then(Value::as_str)
        .is_some_and(|text| text.contains(is_hidden));
    match type_of(schema) {
        _ if schema.get("enum").is_some() => Kind::Choice,
        Some("boolean") => Kind::Choice,
        Some("string") if !has_hidden => Kind::Text,
        Some("number" | "integer") => Kind::Number,
        _ => Kind::Json,
    }
}

fn put(fields: &mut Map, path: &[&str], value: Option<Value>) {
    match (path, value) {
        ([], _) => {}
        ([name], None) => drop(fields.remove(*name)),
        ([name], Some(value)) => drop(fields.insert((*name).to_owned(), value)),
        ([name, rest @ ..], value) => {
            let inner = fields.get(*name).and_then(Value::as_map);
            let mut inner = inner.cloned().unwrap_or_default();
            put(&mut inner, rest, value);
            fields.insert((*name).to_owned(), inner.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use url::form_urlencoded::Serializer;

    use super::*;

    const SCHEMAS: &str = r#"{
        "amount": {"type": "number", "optional": true}, "urgent": {"type": "boolean"},
        "size": {"enum": ["1", 1]}, "note": {"type": "string"}, "lines": {"type": "array"},
        "a.b": {"type": "string", "optional": true},
        "a": {"type": "object", "required": ["zip"],
              "properties": {"zip": {"type": "string"}, "b": {"type": "string"}}}}"#;
    const INPUT: &str = r#"{"a":{"b":"","other":[1.0],"zip":"01234"},"amount":0.10,"lines":[{"n":2.50}],"note":"x\n\u202ey","size":"1","urgent":false}"#;

    /// What a browser would send with these fields changed.
    fn edited(changes: &[(&str, &str)]) -> Result<String, Problem> {
        let [schemas, input] = [SCHEMAS, INPUT].map(|text| Value::parse(text.as_bytes()).unwrap());
        let editor = Editor::new(schemas.as_map().unwrap(), &input);
        let mut form = Serializer::new(String::new());
        for field in &editor.fields {
            form.append_pair(&field.name(), &field.initial().replace('\n', "\r\n"));
        }
        let form = Params::parse(form.extend_pairs(changes).finish().as_bytes());
        editor.read(&form).map(|value| visible(&value.to_string()))
    }

    #[test]
    fn an_untouched_form_gives_the_very_same_value() {
        assert_eq!(edited(&[]).unwrap(), INPUT);
    }

    #[test]
    fn each_field_keeps_the_type_of_its_schema() {
        for (name, typed, old, new) in [
            (
                "number:amount",
                " 12345678901234567.80 ",
                "0.10",
                "12345678901234567.80",
            ),
            ("number:amount", "1,000", "0.10", r#""1,000""#),
            ("number:amount", "", r#""amount":0.10,"#, ""),
            ("text:a.zip", "97301", "01234", "97301"),
            ("text:a.zip", "", "01234", ""),
            (
                "text:a~1b",
                "true",
                r#""amount""#,
                r#""a.b":"true","amount""#,
            ),
            ("choice:size", "1", r#""size":"1""#, r#""size":1"#),
            ("choice:urgent", "true", "false", "true"),
            ("json:lines", "[1.10]", r#"[{"n":2.50}]"#, "[1.10]"),
            ("json:note", r#""xy""#, r"x\n\u202ey", "xy"),
        ] {
            assert_eq!(
                edited(&[(name, typed)]).unwrap(),
                INPUT.replace(old, new),
                "{name}"
            );
        }
    }

    #[test]
    fn broken_json_names_its_field() {
        let problem = edited(&[("json:lines", "[1,")]).unwrap_err();
        assert!(problem.faults()[0].starts_with("`lines`: it is not valid JSON"));
    }
}
