//! Expressions and templates.

mod check;
mod eval;
mod finding;
mod frame;
mod functions;
mod lower;
mod meter;
mod number;
mod parse;
mod places;
mod print;
mod readings;
mod references;
mod scan;
mod template;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod val;
mod words;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use interlock_core::{Time, Value};

pub(crate) use check::{Checked, Env};
pub(crate) use finding::{Finding, FindingKind, Origin};
pub(crate) use frame::Frame;
pub(crate) use functions::MAX_PATTERN_BYTES;
pub(crate) use print::field_of;
pub(crate) use references::Reference;
pub(crate) use scan::template_end;
pub(crate) use template::Source;
pub use template::Template;
pub(crate) use tree::is_word;
pub(crate) use types::{Member, Type};
pub(crate) use words::{closest, listed, shortened, suggestion};

use eval::{Evaluation, Failure};
use frame::Binding;
use print::Form;
use tree::{Kind, Node, STEPS};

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

    fn get(&self, name: &str) -> Option<&'a Value> {
        let bound = self.names.iter().rfind(|(bound, _)| *bound == name);
        bound.map(|(_, value)| *value)
    }
}

/// Names the expression and the fault, but never quotes data: it reaches the run's caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EvalError(String);

impl EvalError {
    fn new(quoted: &str, fault: &str) -> Self {
        Self(format!("in `{quoted}`: {fault}"))
    }
}

/// A compiled CEL expression.
#[derive(Clone, Debug)]
pub struct Expr {
    source: String,
    /// Where `source` begins in its scalar.
    offset: usize,
    origin: Origin,
    tree: Arc<Node>,
    canonical: String,
    references: Vec<Reference>,
    steps: BTreeSet<String>,
    binding: Option<Arc<Binding>>,
}

impl Expr {
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The same for two expressions that differ only in spacing, quoting or spare parentheses.
    /// Budgets are stored under it, so it must never change between releases.
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    pub fn evaluate(&self, scope: &Scope) -> Result<Value, EvalError> {
        Binding::enter(self.binding.as_deref(), scope, |scope| {
            let mut run = Evaluation::new(scope);
            let value = run
                .value(&self.tree)
                .map_err(|failure| self.explain(&failure))?;
            run.export(&value)
                .map_err(|fault| EvalError::new(&self.quote(&self.tree.range), &fault))
        })
    }

    /// Anything but a boolean is an error.
    pub fn holds(&self, scope: &Scope) -> Result<bool, EvalError> {
        Binding::enter(self.binding.as_deref(), scope, |scope| {
            Evaluation::new(scope)
                .flag(&self.tree)
                .map_err(|failure| self.explain(&failure))
        })
    }

    /// The ids in every `steps.ID`, under `has` too.
    pub fn steps(&self) -> &BTreeSet<String> {
        &self.steps
    }

    /// Gives only `Syntax` findings: the rest come from `check`.
    pub(crate) fn parse(text: &str) -> Result<Self, Vec<Finding>> {
        Self::parse_at(text, 0..0)
    }

    /// As `parse`, with the origin that its findings and references will carry.
    pub(crate) fn parse_at(text: &str, origin: Origin) -> Result<Self, Vec<Finding>> {
        Self::parse_part(text, 0..text.len(), &origin).map_err(|finding| vec![finding])
    }

    fn parse_part(scalar: &str, part: Range<usize>, origin: &Origin) -> Result<Self, Finding> {
        let source = scalar[part.clone()].trim_start();
        let offset = part.end - source.len();
        let source = source.trim_end();
        let tree = parse::parse(source, offset).map_err(|finding| finding.within(origin))?;
        let references = references::references(&tree, origin);
        Ok(Self {
            source: source.to_owned(),
            offset,
            origin: origin.clone(),
            canonical: print::canonical(&tree),
            steps: references::step_ids(&references),
            references,
            tree: Arc::new(tree),
            binding: None,
        })
    }

    /// The same, for the scope outside the frame.
    pub(crate) fn within(&self, frame: &Arc<Frame>) -> Self {
        let (form, conjuncts) = (self.form(), self.conjunct_forms());
        let (binding, references) = Binding::around(
            frame,
            self.binding.clone(),
            &self.references,
            &form,
            &conjuncts,
        );
        Self {
            canonical: binding.form.canonical(),
            steps: references::step_ids(&references),
            references,
            binding: Some(binding),
            ..self.clone()
        }
    }

    fn form(&self) -> Form {
        let bound = self.binding.as_ref().map(|binding| binding.form.clone());
        bound.unwrap_or_else(|| Form::of(&self.tree))
    }

    fn conjunct_forms(&self) -> Vec<Form> {
        match (&self.binding, &self.tree.kind) {
            (Some(binding), _) => binding.conjuncts.clone(),
            (None, Kind::And(terms)) => terms.iter().map(Form::of).collect(),
            (None, _) => vec![self.form()],
        }
    }

    /// Gives every finding. It also notes which names hold a timestamp or duration stored as
    /// text, so that evaluation, by clones too, reads them back: give `let` steps their real types.
    pub(crate) fn check(&self, env: &Env) -> Checked {
        self.check_as(env, &Type::Any)
    }

    /// As `check`, with a finding if the result cannot be a `wanted`, such as `Type::Bool`.
    pub(crate) fn check_as(&self, env: &Env, wanted: &Type) -> Checked {
        check::check(self, env, wanted)
    }

    /// In the order written.
    pub(crate) fn references(&self) -> &[Reference] {
        &self.references
    }

    /// Whether it refers to this name, such as `now` or `item`.
    pub fn uses(&self, root: &str) -> bool {
        self.references.iter().any(|found| found.root == root)
    }

    /// The steps that `has` must have found if this condition is true.
    pub(crate) fn proves_present(&self) -> BTreeSet<String> {
        let present = references::proven(&self.tree, true).into_iter();
        present
            .filter(|(root, _)| *root == STEPS)
            .map(|(_, id)| id.to_owned())
            .collect()
    }

    /// The canonical form of each side of the outermost `&&`s; without any, of the whole.
    pub(crate) fn conjuncts(&self) -> BTreeSet<String> {
        self.conjunct_forms().iter().map(Form::canonical).collect()
    }

    /// Part of the source, short and on one line.
    fn quote(&self, range: &Range<usize>) -> String {
        let part = self
            .source
            .get(range.start - self.offset..range.end - self.offset);
        let words: Vec<_> = part.unwrap_or(&self.source).split_whitespace().collect();
        shortened(&words.join(" "))
    }

    fn explain(&self, failure: &Failure) -> EvalError {
        EvalError::new(&self.quote(&failure.range), &failure.fault)
    }
}
