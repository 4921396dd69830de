//! Loads how one tier may use one tool.

use super::cues::is_map;
use super::words::one_or_many;
use crate::expr::{Env, Type, shortened};
use crate::grammar::{Shape, TERMS, conform};
use crate::load::catalogue::result_type;
use crate::load::compiler::Compiler;
use crate::load::{caller_type, count, every, if_given};
use crate::report::Report;
use crate::rules::{
    late_condition, unchecked_mask, unknown_path, wrong_arguments, wrong_type, wrong_value,
};
use crate::yaml::Node;
use crate::{Arguments, Mask, Terms, Tool};

/// `name` is the key that holds them.
pub(super) fn terms(report: &mut Report, tool: &Tool, name: &str, node: &Node) -> Option<Terms> {
    if node.is_blank() {
        let message = format!("`{}` has no terms", shortened(name));
        let help = "indent them under it, or write `{}` to allow every call and show every field";
        wrong_value::report(report, node, &message, help);
        return None;
    }
    let name = format!("`{}`", shortened(name));
    let node = conform(report, &name, node, &Shape::Section(&TERMS));
    let compiler = &mut Compiler::new(report);
    let env = Env::default().with("caller", caller_type());
    let with = with(compiler, tool, &node, &env);
    let env = (env.with("args", tool.input.ty())).with("result", result_type(Some(tool)));
    let holds = if_given(&node, "holds", |node| {
        let holds = compiler.expression(node, &env, &Type::Bool)?.0;
        late_condition::check(compiler.report, tool, node, &holds);
        Some(holds)
    });
    let fields = if_given(&node, "fields", |node| {
        let paths = node.items().iter();
        every(paths.map(|path| unknown_path::check(report, tool, path.text()?, path.place())))
    });
    let mask = if_given(&node, "mask", |node| masks(report, tool, node));
    let holds = holds?;
    Some(Terms {
        with: with?,
        holds_needs_result: holds.as_ref().is_some_and(|holds| holds.uses("result")),
        holds,
        fields: fields?,
        mask: mask?.unwrap_or_default(),
    })
}

/// Unlike a step's, it leaves the other arguments to the model.
fn with(compiler: &mut Compiler, tool: &Tool, terms: &Node, env: &Env) -> Option<Arguments> {
    every(terms.entries_of("with").iter().map(|(name, node)| {
        wrong_arguments::check_known(compiler.report, tool, name, node);
        let (template, checked) = compiler.template(node, env)?;
        if compiler.report.faults().spare(node) {
            wrong_type::check_argument(
                compiler.report,
                (&tool.name, &tool.input),
                name,
                node,
                &template,
                &checked.ty,
            );
        }
        Some((name.to_string(), template))
    }))
}

fn masks(report: &mut Report, tool: &Tool, node: &Node) -> Option<Vec<Mask>> {
    const HELP: &str = "write `[phone]` to hide all of it, or `{ phone: 4 }` to show the last 4";
    let mut masks = Vec::new();
    for entry in one_or_many(node).iter().filter(|entry| !entry.is_broken()) {
        let mut paths = Vec::from_iter(entry.text().map(|path| (path, entry.place(), Some(0))));
        let keyed = entry.entries().iter();
        paths.extend(keyed.map(|(path, kept)| (&**path, kept.key.clone(), count(kept))));
        if paths.is_empty() && !is_map(entry) {
            wrong_value::report(report, entry, "an entry of `mask` must be a field", HELP);
        }
        for (path, at, kept) in paths {
            let kept = kept.filter(|kept| *kept <= MOST_KEPT);
            if kept.is_none() {
                let message =
                    format!("a mask takes a number from 0 to {MOST_KEPT}, without quotes");
                wrong_value::report(report, entry.nearest(&[path]), &message, HELP);
            }
            let mask = unknown_path::check(report, tool, path, at.clone()).zip(kept);
            if let Some((path, _)) = &mask {
                unchecked_mask::check(report, tool, path, at);
            }
            masks.push(mask.map(|(path, kept)| Mask {
                path,
                keep_last: kept as usize,
            }));
        }
    }
    every(masks.into_iter())
}

const MOST_KEPT: u32 = 64;
