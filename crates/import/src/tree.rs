//! JSON or YAML as a tree that keeps the order of its keys, so that a draft follows its document.

use std::fmt;
use std::sync::LazyLock;

use indexmap::IndexMap;
use interlock_core::Value;
use interlock_spec::OddSpace;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::NonFiniteFloatPolicy;

use crate::Error;

pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;
/// As deep as serde_json reads.
const MAX_DEPTH: usize = 128;
const MAX_YAML_EVENTS: usize = 10_000_000;

pub(crate) type Entries = IndexMap<String, Tree>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tree {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List(Vec<Tree>),
    Map(Box<Entries>),
}

impl Tree {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_DOCUMENT_BYTES {
            return Err(Error::TooLarge);
        }
        let text = str::from_utf8(bytes).map_err(|_| Error::NotText)?;
        let text = text.trim_start_matches('\u{feff}');
        let start = text.trim_start();
        let (format, read) = match ["{", "//", "/*"].iter().any(|it| start.starts_with(it)) {
            _ if start.is_empty() => return Err(Error::Empty),
            true => ("JSON", Self::of_json(text)),
            false => ("YAML", Self::of_yaml(text)),
        };
        read.map_err(|cause| Error::Syntax { format, cause })
    }

    fn of_json(text: &str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| {
            let line = text.lines().nth(error.line().saturating_sub(1));
            let rest = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
            match rest.is_some_and(|rest| rest.starts_with("//") || rest.starts_with("/*")) {
                true => format!(
                    "line {} has a comment, and JSON has none; delete it",
                    error.line()
                ),
                false => with_odd_space(&error, text, error.line()),
            }
        })
    }

    pub fn of_yaml(text: &str) -> Result<Self, String> {
        let options = serde_saphyr::options! {
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            allow_numeric_underscores: false,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
            with_snippet: false,
            budget: serde_saphyr::budget! {
                max_events: MAX_YAML_EVENTS,
                max_nodes: MAX_YAML_EVENTS,
                max_depth: MAX_DEPTH,
                enforce_alias_anchor_ratio: false,
            },
        };
        serde_saphyr::from_str_with_options(text, options).map_err(|error| {
            let line = error.location().and_then(|it| it.line().try_into().ok());
            with_odd_space(&error, text, line.unwrap_or_default())
        })
    }

    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Tree)>) -> Self {
        let entries = entries.into_iter().map(|(key, tree)| (key.into(), tree));
        Self::Map(Box::new(entries.collect()))
    }

    /// Null where there is no such key.
    pub fn at(&self, key: &str) -> &Tree {
        self.entries().get(key).unwrap_or(&Self::Null)
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries().contains_key(key)
    }

    pub fn entries(&self) -> &Entries {
        static NONE: LazyLock<Entries> = LazyLock::new(Entries::new);
        match self {
            Self::Map(entries) => entries,
            _ => &NONE,
        }
    }

    pub fn items(&self) -> &[Tree] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// A string, or a number where YAML has made one of what was meant as a string.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text) => Some(text),
            _ => None,
        }
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.at(key).text()
    }

    pub fn is_set(&self, key: &str) -> bool {
        *self.at(key) == Self::Bool(true)
    }

    /// For a flag that is safer taken as set: some generators quote theirs.
    pub fn says_true(&self, key: &str) -> bool {
        self.is_set(key) || self.text_at(key) == Some("true")
    }

    /// `None` for a list, a map, and a number that the engine cannot hold.
    pub fn scalar(&self) -> Option<Value> {
        match self {
            Self::Null => Some(Value::Null),
            Self::Bool(flag) => Some(Value::Bool(*flag)),
            Self::Number(digits) => Value::exact_decimal(digits).map(Value::Number),
            Self::Text(text) => Some(text.as_str().into()),
            Self::List(_) | Self::Map(_) => None,
        }
    }
}

fn with_odd_space(error: &dyn fmt::Display, text: &str, line: usize) -> String {
    match OddSpace::behind_fault(text, line) {
        Some(space) => format!(
            "{error}. The {space} on line {} counts as a letter: delete it, or type a plain space",
            space.line
        ),
        None => error.to_string(),
    }
}

impl From<&str> for Tree {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor)
    }
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_none<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Tree, E> {
        Ok(Tree::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Tree, E> {
        Ok(Tree::Number(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Tree, E> {
        Ok(Tree::Number(number.to_string()))
    }

    fn visit_i128<E>(self, number: i128) -> Result<Tree, E> {
        Ok(Tree::Number(number.to_string()))
    }

    fn visit_u128<E>(self, number: u128) -> Result<Tree, E> {
        Ok(Tree::Number(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Tree, E> {
        Ok(Tree::Number(number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Tree, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Tree::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
        let mut entries = Entries::new();
        while let Some(key) = map.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
            entries.insert(key, map.next_value()?);
        }
        Ok(Tree::Map(Box::new(entries)))
    }
}
