//! Writes out a step that has `workflow` as the steps that it stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::graph::Position;
use super::inliner::{Inliner, within};
use super::{Draft, DraftChild, DraftStep};
use crate::expr::{Env, Frame, Source, field_of};
use crate::report::Report;
use crate::rules::too_large;
use crate::{Arguments, Expr, ForEach, Passage, StepIndex, Template};

pub(super) struct ChildCall<'a> {
    pub child: Rc<Draft<'a>>,
    pub with: Arguments,
    pub for_each: Option<ForEach>,
}

impl ChildCall<'_> {
    fn step_count(&self) -> usize {
        let one = self.child.steps.len() + 2;
        self.for_each
            .as_ref()
            .map_or(one, |each| one * each.max + 2)
    }
}

/// Replaces each step that has a call with its child's steps. Past the limits it replaces none.
pub(super) fn write_out<'a>(
    report: &mut Report,
    draft: &mut Draft<'a>,
    calls: Vec<Option<ChildCall<'a>>>,
    env: &Env,
) {
    let counts = calls
        .iter()
        .map(|it| it.as_ref().map_or(1, ChildCall::step_count));
    let count = counts.sum();
    let files = calls.iter().flatten().flat_map(|call| call.child.files());
    let files = BTreeMap::from_iter(files);
    let bytes = files.values().map(|text| text.len()).sum();
    if files.is_empty() || !too_large::check_family(report, &draft.tree, count, bytes) {
        return;
    }
    let sure = draft.input.iter().flat_map(|input| {
        let names = input.names();
        names.filter(|name| !input.may_omit(name) || input.default_of(name).is_some())
    });
    let mut flat = Flat {
        sure: sure.map(|name| field_of("input", name)).collect(),
        count,
        steps: Vec::new(),
        children: Vec::new(),
        env,
    };
    let mut places = Vec::new();
    for (step, call) in std::mem::take(&mut draft.steps).into_iter().zip(calls) {
        let parents = step.position.parents.iter().map(|at| places[*at]).collect();
        places.push(match call {
            Some(call) => flat.call(report, step, call, parents),
            None => flat.push(step, parents),
        });
    }
    draft.set_steps(flat.steps);
    draft.children = flat.children;
    draft.learn_what_children_show();
}

struct Flat<'a, 'e> {
    /// The parent's fields that are never absent, as expressions.
    sure: BTreeSet<String>,
    count: usize,
    steps: Vec<DraftStep>,
    children: Vec<DraftChild<'a>>,
    env: &'e Env,
}

/// One copy of a child, in its parent's terms.
struct Copy<'c, 'a> {
    id: String,
    /// The step that runs it, with the conditions that all of the copy's steps are under.
    step: DraftStep,
    with: Arguments,
    call: &'c ChildCall<'a>,
    /// Where the child's text is, among the parent's spans.
    offset: usize,
}

impl<'a> Flat<'a, '_> {
    fn push(&mut self, mut step: DraftStep, parents: Vec<StepIndex>) -> StepIndex {
        let (at, is_certain) = (self.steps.len(), step.position.is_certain);
        let placed = |parent: StepIndex| &self.steps[parent].position;
        step.position = Position::after(parents, self.count, is_certain, placed);
        for ancestor in step.position.ancestors.ones() {
            self.steps[ancestor].position.descendants.insert(at);
        }
        self.steps.push(step);
        at
    }

    fn call(
        &mut self,
        report: &mut Report,
        step: DraftStep,
        call: ChildCall<'a>,
        parents: Vec<StepIndex>,
    ) -> StepIndex {
        let offset = report.include(step.place("workflow"), &call.child.extent);
        let copy = |id, step, with| Copy {
            id,
            step,
            with,
            call: &call,
            offset,
        };
        let Some(each) = &call.for_each else {
            return self.copy(copy(step.id.clone(), step, call.with.clone()), parents);
        };
        let items_id = format!("{}:items", step.id);
        let items = step.passage(&items_id, Passage::Items(each.clone()));
        let (mut last, inside) = (self.push(items, parents), step.inside(&items_id));
        // The list is worked out afresh wherever it is read, so the clock must have no part in it.
        let list = match each.items.uses("now") {
            true => field_of("steps", &items_id),
            false => each.items.source().to_owned(),
        };
        let ids = Vec::from_iter((0..each.max).map(|number| format!("{}[{number}]", step.id)));
        for (number, id) in ids.iter().enumerate() {
            let texts = [
                format!("({list})[{number}]"),
                format!("size({list}) > {number}"),
            ];
            let [Some(item), Some(is_there)] = texts.map(|text| self.derive(&step, &text)) else {
                too_large::for_each_of_child(report, step.place("for_each"));
                return self.push(step, vec![last]);
            };
            let prefix = format!("{id}.");
            let frame = Arc::new(Frame::Item { prefix, item });
            let mut step = inside.clone();
            step.inherit(is_there);
            let with = within(&call.with, &frame);
            last = self.copy(copy(id.clone(), step, with), vec![last]);
        }
        self.push(inside.passage(&step.id, Passage::Outputs(ids)), vec![last])
    }

    fn derive(&self, step: &DraftStep, text: &str) -> Option<Expr> {
        let expr = Expr::parse_at(text, step.place("for_each")).ok()?;
        expr.check(self.env);
        Some(expr)
    }

    /// Gives the place of the copy's last step, which is its output.
    fn copy(&mut self, copy: Copy<'_, 'a>, parents: Vec<StepIndex>) -> StepIndex {
        let (child, input_id) = (&copy.call.child, format!("{}:input", copy.id));
        let input = child.input.clone().unwrap_or_default();
        let passage = Passage::Input {
            workflow: child.name().to_owned(),
            fields: input.clone(),
            with: copy.with.clone(),
        };
        let first = self.push(copy.step.passage(&input_id, passage), parents);
        let outer = copy.step.inside(&input_id);
        let steady = |(name, given): (&String, &Template)| {
            if !given.uses("now") {
                return (name.clone(), given.clone());
            }
            let kept = format!(
                "${{{{ {} }}}}",
                field_of(&field_of("steps", &input_id), name)
            );
            let kept = Template::compile(&Source::Text(kept, copy.step.place("with")));
            (name.clone(), kept.unwrap_or_else(|_| given.clone()))
        };
        let unsure = (copy.with.iter())
            .filter(|(_, given)| given.is_path() && !self.sure.contains(given.canonical()));
        let prefix = format!("{}.", copy.id);
        let inliner = Inliner {
            frame: Arc::new(Frame::Child {
                prefix: prefix.clone(),
                with: copy.with.iter().map(steady).collect(),
                input,
                unsure: unsure.map(|(name, _)| name.clone()).collect(),
            }),
            prefix,
            offset: copy.offset,
            commits: outer.node.text_of("commit") == Some("true"),
        };
        self.children.push(DraftChild {
            id: copy.id.clone(),
            draft: child.clone(),
            refusal: copy.step.refusal.clone(),
        });
        (self.children).extend(child.children.iter().map(|it| inliner.child(it)));

        let mut ends = Vec::new();
        for step in &child.steps {
            let inside = step.position.parents.iter().map(|at| first + 1 + at);
            let parents = inside.chain(step.position.parents.is_empty().then_some(first));
            let at = self.push(inliner.step(step, &outer), parents.collect());
            ends.extend(step.position.descendants.is_clear().then_some(at));
        }
        let output = child.output.as_ref().and_then(Option::as_ref);
        let output = Passage::Output(output.map(|output| output.within(&inliner.frame)));
        self.push(outer.passage(&copy.id, output), ends)
    }
}
