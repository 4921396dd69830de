//! Loads one SKILL.md, from its text and the catalogue alone.

mod bounds;
mod constraints;
mod cues;
mod frontmatter;
mod permits;
mod terms;
mod words;

use std::collections::BTreeSet;

pub(crate) use bounds::{Access, Permission, Range};
pub(crate) use frontmatter::lines;
pub(crate) use words::{Named, covers, is_name_letter, is_separator};

use super::{if_given, owned};
use crate::grammar::{Shape, conform};
use crate::report::Report;
use crate::rules::unclear_value::Care;
use crate::rules::{
    foreign_key, idle_name, lost_restriction, missing_key, off_format, too_large, unenforceable,
    wrong_value,
};
use crate::yaml::{Node, Span};
use crate::{Catalogue, Skill};
use cues::Reader;
use frontmatter::Frontmatter;

/// A skill as its own file has it, with what remains to be checked against the project.
pub(crate) struct SkillDraft {
    pub skill: Skill,
    pub tree: Node,
    pub care: Care,
    /// Where the body begins.
    pub body: usize,
    pub dependencies: Vec<Named>,
    pub excludes: Vec<Named>,
    pub permissions: Option<Vec<Permission>>,
    pub ranges: Vec<Range>,
}

impl SkillDraft {
    /// The key, or where there is none, the first.
    pub fn key(&self, key: &str) -> Span {
        self.tree.nearest(&[key]).key.clone()
    }
}

/// The name that a file claims, however broken it is.
pub(crate) fn claimed_name(text: &str) -> Option<&str> {
    let name = text.lines().find_map(|line| line.strip_prefix("name:"))?;
    let name = name.split(" #").next()?.trim().trim_matches(['"', '\'']);
    (!name.is_empty()).then_some(name)
}

/// `folder` is the name of a skill that gives none. After an error, a draft is not to be used.
pub(crate) fn skill(report: &mut Report, folder: &str, tools: &Catalogue) -> Option<SkillDraft> {
    let Frontmatter { tree, end } = frontmatter::read(report)?;
    let text = report.text();
    let name = if_given(&tree, "name", |node| word(report, "name", node));
    let name = name.map(|name| name.unwrap_or_else(|| folder.to_owned()));
    if let Some(name) = &name {
        off_format::check_name(report, &tree, name, folder);
    }
    let workflow = if_given(&tree, "workflow", |node| word(report, "workflow", node));
    let mut permits = permits::permits(report, &tree, tools);
    let care = Care::of(!permits.is_empty() || tree.has("workflow"));
    lost_restriction::check(report, care, &tree, end);
    foreign_key::check(report, &tree);
    let deny = permits::denied(report, &tree, tools, &permits);
    if tree.has("workflow") {
        idle_name::check_beside_workflow(report, &permits);
        permits.clear();
    }
    let permissions = tree.get("permissions");
    let permissions = permissions.map(|node| bounds::permissions(report, node));
    if let Some(permissions) = &permissions {
        unenforceable::check_tools(report, &tree, permissions, &permits, tools);
    }
    let tiers = tree.get("tiers").map(|node| tiers(report, &tree, node));
    let mut excludes = words::names(report, &tree, "excludes");
    too_large::cut_names(report, "excludes", &mut excludes, |(_, at)| at.clone());
    let constraints = if_given(&tree, "constraints", |n| {
        constraints::constraints(report, n)
    });
    let is_by_name_only = if_given(&tree, "disable-model-invocation", |node| flag(report, node));

    let reader = &mut Reader { report, care };
    let description = description(reader, &tree);
    let dependencies = dependencies(reader, &tree);
    let ranges = tree.get("compatible_with");
    let ranges = ranges.map_or(Vec::new(), |node| bounds::ranges(reader, node));
    let version = tree.get("version");
    let version = version.and_then(|node| reader.text(node, "version"));
    let is_apart = tree.get("context").is_some_and(|n| is_fork(reader, n));
    let (cues, steps) = (reader.cues(&tree), reader.texts(&tree, "steps"));
    let names = |named: &[Named]| named.iter().map(|(name, _)| name.clone()).collect();
    let skill = Skill {
        source: text.to_string(),
        path: reader.report.path().to_owned(),
        origin: String::new(),
        group: String::new(),
        name: name?,
        description: description?,
        version,
        body: text[end..].trim().to_owned(),
        references: BTreeSet::new(),
        cues,
        tiers,
        is_by_name_only: is_by_name_only?.unwrap_or_default(),
        is_apart,
        dependencies: names(&dependencies),
        excludes: names(&excludes),
        workflow: workflow?,
        tools: permits.into_iter().map(|(permit, _)| permit).collect(),
        deny,
        steps,
        constraints: constraints?.unwrap_or_default(),
    };
    Some(SkillDraft {
        skill,
        tree,
        care,
        body: end,
        dependencies,
        excludes,
        permissions,
        ranges,
    })
}

