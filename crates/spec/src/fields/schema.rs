//! Checks one field's schema, keyword by keyword, and builds its validator.

use std::collections::BTreeSet;

use interlock_core::{Decimal, Map, Value};
use jsonschema::{Draft, Validator};
use serde_json::{Value as Json, json};

use super::instance::Exact;
use super::keywords::{KEYWORDS, Operand, keyword_help};
use super::typing::{TYPE_NAMES, referent};
use super::{Mark, exact, expansion, marks};
use crate::expr::{shortened, suggestion};

/// A fault in a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SchemaFinding {
    /// The field's name, then the keys and list indexes that lead to the fault in its schema.
    pub path: Vec<String>,
    /// The last key of `path` is at fault, and not its value.
    pub on_key: bool,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Debug)]
pub(super) struct Schema {
    pub validator: Validator<Exact>,
    /// What the validator was built from.
    pub document: Json,
    /// Every name under a `properties`.
    pub declared: BTreeSet<String>,
}

impl Schema {
    pub fn compile(field: &str, written: &Value) -> Result<Self, Vec<SchemaFinding>> {
        let mut walk = Walk {
            root: written,
            path: vec![field.to_owned()],
            declared: BTreeSet::new(),
            marks: Vec::new(),
            recurs: false,
            findings: Vec::new(),
        };
        let document = walk.schema(written);
        let misplaced = |path: &Vec<String>| marks::misplaced(written, path, walk.recurs);
        walk.findings
            .extend(walk.marks.iter().filter_map(misplaced));
        if let Err(excess) = expansion::measure(written) {
            walk.report(excess.to_string(), Some(excess.help().to_owned()));
        }
        if walk.findings.is_empty() {
            match exact::validator(&document) {
                Ok(validator) => {
                    return Ok(Self {
                        validator,
                        document,
                        declared: walk.declared,
                    });
                }
                Err(error) => walk.report(format!("this schema is not valid: {error}"), None),
            }
        }
        Err(walk.findings)
    }
}

struct Walk<'a> {
    root: &'a Value,
    path: Vec<String>,
    declared: BTreeSet<String>,
    /// The path of each `sensitive` and `keep`.
    marks: Vec<Vec<String>>,
    /// Whether a `$ref` leads to the root.
    recurs: bool,
    findings: Vec<SchemaFinding>,
}

