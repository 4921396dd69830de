//! Works out which writes each approval or confirmation puts before people.

use fixedbitset::FixedBitSet;

use super::{Draft, DraftStep, Site, Write};
use crate::expr::{Reference, field_of};
use crate::{Covered, StepIndex, StepKind};

pub(super) fn fill(draft: &mut Draft) {
    let writes: Vec<_> = draft.writes().collect();
    let (clock, timed) = (draft.clock_values(), draft.timed_values());
    let covers = (0..draft.steps.len()).map(|at| covered(draft, at, &writes, &clock, &timed));
    let covers: Vec<_> = covers.collect();
    for (step, covers) in draft.steps.iter_mut().zip(covers) {
        match &mut step.kind {
            Some(StepKind::Approval(approval)) => approval.covers = covers,
            Some(StepKind::Confirm(confirm)) => confirm.covers = covers,
            _ => {}
        }
    }
}

fn covered(
    draft: &Draft,
    at: StepIndex,
    writes: &[Write],
    clock: &FixedBitSet,
    timed: &FixedBitSet,
) -> Vec<Covered> {
    let step = &draft.steps[at];
    if !step.asks_a_person() {
        return Vec::new();
    }
    let role = step.approval().map(|approval| &approval.approvers.role);
    let names_role = |write: &Write| {
        let requires = write.requires().iter();
        let mut demands = requires.flat_map(|r| r.approved_by.iter().chain(&r.or_approved_by));
        demands.any(|demand| Some(&demand.role) == role)
    };
    // Arguments that move with the clock would change the card at every look.
    let is_steady = |write: &Write| {
        !write
            .references()
            .any(|used| draft.reads_clock(used, clock))
    };
    let later = writes.iter().filter(|write| write.step.follows(at));
    later
        .filter(|write| !write.is_undo || names_role(write))
        .filter(|write| draft.unknown_to(step, write, timed).is_none())
        .filter(|write| is_steady(write) || names_role(write) || draft.may_come_first(at, write))
        .map(|write| Covered {
            step: write.at,
            undo: write.is_undo,
            known_conditions: (write.step.conditions())
                .map(|it| draft.knows(step, it.references(), timed))
                .collect(),
        })
        .collect()
}

impl Draft<'_> {
    /// The first thing in the write's arguments that the approval cannot compute.
    pub fn unknown_to<'w>(
        &self,
        approval: &DraftStep,
        write: &Write<'w>,
        timed: &FixedBitSet,
    ) -> Option<&'w Reference> {
        write.references().find(|reference| {
            let Some(at) = self.target(reference) else {
                return reference.root == "result";
            };
            // Where the write's `if` is not known, it cannot vouch for a step that may be skipped.
            let is_there = reference.only_has
                || reference.guarded
                || approval.implies(&self.steps[at])
                || self.knows(approval, write.step.references(&[Site::If]), timed);
            !(approval.follows(at) && is_there)
        })
    }

    fn knows<'r>(
        &self,
        approval: &DraftStep,
        references: impl IntoIterator<Item = &'r Reference>,
        timed: &FixedBitSet,
    ) -> bool {
        references.into_iter().all(|reference| {
            let is_earlier = self.target(reference).is_none_or(|at| approval.follows(at));
            is_earlier && !self.is_timed(reference, timed)
        })
    }

    /// The `let` steps where `now` decides the value, or whether there is one.
    pub fn timed_values(&self) -> FixedBitSet {
        self.lets_with(&[Site::If, Site::Body], Self::is_timed)
    }

    fn is_timed(&self, reference: &Reference, timed: &FixedBitSet) -> bool {
        reference.root == "now" || self.target(reference).is_some_and(|at| timed.contains(at))
    }

    /// Whether some run may make no other write between the approval and this one.
    pub fn may_come_first(&self, approval: StepIndex, write: &Write) -> bool {
        let approval = &self.steps[approval];
        let after = &approval.position.descendants;
        let between = after.intersection(&write.step.position.ancestors);
        !between
            .map(|at| &self.steps[at])
            .any(|step| self.may_write(step) && self.runs_with(step, approval, write))
    }

    /// Whether a step before the write runs whenever both the approval and the write do.
    pub fn runs_with(&self, step: &DraftStep, approval: &DraftStep, write: &Write) -> bool {
        let has_approval = format!("has({})", field_of("steps", &approval.id));
        let is_given = |part: &String| {
            write.step.conjuncts.contains(part)
                || approval.conjuncts.contains(part)
                || *part == has_approval
        };
        let is_steady = !step.is_timed();
        (is_steady && step.conjuncts.iter().all(is_given)) || !self.may_lack(write.step, step)
    }
}
