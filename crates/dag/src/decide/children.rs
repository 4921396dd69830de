//! Values going into a child workflow and out of it. Its other steps are the run's own.

use interlock_core::Value;
use interlock_spec::{Passage, Step, StepIndex, StepKind, Template};

use super::evaluate::accept;
use super::{Decider, Flow, Halt};

impl<'a> Decider<'a> {
    pub(super) fn pass(&self, step: &str, passage: &Passage) -> Flow<Value> {
        match passage {
            Passage::Items(each) => self.items_of(step, Some(each)).map(Value::list),
            Passage::Input {
                workflow,
                fields,
                with,
            } => {
                with.values().try_for_each(|it| self.know(it.steps()))?;
                // A wait must not move a deadline that the child was given.
                let first = self.run.entered_at.get(step).copied();
                let scope = self.run.scope_at(first.unwrap_or(self.run.now));
                accept(step, (workflow, fields), with, &scope)
            }
            Passage::Output(None) => Ok(Value::Null),
            Passage::Output(Some(output)) => self.fill(step, output),
            Passage::Outputs(copies) => {
                self.know(copies)?;
                let outputs = copies.iter().filter_map(|id| self.run.results.get(id));
                Ok(Value::list(outputs.cloned()))
            }
        }
    }

    /// Fails now for a later child that cannot take its input, where that is known at this step.
    pub(super) fn foresee_passages(&self, at: StepIndex, prefix: &str) -> Flow {
        let is_known = |id: &String| {
            let index = self.run.index_of(id);
            index.is_some_and(|it| self.run.precedes(it, at) || (it == at && !prefix.is_empty()))
        };
        let later = self.plan.steps.iter();
        for step in later.filter(|it| it.ancestors.contains(at) && it.id.starts_with(prefix)) {
            let StepKind::Passage(passage) = &step.kind else {
                continue;
            };
            if !step
                .steady_reads()
                .is_some_and(|ids| ids.into_iter().all(is_known))
            {
                continue;
            }
            let applies = self.all_hold(&step.id, step.conditions());
            match applies.and_then(|it| it.then(|| self.pass(&step.id, passage)).transpose()) {
                Ok(_) | Err(Halt::Unknown) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    /// Whether the run's input alone shows that the step's child will not run.
    pub(super) fn is_never_reached(&self, step: &Step) -> bool {
        let fixed =
            (step.inherited.iter()).take_while(|it| it.steps().is_empty() && !it.uses("now"));
        matches!(self.all_hold(&step.id, fixed), Ok(false))
    }

    /// Whether every child that the step is part of runs.
    pub(super) fn is_reached(&self, step: &Step) -> Flow<bool> {
        self.all_hold(&step.id, &step.inherited)
    }

    /// The outermost that has one speaks for all inside it.
    pub(super) fn refusal_around(&self, step: &str) -> Option<&'a Template> {
        let mut children = self.plan.children_around(step);
        children.find_map(|child| child.refusal.as_ref())
    }
}
