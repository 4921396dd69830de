//! Works out which writes each approval puts before its approvers.

use fixedbitset::FixedBitSet;

use super::{Draft, DraftStep, Site, Write};
use crate::expr::Reference;
use crate::{Covered, StepIndex, StepKind};

pub(super) fn fill(draft: &mut Draft) {
    let writes: Vec<_> = draft.writes().collect();
    let clock_values = draft.clock_values();
    let covers = (0..draft.steps.len()).map(|at| covered(draft, at, &writes, &clock_values));
    let covers: Vec<_> = covers.collect();
    for (step, covers) in draft.steps.iter_mut().zip(covers) {
        if let Some(StepKind::Approval(approval)) = &mut step.kind {
            approval.covers = covers;
        }
    }
}

fn covered(draft: &Draft, at: StepIndex, writes: &[Write], clock: &FixedBitSet) -> Vec<Covered> {
    let step = &draft.steps[at];
    let Some(approval) = step.approval() else {
        return Vec::new();
    };
    let names_role = |write: &Write| {
        let requires = write.requires().iter();
        let mut demands = requires.flat_map(|r| r.approved_by.iter().chain(&r.or_approved_by));
        demands.any(|demand| demand.role == approval.approvers.role)
    };
    let later = writes.iter().filter(|write| write.step.follows(at));
    later
        .filter(|write| !write.is_undo || names_role(write))
        .filter(|write| draft.unknown_to(step, write, clock).is_none())
        .map(|write| Covered {
            step: write.at,
            undo: write.is_undo,
            condition_is_known: draft.knows_condition(step, write, clock),
        })
        .collect()
}

impl Draft<'_> {
    /// The first thing in the write's arguments that the approval cannot compute.
    pub fn unknown_to<'w>(
        &self,
        approval: &DraftStep,
        write: &Write<'w>,
        clock_values: &FixedBitSet,
    ) -> Option<&'w Reference> {
        write.references().find(|reference| {
            let Some(at) = self.target(reference) else {
                return reference.root == "result";
            };
            // Where the write's `if` is not known, it cannot vouch for a step that may be skipped.
            let is_there = reference.only_has
                || reference.guarded
                || approval.implies(&self.steps[at])
                || self.knows_condition(approval, write, clock_values);
            !(approval.follows(at) && is_there)
        })
    }

    fn knows_condition(&self, approval: &DraftStep, write: &Write, clock: &FixedBitSet) -> bool {
        write.step.references(&[Site::If]).all(|reference| {
            let is_earlier = self.target(reference).is_none_or(|at| approval.follows(at));
            is_earlier && !self.reads_clock(reference, clock)
        })
    }
}
