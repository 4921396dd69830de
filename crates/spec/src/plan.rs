//! A workflow that passed the check. Only this crate can make one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;

use crate::{Approvers, Arguments, Catalogue, Child, Expr, Fields, Limit, Passage, Template, Tool};

/// A step's place in `Plan::steps`. It is never stored: the journal names steps by id.
pub type StepIndex = usize;

#[derive(Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The file's text and then its children's, which the journal keeps so that a run can outlive edits to it.
    pub source: String,
    pub catalogue: Arc<Catalogue>,
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    pub input: Fields,
    /// Every step comes after its parents, and otherwise in the file's order.
    pub steps: Vec<Step>,
    pub index: BTreeMap<String, StepIndex>,
    pub output: Option<Template>,
    pub excludes: BTreeSet<String>,
    /// At any depth, each before its own.
    pub children: Vec<Child>,
    pub child_only: bool,
}

/// Expressions here see `input`, `steps`, `caller` and `now`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step {
    pub id: String,
    pub parents: Vec<StepIndex>,
    pub ancestors: FixedBitSet,
    pub condition: Option<Expr>,
    /// The conditions of the steps that run it as part of a child. They are judged first.
    pub inherited: Vec<Expr>,
    pub refusal: Option<Template>,
    /// On a gate: the earlier call whose rejection its refusal passes for.
    pub refuse_as: Option<String>,
    pub kind: StepKind,
    /// Whether any expression in the workflow needs this step's result, beyond `has(steps.ID)`.
    pub result_is_used: bool,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Call(Call),
    Gate(Expr),
    Let(Expr),
    Limit(Limit),
    Approval(Approval),
    Confirm(Confirm),
    Passage(Passage),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    pub tool: Arc<Tool>,
    /// Also sees `item` under `for_each`.
    pub with: Arguments,
    pub for_each: Option<ForEach>,
    pub undo: Option<Undo>,
    pub commit: bool,
    /// Only on a read without `for_each`.
    pub until: Option<Until>,
}

/// A read is repeated until its reply meets `condition`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Until {
    /// Also sees the reply, as `result` and as the step's own `steps.ID`.
    pub condition: Expr,
    pub every: Duration,
    /// Counted from the first read.
    pub expires: Duration,
    /// The name of the event that ends a pause early.
    pub wake_on: Option<Template>,
}

impl Until {
    pub const DEFAULT_EVERY: Duration = Duration::from_mins(5);
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ForEach {
    pub items: Expr,
    pub max: usize,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Undo {
    /// A write.
    pub tool: Arc<Tool>,
    /// Also sees `item`, and the reply to the write that it undoes: as `result`, and without
    /// `for_each` as the step's own `steps.ID` too.
    pub with: Arguments,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Approval {
    pub approvers: Approvers,
    pub expires: Duration,
    /// The time between reminders, counted from the first asking.
    pub remind: Option<Duration>,
    pub escalation: Option<Escalation>,
    pub show: Option<Template>,
    /// The later writes whose arguments its ancestors suffice to compute, without `now`, in the
    /// order of `steps`.
    pub covers: Vec<Covered>,
}

/// The customer's own word. It is no approval, and meets no tool's demand for one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Confirm {
    /// The time that the customer has to answer.
    pub expires: Duration,
    pub show: Option<Template>,
    /// As an approval's, but never an undo.
    pub covers: Vec<Covered>,
}

impl Confirm {
    pub const DEFAULT_EXPIRY: Duration = Duration::from_mins(30);
}

/// From `after` the first asking, `role` may decide too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escalation {
    pub role: String,
    pub after: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Covered {
    pub step: StepIndex,
    /// The step's `undo` and not its own call. Covered only where the undo's tool names this role.
    pub undo: bool,
    /// Which of the step's conditions can be computed here too. The others keep it off no card.
    pub known_conditions: Vec<bool>,
}

impl Plan {
    /// Whether every write and notification follows a `confirm` that no proposed run can skip.
    pub fn confirms_proposals(&self) -> bool {
        let is_sure = |step: &Step| {
            let mut conditions = step.conditions();
            step.confirm().is_some() && conditions.all(|it| it.canonical() == "caller.proposed")
        };
        let acts = |step: &&Step| {
            step.write().is_some() || step.call().is_some_and(|call| call.tool.is_notify())
        };
        let mut acting = self.steps.iter().filter(acts);
        acting.all(|step| step.ancestors.ones().any(|at| is_sure(&self.steps[at])))
    }
}

impl Step {
    /// It is skipped at the first of these that is false.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.inherited.iter().chain(&self.condition)
    }

    pub fn is_conditional(&self) -> bool {
        self.conditions().next().is_some()
    }

    pub fn confirm(&self) -> Option<&Confirm> {
        match &self.kind {
            StepKind::Confirm(confirm) => Some(confirm),
            _ => None,
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            StepKind::Call(call) => Some(call),
            StepKind::Gate(_)
            | StepKind::Let(_)
            | StepKind::Limit(_)
            | StepKind::Approval(_)
            | StepKind::Confirm(_)
            | StepKind::Passage(_) => None,
        }
    }

    /// Whether it has `for_each`, and so gives a list.
    pub fn is_repeated(&self) -> bool {
        self.call().is_some_and(|call| call.for_each.is_some())
    }

    pub fn until(&self) -> Option<&Until> {
        self.call()?.until.as_ref()
    }

    pub fn write(&self) -> Option<&Call> {
        self.call().filter(|call| call.tool.write_rules().is_some())
    }
}
