//! Loads the tools that a skill may call, and those that it may not even try.

use std::collections::{BTreeMap, BTreeSet};

use super::cues::is_map;
use super::terms::terms;
use super::words::{covers, is_null, names, one_or_many, split};
use crate::grammar::TERMS;
use crate::report::Report;
use crate::rules::{
    idle_name, lost_restriction, pointless_key, repeated_key, too_large, write_in_skill,
    wrong_value,
};
use crate::yaml::{Body, Node, Span};
use crate::{Catalogue, Harmless, Permit};

/// A tool's name, where it stands, and its terms if it has any.
type Listed<'a> = (String, Span, Option<&'a Node>);

/// Each with the place of its name.
pub(super) fn permits(report: &mut Report, tree: &Node, tools: &Catalogue) -> Vec<(Permit, Span)> {
    let mut permits: Vec<(Permit, Span)> = Vec::new();
    let mut seen: BTreeMap<String, (Span, bool)> = BTreeMap::new();
    let listed = listed(report, tree);
    let bare = listed
        .iter()
        .filter(|(name, _, given)| given.is_none() && tools.tools.contains_key(name));
    let bare: Vec<_> = bare.map(|(name, ..)| name.as_str()).collect();
    for (name, at, given) in listed.iter().cloned() {
        let tool = tools.tools.get(&name);
        let is_write = tool.is_some_and(|tool| Harmless::new(tool).is_none());
        let has_terms = given.is_some_and(|node| !is_map(node) || !node.entries().is_empty());
        if has_terms && !is_write && tree.has("workflow") {
            lost_restriction::terms_beside_workflow(report, &name, at);
            continue;
        }
        let Some(tool) = tool else {
            let above = permits.last().map(|(permit, _)| permit);
            let is_lost = lost_restriction::check_tool(report, &name, &at, given, above)
                || (given.is_some() && lost_restriction::check_terms_of(report, &name, &at, &bare));
            if !is_lost {
                idle_name::tool(report, &name, at, tools);
            }
            continue;
        };
        let Some(tool) = Harmless::new(tool) else {
            write_in_skill::report(report, &name, at);
            continue;
        };
        if let Some((first, had_terms)) = seen.insert(name.clone(), (at.clone(), given.is_some())) {
            if had_terms || given.is_some() {
                repeated_key::tool(report, &name, first, at);
            }
            continue;
        }
        permits.push((permit(report, tool, given, tree), at));
    }
    permits
}

fn listed<'a>(report: &mut Report, tree: &'a Node) -> Vec<Listed<'a>> {
    let mut found = Vec::new();
    let keys = tree.entries().iter();
    for (key, list) in keys.filter(|(key, _)| matches!(&**key, "tools" | "allowed-tools")) {
        for node in one_or_many(list).iter().filter(|node| !is_null(node)) {
            if matches!(node.body, Body::List(_)) {
                let message = format!("an entry of `{key}` must be a tool");
                wrong_value::report(report, node, &message, "remove the inner `[` and `]`");
            }
            let bare = split(report, node).into_iter();
            found.extend(bare.map(|(name, at)| (name, at, None)));
            let keyed = node.entries().iter();
            found
                .extend(keyed.map(|(name, node)| (name.to_string(), node.key.clone(), Some(node))));
        }
    }
    too_large::cut_names(report, "tools", &mut found, |(_, at, _)| at.clone());
    found
}

fn permit(report: &mut Report, tool: Harmless, given: Option<&Node>, tree: &Node) -> Permit {
    let (mut by_tier, mut any) = (BTreeMap::new(), None);
    let is_term = |key: &str| TERMS.key(key).is_some();
    match given {
        None => any = Some(Default::default()),
        Some(node) if !is_map(node) || node.keys().all(is_term) => {
            any = terms(report, tool.tool(), &tool.tool().name, node);
        }
        Some(node) => {
            let mut tiers = Vec::from_iter(node.entries());
            too_large::cut_names(report, "tiers", &mut tiers, |(_, it)| it.key.clone());
            for (tier, given) in tiers {
                if is_term(tier) {
                    lost_restriction::term_beside_tiers(report, tier, given.key.clone());
                    continue;
                }
                lost_restriction::check_tier(report, tier, node, tree);
                match (&**tier, terms(report, tool.tool(), tier, given)) {
                    ("any", terms) => any = terms,
                    (_, terms) => by_tier.extend(terms.map(|terms| (tier.to_string(), terms))),
                }
            }
        }
    }
    Permit { tool, by_tier, any }
}

pub(super) fn denied(
    report: &mut Report,
    tree: &Node,
    tools: &Catalogue,
    permits: &[(Permit, Span)],
) -> BTreeSet<String> {
    let mut given = names(report, tree, "deny");
    given.extend(names(report, tree, "disallowed-tools"));
    too_large::cut_names(report, "deny", &mut given, |(_, at)| at.clone());
    let mut denied = BTreeSet::new();
    for (name, at) in given {
        // Another host's `tool(arguments)` denies some calls, and here it denies them all.
        let pattern = name.split('(').next().unwrap_or_default();
        let is_meant = |tool: &&String| {
            covers(pattern, tool)
                || (pattern.strip_suffix('*')).is_some_and(|p| tool.starts_with(p))
        };
        let meant = Vec::from_iter(tools.tools.keys().filter(is_meant).cloned());
        if meant.is_empty() {
            if !lost_restriction::check_denied(report, pattern, &at, tools) {
                idle_name::tool(report, pattern, at.clone(), tools);
            }
            denied.insert(pattern.to_owned());
        }
        for (permit, granted) in permits {
            let name = &permit.tool.tool().name;
            if meant.contains(name) {
                pointless_key::denied_tool(report, name, granted.clone(), at.clone());
            }
        }
        denied.extend(meant);
    }
    denied
}
