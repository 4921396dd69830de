//! A run with all that happened to it.

use interlock_core::{Chain, Time, Value};
use interlock_dag::{Event, Run, RunView, StepView};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A run, and the events that made it what it is.
pub struct History {
    pub run: Run,
    pub events: Vec<(Time, Event)>,
    pub(crate) chain: Chain,
    pub(crate) stored_bytes: usize,
}

/// It holds what the run has read, so it is for operators and auditors and never for the caller.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = History)]
pub struct HistoryView {
    pub run: RunView,
    /// As it stands, after any edit.
    pub input: Value,
    pub steps: Vec<StepView>,
    pub events: Vec<HistoryEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HistoryEntry {
    pub seq: usize,
    pub at: Time,
    pub kind: String,
    /// As the journal holds it.
    #[schema(value_type = Value)]
    pub event: Event,
}

/// The files that a run began with, as they were then.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = RunDefinitions)]
pub struct DefinitionsView {
    pub workflow: String,
    /// The text of `tools.yaml`.
    pub catalogue: String,
}

impl History {
    pub fn definitions(&self) -> DefinitionsView {
        let plan = self.run.plan();
        DefinitionsView {
            workflow: plan.source.clone(),
            catalogue: plan.catalogue.source.clone(),
        }
    }

    pub fn into_view(self, now: Time) -> HistoryView {
        let entry = |(seq, (at, event)): (usize, (Time, Event))| HistoryEntry {
            seq,
            at,
            kind: event.kind().to_owned(),
            event,
        };
        HistoryView {
            run: self.run.view_at(now),
            input: self.run.input().clone(),
            steps: self.run.steps(),
            events: self.events.into_iter().enumerate().map(entry).collect(),
        }
    }
}
