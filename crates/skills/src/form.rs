//! The arguments of a tool or workflow, as something for a model or a customer to fill in.

use interlock_core::{Map, Value};
use interlock_spec::{Arguments, Fields};

const MAX_PORTABLE_BOUND: u32 = 500;

#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub(crate) fields: &'a Fields,
    /// What code fills in.
    pub(crate) fixed: Option<&'a Arguments>,
}

/// One thing to ask for: a field, or a part of one that is an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub path: Vec<String>,
    pub schema: Value,
    pub is_required: bool,
}

impl Form<'_> {
    pub fn schema(&self) -> Value {
        let required = self.open().filter(|(name, _)| !self.fields.may_omit(name));
        let properties = self.open().map(|(name, schema)| (name, portable(&schema)));
        Value::map([
            ("type", "object".into()),
            ("properties", Value::map(properties)),
            (
                "required",
                Value::list(required.map(|(name, _)| name.into())),
            ),
            ("additionalProperties", false.into()),
        ])
    }

    /// In the order to ask for them: what is required first, and of that the plain fields.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (name, schema) in self.open() {
            let is_required = !self.fields.may_omit(&name);
            add_slots(&mut slots, vec![name], schema, is_required);
        }
        slots.sort_by_key(|slot| (!slot.is_required, slot.path.len() > 1));
        slots
    }

    /// What is wrong with this slot's value, whatever the others lack.
    pub fn fault(&self, slot: &Slot, args: &Value) -> Option<String> {
        let name = slot.path.join(".");
        let is_within = |field: &str| {
            let rest = field.strip_prefix(&name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let faults = self.fields.accept(args).err()?;
        let fault = faults.into_iter().find(|fault| is_within(&fault.field))?;
        Some(fault.problem)
    }

    /// Models say "none" with a null or with empty text.
    pub(crate) fn without_blanks(&self, args: &Value) -> Value {
        self.slots().iter().fold(args.clone(), |args, slot| {
            let is_blank = match slot.get(&args) {
                Some(Value::Text(text)) => text.trim().is_empty(),
                Some(Value::Null) => self.fault(slot, &args).is_some(),
                _ => false,
            };
            match is_blank {
                true => replaced(&args, &slot.path, None),
                false => args,
            }
        })
    }

    pub(crate) fn missing(&self, args: &Value) -> Vec<Slot> {
        // An object that was given as text is wrong, and its parts are not missing.
        let is_absent = |slot: &Slot| {
            let whole = args.get(&slot.path[0]).filter(|it| **it != Value::Null);
            slot.get(args).is_none() && whole.is_none_or(|whole| whole.as_map().is_some())
        };
        let slots = self.slots().into_iter();
        slots
            .filter(|slot| slot.is_required && is_absent(slot))
            .collect()
    }

    fn open(&self) -> impl Iterator<Item = (String, Value)> {
        let is_fixed = |name: &String| self.fixed.is_some_and(|fixed| fixed.contains_key(name));
        self.fields
            .schemas()
            .filter(move |(name, _)| !is_fixed(name))
    }
}

impl Slot {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn get<'a>(&self, args: &'a Value) -> Option<&'a Value> {
        self.path.iter().try_fold(args, |value, key| value.get(key))
    }

    pub fn filled(&self, args: &Value, value: Value) -> Value {
        replaced(args, &self.path, Some(value))
    }
}

fn replaced(object: &Value, path: &[String], value: Option<Value>) -> Value {
    let mut entries = object.as_map().cloned().unwrap_or_default();
    let Some((key, rest)) = path.split_first() else {
        return entries.into();
    };
    let old = entries.remove(key).unwrap_or_default();
    let new = match rest {
        [] => value,
        _ => Some(replaced(&old, rest, value)),
    };
    entries.extend(new.map(|new| (key.clone(), new)));
    entries.into()
}

fn add_slots(slots: &mut Vec<Slot>, path: Vec<String>, schema: Value, is_required: bool) {
    let required = schema.get("required").and_then(Value::as_list);
    let required = Vec::from_iter(required.into_iter().flatten().filter_map(Value::as_str));
    let parts = schema.get("properties").and_then(Value::as_map);
    let Some(parts) = parts.filter(|_| is_required && !required.is_empty()) else {
        return slots.push(Slot {
            path,
            schema,
            is_required,
        });
    };
    let optional = parts.keys().map(String::as_str);
    let optional = optional.filter(|name| !required.contains(name));
    for name in required.iter().copied().chain(optional) {
        let path = [path.as_slice(), &[name.to_owned()]].concat();
        let part = parts.get(name).cloned().unwrap_or_default();
        add_slots(slots, path, part, required.contains(&name));
    }
}

/// Without what providers refuse: our own `optional`, patterns with Unicode classes, and bounds that
/// llama.cpp cannot unroll into a grammar. Our own check of the arguments still has them all.
fn portable(schema: &Value) -> Value {
    let is_portable = |(key, value): &(&String, &Value)| match (key.as_str(), value) {
        ("optional", Value::Bool(_)) => false,
        ("pattern", Value::Text(text)) => !text.to_lowercase().contains("\\p"),
        ("maxLength" | "maxItems", Value::Number(most)) => *most <= MAX_PORTABLE_BOUND.into(),
        _ => true,
    };
    match schema {
        Value::List(items) => Value::list(items.iter().map(portable)),
        Value::Map(entries) => {
            let kept = entries.iter().filter(is_portable);
            Map::from_iter(kept.map(|(key, value)| (key.clone(), portable(value)))).into()
        }
        other => other.clone(),
    }
}
