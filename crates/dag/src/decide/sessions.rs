//! `excludes`. A child takes its part in the session at its own first write, as it would alone.

use std::collections::BTreeSet;

use interlock_spec::in_any_copy;

use super::stop::refusal;
use super::{Decider, Flow, Halt};
use crate::shared::{Answer, Question};
use crate::{CardWrite, Event, ReasonKind};

impl Decider<'_> {
    pub(super) fn check_session(&self, step: &str) -> Flow {
        if !self.run.session_claimed {
            self.check_writer(step, &self.plan.name, None)?;
        }
        let children = self.plan.children_around(step);
        children
            .filter(|child| !self.run.claimed_children.contains(&child.id))
            .try_for_each(|child| self.check_writer(step, &child.plan.name, Some(&child.id)))
    }

    /// Nobody is asked for a write that `excludes` has ruled out already.
    pub(super) fn check_sessions_of(&self, writes: &[CardWrite]) -> Flow {
        let mut seen = BTreeSet::new();
        let steps = writes.iter().map(|write| &write.site.step);
        steps
            .filter(|step| seen.insert(in_any_copy(step)))
            .try_for_each(|step| self.check_session(step))
    }

    fn check_writer(&self, step: &str, workflow: &str, id: Option<&String>) -> Flow {
        let known = self.run.answers.iter().find_map(|answer| match answer {
            Answer::Session { excluded_by } => id.is_none().then_some(excluded_by),
            Answer::ChildSession { child, excluded_by } => {
                (id == Some(child)).then_some(excluded_by)
            }
            Answer::Turn(_) | Answer::Budget { .. } => None,
        });
        let question = || Halt::Ask(Question::Session { child: id.cloned() });
        let Some(other) = known.ok_or_else(question)? else {
            return Ok(());
        };
        let message = format!("{workflow} cannot be done in the same session as {other}.");
        Err(refusal(ReasonKind::Excluded, Some(step), message, None))
    }

    pub(super) fn claim_session(&mut self, step: &str) {
        if !self.run.session_claimed {
            self.emit(Event::SessionClaimed);
        }
        for child in self.plan.children_around(step) {
            if !self.run.claimed_children.contains(&child.id) {
                let child = child.id.clone();
                self.emit(Event::ChildClaimed { child });
            }
        }
    }

    /// For those that claimed it and wrote nothing.
    pub(super) fn return_session(&mut self) {
        for child in &self.plan.children {
            let has_written = self.run.landed.iter().any(|it| child.holds(&it.site.step));
            if self.run.claimed_children.contains(&child.id) && !has_written {
                let child = child.id.clone();
                self.emit(Event::ChildReturned { child });
            }
        }
        if self.run.session_claimed && self.run.landed.is_empty() {
            self.emit(Event::SessionReturned);
        }
    }
}
