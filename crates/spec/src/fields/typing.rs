//! What expressions may assume of a value that passed a schema.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use interlock_core::Value;

use super::expansion::MAX_PARTS;
use crate::expr::{Member, Type};

pub(super) const TYPE_NAMES: [&str; 7] = [
    "string", "number", "integer", "boolean", "object", "array", "null",
];

/// A `$ref` can lead back to itself, so only this many are followed in a row.
const MAX_REFERENCES: usize = 3;

/// The schema that a `$ref` names.
pub(super) fn referent<'a>(root: &'a Value, reference: &Value) -> Option<&'a Value> {
    match reference.as_str()? {
        "#" => Some(root),
        path => {
            // The validator reads these as a path or an escape, and would find another schema.
            let name = path
                .strip_prefix("#/$defs/")
                .filter(|name| !name.contains(['/', '~', '%']));
            root.get("$defs")?.get(name?)
        }
    }
}

pub(super) fn type_of(schema: &Value) -> Type {
    Typing {
        root: schema,
        references: 0,
        parts: &Cell::new(0),
    }
    .of(schema)
}

#[derive(Clone, Copy)]
struct Typing<'a> {
    root: &'a Value,
    references: usize,
    /// How many schemas were typed. Past the limit, no further `$ref` is followed.
    parts: &'a Cell<usize>,
}

impl Typing<'_> {
    fn of(self, schema: &Value) -> Type {
        self.parts.set(self.parts.get() + 1);
        let list = |keyword| schema.get(keyword).and_then(Value::as_list);
        if let Some(values) = schema
            .get("const")
            .map(std::slice::from_ref)
            .or(list("enum"))
        {
            return Type::Enum(values.into());
        }
        if let Some(referent) = schema
            .get("$ref")
            .and_then(|name| referent(self.root, name))
            && self.parts.get() < MAX_PARTS
            && self.references < MAX_REFERENCES
            && schema.get("properties").is_none()
        {
            return Self {
                references: self.references + 1,
                ..self
            }
            .of(referent);
        }
        let alternatives = list("anyOf").or(list("oneOf")).unwrap_or_default();
        let either = Type::union(alternatives.iter().map(|option| self.of(option)));
        match schema.get("type") {
            Some(Value::List(names)) => {
                Type::union(names.iter().map(|name| self.named(name, schema)))
            }
            Some(name) => self.named(name, schema),
            None if schema.get("properties").is_some() => self.object(schema),
            None => either,
        }
    }

    fn under(self, schema: &Value, keyword: &str) -> Type {
        schema
            .get(keyword)
            .map_or(Type::Any, |inner| self.of(inner))
    }

    fn named(self, name: &Value, schema: &Value) -> Type {
        match name.as_str().unwrap_or_default() {
            "string" => Type::String,
            "number" => Type::Number,
            "integer" => Type::Integer,
            "boolean" => Type::Bool,
            "null" => Type::Null,
            "array" if schema.get("prefixItems").is_some() => Type::list(Type::Any),
            "array" => Type::list(self.under(schema, "items")),
            "object" => self.object(schema),
            _ => Type::Any,
        }
    }

    fn object(self, schema: &Value) -> Type {
        let Some(properties) = schema.get("properties").and_then(Value::as_map) else {
            let patterned = schema.get("patternProperties").is_some();
            return Type::map(if patterned {
                Type::Any
            } else {
                self.under(schema, "additionalProperties")
            });
        };
        let mut members = BTreeMap::new();
        // Fields that only some of the schema's forms declare may be named too.
        let forms = ["allOf", "anyOf", "oneOf"]
            .into_iter()
            .filter_map(|keyword| schema.get(keyword)?.as_list());
        for form in forms.flatten() {
            let names = form
                .get("properties")
                .and_then(Value::as_map)
                .into_iter()
                .flat_map(BTreeMap::keys);
            members.extend(names.map(|name| {
                (
                    name.clone(),
                    Member {
                        ty: Type::Any,
                        optional: true,
                    },
                )
            }));
        }
        for (name, property) in properties {
            members.insert(
                name.clone(),
                Member {
                    ty: self.of(property),
                    optional: true,
                },
            );
        }
        let required = schema
            .get("required")
            .and_then(Value::as_list)
            .unwrap_or_default();
        for name in required.iter().filter_map(Value::as_str) {
            members
                .entry(name.to_owned())
                .or_insert(Member {
                    ty: Type::Any,
                    optional: true,
                })
                .optional = false;
        }
        Type::Object(Arc::new(members))
    }
}