fn word(report: &mut Report, key: &str, node: &Node) -> Option<String> {
    let node = conform(report, &format!("`{key}`"), node, &Shape::Name);
    owned(node.text().map(str::trim))
}

fn description(reader: &mut Reader, tree: &Node) -> Option<String> {
    let Some(node) = tree.get("description") else {
        missing_key::description(reader.report, tree.key.clone());
        return None;
    };
    let node = conform(reader.report, "`description`", node, &Shape::Text);
    let text = reader.text(&node, "description");
    match &text {
        Some(text) => off_format::check_description(reader.report, &node, text),
        None if node.is_broken() => {}
        None => missing_key::description(reader.report, node.key.clone()),
    }
    text
}

fn tiers(report: &mut Report, tree: &Node, node: &Node) -> BTreeSet<String> {
    let mut tiers = words::names(report, tree, "tiers");
    too_large::cut_names(report, "tiers", &mut tiers, |(_, at)| at.clone());
    if tiers.is_empty() && report.faults().spare(node) {
        let help = "name a tier, or remove the key to serve them all";
        wrong_value::report(report, node, "`tiers` lets nobody use the skill", help);
    }
    tiers.into_iter().map(|(tier, _)| tier).collect()
}

/// Other hosts list software here, as in `python>=3.8`.
fn dependencies(reader: &mut Reader, tree: &Node) -> Vec<Named> {
    let mut named = Vec::new();
    let given = tree.get("dependencies");
    for node in given.map_or(&[][..], words::one_or_many) {
        let is_name = |text: &str| !text.contains(['<', '>', '=', '~', '^', '@', '/', ':']);
        if words::is_null(node) || !node.text().is_some_and(is_name) {
            let help = "list skills by name, and give their versions in `compatible_with`";
            reader.doubt(node, "this is not the name of a skill", help);
        } else {
            named.extend(words::split(reader.report, node));
        }
    }
    too_large::cut_names(reader.report, "dependencies", &mut named, |(_, at)| {
        at.clone()
    });
    named
}

/// Other hosts' parsers take `True` and `"true"` as well.
fn flag(report: &mut Report, node: &Node) -> Option<bool> {
    let value = node.text().and_then(|t| t.to_lowercase().parse().ok());
    if value.is_none() && !node.is_broken() {
        let message = "`disable-model-invocation` must be `true` or `false`";
        wrong_value::report(report, node, message, "write one of them");
    }
    value
}

fn is_fork(reader: &mut Reader, node: &Node) -> bool {
    let is_fork = node.text().is_some_and(|t| t.eq_ignore_ascii_case("fork"));
    if !is_fork && node.text() != Some("inline") {
        let care = reader.care.or_strict(lost_restriction::may_say_fork(node));
        let (message, help) = ("`context` must be `fork`", "write that, or remove the key");
        care.report(reader.report, node.place(), message, help);
    }
    is_fork
}
