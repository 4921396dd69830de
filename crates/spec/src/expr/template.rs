//! YAML values with `${{ }}` in their strings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use interlock_core::Value;

use super::eval::Evaluation;
use super::frame::{Binding, Frame};
use super::print::Form;
use super::references::step_ids;
use super::scan::{syntax, template_end};
use super::val::{Outcome, Val};
use super::{Checked, Env, EvalError, Expr, Finding, Origin, Reference, Scope, Type, shortened};

const OPEN: &str = "${{";
const CLOSE: &str = "}}";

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

/// A YAML value whose strings, at any depth, may hold `${{ }}`.
#[derive(Clone, Debug)]
pub struct Template {
    part: Part,
    canonical: String,
    references: Vec<Reference>,
    steps: BTreeSet<String>,
    binding: Option<Arc<Binding>>,
}

#[derive(Clone, Debug)]
enum Part {
    Literal(Value),
    Expr(Box<Expr>),
    /// Literals and expressions, to be joined as text.
    Text(Vec<Part>),
    List(Vec<Part>),
    Map(BTreeMap<String, Part>),
}

impl Template {
    /// As `Expr::canonical`.
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    pub fn evaluate(&self, scope: &Scope) -> Result<Value, EvalError> {
        let export = |scope: &Scope| self.part.export(&mut Evaluation::new(scope));
        Binding::enter(self.binding.as_deref(), scope, export)
    }

    /// `None` where the template is only a path to a field that is absent, as `${{ input.note }}`.
    pub fn evaluate_optional(&self, scope: &Scope) -> Result<Option<Value>, EvalError> {
        Binding::enter(self.binding.as_deref(), scope, |scope| {
            if self.part.is_absent(&mut Evaluation::new(scope)) {
                return Ok(None);
            }
            self.part.export(&mut Evaluation::new(scope)).map(Some)
        })
    }

    /// Whether `evaluate_optional` could ever give `None`.
    pub(crate) fn is_path(&self) -> bool {
        matches!(&self.part, Part::Expr(expr) if expr.tree.is_path())
    }

    /// Leaves out each field, at any depth, that is only a path to something absent.
    pub(crate) fn evaluate_present(&self, scope: &Scope) -> Result<Value, EvalError> {
        let mut run = Evaluation::new(scope);
        let value = self.part.present_value(&mut run)?;
        self.part.blame(run.export(&value))
    }

    /// For locks and budgets: numbers lose trailing zeros, inside text too, so `1.0` and `1` name one entity.
    pub fn evaluate_canonical(&self, scope: &Scope) -> Result<Value, EvalError> {
        Binding::enter(self.binding.as_deref(), scope, |scope| {
            let mut run = Evaluation::new(scope);
            run.trim_zeros = true;
            self.part.export(&mut run)
        })
    }

    pub fn steps(&self) -> &BTreeSet<String> {
        &self.steps
    }

    /// Gives only `Syntax` findings, of every scalar.
    pub(crate) fn compile(source: &Source) -> Result<Self, Vec<Finding>> {
        let mut findings = Vec::new();
        let part = Part::compile(source, &mut findings);
        if !findings.is_empty() {
            return Err(findings);
        }
        let references = part.references();
        Ok(Self {
            binding: None,
            canonical: part.form().canonical(),
            steps: step_ids(&references),
            references,
            part,
        })
    }

    /// As `Expr::within`.
    pub(crate) fn within(&self, frame: &Arc<Frame>) -> Self {
        let (binding, references) = Binding::around(
            frame,
            self.binding.clone(),
            &self.references,
            &self.form(),
            &[],
        );
        Self {
            part: self.part.clone(),
            canonical: binding.form.canonical(),
            steps: step_ids(&references),
            references,
            binding: Some(binding),
        }
    }

    pub(super) fn form(&self) -> Form {
        let bound = self.binding.as_ref().map(|binding| binding.form.clone());
        bound.unwrap_or_else(|| self.part.form())
    }

    /// As `Expr::check`.
    pub(crate) fn check(&self, env: &Env) -> Checked {
        if let Part::Expr(expr) = &self.part {
            return expr.check(env);
        }
        let mut findings = Vec::new();
        let ty = self.part.check(env, &mut findings);
        Checked {
            ty,
            may_be_absent: false,
            findings,
        }
    }

    pub(crate) fn references(&self) -> &[Reference] {
        &self.references
    }

    pub(crate) fn uses(&self, root: &str) -> bool {
        self.references.iter().any(|found| found.root == root)
    }

    /// Its value, if it holds no `${{ }}`.
    pub(crate) fn literal(&self) -> Option<&Value> {
        self.part.literal()
    }
}

impl Part {
    fn compile(source: &Source, findings: &mut Vec<Finding>) -> Self {
        match source {
            Source::Literal(value) => Self::Literal(value.clone()),
            Source::Text(text, origin) => Self::split(text, origin, findings),
            Source::List(items) => {
                let parts: Vec<_> = items
                    .iter()
                    .map(|item| Self::compile(item, findings))
                    .collect();
                let values: Option<Vec<_>> =
                    parts.iter().map(|part| part.literal().cloned()).collect();
                values.map_or(Self::List(parts), |values| {
                    Self::Literal(Value::list(values))
                })
            }
            Source::Map(entries) => {
                let mut parts = BTreeMap::new();
                for (key, origin, value) in entries {
                    findings.extend(expression_in_key(key, origin));
                    parts.insert(key.clone(), Self::compile(value, findings));
                }
                let values: Option<Vec<_>> = parts
                    .iter()
                    .map(|(key, part)| Some((key.clone(), part.literal()?.clone())))
                    .collect();
                values.map_or(Self::Map(parts), |values| Self::Literal(Value::map(values)))
            }
        }
    }

