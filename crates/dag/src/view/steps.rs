//! A run's graph, with where each step stands.

use interlock_spec::{Expr, Passage, Step, StepIndex, StepKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::state::StepState;
use crate::{ReasonKind, Run, Status};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Step)]
pub struct StepView {
    pub id: String,
    /// `read`, `notify`, `write`, `gate`, `let`, `limit`, `approval`, `confirm`, `workflow`, or the
    /// `end` of a child that has no output.
    pub kind: String,
    pub tool: Option<String>,
    /// Each comes earlier in the list.
    pub parents: Vec<String>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Progress {
    NotReached,
    Running,
    /// For a person, a timer, an `until`, a lock or the end of a pause.
    Waiting,
    Done,
    Skipped,
    /// The run was refused or failed here.
    Stopped,
    InDoubt,
    Undone,
}

impl Run {
    /// Of a child under `for_each`, only the copies that have begun, and the first.
    pub fn steps(&self) -> Vec<StepView> {
        let id = |index: StepIndex| self.plan.steps[index].id.clone();
        let view = |(index, parents): (StepIndex, Vec<StepIndex>)| {
            let step = &self.plan.steps[index];
            StepView {
                id: id(index),
                kind: kind_of(step).to_owned(),
                tool: step.call().map(|call| call.tool.name.clone()),
                parents: parents.into_iter().map(id).collect(),
                progress: self.progress_of(index),
            }
        };
        let has_begun = |at| {
            !matches!(
                self.progress_of(at),
                Progress::NotReached | Progress::Skipped
            )
        };
        self.plan.outline(has_begun).into_iter().map(view).collect()
    }

    fn progress_of(&self, index: StepIndex) -> Progress {
        let id = &self.plan.steps[index].id;
        let mut landed = self
            .landed
            .iter()
            .filter(|it| it.site.step == *id)
            .peekable();
        if self.in_doubt() && self.write.iter().any(|write| write.site.step == *id) {
            return Progress::InDoubt;
        }
        if self.stopped_at() == Some(index) {
            return Progress::Stopped;
        }
        if landed.peek().is_some() && landed.all(|write| write.undone) {
            return Progress::Undone;
        }
        match self.steps[index] {
            StepState::Done | StepState::Assumed => Progress::Done,
            StepState::Skipped => Progress::Skipped,
            StepState::Pending => Progress::NotReached,
            _ if self.stop.is_some() && self.write.is_none() => Progress::NotReached,
            StepState::Calling(_) if self.wait.is_none() => Progress::Running,
            StepState::Calling(_) | StepState::Asking => Progress::Waiting,
        }
    }

    /// The step that really stopped the run, which under `refuse_as` is not the one that its caller
    /// is told of.
    pub fn stopped_at(&self) -> Option<StepIndex> {
        let reported = self.reason()?.step.as_ref()?;
        let index = self.index_of(reported)?;
        let stands_in = |at: &StepIndex| self.plan.steps[*at].refuse_as.as_ref() == Some(reported);
        let gate = || self.ready_steps().into_iter().find(stands_in);
        let passed = self.steps[index].is_settled();
        passed.then(gate).flatten().or(Some(index))
    }

    /// The step's id and its condition. Under `refuse_as`, the reason has another step and kind.
    pub fn refusing_gate(&self) -> Option<(&str, &Expr)> {
        let (_, reason) = (self.stop.as_ref()).filter(|(status, _)| *status == Status::Refused)?;
        let step = &self.plan.steps[self.stopped_at()?];
        match (&step.kind, reason.kind) {
            (StepKind::Gate(gate), ReasonKind::Gate | ReasonKind::Tool) => {
                Some((step.id.as_str(), gate))
            }
            _ => None,
        }
    }
}

fn kind_of(step: &Step) -> &'static str {
    match &step.kind {
        StepKind::Call(call) => call.tool.effect.name(),
        StepKind::Gate(_) => "gate",
        StepKind::Passage(Passage::Input { .. }) => "workflow",
        StepKind::Passage(Passage::Output(None)) => "end",
        StepKind::Let(_) | StepKind::Passage(_) => "let",
        StepKind::Limit(_) => "limit",
        StepKind::Approval(_) => "approval",
        StepKind::Confirm(_) => "confirm",
    }
}
