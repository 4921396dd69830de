//! Loads a workflow file.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::compiler::Compiler;
use super::family::{BETWEEN_FILES, Children};
use super::step::{self, step};
use super::{Draft, Toolbox, caller_type, child_step, covers, every, graph, if_given, owned};
use crate::expr::{Env, Member, Type};
use crate::report::Report;
use crate::rules::{self, bad_name, missing_key, too_large, wrong_value};
use crate::yaml::Node;
use crate::{Catalogue, Child, Fields, Plan, Step};

/// What a workflow's expressions see.
struct Names {
    input: Type,
    caller: Type,
    steps: Arc<BTreeMap<String, Member>>,
}

impl Names {
    fn set_step(&mut self, node: &Node, ty: Type) {
        if let Some(id) = node.text_of("id") {
            // Whether a step may be skipped is for the rules to judge, not for its type.
            let optional = false;
            Arc::make_mut(&mut self.steps).insert(id.to_owned(), Member { ty, optional });
        }
    }

    fn env(&self) -> Env {
        Env::default()
            .with("input", self.input.clone())
            .with("caller", self.caller.clone())
            .with("steps", Type::Object(self.steps.clone()))
    }
}

pub(super) fn workflow<'a>(
    report: &mut Report,
    tree: Node,
    toolbox: &'a Toolbox,
    children: &Children<'a>,
) -> Draft<'a> {
    check_heading(report, &tree);
    let nodes = too_large::check_steps(report, &tree);
    let ordered = graph::order(report, nodes.unwrap_or_default());
    let mut compiler = Compiler::new(report);
    let input = if_given(&tree, "input", |node| compiler.fields(node));
    let input = input.map(Option::unwrap_or_default);
    let mut names = Names {
        input: input.as_ref().map_or(Type::Any, Fields::ty),
        caller: caller_type(),
        steps: Arc::default(),
    };
    // Backwards, so that of two steps with one id the first is meant, as in `Draft::index`.
    for (node, _) in ordered.iter().rev() {
        names.set_step(node, step::declared_type(node, toolbox, children));
    }
    let (mut steps, mut calls) = (Vec::new(), Vec::new());
    for (node, position) in ordered {
        let loaded = step(
            &mut compiler,
            node,
            position,
            names.env(),
            toolbox,
            children,
        );
        if let Some(ty) = loaded.value {
            names.set_step(node, ty);
        }
        steps.push(loaded.step);
        calls.push(loaded.child);
    }
    let env = names.env();
    let output =
        |node: &Node| (compiler.template(node, &env)).map(|(it, checked)| (it, checked.ty));
    let output = nodes.and_then(|_| if_given(&tree, "output", output));
    let mut draft = Draft::new(report, tree, toolbox, input, steps, output);
    rules::check_names(report, &draft);
    let mut running = draft.steps.iter().zip(&calls);
    draft.has_faulty_child = running.any(|(step, call)| {
        let mut children = call.iter().map(|call| &call.child);
        let is_sound = |child: &Draft| child.faults.is_empty() && !child.has_faulty_child;
        children.any(|child| !is_sound(child) || !report.faults().spare(&step.node))
    });
    child_step::write_out(report, &mut draft, calls, &env);
    draft.extent = Rc::new(report.extent().clone());
    covers::fill(&mut draft);
    draft
}

fn check_heading(report: &mut Report, tree: &Node) {
    if let Some(name) = tree.text_of("name") {
        bad_name::check_label(report, "workflow", name, tree.nearest(&["name"]).place());
    }
    wrong_value::check_version(report, tree.get("version"));
    missing_key::check_steps(report, tree);
}

impl Draft<'_> {
    /// `None` if a part of it did not load.
    pub fn to_plan(&self, catalogue: &Arc<Catalogue>) -> Option<Arc<Plan>> {
        self.plan.get_or_init(|| self.make_plan(catalogue)).clone()
    }

    fn make_plan(&self, catalogue: &Arc<Catalogue>) -> Option<Arc<Plan>> {
        let used = self.used_results();
        let steps = self.steps.iter().enumerate().map(|(at, step)| {
            Some(Step {
                id: step.id.clone(),
                parents: step.position.parents.clone(),
                ancestors: step.position.ancestors.clone(),
                condition: step.condition.clone(),
                inherited: step.inherited.clone(),
                refusal: step.refusal.clone(),
                refuse_as: step.refuse_as.clone(),
                kind: step.kind.clone()?,
                result_is_used: used.contains(at),
            })
        });
        let children = self.children.iter().map(|child| {
            Some(Child {
                id: child.id.clone(),
                plan: child.draft.to_plan(catalogue)?,
                refusal: child.refusal.clone(),
            })
        });
        let others = BTreeMap::from_iter(self.files().skip(1)).into_values();
        let files = Vec::from_iter([self.source.as_str()].into_iter().chain(others));
        let excludes = self.tree.items_of("excludes").iter();
        Some(Arc::new(Plan {
            source: files.join(BETWEEN_FILES),
            catalogue: catalogue.clone(),
            name: owned(self.tree.text_of("name"))?,
            version: owned(self.tree.text_of("version"))?,
            description: owned(self.tree.text_of("description")),
            input: self.input.clone()?,
            steps: every(steps)?,
            index: self.index.clone(),
            output: self.output.clone()?,
            excludes: every(excludes.map(|name| owned(name.text())))?,
            children: every(children)?,
            child_only: self.is_child_only(),
        }))
    }
}
