//! Expressions and templates.

#![allow(dead_code, unused_imports)]

mod finding;
mod types;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use interlock_core::{Time, Value};

pub(crate) use finding::{Finding, FindingKind, Origin};
pub(crate) use types::{Member, Type};
pub(crate) use words::{closest, listed, shortened, suggestion};

/// The names that an expression can see. A later binding hides an earlier one.
#[derive(Clone, Debug)]
pub struct Scope<'a> {
    now: Time,
    names: Vec<(&'a str, &'a Value)>,
}

impl<'a> Scope<'a> {
    pub fn at(now: Time) -> Self {
        Self {
            now,
            names: Vec::new(),
        }
    }

    pub fn with(mut self, name: &'a str, value: &'a Value) -> Self {
        self.names.push((name, value));
        self
    }
}

/// Names the expression and the fault, but never quotes data: it reaches the run's caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EvalError(String);

/// A compiled CEL expression.
#[derive(Clone, Debug)]
pub struct Expr {}

impl Expr {
    pub fn source(&self) -> &str {
        todo!()
    }
    /// The same for two expressions that differ only in spacing, quoting or spare parentheses.
    /// Budgets are stored under it, so it must never change between releases.
    pub fn canonical(&self) -> &str {
        todo!()
    }
    pub fn evaluate(&self, _scope: &Scope) -> Result<Value, EvalError> {
        todo!()
    }
    /// Anything but a boolean is an error.
    pub fn holds(&self, _scope: &Scope) -> Result<bool, EvalError> {
        todo!()
    }
    /// The ids in every `steps.ID`, under `has` too.
    pub fn steps(&self) -> &BTreeSet<String> {
        todo!()
    }
}

/// A YAML value whose strings, at any depth, may hold `${{ }}`.
#[derive(Clone, Debug)]
pub struct Template {}

impl Template {
    /// As `Expr::canonical`.
    pub fn canonical(&self) -> &str {
        todo!()
    }
    pub fn evaluate(&self, _scope: &Scope) -> Result<Value, EvalError> {
        todo!()
    }
    /// `None` where the template is only a path to a field that is absent, as `${{ input.note }}`.
    pub fn evaluate_optional(&self, _scope: &Scope) -> Result<Option<Value>, EvalError> {
        todo!()
    }
    /// For locks and budgets: numbers lose trailing zeros, inside text too, so `1.0` and `1` name one entity.
    pub fn evaluate_canonical(&self, _scope: &Scope) -> Result<Value, EvalError> {
        todo!()
    }
    pub fn steps(&self) -> &BTreeSet<String> {
        todo!()
    }
}

/// The names that an expression may use, and their types. `now` is always there.
///
/// Give `steps` as an object of every step, ancestor or not, and judge order from `references()`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Env(BTreeMap<String, Type>);

impl Env {
    pub(crate) fn with(mut self, name: &str, ty: Type) -> Self {
        self.0.insert(name.to_owned(), ty);
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Checked {
    pub ty: Type,
    /// It is only a path, and one that goes through an optional field.
    pub may_be_absent: bool,
    pub findings: Vec<Finding>,
}

/// One use of a name from the environment. A macro's variable is not one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    /// Such as `steps`, `input`, `item` or `now`.
    pub root: String,
    /// The `x` of `root.x` or `root['x']`. `None` where the root is used whole.
    pub field: Option<String>,
    pub origin: Origin,
    /// Of `root.x`, in the scalar's text.
    pub range: Range<usize>,
    /// It is `has(root.x)`, which does not read the value.
    pub only_has: bool,
    /// It is evaluated only where `has(root.x)` was found true.
    pub guarded: bool,
}

/// A YAML value on its way to being a `Template`.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// Taken as it is.
    Literal(Value),
    /// A string, which may hold `${{ }}`.
    Text(String, Origin),
    List(Vec<Source>),
    /// Key, the key's origin, value.
    Map(Vec<(String, Origin, Source)>),
}

impl Expr {
    /// Gives only `Syntax` findings: the rest come from `check`.
    pub(crate) fn parse(text: &str) -> Result<Self, Vec<Finding>> {
        Self::parse_at(text, 0..0)
    }
    /// As `parse`, with the origin that its findings and references will carry.
    pub(crate) fn parse_at(_text: &str, _origin: Origin) -> Result<Self, Vec<Finding>> {
        todo!()
    }
    /// Gives every finding. It also notes which names hold a timestamp or duration stored as
    /// text, so that evaluation, by clones too, reads them back: give `let` steps their real types.
    pub(crate) fn check(&self, _env: &Env) -> Checked {
        todo!()
    }
    /// As `check`, with a finding if the result cannot be a `wanted`, such as `Type::Bool`.
    pub(crate) fn check_as(&self, _env: &Env, _wanted: &Type) -> Checked {
        todo!()
    }
    /// In the order written.
    pub(crate) fn references(&self) -> &[Reference] {
        todo!()
    }
    /// Whether it refers to this name, such as `now` or `item`.
    pub(crate) fn uses(&self, root: &str) -> bool {
        self.references().iter().any(|found| found.root == root)
    }
    /// The steps that `has` must have found if this condition is true.
    pub(crate) fn proves_present(&self) -> BTreeSet<String> {
        todo!()
    }
    /// The canonical form of each side of the outermost `&&`s; without any, of the whole.
    pub(crate) fn conjuncts(&self) -> BTreeSet<String> {
        todo!()
    }
}

impl Template {
    /// Gives only `Syntax` findings, of every scalar.
    pub(crate) fn compile(_source: &Source) -> Result<Self, Vec<Finding>> {
        todo!()
    }
    /// As `Expr::check`.
    pub(crate) fn check(&self, _env: &Env) -> Checked {
        todo!()
    }
    pub(crate) fn references(&self) -> &[Reference] {
        todo!()
    }
    pub(crate) fn uses(&self, root: &str) -> bool {
        self.references().iter().any(|found| found.root == root)
    }
    /// Its value, if it holds no `${{ }}`.
    pub(crate) fn literal(&self) -> Option<&Value> {
        todo!()
    }
}
