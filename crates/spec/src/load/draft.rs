//! A workflow as far as it could be loaded: what the rules of order look at.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use semver::{BuildMetadata, Version};

use super::Toolbox;
use super::graph::Position;
use crate::expr::{Reference, Type};
use crate::include::Extent;
use crate::report::{Faults, Report};
use crate::yaml::{Node, Span};
use crate::{
    Approval, Arguments, Call, Covered, Expr, Fields, Plan, Requirement, StepIndex, StepKind,
    Template, Tool,
};

pub(crate) struct Draft<'a> {
    pub source: String,
    pub tree: Node,
    pub toolbox: &'a Toolbox,
    pub input: Option<Fields>,
    pub steps: Vec<DraftStep>,
    pub index: BTreeMap<String, StepIndex>,
    /// `Some(None)` if there is none, and `None` if it did not load.
    pub output: Option<Option<Template>>,
    /// The errors that loading found.
    pub faults: Faults,
    pub output_type: Type,
    /// At any depth, each before its own. Their steps are among `steps`.
    pub children: Vec<DraftChild<'a>>,
    pub extent: Rc<Extent>,
    /// Loading found an error in a child, or in a step that runs one.
    pub has_faulty_child: bool,
    pub(super) plan: OnceCell<Option<Arc<Plan>>>,
}

pub(crate) struct DraftChild<'a> {
    pub id: String,
    pub draft: Rc<Draft<'a>>,
    pub refusal: Option<Template>,
}

#[derive(Clone)]
pub(crate) struct DraftStep {
    pub id: String,
    pub node: Node,
    pub position: Position,
    pub condition: Option<Expr>,
    pub inherited: Vec<Expr>,
    /// Of all its conditions.
    pub conjuncts: BTreeSet<String>,
    pub proves_present: BTreeSet<String>,
    pub refusal: Option<Template>,
    pub refuse_as: Option<String>,
    /// `None` if it did not load, or calls a tool that did not.
    pub kind: Option<StepKind>,
    pub uses: Vec<(Site, Reference)>,
}

/// Which part of a step an expression stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    If,
    /// Of a gate, `let` or limit.
    Body,
    ForEach,
    Arguments,
    Undo,
    Until,
    WakeOn,
    Show,
    Refusal,
}

/// A step's call to a write, or its undo.
#[derive(Clone, Copy)]
pub(crate) struct Write<'a> {
    pub at: StepIndex,
    pub step: &'a DraftStep,
    pub is_undo: bool,
    pub tool: &'a Tool,
    pub with: &'a Arguments,
    /// The one that holds `call` and `with`.
    pub node: &'a Node,
}

impl<'a> Write<'a> {
    pub fn requires(&self) -> &'a [Requirement] {
        self.tool.requires()
    }

    /// What its arguments refer to, with the list that `item` comes from.
    pub fn references(&self) -> impl Iterator<Item = &'a Reference> + use<'a> {
        self.step.references(match self.is_undo {
            true => &[Site::ForEach, Site::Undo],
            false => &[Site::ForEach, Site::Arguments],
        })
    }

    pub fn place(&self) -> Span {
        self.node.nearest(&["call"]).place()
    }

    /// As a message names it.
    pub fn name(&self) -> String {
        let prefix = if self.is_undo { "the undo of " } else { "" };
        format!("{prefix}`{}`", self.step.id)
    }
}