    fn split(text: &str, origin: &Origin, findings: &mut Vec<Finding>) -> Self {
        let (mut pieces, mut at) = (Vec::new(), 0);
        let literal = |piece: &str| (!piece.is_empty()).then(|| Self::Literal(piece.into()));
        while let Some(open) = text[at..].find(OPEN).map(|found| at + found) {
            pieces.extend(literal(&text[at..open]));
            let start = open + OPEN.len();
            let end = match template_end(text, open..start) {
                Ok(end) => end,
                Err(finding) => {
                    findings.push(finding.within(origin));
                    break;
                }
            };
            match Expr::parse_part(text, start..end, origin) {
                Ok(expr) => pieces.push(Self::Expr(Box::new(expr))),
                Err(finding) => findings.push(finding),
            }
            at = end + CLOSE.len();
        }
        match pieces.as_slice() {
            [] => Self::Literal(text.into()),
            // A block scalar ends in a line break that its author did not mean as text.
            [alone] if matches!(&text[at..], "" | "\n") => alone.clone(),
            _ => Self::Text(pieces.into_iter().chain(literal(&text[at..])).collect()),
        }
    }

    fn literal(&self) -> Option<&Value> {
        match self {
            Self::Literal(value) => Some(value),
            _ => None,
        }
    }

    fn references(&self) -> Vec<Reference> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Expr(expr) => expr.references.clone(),
            Self::Text(parts) | Self::List(parts) => {
                parts.iter().flat_map(Self::references).collect()
            }
            Self::Map(parts) => parts.values().flat_map(Self::references).collect(),
        }
    }

    fn form(&self) -> Form {
        match self {
            Self::Literal(value) => Form::literal(value),
            Self::Expr(expr) => expr.form(),
            Self::Text(parts) => Form::call("@text", parts.iter().map(Self::form)),
            Self::List(parts) => Form::between("[", parts.iter().map(Self::form), "]"),
            Self::Map(parts) => {
                let entry = |(key, part): (&String, &Part)| Form::entry(key, part.form());
                Form::between("{", parts.iter().map(entry), "}")
            }
        }
    }

    fn check(&self, env: &Env, findings: &mut Vec<Finding>) -> Type {
        let mut check = |part: &Part| part.check(env, findings);
        match self {
            Self::Literal(word @ Value::Text(_)) => Type::Enum([word.clone()].into()),
            Self::Literal(value) => Type::of(value),
            Self::Expr(expr) => {
                let checked = expr.check(env);
                findings.extend(checked.findings);
                checked.ty
            }
            Self::Text(parts) => {
                parts.iter().for_each(|part| drop(check(part)));
                Type::String
            }
            Self::List(parts) => {
                Type::list(Type::union(parts.iter().map(check).collect::<Vec<_>>()))
            }
            Self::Map(parts) => Type::object(parts.iter().map(|(key, part)| (key, check(part)))),
        }
    }

    fn export<'a>(&'a self, run: &mut Evaluation<'a>) -> Result<Value, EvalError> {
        let value = self.value(run)?;
        self.blame(run.export(&value))
    }

    fn value<'a>(&'a self, run: &mut Evaluation<'a>) -> Result<Val, EvalError> {
        Ok(match self {
            Self::Literal(value) => value.clone().into(),
            Self::Expr(expr) => run
                .value(&expr.tree)
                .map_err(|failure| expr.explain(&failure))?,
            Self::Text(parts) => {
                let mut text = String::new();
                for part in parts {
                    text += &part.export(run)?.to_text();
                }
                text.into()
            }
            Self::List(parts) => Val::list(
                parts
                    .iter()
                    .map(|part| part.value(run))
                    .collect::<Result<_, _>>()?,
            ),
            Self::Map(parts) => {
                let entries = parts
                    .iter()
                    .map(|(key, part)| Ok((key.clone(), part.value(run)?)));
                Val::map(entries.collect::<Result<_, _>>()?)
            }
        })
    }

    fn is_absent<'a>(&'a self, run: &mut Evaluation<'a>) -> bool {
        matches!(self, Self::Expr(expr) if expr.tree.is_path()
            && run.value(&expr.tree).is_err_and(|failure| failure.absent))
    }

    fn present_value<'a>(&'a self, run: &mut Evaluation<'a>) -> Result<Val, EvalError> {
        match self {
            Self::List(parts) => {
                let items = parts.iter().map(|part| part.present_value(run));
                Ok(Val::list(items.collect::<Result<_, _>>()?))
            }
            Self::Map(parts) => {
                let present = Vec::from_iter(parts.iter().filter(|(_, part)| !part.is_absent(run)));
                let entries = (present.into_iter())
                    .map(|(key, part)| Ok((key.clone(), part.present_value(run)?)));
                Ok(Val::map(entries.collect::<Result<_, _>>()?))
            }
            Self::Literal(_) | Self::Expr(_) | Self::Text(_) => self.value(run),
        }
    }

    fn blame<T>(&self, outcome: Outcome<T>) -> Result<T, EvalError> {
        outcome.map_err(|fault| EvalError::new(&shortened(&self.form().canonical()), &fault))
    }
}

fn expression_in_key(key: &str, origin: &Origin) -> Option<Finding> {
    let at = key.find(OPEN)?;
    let finding = syntax(at..at + OPEN.len(), "a key cannot hold `${{ }}`");
    Some(
        finding
            .help("build the whole object in one expression: `${{ {key: value} }}`")
            .within(origin),
    )
}