impl Walk<'_> {
    fn report(&mut self, message: String, help: Option<String>) {
        self.findings.push(SchemaFinding {
            path: self.path.clone(),
            on_key: false,
            message,
            help,
        });
    }

    fn refuse_key(&mut self, message: String, help: Option<String>) {
        self.findings.push(SchemaFinding {
            path: self.path.clone(),
            on_key: true,
            message,
            help,
        });
    }

    fn under<T>(&mut self, key: impl ToString, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(key.to_string());
        let result = visit(self);
        self.path.pop();
        result
    }

    /// Gives the schema as jsonschema is to see it.
    fn schema(&mut self, schema: &Value) -> Json {
        match schema {
            Value::Map(keywords) => {
                let entries = keywords
                    .iter()
                    .filter_map(|(key, value)| self.under(key, |walk| walk.keyword(key, value)));
                Json::Object(entries.collect())
            }
            Value::Bool(flag) if self.path.len() > 1 => Json::Bool(*flag),
            other => {
                let name = other
                    .as_str()
                    .filter(|name| TYPE_NAMES.contains(name))
                    .unwrap_or("string");
                self.report(
                    format!("a schema is needed here, but this is {}", other.kind()),
                    Some(format!("write `{{ type: {name} }}`")),
                );
                Json::Null
            }
        }
    }

    fn keyword(&mut self, key: &str, value: &Value) -> Option<(String, Json)> {
        let Some((operand, _)) = KEYWORDS.iter().find(|(_, names)| names.contains(&key)) else {
            self.refuse_key(
                format!(
                    "`{}` is not a keyword that a schema can have",
                    shortened(key)
                ),
                keyword_help(key),
            );
            return None;
        };
        if matches!(key, "optional" | "default") && self.path.len() > 2 {
            let help = "inside an object, a field is optional unless `required` lists it";
            self.refuse_key(
                format!("`{key}` works only on a top-level field"),
                Some(help.to_owned()),
            );
        }
        if Mark::ALL.iter().any(|mark| mark.keyword() == key) {
            self.marks.push(self.path.clone());
        }
        self.recurs |= key == "$ref" && value.as_str() == Some("#");
        let translated = self.operand(key, *operand, value).unwrap_or_else(|wanted| {
            let help =
                (key == "required" && value.as_bool().is_some()).then(|| REQUIRED_HELP.to_owned());
            self.report(format!("`{key}` must be {wanted}"), help);
            Json::Null
        });
        exact::entry(key, value).or(Some((key.to_owned(), translated)))
    }

    /// The error says what it should have been.
    fn operand(
        &mut self,
        key: &str,
        operand: Operand,
        value: &Value,
    ) -> Result<Json, &'static str> {
        let number = value.as_number();
        let list = value.as_list().filter(|items| !items.is_empty());
        let (fits, wanted) = match operand {
            Operand::Schema => return Ok(self.schema(value)),
            Operand::Schemas => {
                let schemas = list.ok_or("a list of schemas")?.iter().enumerate();
                return Ok(schemas
                    .map(|(index, schema)| self.under(index, |walk| walk.schema(schema)))
                    .collect());
            }
            Operand::NamedSchemas => {
                return Ok(
                    self.named_schemas(key, value.as_map().ok_or("a map of names to schemas")?)
                );
            }
            Operand::Number => (number.is_some(), "a number of up to 28 digits"),
            Operand::Positive => (
                number.is_some_and(|step| step > Decimal::ZERO),
                "a number above zero",
            ),
            Operand::Count => (
                number.is_some_and(|count| count.is_integer() && count >= Decimal::ZERO),
                "a whole number, zero or more",
            ),
            Operand::Flag => (value.as_bool().is_some(), "`true` or `false`"),
            Operand::Text => (value.as_str().is_some(), "a string"),
            Operand::Names => (is_names(value), "a list of different field names"),
            Operand::NamedNames => (
                value.as_map().is_some_and(|map| map.values().all(is_names)),
                "a map of field names to lists of field names",
            ),
            Operand::Values => (list.is_some(), "a list of one or more values"),
            Operand::Anything => (true, ""),
            Operand::Types => (
                self.types(value),
                "a type's name, or a list of different ones",
            ),
            Operand::Pattern => (value.as_str().is_some_and(is_pattern), PATTERN),
            Operand::Format => (
                value.as_str().map(|name| self.format(name)).is_some(),
                "a string",
            ),
            Operand::Reference => (
                referent(self.root, value).is_some(),
                "`#` or `#/$defs/NAME`, with NAME under this field's own `$defs`",
            ),
        };
        if !fits {
            return Err(wanted);
        }
        Ok(serde_json::to_value(value.canonical()).unwrap_or_default())
    }

    fn named_schemas(&mut self, key: &str, schemas: &Map) -> Json {
        if key == "properties" {
            self.declared.extend(schemas.keys().cloned());
        }
        let entries = schemas.iter().map(|(name, schema)| {
            self.under(name, |walk| {
                if key == "patternProperties" && !is_pattern(name) {
                    walk.refuse_key(format!("this key must be {PATTERN}"), None);
                }
                (name.clone(), walk.schema(schema))
            })
        });
        Json::Object(entries.collect())
    }

    /// False if the value has the wrong form. A wrong name is reported here.
    fn types(&mut self, value: &Value) -> bool {
        let names = value.as_list().unwrap_or(std::slice::from_ref(value));
        for name in names {
            let help = match name {
                Value::Text(name) if TYPE_NAMES.contains(&&**name) => continue,
                Value::Text(name) => suggestion(name, "types", TYPE_NAMES),
                Value::Null => "put it in quotes: `\"null\"`".to_owned(),
                _ => return false,
            };
            self.report(
                format!("`{}` is not a type's name", shortened(&name.to_text())),
                Some(help),
            );
        }
        !names.is_empty() && are_different(names)
    }

    fn format(&mut self, name: &str) {
        let options = jsonschema::options();
        let known = options.known_formats(Draft::Draft202012);
        if !known.contains(&name) {
            self.report(
                format!("there is no format `{}`", shortened(name)),
                Some(suggestion(name, "formats", known)),
            );
        }
    }
}

const PATTERN: &str = "a valid regular expression, without look-around or back-references, \
    and with at most about 1,000 repeats of a class such as `\\p{L}`";
const REQUIRED_HELP: &str =
    "a top-level field is required unless it has `default` or `optional: true`";

fn is_pattern(pattern: &str) -> bool {
    exact::validator(&json!({ "pattern": pattern })).is_ok()
}

fn is_names(value: &Value) -> bool {
    value.as_list().is_some_and(|names| {
        names.iter().all(|name| name.as_str().is_some()) && are_different(names)
    })
}

fn are_different(names: &[Value]) -> bool {
    names
        .iter()
        .map(Value::as_str)
        .collect::<BTreeSet<_>>()
        .len()
        == names.len()
}
