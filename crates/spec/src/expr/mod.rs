//! Expressions and templates.

use std::collections::BTreeSet;

use interlock_core::{Time, Value};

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
