//! The places in a workflow's input that a column can fill.

use std::collections::BTreeMap;

use interlock_core::Value;
use unicode_normalization::UnicodeNormalization;

use crate::cells::Kind;

/// A `$ref` can lead back to itself. What lies deeper goes in a cell as JSON.
const MAX_DEPTH: usize = 6;
const MAX_SLOTS: usize = 5_000;

#[derive(Clone, Debug)]
pub struct Slot {
    pub path: Vec<String>,
    pub kind: Kind,
    /// It and all that is around it.
    pub is_required: bool,
    pub takes_null: bool,
    /// Its fields have slots of their own.
    pub has_fields: bool,
    /// It takes numbers, but none with decimals.
    pub is_whole: bool,
    /// The text that it has where a row gives none.
    pub default: Option<String>,
    /// The texts that its `enum` allows.
    choices: Vec<String>,
}

impl Slot {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.path.starts_with(&other.path) || other.path.starts_with(&self.path)
    }

    /// `usd` is `USD`, where that is the only choice that it can mean.
    pub fn as_chosen(&self, value: Value) -> Value {
        let fold = |text: &str| String::from_iter(text.nfkc().flat_map(char::to_lowercase));
        let meant = value
            .as_str()
            .filter(|_| !self.choices.is_empty())
            .map(fold);
        let is_meant = |choice: &&String| meant.as_ref().is_some_and(|it| *it == fold(choice));
        match Vec::from_iter(self.choices.iter().filter(is_meant))[..] {
            [only] => only.as_str().into(),
            _ => value,
        }
    }

    /// A field of an object whose schema lists none.
    pub fn free_field(&self, name: &str) -> Option<Self> {
        let rest = name.strip_prefix(&self.name())?.strip_prefix('.')?;
        let is_free = self.kind == Kind::Object && !self.has_fields && !rest.is_empty();
        is_free.then(|| Self {
            path: self.path.iter().cloned().chain([rest.to_owned()]).collect(),
            kind: Kind::Text,
            is_required: false,
            takes_null: false,
            has_fields: false,
            is_whole: false,
            default: None,
            choices: Vec::new(),
        })
    }
}

pub fn of(fields: &BTreeMap<String, Value>) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (name, schema) in fields {
        let is_required =
            schema.get("default").is_none() && schema.get("optional") != Some(&true.into());
        add(&mut slots, schema, schema, vec![name.clone()], is_required);
    }
    slots
}

fn add(slots: &mut Vec<Slot>, root: &Value, schema: &Value, path: Vec<String>, is_required: bool) {
    let mut forms = Vec::new();
    add_forms(&mut forms, root, schema, MAX_DEPTH);
    let types = Vec::from_iter(forms.iter().flat_map(|form| types_of(form)));
    let has = |name| types.contains(&name);
    let is_date = |form: &&Value| form.get("format") == Some(&"date".into());
    let kind = match () {
        () if has("string") && forms.iter().any(is_date) => Kind::Date,
        () if has("string") => Kind::Text,
        () if has("object") => Kind::Object,
        () if has("array") => Kind::List,
        () if has("number") || has("integer") => Kind::Number,
        () if has("boolean") => Kind::Flag,
        () => Kind::Text,
    };
    let fields = forms
        .iter()
        .filter_map(|form| form.get("properties")?.as_map());
    let fields = BTreeMap::from_iter(
        fields
            .flatten()
            .filter(|_| path.len() < MAX_DEPTH && slots.len() < MAX_SLOTS),
    );
    let choices = forms
        .iter()
        .filter_map(|form| form.get("enum")?.as_list())
        .flatten();
    let takes_null = has("null");
    slots.push(Slot {
        path: path.clone(),
        kind,
        is_required,
        takes_null,
        has_fields: !fields.is_empty(),
        is_whole: has("integer") && !has("number"),
        default: (schema.get("default").and_then(Value::as_str)).map(String::from),
        choices: choices
            .filter_map(Value::as_str)
            .map(String::from)
            .collect(),
    });
    let required = schema
        .get("required")
        .and_then(Value::as_list)
        .unwrap_or_default();
    for (name, inner) in fields {
        let is_required = is_required && !takes_null && required.contains(&name.as_str().into());
        let path = path.iter().chain([name]).cloned().collect();
        add(slots, root, inner, path, is_required);
    }
}

/// The schema, and those that it refers to or is made of.
fn add_forms<'a>(forms: &mut Vec<&'a Value>, root: &'a Value, schema: &'a Value, depth: usize) {
    forms.push(schema);
    let referent = schema
        .get("$ref")
        .and_then(Value::as_str)
        .and_then(|name| match name {
            "#" => Some(root),
            _ => root.get("$defs")?.get(name.strip_prefix("#/$defs/")?),
        });
    let parts = ["allOf", "anyOf", "oneOf"].into_iter();
    let parts = parts
        .filter_map(|keyword| schema.get(keyword)?.as_list())
        .flatten();
    for part in parts.chain(referent).filter(|_| depth > 0) {
        add_forms(forms, root, part, depth - 1);
    }
}

fn types_of(schema: &Value) -> Vec<&str> {
    let each = |keyword| {
        let value = schema.get(keyword).into_iter();
        value.flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)))
    };
    let allowed = each("enum")
        .chain(schema.get("const"))
        .map(|value| match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) | Value::WideNumber(_) => "number",
            Value::Text(_) => "string",
            Value::List(_) => "array",
            Value::Map(_) => "object",
        });
    let implied = schema.get("properties").map(|_| "object");
    (each("type")
        .filter_map(Value::as_str)
        .chain(allowed)
        .chain(implied))
    .collect()
}
