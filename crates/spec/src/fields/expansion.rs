//! Measures a schema with every `$ref` written out, which is the work that validating can take.

use std::collections::BTreeSet;

use interlock_core::Value;

use super::typing::referent;

pub(super) const MAX_PARTS: usize = 10_000;
const MAX_DEPTH: usize = 100;

/// Keywords whose schemas apply to a field or an item, and not to the value itself.
const INWARD: [&str; 9] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "prefixItems",
    "items",
    "contains",
    "unevaluatedItems",
];

#[derive(Debug, thiserror::Error)]
pub(super) enum Excess {
    #[error("with each `$ref` written out, this schema is larger than the limit of 10,000 parts")]
    Parts,
    #[error("with each `$ref` written out, this schema is deeper than the limit of 100 levels")]
    Depth,
    #[error("a `$ref` in this schema leads back to itself without entering a field or an item")]
    Cycle,
}

impl Excess {
    pub fn help(&self) -> &'static str {
        match self {
            Self::Parts => "use fewer `$ref`s, and let only one of them describe each value",
            Self::Depth => "nest fewer schemas in one another",
            Self::Cycle => "remove it, or put it under `properties` or `items`",
        }
    }
}

pub(super) fn measure(root: &Value) -> Result<(), Excess> {
    let mut expansion = Expansion {
        root,
        parts: 0,
        enclosing: Vec::new(),
    };
    expansion.value(&[root], 0)
}

struct Expansion<'a> {
    root: &'a Value,
    parts: usize,
    /// For each value around this one, the schemas that look inside it.
    enclosing: Vec<Vec<*const Value>>,
}

impl<'a> Expansion<'a> {
    /// Follows all the schemas of one value together. A recursive schema ends when the same ones
    /// come round again; one that multiplies at each level of its input never does.
    fn value(&mut self, schemas: &[&'a Value], depth: usize) -> Result<(), Excess> {
        let mut applied = Vec::new();
        let mut deepest = depth;
        for schema in schemas {
            deepest = deepest.max(self.apply(schema, depth, &mut Vec::new(), &mut applied)?);
        }
        applied.retain(|schema| INWARD.iter().any(|keyword| schema.get(keyword).is_some()));
        let mut addresses: Vec<_> = applied.iter().copied().map(std::ptr::from_ref).collect();
        addresses.sort();
        if applied.is_empty() || self.enclosing.contains(&addresses) {
            return Ok(());
        }
        self.enclosing.push(addresses);
        for inner in of_fields(&applied).chain(of_items(&applied)) {
            self.value(&inner, deepest + 1)?;
        }
        self.enclosing.pop();
        Ok(())
    }

    /// Collects the schema and all that it applies to the same value. Gives the greatest depth.
    fn apply(
        &mut self,
        schema: &'a Value,
        depth: usize,
        trail: &mut Vec<*const Value>,
        applied: &mut Vec<&'a Value>,
    ) -> Result<usize, Excess> {
        self.parts += 1;
        if trail.contains(&std::ptr::from_ref(schema)) {
            return Err(Excess::Cycle);
        } else if self.parts > MAX_PARTS {
            return Err(Excess::Parts);
        } else if depth >= MAX_DEPTH {
            return Err(Excess::Depth);
        }
        applied.push(schema);
        trail.push(schema);
        let named = schema
            .get("$ref")
            .and_then(|name| referent(self.root, name));
        let mut deepest = depth;
        for part in beside(schema).chain(named) {
            deepest = deepest.max(self.apply(part, depth + 1, trail, applied)?);
        }
        trail.pop();
        Ok(deepest)
    }
}

fn listed<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    let list = schema.get(keyword).and_then(Value::as_list);
    list.unwrap_or_default()
}

fn named<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    schema
        .get(keyword)
        .and_then(Value::as_map)
        .into_iter()
        .flatten()
}

fn beside(schema: &Value) -> impl Iterator<Item = &Value> {
    let single = ["not", "if", "then", "else"].map(|keyword| schema.get(keyword));
    let lists = ["allOf", "anyOf", "oneOf"].map(|keyword| listed(schema, keyword));
    let dependent = named(schema, "dependentSchemas").map(|(_, part)| part);
    let parts = single.into_iter().flatten();
    parts.chain(lists.into_iter().flatten()).chain(dependent)
}

/// The schemas that can apply to each declared field, to any other field, and to a field's name.
fn of_fields<'a>(applied: &[&'a Value]) -> impl Iterator<Item = Vec<&'a Value>> {
    let declared = applied
        .iter()
        .flat_map(|schema| named(schema, "properties"));
    let names: BTreeSet<_> = declared.map(|(name, _)| Some(name)).chain([None]).collect();
    let of_field = |name: Option<&String>| {
        let parts = applied.iter().flat_map(|schema| {
            let own = name
                .and_then(|name| schema.get("properties")?.get(name))
                .or(schema.get("additionalProperties"))
                .or(schema.get("unevaluatedProperties"));
            let patterned = named(schema, "patternProperties").map(|(_, part)| part);
            patterned.chain(own)
        });
        parts.collect()
    };
    let of_names = applied
        .iter()
        .filter_map(|schema| schema.get("propertyNames"));
    names.into_iter().map(of_field).chain([of_names.collect()])
}

/// The schemas that can apply to each leading item, and to any later one.
fn of_items<'a>(applied: &[&'a Value]) -> impl Iterator<Item = Vec<&'a Value>> {
    let leading = applied
        .iter()
        .map(|schema| listed(schema, "prefixItems").len());
    (0..=leading.max().unwrap_or(0)).map(|index| {
        let parts = applied.iter().flat_map(|schema| {
            let own = listed(schema, "prefixItems")
                .get(index)
                .or(schema.get("items"))
                .or(schema.get("unevaluatedItems"));
            own.into_iter().chain(schema.get("contains"))
        });
        parts.collect()
    })
}
