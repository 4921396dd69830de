//! Which workflows have written in one session, or are writing now.

use std::collections::BTreeSet;

use interlock_spec::Plan;
use serde::{Deserialize, Serialize};

use crate::Event;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    writers: Vec<Writer>,
}

/// Each keeps its own `excludes`, which is how the rule holds both ways.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Writer {
    workflow: String,
    excludes: BTreeSet<String>,
    runs: u64,
}

impl Session {
    pub fn excluder_of(&self, plan: &Plan) -> Option<String> {
        let clashes = |writer: &&Writer| {
            writer.excludes.contains(&plan.name) || plan.excludes.contains(&writer.workflow)
        };
        self.writers
            .iter()
            .find(clashes)
            .map(|writer| writer.workflow.clone())
    }

    pub fn claim(&mut self, plan: &Plan) {
        match self.writer(plan) {
            Some(writer) => writer.runs += 1,
            None => self.writers.push(Writer {
                workflow: plan.name.clone(),
                excludes: plan.excludes.clone(),
                runs: 1,
            }),
        }
    }

    /// For an event of a run of this plan.
    pub fn count(&mut self, plan: &Plan, event: &Event) {
        match event {
            Event::SessionClaimed => self.claim(plan),
            Event::SessionReturned => self.give_back(plan),
            Event::ChildClaimed { child } => {
                plan.child(child).into_iter().for_each(|it| self.claim(it))
            }
            Event::ChildReturned { child } => plan
                .child(child)
                .into_iter()
                .for_each(|it| self.give_back(it)),
            _ => {}
        }
    }

    fn give_back(&mut self, plan: &Plan) {
        if let Some(writer) = self.writer(plan) {
            writer.runs -= 1;
        }
        self.writers.retain(|writer| writer.runs > 0);
    }

    fn writer(&mut self, plan: &Plan) -> Option<&mut Writer> {
        self.writers
            .iter_mut()
            .find(|writer| writer.workflow == plan.name && writer.excludes == plan.excludes)
    }
}
