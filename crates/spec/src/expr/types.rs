//! What is known of a value before a run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use interlock_core::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// Not known until the run. It draws no finding, so it also stands in after one.
    Any,
    Null,
    Bool,
    Number,
    Integer,
    String,
    /// One of these values.
    Enum(Arc<[Value]>),
    Timestamp,
    Duration,
    List(Arc<Type>),
    /// Any keys, with values of this type.
    Map(Arc<Type>),
    /// Expressions may name only these fields.
    Object(Arc<BTreeMap<String, Member>>),
    /// One of these. Make it with `Type::union`.
    Union(Arc<[Type]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    pub ty: Type,
    pub optional: bool,
}

impl Type {
    pub(crate) fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    pub(crate) fn map(value: Type) -> Self {
        Self::Map(Arc::new(value))
    }

    /// An object whose fields are all present.
    pub(crate) fn object<K: Into<String>>(fields: impl IntoIterator<Item = (K, Type)>) -> Self {
        let optional = false;
        let members = fields
            .into_iter()
            .map(|(name, ty)| (name.into(), Member { ty, optional }));
        Self::Object(Arc::new(members.collect()))
    }

    pub(crate) fn union(_options: impl IntoIterator<Item = Type>) -> Self {
        todo!()
    }

    /// What `item` is under `for_each`. `None` if this cannot be a list.
    pub(crate) fn item(&self) -> Option<Type> {
        todo!()
    }

    /// False only if no value of this type suits `wanted`. A timestamp or duration suits a string.
    pub(crate) fn fits(&self, _wanted: &Type) -> bool {
        todo!()
    }
}

/// As a message names it: "a list of strings".
impl fmt::Display for Type {
    fn fmt(&self, _f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
