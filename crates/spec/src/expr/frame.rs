//! A child workflow's expressions, as seen from its parent.
//!
//! They stay as they were compiled. A frame says what their names stand for, and so what they read,
//! and which of the parent's expressions they equal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use interlock_core::{Digest, Map, Value};

use super::print::Form;
use super::tree::STEPS;
use super::{EvalError, Expr, Reference, Scope, Template};
use crate::Fields;

const INPUT: &str = "input";
const ITEM: &str = "item";
/// Each level of children could otherwise multiply a form's length.
const MAX_FORM_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub(crate) enum Frame {
    /// `steps.ID` is the parent's step `PREFIX` + `ID`, and `input` is what `with` gives.
    Child {
        prefix: String,
        with: BTreeMap<String, Template>,
        input: Fields,
        /// The fields that are given something which may be absent.
        unsure: BTreeSet<String>,
    },
    /// `item` is this, in the copy of a child that has this prefix.
    Item { prefix: String, item: Expr },
}

/// The frames around one expression, from the outermost in.
#[derive(Debug)]
pub(super) struct Binding {
    frame: Arc<Frame>,
    /// What is read inside this frame.
    reads: Vec<Reference>,
    inner: Option<Arc<Binding>>,
    pub form: Form,
    pub conjuncts: Vec<Form>,
}

impl Frame {
    /// What a reference inside the frame comes to outside it.
    pub fn references(&self, inner: &Reference) -> Vec<Reference> {
        match (self, inner.root.as_str()) {
            (Self::Child { prefix, .. }, STEPS) => vec![Reference {
                field: inner.field.as_ref().map(|id| format!("{prefix}{id}")),
                ..inner.clone()
            }],
            (Self::Child { with, .. }, INPUT) => (with.iter())
                .filter(|(name, _)| names(inner, name))
                .flat_map(|(_, given)| given.references().to_vec())
                .collect(),
            (Self::Item { item, .. }, ITEM) => item.references().to_vec(),
            _ => vec![inner.clone()],
        }
    }

    fn form(&self, inner: &Form) -> Form {
        let (Self::Child { prefix, .. } | Self::Item { prefix, .. }) = self;
        let written_out = inner.replace(MAX_FORM_BYTES, |root, field| self.meaning(root, field));
        written_out.unwrap_or_else(|| {
            let digest = Digest::of([inner.canonical()]);
            Form::call(&format!("@{digest}"), [Form::name(STEPS, Some(prefix))])
        })
    }

    fn meaning(&self, root: &str, field: Option<&str>) -> Option<Form> {
        Some(match (self, root, field) {
            (Self::Child { prefix, .. }, STEPS, Some(id)) => {
                Form::name(STEPS, Some(&format!("{prefix}{id}")))
            }
            (
                Self::Child {
                    with,
                    input,
                    unsure,
                    ..
                },
                INPUT,
                Some(field),
            ) => {
                let default = input.default_of(field).map(Form::literal);
                match (with.get(field).map(Template::form), default) {
                    (Some(given), Some(default)) if unsure.contains(field) => {
                        Form::call("@default", [given, default])
                    }
                    (Some(form), _) | (None, Some(form)) => form,
                    (None, None) => Form::call("@absent", []),
                }
            }
            (Self::Child { input, .. }, INPUT, None) => {
                let field = |name| {
                    [
                        Some(Form::literal(&Value::from(name))),
                        self.meaning(INPUT, Some(name)),
                    ]
                };
                Form::call("@input", input.names().flat_map(field).flatten())
            }
            (Self::Item { item, .. }, ITEM, None) => item.form(),
            (Self::Item { item, .. }, ITEM, Some(field)) => item.form().select(field),
            _ => return None,
        })
    }
}

fn names(reference: &Reference, field: &str) -> bool {
    reference.field.as_ref().is_none_or(|named| named == field)
}

impl Binding {
    /// Also gives what the expression reads outside the frame, each thing once.
    pub fn around(
        frame: &Arc<Frame>,
        inner: Option<Arc<Self>>,
        reads: &[Reference],
        form: &Form,
        conjuncts: &[Form],
    ) -> (Arc<Self>, Vec<Reference>) {
        let mut outside = Vec::new();
        let mut seen = BTreeSet::new();
        for used in reads.iter().flat_map(|inner| frame.references(inner)) {
            let what = (used.root.clone(), used.field.clone());
            if seen.insert((what, used.only_has, used.guarded)) {
                outside.push(used);
            }
        }
        let binding = Self {
            frame: frame.clone(),
            reads: reads.to_vec(),
            inner,
            form: frame.form(form),
            conjuncts: conjuncts.iter().map(|part| frame.form(part)).collect(),
        };
        (Arc::new(binding), outside)
    }

    /// Does the work in the scope that the expression was compiled for. Only the fields that it
    /// reads are worked out, so a parent's approval can show a write before the child begins.
    pub fn enter<T>(
        binding: Option<&Self>,
        scope: &Scope,
        work: impl FnOnce(&Scope) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        let Some(binding) = binding else {
            return work(scope);
        };
        let values = binding.values(scope)?;
        let inside =
            (values.iter()).fold(scope.clone(), |all, (name, value)| all.with(name, value));
        Self::enter(binding.inner.as_deref(), &inside, work)
    }

    fn values(&self, scope: &Scope) -> Result<Vec<(&'static str, Value)>, EvalError> {
        let reads = |root| self.reads.iter().filter(move |used| used.root == root);
        let (prefix, with, schema) = match &*self.frame {
            Frame::Item { item, .. } => {
                let item = reads(ITEM).next().map(|_| item.evaluate(scope));
                return Ok(Vec::from_iter(item.transpose()?.map(|it| (ITEM, it))));
            }
            Frame::Child {
                prefix,
                with,
                input,
                ..
            } => (prefix, with, input),
        };
        let mut input = Map::new();
        for (name, given) in with {
            if reads(INPUT).any(|used| names(used, name)) {
                input.extend(
                    schema
                        .argument(name, given, scope)?
                        .map(|it| (name.clone(), it)),
                );
            }
        }
        schema.fill_defaults(&mut input);
        let steps = reads(STEPS).filter_map(|used| {
            let id = used.field.as_ref()?;
            let result = scope.get(STEPS)?.get(&format!("{prefix}{id}"))?;
            Some((id.clone(), result.clone()))
        });
        Ok(vec![(INPUT, input.into()), (STEPS, Value::map(steps))])
    }
}
