//! A dry run is the real executor up to its first write. Past that, the backend no longer shows
//! what a real run would see, so whatever depends on it is assumed and said to be.

use interlock_core::{Map, Value};
use interlock_spec::{StepIndex, Tool, in_any_copy};

use super::{Decider, Flow, Halt};
use crate::{Event, SimulatedWrite, Site};

impl Decider<'_> {
    pub(super) fn halt_if_only_a_real_run_could_call(&self, index: StepIndex, tool: &Tool) -> Flow {
        let mut written = self
            .run
            .simulated
            .iter()
            .filter_map(|write| self.run.index_of(&write.site.step));
        let after_a_write = written.any(|write| self.run.precedes(write, index));
        if after_a_write || (self.run.start.dry_run && tool.is_notify()) {
            Err(Halt::Unknown)
        } else {
            Ok(())
        }
    }

    pub(super) fn simulate_write(&mut self, site: &Site, tool: &Tool, args: &Value, checked: bool) {
        self.emit(Event::WriteSimulated(SimulatedWrite {
            site: site.clone(),
            tool: tool.name.clone(),
            args: args.clone(),
            unknown_args: Vec::new(),
            checked,
        }));
        let finished = self
            .run
            .index_of(&site.step)
            .filter(|index| self.run.steps[*index].is_settled());
        if finished.is_some_and(|index| self.plan.steps[index].result_is_used) {
            self.emit(Event::StepAssumed {
                step: site.step.clone(),
            });
        }
    }

    /// A write is still listed, with the arguments that can be told.
    pub(super) fn assume(&mut self, index: StepIndex) {
        let step = &self.plan.steps[index];
        if let Some(call) = step.write() {
            let (mut args, mut unknown_args) = (Map::new(), Vec::new());
            for (name, template) in &call.with {
                match self.know(template.steps()).ok().and_then(|()| {
                    call.tool
                        .input
                        .argument(name, template, &self.run.scope())
                        .ok()
                }) {
                    Some(value) => args.extend(value.map(|value| (name.clone(), value))),
                    None => unknown_args.push(name.clone()),
                }
            }
            let site = Site {
                step: step.id.clone(),
                item: None,
                undo: false,
            };
            let write = SimulatedWrite {
                site,
                tool: call.tool.name.clone(),
                args: args.into(),
                unknown_args,
                checked: false,
            };
            // Where a child's list is not known, one copy stands for all.
            let is_listed = |it: &SimulatedWrite| {
                it.args == write.args && in_any_copy(&it.site.step) == in_any_copy(&step.id)
            };
            if self.is_reached(step).is_ok() || !self.run.simulated.iter().any(is_listed) {
                self.emit(Event::WriteSimulated(write));
            }
        }
        self.emit(Event::StepAssumed {
            step: step.id.clone(),
        });
    }
}