impl DraftStep {
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.inherited.iter().chain(&self.condition)
    }

    /// Whether the clock has a part in whether it runs.
    pub fn is_timed(&self) -> bool {
        self.conditions().any(|condition| condition.uses("now"))
    }

    /// Whether it only passes on what it reads, as a `let` does.
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Some(StepKind::Let(_) | StepKind::Passage(_)))
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            Some(StepKind::Call(call)) => Some(call),
            _ => None,
        }
    }

    pub fn approval(&self) -> Option<&Approval> {
        match &self.kind {
            Some(StepKind::Approval(approval)) => Some(approval),
            _ => None,
        }
    }

    /// Whether the run may let go of its locks here.
    pub fn is_wait(&self) -> bool {
        self.asks_a_person() || self.polls()
    }

    /// Whether it has `until`. Its last reading comes after its own wait.
    pub fn polls(&self) -> bool {
        self.call().is_some_and(|call| call.until.is_some())
    }

    pub fn asks_a_person(&self) -> bool {
        matches!(self.guard(), Some("approval" | "confirm"))
    }

    /// The writes that it shows to that person.
    pub fn covers(&self) -> &[Covered] {
        match &self.kind {
            Some(StepKind::Approval(approval)) => &approval.covers,
            Some(StepKind::Confirm(confirm)) => &confirm.covers,
            _ => &[],
        }
    }

    pub fn is_write(&self) -> bool {
        self.call().is_some_and(|c| c.tool.write_rules().is_some())
    }

    /// Its kind, if it is a step that is there to stop a run.
    pub fn guard(&self) -> Option<&'static str> {
        let kinds = ["gate", "limit", "approval", "confirm"];
        kinds.into_iter().find(|kind| self.node.has(kind))
    }

    pub fn follows(&self, other: StepIndex) -> bool {
        self.position.ancestors.contains(other)
    }

    pub fn references(&self, sites: &'static [Site]) -> impl Iterator<Item = &Reference> {
        let there = self.uses.iter().filter(|(site, _)| sites.contains(site));
        there.map(|(_, reference)| reference)
    }

    /// Whether this step's `if` shows that an earlier one was not skipped. The clock moves between
    /// the two, so the same condition on `now` shows nothing.
    pub fn implies(&self, earlier: &DraftStep) -> bool {
        let is_shared = !earlier.is_timed() && earlier.conjuncts.is_subset(&self.conjuncts);
        is_shared || self.proves_present.contains(&earlier.id)
    }

    /// The value of one of its keys, for pointing at.
    pub fn place(&self, key: &str) -> Span {
        self.node.nearest(&[key]).place()
    }
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        report: &Report,
        tree: Node,
        toolbox: &'a Toolbox,
        input: Option<Fields>,
        steps: Vec<DraftStep>,
        output: Option<Option<(Template, Type)>>,
    ) -> Self {
        let output_type = output
            .as_ref()
            .map(|output| output.as_ref().map(|(_, ty)| ty.clone()));
        let mut draft = Self {
            source: report.text().to_string(),
            index: BTreeMap::new(),
            faults: report.faults().clone(),
            tree,
            toolbox,
            input,
            steps: Vec::new(),
            output: output.map(|output| output.map(|(template, _)| template)),
            output_type: output_type.map_or(Type::Any, |ty| ty.unwrap_or(Type::Null)),
            children: Vec::new(),
            extent: Rc::default(),
            has_faulty_child: false,
            plan: OnceCell::new(),
        };
        draft.set_steps(steps);
        draft
    }

    pub(super) fn set_steps(&mut self, steps: Vec<DraftStep>) {
        // Of two steps with one id, the first is the one that others can follow.
        let ids = steps.iter().enumerate().rev();
        self.index = ids.map(|(at, step)| (step.id.clone(), at)).collect();
        self.steps = steps;
    }

    pub fn name(&self) -> &str {
        self.tree.text_of("name").unwrap_or_default()
    }

    pub fn is_child_only(&self) -> bool {
        self.tree.text_of("child_only") == Some("true")
    }

    /// The name and text of its file and of its children's, some more than once.
    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let children = self.children.iter().map(|child| &*child.draft);
        let drafts = std::iter::once(self).chain(children);
        drafts.map(|draft| (draft.name(), draft.source.as_str()))
    }

    /// `None` if it is not a semantic version. Build metadata is dropped, as it has no precedence.
    pub fn version(&self) -> Option<Version> {
        let version = Version::parse(self.tree.text_of("version")?).ok()?;
        let build = BuildMetadata::EMPTY;
        Some(Version { build, ..version })
    }

    /// The step that a reference names.
    pub fn target(&self, reference: &Reference) -> Option<StepIndex> {
        let id = reference
            .field
            .as_ref()
            .filter(|_| reference.root == "steps");
        self.index.get(id?).copied()
    }

    pub fn output_references(&self) -> &[Reference] {
        let output = self.output.as_ref().and_then(Option::as_ref);
        output.map_or(&[], Template::references)
    }

    pub fn steps_where(&self, is_wanted: impl Fn(&DraftStep) -> bool) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(self.steps.len());
        found.extend((0..self.steps.len()).filter(|at| is_wanted(&self.steps[*at])));
        found
    }

    /// Every write and undo whose place in the graph is certain.
    pub fn writes(&self) -> impl Iterator<Item = Write<'_>> {
        let steps = self.steps.iter().enumerate();
        let steps = steps.filter(|(_, step)| step.is_write() && step.position.is_certain);
        let calls = steps.filter_map(|(at, step)| Some((at, step, step.call()?)));
        calls.flat_map(|(at, step, call)| {
            let own = Write {
                at,
                step,
                is_undo: false,
                tool: &call.tool,
                with: &call.with,
                node: &step.node,
            };
            let undo = call.undo.as_ref().map(|undo| Write {
                is_undo: true,
                tool: &undo.tool,
                with: &undo.with,
                node: step.node.nearest(&["undo"]),
                ..own
            });
            [own].into_iter().chain(undo)
        })
    }

    /// Whether loading found an error in this key of the step.
    pub fn is_faulty(&self, step: &DraftStep, key: &str) -> bool {
        step.node.get(key).is_some_and(|n| !self.faults.spare(n))
    }

    /// Whether `earlier` may have been skipped when `step` runs. A faulty `if` is not judged.
    pub fn may_lack(&self, step: &DraftStep, earlier: &DraftStep) -> bool {
        !step.implies(earlier) && !self.is_faulty(step, "if") && !self.is_faulty(earlier, "if")
    }

    /// The `let` steps whose value depends on `now`.
    pub fn clock_values(&self) -> FixedBitSet {
        self.lets_with(&[Site::Body], Self::reads_clock)
    }

    /// The `let` steps with a reference at these sites that passes `test`, given those found so far.
    pub(super) fn lets_with(
        &self,
        sites: &'static [Site],
        test: fn(&Self, &Reference, &FixedBitSet) -> bool,
    ) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(self.steps.len());
        for (at, step) in self.steps.iter().enumerate() {
            found.set(
                at,
                step.is_value() && step.references(sites).any(|used| test(self, used, &found)),
            );
        }
        found
    }

    pub fn reads_clock(&self, reference: &Reference, clock_values: &FixedBitSet) -> bool {
        let value = self.target(reference).filter(|_| !reference.only_has);
        reference.root == "now" || value.is_some_and(|at| clock_values.contains(at))
    }

    pub(super) fn used_results(&self) -> FixedBitSet {
        let mut used = self.steps_where(|step| {
            let mut of_undo = step.references(&[Site::Undo]);
            of_undo.any(|reference| reference.root == "result")
        });
        let of_steps = self.steps.iter().flat_map(|step| &step.uses);
        let references = of_steps.map(|(_, r)| r).chain(self.output_references());
        let reads = references.filter(|reference| !reference.only_has);
        used.extend(reads.filter_map(|reference| self.target(reference)));
        used
    }

    /// Whether it did not load, and what is left of it does not show what it calls.
    pub fn may_be_any_call(&self, step: &DraftStep) -> bool {
        step.kind.is_none() && step.guard().is_none() && !step.node.has("let")
    }

    pub fn may_write(&self, step: &DraftStep) -> bool {
        step.is_write() || self.may_be_any_call(step)
    }

    /// The steps that did not load, and may have been meant as approvals.
    pub fn doubtful_approvals(&self) -> FixedBitSet {
        let others = ["call", "gate", "let", "limit", "confirm"];
        self.steps_where(|step| step.kind.is_none() && !others.iter().any(|key| step.node.has(key)))
    }

    /// A place in the `requires` of a write's tool.
    pub fn requirement_place(&self, write: &Write, entry: usize, key: &str) -> Span {
        let path = [&write.tool.name, "requires", &entry.to_string(), key];
        self.toolbox.tree.nearest(&path).place()
    }
}
