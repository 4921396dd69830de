//! Values going into a child workflow and out of it. Its other steps are the run's own.

use interlock_core::Value;
use interlock_spec::{Passage, Step, Template};

use super::evaluate::accept;
use super::{Decider, Flow};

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
                accept(step, (workflow, fields), with, &self.run.scope())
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
