//! Holds a tree to the grammar, and repairs it so that the check can go on.
//!
//! Afterwards a misspelt key has its right name, an unknown one is gone, and a value that is
//! missing or of the wrong shape is a broken node. The loaders need not look for those faults.

use super::{ARGUMENTS, Section, Shape, WORKFLOW, whole_input};
use crate::report::Report;
use crate::rules::{missing_key, out_of_range, unknown_key, wrong_value};
use crate::yaml::{self, Body, Entry, Node};

pub(crate) fn read(report: &mut Report, shape: &Shape) -> Node {
    let root = parse(report);
    conform(report, "this file", &root, shape)
}

pub(crate) fn read_workflow(report: &mut Report) -> Node {
    let root = whole_input::write_out(&parse(report));
    conform(report, "this file", &root, &WORKFLOW)
}

/// An empty file is a mapping with no keys.
fn parse(report: &mut Report) -> Node {
    let mut root = yaml::parse(report);
    if root.is_blank() {
        root.body = Body::Map([].into());
    }
    root
}

/// `name` is what a message calls the node.
pub(crate) fn conform(report: &mut Report, name: &str, node: &Node, shape: &Shape) -> Node {
    if node.is_broken() || !wrong_value::check_shape(report, name, node, shape) {
        return node.with(Body::Broken);
    }
    out_of_range::check(report, name, node, shape);
    node.with(match (shape, &node.body) {
        (Shape::List(shape), Body::List(items)) => {
            let name = format!("an entry of {name}");
            let items = items.iter().map(|item| conform(report, &name, item, shape));
            Body::List(items.collect())
        }
        (Shape::Map(shape), Body::Map(entries)) => {
            let entries = entries.iter();
            Body::Map(entries.map(|(k, v)| entry(report, k, v, shape)).collect())
        }
        (Shape::Section(section) | Shape::NameOr(section), Body::Map(_)) => {
            Body::Map(conform_section(report, node, section).into())
        }
        (Shape::OneOrMore(section), body) => {
            let items = match body {
                Body::List(items) => items,
                _ => std::slice::from_ref(node),
            };
            let one = |item| conform(report, section.name, item, &Shape::Section(section));
            Body::List(items.iter().map(one).collect())
        }
        (Shape::Texts, Body::List(_)) => {
            conform(report, name, node, &Shape::List(&Shape::Text)).body
        }
        (Shape::Texts, _) => Body::List([node.clone()].into()),
        (Shape::StepArguments, _) => conform(report, name, node, &ARGUMENTS).body,
        (_, body) => body.clone(),
    })
}

fn entry(report: &mut Report, key: &str, value: &Node, shape: &Shape) -> Entry {
    let value = conform(report, &format!("`{key}`"), value, shape);
    (key.into(), value)
}

fn conform_section(report: &mut Report, node: &Node, section: &Section) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let has = |entries: &[Entry], key: &str| entries.iter().any(|(name, _)| &**name == key);
    let absent: Vec<_> = section.keys.iter().filter(|k| !node.has(k.name)).collect();
    let nested = unknown_key::nested_sections(node, section);
    for (name, value) in node.entries() {
        let key = match section.key(name) {
            Some(key) => Some(key),
            None if unknown_key::check_indent(report, name, value, &nested) => None,
            None => unknown_key::report(report, name, value, section, &absent),
        };
        if let Some(key) = key.filter(|key| !has(&entries, key.name)) {
            entries.push(entry(report, key.name, value, &key.shape));
        }
    }
    for key in absent {
        if key.required && !has(&entries, key.name) {
            missing_key::of_section(report, node, section, key);
            entries.push((key.name.into(), node.with(Body::Broken)));
        }
    }
    entries
}
