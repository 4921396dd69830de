//! A tool's `http`: the request to make, and how to read the reply.

use interlock_core::{Time, Value};

use crate::{EvalError, Expr, Scope, Template};

#[derive(Debug)]
#[non_exhaustive]
pub struct Http {
    pub backend: String,
    pub method: Method,
    /// Begins with `/`, and may end in a fixed query.
    pub path: Vec<PathPart>,
    pub encoding: Encoding,
    /// Over `args`, and for a write `call.key`.
    pub send: Option<Box<Template>>,
    pub reading: Option<Box<Reading>>,
    /// `None` for every status that can be one.
    pub rejections: Option<Box<[u16]>>,
}

impl Http {
    /// A 4xx that is not about our credentials, and leaves no hope of another attempt.
    pub fn can_be_a_rejection(status: u16) -> bool {
        (400..500).contains(&status) && !matches!(status, 401 | 403 | 408 | 409 | 425 | 429)
    }

    /// Whether the backend means by it a no to what was asked, and not a mistake of ours.
    pub fn rejects_with(&self, status: u16) -> bool {
        (self.rejections.as_ref()).is_none_or(|listed| listed.contains(&status))
    }

    /// What goes in the body or the query. The same arguments and key always give the same.
    pub fn payload(&self, args: &Value, key: Option<&str>) -> Result<Value, EvalError> {
        let Some(send) = &self.send else {
            let mut others = args.as_map().cloned().unwrap_or_default();
            others.retain(|name, _| !self.has_in_path(name));
            return Ok(others.into());
        };
        let call = Value::map(key.map(|key| ("key", key.into())));
        send.evaluate_present(&timeless().with("args", args).with("call", &call))
    }

    pub(crate) fn has_in_path(&self, argument: &str) -> bool {
        let is_it = |part: &PathPart| matches!(part, PathPart::Argument(name) if name == argument);
        self.path.iter().any(is_it)
    }

    pub(crate) fn sends_key(&self) -> bool {
        let mut used = self.send.iter().flat_map(|send| send.references());
        used.any(|used| used.root == "call" && !used.only_has)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    pub fn has_body(self) -> bool {
        !matches!(self, Self::Get | Self::Delete)
    }
}

#[derive(Debug)]
pub enum PathPart {
    Text(String),
    Argument(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Form,
}

/// What is made of the body of a 2xx.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reading {
    /// Over `reply` and `args`, in the order of [`Setback::SAFEST_FIRST`].
    pub conditions: Vec<(Setback, Expr)>,
    /// Over `reply`.
    pub result: Option<Template>,
}

impl Reading {
    /// The first whose condition is true. Those after it are not evaluated, since they cannot win.
    pub fn setback(&self, args: &Value, reply: &Value) -> Result<Option<Setback>, EvalError> {
        let scope = timeless().with("args", args).with("reply", reply);
        for (setback, condition) in &self.conditions {
            if condition.holds(&scope)? {
                return Ok(Some(*setback));
            }
        }
        Ok(None)
    }

    pub fn pick(&self, reply: &Value) -> Result<Value, EvalError> {
        match &self.result {
            Some(result) => result.evaluate_present(&timeless().with("reply", reply)),
            None => Ok(reply.clone()),
        }
    }
}

/// What a 2xx can say in place of success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    Unknown,
    Retry,
    Fail,
    Error,
}

impl Setback {
    pub const SAFEST_FIRST: [Self; 4] = [Self::Unknown, Self::Retry, Self::Fail, Self::Error];

    /// The key that holds its condition.
    pub fn key(self) -> &'static str {
        match self {
            Self::Unknown => "unknown_if",
            Self::Retry => "retry_if",
            Self::Fail => "fail_if",
            Self::Error => "error_if",
        }
    }
}

/// The check lets nothing in `http` use `now`.
fn timeless<'a>() -> Scope<'a> {
    Scope::at(Time::default())
}
