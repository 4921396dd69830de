//! What is known of a value before a run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use interlock_core::Value;

use super::listed;

/// A type with more parts or levels than these is not tracked: sharing can double one at each step.
const MAX_PARTS: usize = 4096;
const MAX_LEVELS: usize = 96;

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

    /// `Any` if there are no options.
    pub(crate) fn union(options: impl IntoIterator<Item = Type>) -> Self {
        let mut kept: Vec<Type> = Vec::new();
        for ty in options {
            for option in ty.options() {
                if *option == Self::Any {
                    return Self::Any;
                }
                if !kept.iter_mut().any(|known| known.absorb(option)) {
                    kept.push(option.clone());
                }
            }
        }
        match kept.as_slice() {
            [] => Self::Any,
            [only] => only.clone(),
            _ => Self::Union(kept.into()),
        }
    }

    /// Grows to take in `other`, if the two are of one kind.
    fn absorb(&mut self, other: &Type) -> bool {
        *self = match (&*self, other) {
            (Self::Enum(ours), Self::Enum(theirs)) => {
                let new = theirs.iter().filter(|value| !ours.contains(value));
                Self::Enum(ours.iter().chain(new).cloned().collect())
            }
            (Self::Integer, Self::Number) | (Self::Number, Self::Integer) => Self::Number,
            (Self::String, some @ Self::Enum(_)) | (some @ Self::Enum(_), Self::String)
                if some.kinds() == [Self::String] =>
            {
                Self::String
            }
            (ours, theirs) => return ours == theirs,
        };
        true
    }

    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Bool,
            Value::Number(number) if number.scale() == 0 => Self::Integer,
            Value::Number(_) | Value::WideNumber(_) => Self::Number,
            Value::Text(_) => Self::String,
            Value::List(items) => Self::list(Self::union(items.iter().map(Self::of))),
            Value::Map(entries) => {
                Self::object(entries.iter().map(|(key, value)| (key, Self::of(value))))
            }
        }
    }

    /// A union's members; of any other type, itself.
    pub(crate) fn options(&self) -> &[Type] {
        match self {
            Self::Union(options) => options,
            other => std::slice::from_ref(other),
        }
    }

    /// As `options`, with each enum replaced by the types of its values.
    pub(super) fn kinds(&self) -> Vec<Type> {
        let mut kinds = Vec::new();
        for option in self.options() {
            match option {
                Self::Enum(values) => {
                    kinds.extend_from_slice(Self::union(values.iter().map(Self::of)).options())
                }
                other => kinds.push(other.clone()),
            }
        }
        kinds
    }

    /// The union of what `part` finds in each kind that this can be.
    fn part(&self, part: impl Fn(&Type) -> Option<Type>) -> Option<Type> {
        if *self == Self::Any {
            return Some(Self::Any);
        }
        let found: Vec<_> = self.kinds().iter().filter_map(part).collect();
        (!found.is_empty()).then(|| Self::union(found))
    }

    /// What `item` is under `for_each`. `None` if this cannot be a list.
    pub(crate) fn item(&self) -> Option<Type> {
        self.part(|kind| match kind {
            Self::List(item) => Some(Type::clone(item)),
            _ => None,
        })
    }

    pub(crate) fn field(&self, name: &str) -> Option<Type> {
        self.part(|kind| match kind {
            Self::Map(value) => Some(Type::clone(value)),
            Self::Object(members) => members.get(name).map(|member| member.ty.clone()),
            _ => None,
        })
    }

    /// What a computed key gives. `None` if this cannot be an object.
    pub(super) fn any_field(&self) -> Option<Type> {
        self.part(|kind| match kind {
            Self::Map(_) | Self::Object(_) => Some(Self::union(kind.inner().into_iter().cloned())),
            _ => None,
        })
    }

    /// The declared fields of each object that this can be.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&String, &Member)> {
        let objects = self.options().iter().filter_map(|option| match option {
            Self::Object(members) => Some(members.iter()),
            _ => None,
        });
        objects.flatten()
    }

    fn inner(&self) -> Vec<&Type> {
        match self {
            Self::List(inner) | Self::Map(inner) => vec![inner],
            Self::Object(members) => members.values().map(|member| &member.ty).collect(),
            Self::Union(options) => options.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is a number, and then certainly a whole one.
    pub(super) fn is_integer(&self) -> bool {
        let kinds = self.kinds();
        kinds.contains(&Self::Integer) && !kinds.contains(&Self::Number)
    }

    pub(super) fn holds_time(&self) -> bool {
        matches!(self, Self::Timestamp | Self::Duration)
            || self.inner().into_iter().any(Self::holds_time)
    }

    pub(super) fn bounded(self) -> Self {
        let (mut waiting, mut seen) = (vec![(&self, 0)], 0);
        while let Some((ty, level)) = waiting.pop() {
            seen += 1;
            if seen > MAX_PARTS || level > MAX_LEVELS {
                return Self::Any;
            }
            waiting.extend(ty.inner().into_iter().map(|inner| (inner, level + 1)));
        }
        self
    }

    /// False only if no value of this type suits `wanted`. A timestamp or duration suits a string.
    pub(crate) fn fits(&self, wanted: &Type) -> bool {
        self.overlaps(wanted, true)
    }

    pub(super) fn can_equal(&self, other: &Type) -> bool {
        self.overlaps(other, false)
    }

    fn overlaps(&self, other: &Type, time_is_text: bool) -> bool {
        let meet = |a: &Type, b: &Type| a.overlaps(b, time_is_text);
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Union(ours), _) => ours.iter().any(|option| meet(option, other)),
            (_, Self::Union(theirs)) => theirs.iter().any(|option| meet(self, option)),
            (Self::Enum(ours), Self::Enum(theirs)) => {
                ours.iter().any(|value| theirs.contains(value))
            }
            (Self::Enum(ours), _) => ours.iter().any(|value| meet(&Self::of(value), other)),
            (_, Self::Enum(theirs)) => theirs.iter().any(|value| meet(self, &Self::of(value))),
            (Self::Number | Self::Integer, Self::Number | Self::Integer) => true,
            (Self::Timestamp | Self::Duration, Self::String) => time_is_text,
            (Self::List(ours), Self::List(theirs)) | (Self::Map(ours), Self::Map(theirs)) => {
                meet(ours, theirs)
            }
            (Self::Object(ours), Self::Object(_) | Self::Map(_)) => {
                ours.iter().all(|(name, member)| {
                    member.optional
                        || other
                            .field(name)
                            .is_none_or(|theirs| meet(&member.ty, &theirs))
                })
            }
            (Self::Map(_), Self::Object(_)) => true,
            (ours, theirs) => ours == theirs,
        }
    }

    fn plural(&self) -> Option<&'static str> {
        Some(match self.kinds().as_slice() {
            [Self::Bool] => "booleans",
            [Self::Number] => "numbers",
            [Self::Integer] => "integers",
            [Self::String] => "strings",
            [Self::Timestamp] => "timestamps",
            [Self::Duration] => "durations",
            [Self::List(_)] => "lists",
            [Self::Map(_) | Self::Object(_)] => "objects",
            _ => return None,
        })
    }
}

/// As a message names it: "a list of strings".
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "any value",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Integer => "an integer",
            Self::String => "a string",
            Self::Timestamp => "a timestamp",
            Self::Duration => "a duration",
            Self::Map(_) | Self::Object(_) => "an object",
            Self::List(item) => match item.plural() {
                Some(items) => return write!(f, "a list of {items}"),
                None => "a list",
            },
            Self::Enum(values) => {
                let lead = if values.len() == 1 { "" } else { "one of " };
                return write!(f, "{lead}{}", listed(values.iter().map(Value::to_string)));
            }
            Self::Union(options) => {
                let mut names: Vec<_> = options.iter().map(Type::to_string).collect();
                names.dedup();
                return f.write_str(&names.join(" or "));
            }
        })
    }
}
