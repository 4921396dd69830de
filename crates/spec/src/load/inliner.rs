//! Restates a child's steps in its parent's terms, so that the rules and the executor see through it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Draft, DraftChild, DraftStep, Site};
use crate::expr::{Frame, Reference, field_of};
use crate::{
    Approval, Arguments, Call, Confirm, Expr, ForEach, Limit, Passage, StepKind, Template, Undo,
    Until,
};

pub(super) struct Inliner {
    pub frame: Arc<Frame>,
    pub prefix: String,
    /// Where the child's text is, among the parent's spans.
    pub offset: usize,
    pub commits: bool,
}

pub(super) fn within(arguments: &Arguments, frame: &Arc<Frame>) -> Arguments {
    let arguments = arguments.iter();
    let moved = arguments.map(|(name, given)| (name.clone(), given.within(frame)));
    moved.collect()
}

impl Inliner {
    /// `outer` has the conditions that the whole child is under.
    pub fn step(&self, step: &DraftStep, outer: &DraftStep) -> DraftStep {
        let of_outer = outer.uses.iter().filter(|(site, _)| *site == Site::If);
        let own = step.uses.iter().flat_map(|(site, used)| {
            let origin = used.origin.start + self.offset..used.origin.end + self.offset;
            let used = used.clone();
            let outside = self.frame.references(&Reference { origin, ..used });
            outside.into_iter().map(|used| (*site, used))
        });
        // Repeats would multiply at each level.
        let mut seen = BTreeSet::new();
        let own = own.filter(|(site, it)| {
            let name = (it.root.clone(), it.field.clone());
            seen.insert((*site, name, it.only_has, it.guarded))
        });
        let inherited = step.inherited.iter().map(|it| self.expr(it));
        let mut position = step.position.clone();
        position.is_certain &= outer.position.is_certain;
        let mut moved = DraftStep {
            id: self.id(&step.id),
            node: step.node.shifted(self.offset),
            position,
            condition: step.condition.as_ref().map(|it| self.expr(it)),
            inherited: outer.inherited.iter().cloned().chain(inherited).collect(),
            conjuncts: Default::default(),
            proves_present: step.proves_present.iter().map(|id| self.id(id)).collect(),
            refusal: self.template(&step.refusal),
            refuse_as: step.refuse_as.as_ref().map(|id| self.id(id)),
            kind: step.kind.as_ref().map(|kind| self.kind(kind)),
            uses: of_outer.cloned().chain(own).collect(),
        };
        moved.conjuncts = moved.conditions().flat_map(Expr::conjuncts).collect();
        (moved.proves_present).extend(outer.proves_present.iter().cloned());
        moved
    }

    pub fn child<'a>(&self, grandchild: &DraftChild<'a>) -> DraftChild<'a> {
        DraftChild {
            id: self.id(&grandchild.id),
            draft: grandchild.draft.clone(),
            refusal: self.template(&grandchild.refusal),
        }
    }

    fn id(&self, id: &str) -> String {
        format!("{}{id}", self.prefix)
    }

    fn expr(&self, expr: &Expr) -> Expr {
        expr.within(&self.frame)
    }

    fn template(&self, template: &Option<Template>) -> Option<Template> {
        template.as_ref().map(|it| it.within(&self.frame))
    }

    fn kind(&self, kind: &StepKind) -> StepKind {
        match kind {
            StepKind::Call(call) => StepKind::Call(self.call(call)),
            StepKind::Gate(gate) => StepKind::Gate(self.expr(gate)),
            StepKind::Let(value) => StepKind::Let(self.expr(value)),
            StepKind::Limit(limit) => StepKind::Limit(Limit {
                per: limit.per.within(&self.frame),
                max: limit.max.within(&self.frame),
                sum: self.template(&limit.sum),
                window: limit.window,
                pauses: limit.pauses,
            }),
            StepKind::Approval(approval) => StepKind::Approval(Approval {
                show: self.template(&approval.show),
                ..approval.clone()
            }),
            StepKind::Confirm(confirm) => StepKind::Confirm(Confirm {
                show: self.template(&confirm.show),
                ..confirm.clone()
            }),
            StepKind::Passage(passage) => StepKind::Passage(self.passage(passage)),
        }
    }

    fn call(&self, call: &Call) -> Call {
        let undo = |undo: &Undo| Undo {
            tool: undo.tool.clone(),
            with: within(&undo.with, &self.frame),
        };
        let until = |until: &Until| Until {
            condition: self.expr(&until.condition),
            wake_on: self.template(&until.wake_on),
            ..*until
        };
        Call {
            tool: call.tool.clone(),
            with: within(&call.with, &self.frame),
            for_each: call.for_each.as_ref().map(|each| self.for_each(each)),
            undo: call.undo.as_ref().map(undo),
            commit: call.commit || (self.commits && call.tool.write_rules().is_some()),
            until: call.until.as_ref().map(until),
        }
    }

    fn for_each(&self, each: &ForEach) -> ForEach {
        ForEach {
            items: self.expr(&each.items),
            max: each.max,
        }
    }

    fn passage(&self, passage: &Passage) -> Passage {
        match passage {
            Passage::Items(each) => Passage::Items(self.for_each(each)),
            Passage::Input {
                workflow,
                fields,
                with,
            } => Passage::Input {
                workflow: workflow.clone(),
                fields: fields.clone(),
                with: within(with, &self.frame),
            },
            Passage::Output(output) => Passage::Output(self.template(output)),
            Passage::Outputs(ids) => Passage::Outputs(ids.iter().map(|id| self.id(id)).collect()),
        }
    }
}

