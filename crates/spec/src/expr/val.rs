//! Values while an expression runs: JSON, and beside it timestamps and durations.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use interlock_core::{Decimal, Value};

use super::Type;
use super::functions::time::{duration_text, read_duration, read_timestamp, timestamp_text};

#[derive(Clone, Debug)]
pub(super) enum Val {
    Json(Value),
    Timestamp(DateTime<Utc>),
    Duration(TimeDelta),
    /// Only for a list that holds a timestamp or duration at some depth.
    List(Arc<[Val]>),
    /// Likewise.
    Map(Arc<BTreeMap<String, Val>>),
}

/// What went wrong, in words that quote no data.
pub(super) type Fault = String;
pub(super) type Outcome<T = Val> = Result<T, Fault>;

impl<T: Into<Value>> From<T> for Val {
    fn from(value: T) -> Self {
        Self::Json(value.into())
    }
}

impl Val {
    pub fn integer(number: impl Into<Decimal>) -> Self {
        number.into().into()
    }

    pub fn list(items: Vec<Val>) -> Self {
        match items
            .iter()
            .map(|item| item.json().cloned())
            .collect::<Option<Vec<_>>>()
        {
            Some(values) => Value::list(values).into(),
            None => Self::List(items.into()),
        }
    }

    pub fn map(entries: BTreeMap<String, Val>) -> Self {
        if entries.values().all(|value| value.json().is_some()) {
            Value::map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key, value.to_json())),
            )
            .into()
        } else {
            Self::Map(entries.into())
        }
    }

    pub fn json(&self) -> Option<&Value> {
        match self {
            Self::Json(value) => Some(value),
            _ => None,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Json(value) => value.kind(),
            Self::Timestamp(_) => "a timestamp",
            Self::Duration(_) => "a duration",
            Self::List(_) => "a list",
            Self::Map(_) => "an object",
        }
    }

    pub fn unwanted(&self, wanted: &str) -> Fault {
        format!("{wanted} is needed, but this is {}", self.kind())
    }

    pub fn flag(&self) -> Outcome<bool> {
        self.json()
            .and_then(Value::as_bool)
            .ok_or_else(|| self.unwanted("a boolean"))
    }

    pub fn text(&self) -> Outcome<&str> {
        self.json()
            .and_then(Value::as_str)
            .ok_or_else(|| self.unwanted("a string"))
    }

    pub fn number(&self) -> Outcome<Decimal> {
        match self {
            Self::Json(Value::Number(number)) => Ok(*number),
            Self::Json(Value::WideNumber(_)) => Err(
                "a number does not fit in 28 digits; `double(x)` gives the nearest that does"
                    .into(),
            ),
            _ => Err(self.unwanted("a number")),
        }
    }

    pub fn list_len(&self) -> Option<usize> {
        match self {
            Self::List(items) => Some(items.len()),
            _ => Some(self.json()?.as_list()?.len()),
        }
    }

    pub fn map_len(&self) -> Option<usize> {
        match self {
            Self::Map(entries) => Some(entries.len()),
            _ => Some(self.json()?.as_map()?.len()),
        }
    }

    pub fn item(&self, index: usize) -> Option<Val> {
        match self {
            Self::List(items) => items.get(index).cloned(),
            _ => self.json()?.as_list()?.get(index).cloned().map(Val::Json),
        }
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> impl Iterator<Item = Val> {
        (0..).map_while(|index| self.item(index))
    }

    pub fn field(&self, name: &str) -> Option<Val> {
        match self {
            Self::Map(entries) => entries.get(name).cloned(),
            _ => self.json()?.get(name).cloned().map(Val::Json),
        }
    }

    /// In the order of their keys. Empty unless this is an object.
    pub fn entries(&self) -> Box<dyn Iterator<Item = (&String, Val)> + '_> {
        match self {
            Self::Map(entries) => Box::new(entries.iter().map(|(key, value)| (key, value.clone()))),
            Self::Json(Value::Map(entries)) => Box::new(
                entries
                    .iter()
                    .map(|(key, value)| (key, value.clone().into())),
            ),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Timestamps and durations become text. It copies shared parts, so measure the value first.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Json(value) => value.clone(),
            Self::Timestamp(time) => timestamp_text(*time).into(),
            Self::Duration(span) => duration_text(*span).into(),
            Self::List(items) => Value::list(items.iter().map(Self::to_json)),
            Self::Map(entries) => {
                Value::map(entries.iter().map(|(key, value)| (key, value.to_json())))
            }
        }
    }

    /// Undoes `to_json` for a value of type `ty`. Text that could be a real string stays one.
    pub fn revived(self, ty: &Type) -> Val {
        if !ty.holds_time() {
            return self;
        }
        match &self {
            Self::Json(Value::Text(text))
                if !ty.can_equal(&Type::Enum([Value::Text(text.clone())].into())) =>
            {
                read_timestamp(text)
                    .or_else(|_| read_duration(text))
                    .unwrap_or(self)
            }
            Self::Json(Value::List(_)) => {
                let ty = ty.item().unwrap_or(Type::Any);
                Self::list(self.items().map(|item| item.revived(&ty)).collect())
            }
            Self::Json(Value::Map(_)) => {
                let revive = |(key, value): (&String, Val)| {
                    (
                        key.clone(),
                        value.revived(&ty.field(key).unwrap_or(Type::Any)),
                    )
                };
                Self::map(self.entries().map(revive).collect())
            }
            _ => self,
        }
    }
}
