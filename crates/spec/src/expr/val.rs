//! Values while an expression runs: JSON, and beside it fractions, timestamps and durations.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use interlock_core::{Decimal, Map, Value};

use super::Type;
use super::functions::time::{duration_text, read_duration, read_timestamp, timestamp_text};
use super::number::Number;

#[derive(Clone, Debug)]
pub(super) enum Val {
    Json(Value),
    /// A number that JSON would not give back as it is.
    Exact(Arc<Number>),
    Timestamp(DateTime<Utc>),
    Duration(TimeDelta),
    /// Only for a list that holds one of the three above at some depth.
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
        let values = entries
            .iter()
            .map(|(key, value)| Some((key, value.json()?.clone())));
        match values.collect::<Option<Vec<_>>>() {
            Some(values) => Value::map(values).into(),
            None => Self::Map(entries.into()),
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
            Self::Exact(_) => "a number",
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

    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Exact(_) | Self::Json(Value::Number(_) | Value::WideNumber(_))
        )
    }

    /// The work of reading it, beyond the one step that any value takes.
    pub fn steps(&self) -> usize {
        match self {
            Self::Exact(number) => number.steps(),
            _ => 0,
        }
    }

    pub fn number(&self) -> Outcome<Number> {
        match self {
            Self::Exact(number) => Ok(Number::clone(number)),
            Self::Json(Value::Number(number)) => Ok(Number::stored(*number)),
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

    /// Fractions become decimals, and times text. It copies shared parts, so measure it first.
    pub fn to_json(&self) -> Outcome<Value> {
        Ok(match self {
            Self::Json(value) => value.clone(),
            Self::Exact(number) => number.to_decimal()?.into(),
            Self::Timestamp(time) => timestamp_text(*time).into(),
            Self::Duration(span) => duration_text(*span).into(),
            Self::List(items) => Value::list(
                items
                    .iter()
                    .map(Self::to_json)
                    .collect::<Outcome<Vec<_>>>()?,
            ),
            Self::Map(entries) => {
                let entry = |(key, value): (&String, &Val)| Ok((key.clone(), value.to_json()?));
                Value::from(entries.iter().map(entry).collect::<Outcome<Map>>()?)
            }
        })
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
