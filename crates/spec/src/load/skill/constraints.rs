//! Loads `constraints`.

use std::rc::Rc;

use super::cues::is_map;
use super::words::one_or_many;
use crate::grammar::{CONSTRAINTS, Shape, conform};
use crate::load::{count, duration, if_given, owned};
use crate::report::Report;
use crate::rules::{off_format, repeated_key, too_large};
use crate::yaml::{Body, Node};
use crate::{Constraints, Phrase};

pub(super) fn constraints(report: &mut Report, node: &Node) -> Option<Constraints> {
    let node = as_keys(report, node);
    let shape = Shape::Section(&CONSTRAINTS);
    let node = conform(report, "`constraints`", &node, &shape);
    let rules = too_large::check_entries(report, "rules", node.items_of("rules")).iter();
    let rules = rules.filter_map(|rule| {
        off_format::check_cut(report, rule);
        too_large::check_text(report, "rules", rule);
        trimmed(rule.text())
    });
    let default = Constraints::default();
    Some(Constraints {
        rules: rules.collect(),
        timeout: if_given(&node, "timeout", duration)?.unwrap_or(default.timeout),
        max_calls: if_given(&node, "max_calls", count)?.unwrap_or(default.max_calls),
        fallback: if_given(&node, "fallback", phrase)?,
    })
}

/// In a list, text is a rule, and an entry such as `max_calls: 2` is that key.
fn as_keys(report: &mut Report, node: &Node) -> Node {
    if is_map(node) || node.is_blank() {
        return node.clone();
    }
    let items = one_or_many(node).iter().cloned();
    let (keyed, rules): (Vec<_>, Vec<_>) = items.partition(is_map);
    let mut entries = Vec::from_iter(keyed.iter().flat_map(Node::entries).cloned());
    if !rules.is_empty() {
        entries.push((Rc::from("rules"), node.with(Body::List(rules.into()))));
    }
    node.with(Body::Map(repeated_key::keep_first(report, entries).into()))
}

fn phrase(node: &Node) -> Option<Phrase> {
    Some(Phrase {
        text: trimmed(node.text().or(node.text_of("en")))?,
        chinese: trimmed(node.text_of("zh")),
    })
}

fn trimmed(text: Option<&str>) -> Option<String> {
    owned(text.map(str::trim))
}
