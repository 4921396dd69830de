//! Loads a workflow file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::compiler::Compiler;
use super::step::{self, step};
use super::{Draft, Toolbox, caller_type, covers, every, graph, if_given, owned};
use crate::expr::{Env, Member, Type};
use crate::grammar;
use crate::report::Report;
use crate::rules::{bad_name, missing_key, too_large, wrong_value};
use crate::yaml::Node;
use crate::{Catalogue, Fields, Plan, Step};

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

pub(crate) fn workflow<'a>(report: &mut Report, toolbox: &'a Toolbox) -> Draft<'a> {
    let tree = grammar::read_workflow(report);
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
        names.set_step(node, step::declared_type(node, toolbox));
    }
    let mut steps = Vec::new();
    for (node, position) in ordered {
        let (step, value) = step(&mut compiler, node, position, names.env(), toolbox);
        if let Some(ty) = value {
            names.set_step(node, ty);
        }
        steps.push(step);
    }
    let output = nodes.and_then(|_| if_given(&tree, "output", |n| compiler.value(n, &names.env())));
    let mut draft = Draft::new(compiler.report, tree, toolbox, input, steps, output);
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
    pub fn into_plan(self, catalogue: &Arc<Catalogue>) -> Option<Arc<Plan>> {
        let used = self.used_results();
        let steps = self.steps.into_iter().enumerate().map(|(at, step)| {
            Some(Step {
                id: step.id,
                parents: step.position.parents,
                ancestors: step.position.ancestors,
                condition: step.condition,
                refusal: step.refusal,
                refuse_as: owned(step.node.text_of("refuse_as")),
                kind: step.kind?,
                result_is_used: used.contains(at),
            })
        });
        let excludes = self.tree.items_of("excludes").iter();
        Some(Arc::new(Plan {
            source: self.source,
            catalogue: catalogue.clone(),
            name: owned(self.tree.text_of("name"))?,
            version: owned(self.tree.text_of("version"))?,
            description: owned(self.tree.text_of("description")),
            input: self.input?,
            steps: every(steps)?,
            index: self.index,
            output: self.output?,
            excludes: every(excludes.map(|name| owned(name.text())))?,
        }))
    }
}
