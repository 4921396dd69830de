//! Evaluating a workflow's expressions. An error always stops the run.

use interlock_core::{Map, Value, json_len};
use interlock_spec::{
    Arguments, Call, EvalError, Expr, FieldError, Fields, ForEach, Scope, Template, Tool,
};

use super::stop::fail;
use super::{Decider, Flow, Halt};
use crate::state::StepState;
use crate::{Prepared, ReasonKind};

/// One decision's events share a commit with the reply that led to them. Unbounded, they could
/// keep that reply out of the journal.
const MAX_COMPUTED_BYTES: usize = 16 << 20;

pub(super) fn fault(step: &str) -> impl Fn(EvalError) -> Halt {
    move |error| fail(ReasonKind::Expression, Some(step), error.to_string())
}

pub(super) fn list_faults(faults: &[FieldError]) -> String {
    faults
        .iter()
        .map(FieldError::to_string)
        .collect::<Vec<_>>()
        .join("; ")
}

/// Evaluates `with`, and holds the outcome to the tool's `input`.
pub(super) fn arguments(step: &str, tool: &Tool, with: &Arguments, scope: &Scope) -> Flow<Value> {
    accept(step, (&tool.name, &tool.input), with, scope)
}

/// The same for anything that has a name and an `input`.
pub(super) fn accept(
    step: &str,
    (callee, input): (&str, &Fields),
    with: &Arguments,
    scope: &Scope,
) -> Flow<Value> {
    let mut args = Map::new();
    for (name, template) in with {
        let value = input.argument(name, template, scope).map_err(fault(step))?;
        args.extend(value.map(|value| (name.clone(), value)));
    }
    input.accept(&args.into()).map_err(|faults| {
        let faults = list_faults(&faults);
        let message = format!("{callee} cannot take these arguments: {faults}");
        fail(ReasonKind::Expression, Some(step), message)
    })
}

impl Decider<'_> {
    pub(super) fn test(&self, step: &str, expr: &Expr) -> Flow<bool> {
        self.know(expr.steps())?;
        self.holds(expr, &self.run.scope()).map_err(fault(step))
    }

    /// In order, as far as the first that is false.
    pub(super) fn all_hold<'e>(
        &self,
        step: &str,
        conditions: impl IntoIterator<Item = &'e Expr>,
    ) -> Flow<bool> {
        let mut outcomes = conditions.into_iter().map(|it| self.test(step, it));
        outcomes
            .find(|it| !matches!(it, Ok(true)))
            .unwrap_or(Ok(true))
    }

    pub(super) fn compute(&self, step: &str, expr: &Expr) -> Flow<Value> {
        self.know(expr.steps())?;
        self.note_rule(expr, &self.run.scope(), None);
        expr.evaluate(&self.run.scope()).map_err(fault(step))
    }

    pub(super) fn fill(&self, step: &str, template: &Template) -> Flow<Value> {
        self.know(template.steps())?;
        template.evaluate(&self.run.scope()).map_err(fault(step))
    }

    pub(super) fn fill_output(&self, output: &Template) -> Flow<Value> {
        self.know(output.steps())?;
        output
            .evaluate(&self.run.scope())
            .map_err(|error| fail(ReasonKind::Expression, None, format!("output: {error}")))
    }

    /// Counts a computed value that is about to be journaled.
    pub(super) fn weigh(&self, step: &str, value: Value) -> Flow<Value> {
        self.computed_bytes.update(|bytes| bytes + json_len(&value));
        if self.computed_bytes.get() <= MAX_COMPUTED_BYTES {
            return Ok(value);
        }
        // The undos that follow have an allowance of their own.
        self.computed_bytes.set(0);
        Err(fail(
            ReasonKind::Expression,
            Some(step),
            "the values and arguments worked out at once pass the limit of 16 MiB".to_owned(),
        ))
    }

    /// Halts if a dry run has had to assume any of these steps.
    pub(super) fn know<'s>(&self, steps: impl IntoIterator<Item = &'s String>) -> Flow {
        let mut indexes = steps.into_iter().filter_map(|step| self.run.index_of(step));
        if indexes.any(|index| matches!(self.run.steps[index], StepState::Assumed)) {
            Err(Halt::Unknown)
        } else {
            Ok(())
        }
    }

    /// One item for each call that the step makes: a lone null without `for_each`.
    pub(super) fn items_of(&self, step: &str, for_each: Option<&ForEach>) -> Flow<Vec<Value>> {
        let Some(for_each) = for_each else {
            return Ok(vec![Value::Null]);
        };
        let value = self.compute(step, &for_each.items)?;
        let problem = match value.as_list() {
            Some(items) if items.len() <= for_each.max => return Ok(items.to_vec()),
            Some(items) => format!(
                "gave {} items, and its `max` is {}",
                items.len(),
                for_each.max
            ),
            None => format!("gave {}, not a list", value.kind()),
        };
        Err(fail(
            ReasonKind::Expression,
            Some(step),
            format!("`for_each` {problem}"),
        ))
    }

    /// Every call of a step is worked out before the first is sent, so a bad last item sends none.
    pub(super) fn prepare(
        &self,
        step: &str,
        call: &Call,
        tool: &Tool,
        with: &Arguments,
    ) -> Flow<Vec<Prepared>> {
        with.values()
            .try_for_each(|template| self.know(template.steps()))?;
        let prepare = |item: Value| {
            let args = arguments(step, tool, with, &self.run.scope().with("item", &item))?;
            Ok(Prepared {
                item: self.weigh(step, item)?,
                args: self.weigh(step, args)?,
            })
        };
        self.items_of(step, call.for_each.as_ref())?
            .into_iter()
            .map(prepare)
            .collect()
    }
}
