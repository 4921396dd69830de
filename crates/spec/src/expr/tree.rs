//! An expression after parsing.

use std::ops::Range;
use std::sync::OnceLock;

use interlock_core::{Decimal, Value};
use regex::Regex;

use super::Type;
use super::functions::Function;

pub(super) const STEPS: &str = "steps";
pub(super) const NOW: &str = "now";

#[derive(Debug)]
pub(super) struct Node {
    pub kind: Kind,
    /// Bytes of the scalar that holds the expression.
    pub range: Range<usize>,
    /// Set by the type check on a name whose JSON holds timestamps or durations as text.
    pub stored_as: OnceLock<Type>,
}

#[derive(Debug)]
pub(super) enum Kind {
    /// Null, a boolean, a string or an integer.
    Literal(Value),
    /// A number written with a point or an exponent.
    Fraction(Decimal),
    /// A name from the scope.
    Root(String),
    /// A macro's variable.
    Local(String),
    /// `a.b`, and also `a['b']`.
    Select(Box<Select>),
    Has(Box<Select>),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    And(Vec<Node>),
    Or(Vec<Node>),
    /// The condition, then its two branches.
    Choice(Box<[Node; 3]>),
    /// A function or an operator. `x.f(y)` is held as `f(x, y)`.
    Call(Box<Call>),
    Macro(Box<Macro>),
}

#[derive(Debug)]
pub(super) struct Select {
    pub from: Node,
    pub field: String,
    pub field_range: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Call {
    pub name: String,
    pub name_range: Range<usize>,
    /// Empty for an unknown function.
    pub overloads: Vec<&'static Function>,
    pub args: Vec<Node>,
    /// The pattern of `matches`, where it is a literal.
    pub pattern: Option<Regex>,
}

#[derive(Debug)]
pub(super) struct Macro {
    pub kind: MacroKind,
    pub over: Node,
    pub variable: String,
    /// Absent only in `map(x, f)`.
    pub test: Option<Node>,
    /// Present only in `map`.
    pub transform: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MacroKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
}

impl MacroKind {
    pub const ALL: [Self; 5] = [
        Self::All,
        Self::Exists,
        Self::ExistsOne,
        Self::Filter,
        Self::Map,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Exists => "exists",
            Self::ExistsOne => "exists_one",
            Self::Filter => "filter",
            Self::Map => "map",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "existsOne" {
            "exists_one"
        } else {
            name
        };
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl Node {
    pub fn root(&self) -> Option<&str> {
        match &self.kind {
            Kind::Root(name) => Some(name),
            _ => None,
        }
    }

    pub fn literal(&self) -> Option<Value> {
        match &self.kind {
            Kind::Literal(value) => Some(value.clone()),
            Kind::Fraction(number) => Some(Value::Number(*number)),
            _ => None,
        }
    }

    pub fn literal_text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(value) => value.as_str(),
            _ => None,
        }
    }

    /// Whether it is a name followed by nothing but fields.
    pub fn is_path(&self) -> bool {
        match &self.kind {
            Kind::Root(_) => true,
            Kind::Select(select) => select.from.is_path(),
            _ => false,
        }
    }
}

pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
