//! Paths and mends that several rules of order give.

use crate::StepIndex;
use crate::load::{Draft, DraftStep};

impl Draft<'_> {
    /// The ids on a path that ends at `to`. It begins at `from`, or else as far back as it can.
    pub(super) fn path(&self, from: Option<StepIndex>, to: StepIndex) -> Vec<String> {
        let leads_on = |at: &StepIndex| from.is_none_or(|f| f == *at || self.steps[*at].follows(f));
        let parents = |at: StepIndex| self.steps[at].position.parents.iter().copied();
        let steps = std::iter::successors(Some(to), |at| parents(*at).rfind(leads_on));
        let mut ids: Vec<_> = steps.map(|at| self.steps[at].id.clone()).collect();
        ids.reverse();
        ids
    }

    pub(super) fn path_through(
        &self,
        from: Option<StepIndex>,
        via: StepIndex,
        to: StepIndex,
    ) -> Vec<String> {
        let mut ids = self.path(from, via);
        ids.extend(self.path(Some(via), to).into_iter().skip(1));
        ids
    }

    /// How to make a step follow one more, keeping the parents that this does not imply.
    pub(super) fn add_need(&self, at: StepIndex, parent: StepIndex) -> String {
        let kept = self.steps[at].position.parents.iter().copied();
        let kept = kept.filter(|old| !self.steps[parent].follows(*old));
        let ids: Vec<_> = kept.chain([parent]).map(|at| &*self.steps[at].id).collect();
        format!(
            "write `needs: [{}]` on `{}`",
            ids.join(", "),
            self.steps[at].id
        )
    }
}

impl DraftStep {
    /// How to make sure that this step is not skipped when `later` runs.
    pub(super) fn share_condition(&self, later: &DraftStep) -> String {
        let (id, other) = (&self.id, &later.id);
        match self.is_timed() {
            true => format!("remove this `if`, or put `has(steps.{id})` in the `if` of `{other}`"),
            false => format!("remove this `if`, or give `{other}` the same one"),
        }
    }
}
