//! Lets jsonschema read our values in place, so that no number passes through a float.

use std::borrow::Cow;
use std::collections::{BTreeSet, btree_map};
use std::iter;

use interlock_core::{Map, Value};
use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use rust_decimal::prelude::ToPrimitive;

#[derive(Clone, Copy, Debug)]
pub(super) struct Exact;

/// A value, or the inside of a list or object.
#[derive(Debug)]
pub(super) struct View<'a, T: ?Sized = Value>(pub &'a T);

impl<T: ?Sized> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl Json for Exact {
    type Node<'a> = View<'a>;
    type PreparedKey = String;
    type StringBuffer = Value;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>(buffer: &mut Value, string: &str, f: impl FnOnce(View<'_>) -> T) -> T {
        *buffer = string.into();
        f(View(buffer))
    }
}

impl<'a> Node<'a, Exact> for View<'a> {
    type Object = View<'a, Map>;
    type Array = View<'a, [Value]>;
    type Number = Self;

    fn as_object(&self) -> Option<Self::Object> {
        self.0.as_map().map(View)
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.0.as_list().map(View)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.0.as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Self> {
        (self.json_type() == JsonType::Number).then(|| self.clone())
    }

    fn as_boolean(&self) -> Option<bool> {
        self.0.as_bool()
    }

    fn is_null(&self) -> bool {
        matches!(self.0, Value::Null)
    }

    fn json_type(&self) -> JsonType {
        match self.0 {
            Value::Null => JsonType::Null,
            Value::Bool(_) => JsonType::Boolean,
            Value::Number(_) | Value::WideNumber(_) => JsonType::Number,
            Value::Text(_) => JsonType::String,
            Value::List(_) => JsonType::Array,
            Value::Map(_) => JsonType::Object,
        }
    }

    /// Only errors are left to ask for this, and ours must not quote the value.
    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(serde_json::Value::Null)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(std::ptr::from_ref(self.0).addr()))
    }
}

/// Of these only `is_integer` decides anything: the keywords that compare numbers are in `exact`.
impl JsonNumber for View<'_> {
    fn is_integer(&self) -> bool {
        match self.0 {
            Value::WideNumber(digits) => !digits.contains(['.', 'e', 'E']),
            other => other.as_number().is_some_and(|number| number.is_integer()),
        }
    }

    fn as_u64(&self) -> Option<u64> {
        self.0
            .as_number()
            .filter(|number| number.is_integer())?
            .to_u64()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0
            .as_number()
            .filter(|number| number.is_integer())?
            .to_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        self.as_str().parse().ok()
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.to_string().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.as_str().parse().unwrap_or_else(|_| 0.into()))
    }
}

type Entry<'a> = (&'a String, &'a Value);

impl<'a> Object<'a, Exact> for View<'a, Map> {
    type Node = View<'a>;
    type MemberName = &'a str;
    type MembersIter =
        iter::Map<btree_map::Iter<'a, String, Value>, fn(Entry<'a>) -> (&'a str, View<'a>)>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &String) -> Option<View<'a>> {
        self.0.get(key).map(View)
    }

    fn members(&self) -> Self::MembersIter {
        self.0.iter().map(|(name, value)| (name, View(value)))
    }
}

impl<'a> Array<'a, Exact> for View<'a, [Value]> {
    type Node = View<'a>;
    type ElementsIter = iter::Map<std::slice::Iter<'a, Value>, fn(&'a Value) -> View<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(View)
    }

    fn is_unique(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.0
            .iter()
            .all(|item| seen.insert(item.canonical().to_string()))
    }
}
