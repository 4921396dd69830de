//! A child workflow, whose steps are part of its parent's plan.
//!
//! The step `refund` that runs a child becomes `refund:input`, then each of the child's steps as
//! `refund.ID`, and then `refund`, which is its output. Under `for_each` it becomes `refund:items`,
//! one copy `refund[N]` for each item that `max` allows, and then `refund`, the list of outputs.

use std::sync::Arc;

use crate::{Arguments, Fields, ForEach, Plan, Template};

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

impl Plan {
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
