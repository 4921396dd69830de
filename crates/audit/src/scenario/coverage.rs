//! Which ways through a workflow its passing cases take.

use std::collections::{BTreeMap, BTreeSet};

use interlock_dag::{Event, ReasonKind, Run};
use interlock_spec::{Plan, Sources, Step, StepKind, in_any_copy};
use serde::Serialize;

/// One of the things that a step can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Skipped,
    Begun,
    Passed,
    Refused,
    Undone,
}

#[derive(Default)]
struct Seen {
    cases: usize,
    ways: BTreeSet<(String, Way)>,
}

/// By workflow and version.
#[derive(Default)]
pub struct Coverage(BTreeMap<(String, String), Seen>);

#[derive(Debug, Serialize)]
pub struct WorkflowCoverage {
    pub workflow: String,
    pub version: String,
    pub file: String,
    /// Those that pass.
    pub cases: usize,
    pub reached: usize,
    pub total: usize,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Gap {
    pub line: usize,
    pub step: String,
    /// The step's key: `if`, `gate`, `limit`, `approval`, `confirm` or `undo`.
    pub kind: &'static str,
    /// Reads on from "no case in which".
    pub missing: &'static str,
}

impl WorkflowCoverage {
    pub fn is_whole(&self) -> bool {
        self.cases > 0 && self.gaps.is_empty()
    }
}

impl Coverage {
    pub(super) fn count(&mut self, run: &Run, events: &[Event]) {
        let plan = run.plan();
        let key = (plan.name.clone(), plan.version.clone());
        let seen = self.0.entry(key).or_default();
        seen.cases += 1;
        let refusal = refuser(run).map(|step| (step, Way::Refused));
        for (step, way) in events.iter().filter_map(way_of).chain(refusal) {
            seen.ways.insert((in_any_copy(step), way));
            if way != Way::Skipped {
                seen.ways.insert((in_any_copy(step), Way::Begun));
            }
        }
    }

    pub fn of(&self, plan: &Plan, sources: &Sources) -> WorkflowCoverage {
        let seen = self.0.get(&(plan.name.clone(), plan.version.clone()));
        let (place, mut total, mut gaps) = (plan.whereabouts(sources), 0, Vec::new());
        // A child that can run alone has cases of its own.
        let is_ours = |step: &&Step| plan.children_around(&step.id).all(|it| it.plan.child_only);
        let mut counted = BTreeSet::new();
        for step in plan.steps.iter().filter(is_ours) {
            let id = in_any_copy(&step.id);
            if !counted.insert(id.clone()) {
                continue;
            }
            for (kind, way, missing) in ways_of(step) {
                total += 1;
                if !seen.is_some_and(|seen| seen.ways.contains(&(id.clone(), way))) {
                    let written = id.split(['.', ':', '[']).next().unwrap_or_default();
                    let line_of =
                        |key: &str| place.lines.get(&(written.to_owned(), key.to_owned()));
                    let line = line_of("workflow").or_else(|| line_of(kind));
                    gaps.push(Gap {
                        line: line.copied().unwrap_or(1),
                        step: id.clone(),
                        kind,
                        missing,
                    });
                }
            }
        }
        gaps.sort_by_key(|gap| gap.line);
        WorkflowCoverage {
            workflow: plan.name.clone(),
            version: plan.version.clone(),
            file: place.file,
            cases: seen.map_or(0, |seen| seen.cases),
            reached: total - gaps.len(),
            total,
            gaps,
        }
    }
}

/// Each with the key that opens it, and its words.
fn ways_of(step: &Step) -> Vec<(&'static str, Way, &'static str)> {
    let mut ways = Vec::new();
    if step.condition.is_some() {
        ways.push(("if", Way::Begun, "its `if` is true"));
        ways.push(("if", Way::Skipped, "its `if` is false"));
    }
    let both = |key, yes, no| vec![(key, Way::Passed, yes), (key, Way::Refused, no)];
    ways.extend(match &step.kind {
        StepKind::Gate(_) => both("gate", "the gate passes", "the gate refuses"),
        StepKind::Limit(_) => both("limit", "the limit has room", "the limit is reached"),
        StepKind::Approval(_) => both("approval", "it is approved", "it is rejected"),
        StepKind::Confirm(_) => both("confirm", "the customer agrees", "the customer declines"),
        StepKind::Call(call) if call.undo.is_some() => vec![("undo", Way::Undone, "it is undone")],
        StepKind::Call(_) | StepKind::Let(_) | StepKind::Passage(_) => Vec::new(),
    });
    ways
}

fn way_of(event: &Event) -> Option<(&str, Way)> {
    Some(match event {
        Event::StepSkipped { step } => (step, Way::Skipped),
        Event::StepDone { step, .. } | Event::ApprovalGranted { step } => (step, Way::Passed),
        Event::CallsPrepared { step, .. } => (step, Way::Begun),
        Event::ApprovalAsked(asked) => (&asked.step, Way::Begun),
        Event::ConfirmationAsked(asked) => (asked.step.as_ref()?, Way::Begun),
        Event::WriteLanded { site, .. } if site.undo => (&site.step, Way::Undone),
        _ => return None,
    })
}

fn refuser(run: &Run) -> Option<&str> {
    let reason = run.reason()?;
    match reason.kind {
        ReasonKind::Limit | ReasonKind::Rejected => reason.step.as_deref(),
        _ => run.refusing_gate().map(|(step, _)| step),
    }
}
