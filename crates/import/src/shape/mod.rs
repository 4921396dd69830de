//! What a schema allows, with `$ref`, `allOf` and `oneOf` worked out. Where a shape cannot say all
//! that its schema does, it allows more, and leaves the rest to the backend.

mod combine;
mod read;
mod write;

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::tree::Tree;

pub(crate) use read::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    String,
    Number,
    Integer,
    Boolean,
    Object,
    Array,
    Null,
}

const KINDS: [(&str, Kind); 7] = [
    ("string", Kind::String),
    ("number", Kind::Number),
    ("integer", Kind::Integer),
    ("boolean", Kind::Boolean),
    ("object", Kind::Object),
    ("array", Kind::Array),
    ("null", Kind::Null),
];

/// The keywords that are carried over as they are, and the kind of value that each is about.
const BOUNDS: [(&str, Kind); 11] = [
    ("format", Kind::String),
    ("pattern", Kind::String),
    ("minLength", Kind::String),
    ("maxLength", Kind::String),
    ("minimum", Kind::Number),
    ("maximum", Kind::Number),
    ("exclusiveMinimum", Kind::Number),
    ("exclusiveMaximum", Kind::Number),
    ("multipleOf", Kind::Number),
    ("minItems", Kind::Array),
    ("maxItems", Kind::Array),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Sent,
    Received,
}

/// The default allows anything.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape<'a> {
    /// Empty for any kind.
    pub kinds: BTreeSet<Kind>,
    pub values: Option<Vec<&'a Tree>>,
    bounds: IndexMap<&'static str, &'a Tree>,
    pub fields: IndexMap<&'a str, Shape<'a>>,
    pub required: BTreeSet<&'a str>,
    pub items: Option<Box<Shape<'a>>>,
    pub description: Option<&'a str>,
    /// It is `readOnly` in what is sent, or `writeOnly` in what is received.
    pub is_absent: bool,
    /// An object that has no fields but those named.
    pub is_closed: bool,
    /// Its fields and items were not looked at, so they may be anything.
    is_cut: bool,
}

impl Shape<'_> {
    pub fn of(kind: Kind) -> Self {
        Self {
            kinds: [kind].into(),
            ..Self::default()
        }
    }

    /// Null aside, it is always of this kind.
    pub fn is(&self, kind: Kind) -> bool {
        self.kinds
            .iter()
            .filter(|it| **it != Kind::Null)
            .eq([&kind])
    }

    pub fn may_be(&self, kind: Kind) -> bool {
        self.kinds.is_empty()
            || self.kinds.contains(&kind)
            || kind == Kind::Number && self.kinds.contains(&Kind::Integer)
    }

    pub fn is_binary(&self) -> bool {
        self.bounds.get("format").and_then(|it| it.text()) == Some("binary")
    }

    /// The part of it that a URL can hold as one value, if there is any.
    pub fn scalar(&self) -> Option<Self> {
        let mut scalar = self.clone();
        (scalar.kinds).retain(|kind| !matches!(kind, Kind::Object | Kind::Array | Kind::Null));
        if self.kinds.is_empty() {
            scalar.kinds = [Kind::String, Kind::Number, Kind::Boolean].into();
        }
        (scalar.fields, scalar.items) = (IndexMap::new(), None);
        (!scalar.kinds.is_empty()).then_some(scalar)
    }

    /// The part of it that a URL can hold as a list of values, if there is any.
    pub fn list_of_scalars(&self) -> Option<Self> {
        let items = self
            .items
            .as_deref()
            .cloned()
            .unwrap_or_default()
            .scalar()?;
        self.kinds.contains(&Kind::Array).then(|| Self {
            kinds: [Kind::Array].into(),
            items: Some(Box::new(items)),
            ..self.clone()
        })
    }

    fn size(&self) -> usize {
        let inner = self.fields.values().chain(self.items.as_deref());
        1 + inner.map(Self::size).sum::<usize>()
    }
}
