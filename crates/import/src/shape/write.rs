//! From a shape to a field's schema in the catalogue.

use std::collections::BTreeSet;

use interlock_core::Value;
use interlock_spec::Fields;

use super::{BOUNDS, Direction, KINDS, Kind, Shape};
use crate::names;
use crate::tree::{Entries, Tree};
use crate::yaml::prose;

const MAX_VALUE_BYTES: usize = 1000;
const MAX_VALUES_TOLD: usize = 12;

impl Shape<'_> {
    /// A `default` is not carried over: the engine would send it, and so overwrite what a caller
    /// meant to leave alone.
    pub fn field(&self, direction: Direction, is_required: bool) -> Tree {
        let mut schema = self.schema(direction);
        if !is_required {
            schema.insert("optional".into(), Tree::Bool(true));
        }
        let description = match direction {
            Direction::Sent => self.description.and_then(prose),
            Direction::Received => self.values_in_words(),
        };
        schema.extend(description.map(|text| ("description".into(), Tree::Text(text))));
        Tree::map(schema)
    }

    /// The fields that travel in its direction, each with whether it is required.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Self, bool)> {
        let present = self.fields.iter().filter(|(_, field)| !field.is_absent);
        present.map(|(name, field)| (*name, field, self.required.contains(name)))
    }

    /// The keywords, at any level, that `field` has to leave out. A `format` is often a mere hint.
    pub fn unchecked_bounds(&self) -> BTreeSet<&'static str> {
        let is_lost = |(keyword, kind): &(&str, Kind)| {
            let bound = self.bounds.get(keyword).filter(|_| self.may_be(*kind));
            *keyword != "format" && bound.is_some_and(|it| usable(keyword, it).is_none())
        };
        let own = BOUNDS
            .into_iter()
            .filter(is_lost)
            .map(|(keyword, _)| keyword);
        let values = (self.values.is_some() && self.allowed().is_none()).then_some("enum");
        let inner = self
            .members()
            .map(|(_, field, _)| field)
            .chain(self.items.as_deref());
        own.chain(values)
            .chain(inner.flat_map(Self::unchecked_bounds))
            .collect()
    }

    /// A reply is held only to its types. One that broke a bound, or had a new status, would leave
    /// a write in doubt that had landed.
    fn schema(&self, direction: Direction) -> Entries {
        let mut schema = Entries::new();
        let mut put = |keyword: &str, operand| schema.insert(keyword.to_owned(), operand);
        let is_named = |kind: &Kind| {
            self.kinds.contains(kind)
                && !(*kind == Kind::Integer && self.kinds.contains(&Kind::Number))
        };
        let kinds = KINDS.iter().filter(|(_, kind)| is_named(kind));
        match &Vec::from_iter(kinds.map(|(name, _)| Tree::from(*name)))[..] {
            [] => None,
            [one] => put("type", one.clone()),
            several => put("type", Tree::List(several.into())),
        };
        if direction == Direction::Sent {
            self.allowed().map(|values| put("enum", Tree::List(values)));
            for (keyword, kind) in BOUNDS {
                let bound = self.bounds.get(keyword).filter(|_| self.may_be(kind));
                (bound.and_then(|it| usable(keyword, it))).map(|bound| put(keyword, bound));
            }
        }
        if self.bounds.get("format").and_then(|it| it.text()) == Some("password") {
            put("sensitive", Tree::Bool(true));
        }
        let members = Vec::from_iter(self.members().filter(|(name, ..)| names::is_field(name)));
        if self.may_be(Kind::Object) && !members.is_empty() {
            let required = members.iter().filter(|(.., is_required)| *is_required);
            let required = Vec::from_iter(required.map(|(name, ..)| Tree::from(*name)));
            (!required.is_empty()).then(|| put("required", Tree::List(required)));
            let fields = members
                .iter()
                .map(|(name, field, _)| (*name, Tree::map(field.schema(direction))));
            put("properties", Tree::map(fields));
        }
        let items = self.items.as_ref().filter(|_| self.may_be(Kind::Array));
        let items = items
            .map(|items| items.schema(direction))
            .filter(|it| !it.is_empty());
        items.map(|items| put("items", Tree::map(items)));
        schema
    }

    fn allowed(&self) -> Option<Vec<Tree>> {
        let mut allowed = Vec::new();
        let null = self.kinds.contains(&Kind::Null).then_some(&Tree::Null);
        let values = self.values.as_ref().filter(|values| !values.is_empty())?;
        for value in values.iter().copied().chain(null) {
            let kind = match value.scalar()? {
                Value::Null if !self.may_be(Kind::Null) => continue,
                Value::Null => Kind::Null,
                Value::Bool(_) => Kind::Boolean,
                Value::Text(text) if text.len() > MAX_VALUE_BYTES => return None,
                Value::Text(_) => Kind::String,
                _ => Kind::Number,
            };
            // As with `type: string` and an unquoted `1.0`: no value could meet both.
            if !self.may_be(kind) {
                return None;
            } else if !allowed.contains(value) {
                allowed.push(value.clone());
            }
        }
        Some(allowed).filter(|allowed| !allowed.is_empty())
    }

    fn values_in_words(&self) -> Option<String> {
        let values = self.allowed()?;
        let words = Vec::from_iter(values.iter().filter_map(Tree::text));
        let is_worth_telling = (2..=MAX_VALUES_TOLD).contains(&words.len());
        prose(&format!("One of {}", words.join(", "))).filter(|_| is_worth_telling)
    }
}

/// `None` for a format of the API's own, or a pattern that looks ahead. A number may be quoted.
fn usable(keyword: &str, operand: &Tree) -> Option<Tree> {
    let text = operand.text().filter(|it| it.len() <= MAX_VALUE_BYTES)?;
    let operand = match keyword {
        "format" | "pattern" => Tree::from(text),
        _ => Tree::Number(Value::exact_decimal(text.trim())?.to_string()),
    };
    Fields::is_schema(&Value::map([(keyword, operand.scalar()?)])).then_some(operand)
}
