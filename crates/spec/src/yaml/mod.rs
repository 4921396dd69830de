//! YAML as a tree that remembers where each part stands.

mod odd_space;
mod parse;

use std::ops::Range;
use std::rc::Rc;

use interlock_core::Value;

pub use odd_space::OddSpace;
pub(crate) use parse::{parse, parse_text};

/// Bytes of a file, after `normalised`.
pub(crate) type Span = Range<usize>;

/// Without a byte-order mark, and with `\n` for every kind of line ending.
pub(crate) fn normalised(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// The key that holds it, or else its own beginning.
    pub key: Span,
    pub span: Span,
    pub body: Body,
}

pub(crate) type Entry = (Rc<str>, Node);

#[derive(Clone, Debug, Default)]
pub(crate) enum Body {
    /// It has drawn an error already, so whoever meets it says nothing more.
    #[default]
    Broken,
    Scalar {
        text: Rc<str>,
        plain: bool,
    },
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

impl Node {
    /// Another body in the same place.
    pub fn with(&self, body: Body) -> Node {
        let (key, span) = (self.key.clone(), self.span.clone());
        Node { key, span, body }
    }

    /// The same, this much further on.
    pub fn shifted(&self, by: usize) -> Node {
        let entry = |(key, node): &Entry| (key.clone(), node.shifted(by));
        Node {
            key: self.key.start + by..self.key.end + by,
            span: self.span.start + by..self.span.end + by,
            body: match &self.body {
                Body::List(items) => Body::List(items.iter().map(|it| it.shifted(by)).collect()),
                Body::Map(entries) => Body::Map(entries.iter().map(entry).collect()),
                Body::Broken | Body::Scalar { .. } => self.body.clone(),
            },
        }
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.body, Body::Broken)
    }

    /// A scalar without quotes.
    pub fn is_plain(&self) -> bool {
        matches!(self.body, Body::Scalar { plain: true, .. })
    }

    /// Nothing is written here.
    pub fn is_blank(&self) -> bool {
        self.is_plain() && self.text() == Some("")
    }

    /// A scalar as it was typed, whatever type YAML would give it.
    pub fn text(&self) -> Option<&str> {
        match &self.body {
            Body::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.body {
            Body::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.body {
            Body::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().iter().map(|(key, _)| &**key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let found = self.entries().iter().find(|(name, _)| &**name == key);
        found.map(|(_, node)| node)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn entries_of(&self, key: &str) -> &[Entry] {
        self.get(key).map_or(&[], Node::entries)
    }

    /// Follows keys and list indexes as far as they lead: the best place to point at.
    pub fn nearest(&self, path: &[impl AsRef<str>]) -> &Node {
        let Some((first, rest)) = path.split_first() else {
            return self;
        };
        let item = || self.items().get(first.as_ref().parse::<usize>().ok()?);
        let next = self.get(first.as_ref()).or_else(item);
        next.map_or(self, |node| node.nearest(rest))
    }

    /// What to underline: a scalar itself, or the key of anything larger.
    pub fn place(&self) -> Span {
        match self.body {
            Body::Scalar { .. } if !self.span.is_empty() => self.span.clone(),
            _ => self.key.clone(),
        }
    }

    pub fn value(&self) -> Value {
        match &self.body {
            Body::Broken => Value::Null,
            Body::Scalar { text, plain: true } => plain_value(text),
            Body::Scalar { text, .. } => Value::from(&**text),
            Body::List(items) => Value::list(items.iter().map(Node::value)),
            Body::Map(entries) => Value::map(entries.iter().map(|(k, node)| (&**k, node.value()))),
        }
    }
}

/// Only JSON's spellings are numbers and booleans, so a postcode or `NO` stays what was typed.
fn plain_value(text: &str) -> Value {
    match text {
        "" | "~" | "null" => Value::Null,
        "true" | "false" => Value::Bool(text == "true"),
        _ if text.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => {
            Value::parse(text.as_bytes()).unwrap_or_else(|_| text.into())
        }
        _ => text.into(),
    }
}