/// These are for a step that has `workflow`.
impl DraftStep {
    /// One of the steps that it stands for, under its conditions.
    pub(super) fn passage(&self, id: &str, passage: Passage) -> Self {
        let output_of = |id: &String| Reference::to_step(id, self.place("workflow"));
        let reads: Vec<Reference> = match &passage {
            Passage::Items(each) => each.items.references().to_vec(),
            Passage::Input { with, .. } => {
                (with.values().flat_map(Template::references).cloned()).collect()
            }
            Passage::Output(output) => {
                let reads = output.iter().flat_map(Template::references);
                let origin = || self.place("workflow");
                (reads.map(|used| Reference {
                    origin: origin(),
                    range: 0..0,
                    ..used.clone()
                }))
                .collect()
            }
            Passage::Outputs(ids) => ids.iter().map(output_of).collect(),
        };
        let conditions = self.uses.iter().filter(|(site, _)| *site == Site::If);
        let reads = reads.into_iter().map(|used| (Site::Body, used));
        Self {
            id: id.to_owned(),
            refusal: None,
            kind: Some(StepKind::Passage(passage)),
            uses: conditions.cloned().chain(reads).collect(),
            ..self.clone()
        }
    }

    /// The same for the steps after `first`, which inherit its `if`. One that reads the clock is
    /// judged only at `first`, or a child could begin and not go on.
    pub(super) fn inside(&self, first: &str) -> Self {
        let mut inside = self.clone();
        let Some(condition) = inside.condition.take() else {
            return inside;
        };
        let has_begun = format!("has({})", field_of("steps", first));
        let has_begun = Expr::parse_at(&has_begun, self.place("if")).ok();
        let has_begun = has_begun.filter(|_| condition.uses("now"));
        inside.uses.clear();
        inside.conjuncts.clear();
        for condition in std::mem::take(&mut inside.inherited) {
            inside.inherit(condition);
        }
        inside.inherit(has_begun.unwrap_or(condition));
        inside
    }

    pub(super) fn inherit(&mut self, condition: Expr) {
        let reads = condition.references().iter().cloned();
        self.uses.extend(reads.map(|used| (Site::If, used)));
        self.conjuncts.extend(condition.conjuncts());
        self.proves_present.extend(condition.proves_present());
        self.inherited.push(condition);
    }
}

impl Draft<'_> {
    /// Under `has(steps.CHILD)`, all that the child's steps inherit is known to be true.
    pub(super) fn learn_what_children_show(&mut self) {
        for at in 0..self.steps.len() {
            let present = self.steps[at].proves_present.iter();
            let present = present.filter_map(|id| Some(&self.steps[*self.index.get(id)?]));
            let ends = present.filter(|step| {
                matches!(
                    step.kind,
                    Some(StepKind::Passage(Passage::Output(_) | Passage::Outputs(_)))
                )
            });
            let shown = Vec::from_iter(ends.flat_map(|end| end.conjuncts.iter().cloned()));
            self.steps[at].conjuncts.extend(shown);
        }
    }
}
