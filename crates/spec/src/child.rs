//! A child workflow, whose steps are part of its parent's plan.
//!
//! The step `refund` that runs a child becomes `refund:input`, then each of the child's steps as
//! `refund.ID`, and then `refund`, which is its output. Under `for_each` it becomes `refund:items`,
//! one copy `refund[N]` for each item that `max` allows, and then `refund`, the list of outputs.

use std::sync::Arc;

use crate::{Arguments, Fields, ForEach, Plan, Step, StepIndex, StepKind, Template};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Child {
    /// Such as `refund`, `restock[0]` or `refund.notice`.
    pub id: String,
    /// As it is by itself.
    pub plan: Arc<Plan>,
    /// Replaces whatever its steps would tell the customer.
    pub refusal: Option<Template>,
}

/// A step that takes values into a child or out of it.
#[derive(Clone, Debug)]
pub enum Passage {
    /// Gives the list, if it is no longer than `max`.
    Items(ForEach),
    /// Gives the child's input, if it is valid.
    Input {
        workflow: String,
        fields: Fields,
        with: Arguments,
    },
    Output(Option<Template>),
    /// Gives the list of the results of these steps, but for those that were skipped.
    Outputs(Vec<String>),
}

impl Child {
    pub fn holds(&self, step: &str) -> bool {
        step.strip_prefix(&self.id)
            .is_some_and(|rest| rest.starts_with('.'))
    }
}

impl Step {
    /// For the way into a child: the steps that it and its conditions read, unless they read the clock.
    pub fn steady_reads(&self) -> Option<Vec<&String>> {
        let (items, with) = match &self.kind {
            StepKind::Passage(Passage::Items(each)) => (Some(&each.items), None),
            StepKind::Passage(Passage::Input { with, .. }) => (None, Some(with)),
            _ => return None,
        };
        let exprs = self.conditions().chain(items);
        let given = with.into_iter().flat_map(Arguments::values);
        let reads = (exprs.map(|it| (it.steps(), it.uses("now"))))
            .chain(given.map(|it| (it.steps(), it.uses("now"))));
        let steady = reads.map(|(steps, is_timed)| (!is_timed).then_some(steps));
        Some(
            steady
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        )
    }
}

impl Plan {
    /// The child whose input this step gives.
    pub fn child_entered_at(&self, step: &str) -> Option<&Child> {
        let id = step.strip_suffix(":input")?;
        self.children.iter().find(|child| child.id == id)
    }

    /// Where the way into a child is skipped, so is the child, and under `for_each` each later copy.
    pub fn skipped_with(&self, step: &str) -> Vec<StepIndex> {
        let ends = step.rsplit_once(':').and_then(|(id, _)| {
            let list = id.strip_suffix(']').and_then(|id| id.rsplit_once('['));
            let last = self.index.get(list.map_or(id, |(list, _)| list))?;
            Some((*self.index.get(step)?, *last, list.is_none()))
        });
        let Some((first, last, takes_last)) = ends else {
            return Vec::new();
        };
        let before = self.steps[last].ancestors.ones();
        let between = before.filter(|at| self.steps[*at].ancestors.contains(first));
        between.chain(takes_last.then_some(last)).collect()
    }

    /// The graph without the copies that `is_needed` refuses, other than the first: each step, with
    /// its nearest ancestors that are left.
    pub fn outline(
        &self,
        is_needed: impl Fn(StepIndex) -> bool,
    ) -> Vec<(StepIndex, Vec<StepIndex>)> {
        let (mut stand_ins, mut outline) = (Vec::<Vec<StepIndex>>::new(), Vec::new());
        for (at, step) in self.steps.iter().enumerate() {
            let mut parents = Vec::new();
            for parent in step.parents.iter().flat_map(|it| &stand_ins[*it]) {
                parents.extend((!parents.contains(parent)).then_some(*parent));
            }
            let is_first = step.id.split('[').skip(1).all(|it| it.starts_with("0]"));
            if is_first || is_needed(at) {
                stand_ins.push(vec![at]);
                outline.push((at, parents));
            } else {
                stand_ins.push(parents);
            }
        }
        outline
    }

    /// From the outermost in.
    pub fn children_around<'a>(&'a self, step: &str) -> impl DoubleEndedIterator<Item = &'a Child> {
        self.children.iter().filter(move |child| child.holds(step))
    }

    /// The workflow in whose file a step is written, and its id there.
    pub fn home_of<'a, 's>(&'a self, step: &'s str) -> (&'a Plan, &'s str) {
        match self.children_around(step).next_back() {
            Some(child) => (&child.plan, &step[child.id.len() + 1..]),
            None => (self, step),
        }
    }

    pub fn child(&self, id: &str) -> Option<&Plan> {
        let child = self.children.iter().find(|child| child.id == id);
        child.map(|child| &*child.plan)
    }

    /// Itself, and its children at any depth, some more than once.
    pub fn family(&self) -> impl Iterator<Item = &Plan> {
        let children = self.children.iter().map(|child| &*child.plan);
        std::iter::once(self).chain(children)
    }

    pub fn member(&self, workflow: &str) -> Option<&Plan> {
        self.family().find(|plan| plan.name == workflow)
    }
}

/// The same for a step in every copy of a child: `restock[].put`. It works on whole sentences too.
pub fn in_any_copy(text: &str) -> String {
    let mut pieces = text.split('[');
    let head = pieces.next().unwrap_or_default();
    let is_digit = |letter: char| letter.is_ascii_digit();
    pieces.fold(head.to_owned(), |all, piece| {
        format!("{all}[{}", piece.trim_start_matches(is_digit))
    })
}
