//! A skill's restriction would be lost.

use super::idle_name;
use super::unclear_value::Care;
use super::{Example, Rule, Weight};
use crate::expr::{closest, shortened};
use crate::grammar::{TERMS, is_prose_key, is_skill_key};
use crate::load::{SkillDraft, lines};
use crate::report::Report;
use crate::yaml::{Body, Node, Span};
use crate::{Catalogue, Permit};
use std::collections::BTreeSet;

pub(crate) const RULE: Rule = Rule {
    code: "E061",
    weight: Weight::Unreadable,
    title: "A skill's restriction would be lost",
    what: "A key that restricts a skill is misspelt, stands under another key or after the \
        frontmatter, or has become part of a text. Or a name in `deny` or `excludes`, or a \
        tier's beside `any`, is nearly that of a known one. Words that other hosts and plain \
        prose also use, such as `tools` and `workflow`, count only in a skill that has a tool \
        or a workflow.",
    why: "An unknown key draws only a warning, so that other hosts' skills load. This one would \
        leave the skill with more rights than its author gave it.",
    mend: "correct the spelling or the indentation; if it is meant as prose, reword it",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tier: [agent]
---
",
    )]),
};

/// Keys that restrict any skill, and that prose seldom has before a colon.
const TELLING: [&str; 8] = [
    "tiers",
    "deny",
    "disallowed-tools",
    "excludes",
    "permissions",
    "disable-model-invocation",
    "holds",
    "mask",
];
/// Keys that matter only to a skill with rights. `hooks` is another host's way to guard a call.
const COMMON: [&str; 13] = [
    "tools",
    "allowed-tools",
    "workflow",
    "dependencies",
    "compatible_with",
    "constraints",
    "context",
    "with",
    "fields",
    "timeout",
    "max_calls",
    "fallback",
    "hooks",
];
const USUAL_TIERS: [&str; 3] = ["guest", "customer", "agent"];

fn restricting() -> impl Iterator<Item = &'static str> {
    TELLING.into_iter().chain(COMMON)
}

fn meant_by(word: &str) -> Option<&'static str> {
    let is_sign = |letter: char| !letter.is_alphanumeric();
    closest(word.trim_matches(is_sign), restricting())
}

pub(crate) fn may_say_fork(node: &Node) -> bool {
    let mut texts = node.items().iter().chain([node]).filter_map(Node::text);
    texts.any(|text| text.starts_with("fork") || closest(text, ["fork"]).is_some())
}

/// `body` is where the frontmatter ends.
pub(crate) fn check(report: &mut Report, care: Care, tree: &Node, body: usize) {
    let mut search = Search { report, care };
    for (key, node) in tree.entries() {
        if !is_skill_key(key) {
            search.key(key, node, true);
        }
        // Their own loaders refuse every key that they do not know.
        let is_closed = ["tools", "allowed-tools", "constraints", "permissions"].contains(&&**key);
        search.below(node, !is_closed, is_prose_key(key));
    }
    search.body(body);
}

struct Search<'a> {
    report: &'a mut Report,
    care: Care,
}

impl Search<'_> {
    fn found(&mut self, key: &str, is_fork: bool, at: Span, message: &str, help: &str) {
        if self.care == Care::Strict || TELLING.contains(&key) || (key == "context" && is_fork) {
            self.report.add(&RULE, at, message).help(help);
        }
    }

    fn key(&mut self, key: &str, node: &Node, is_top: bool) {
        let Some(meant) = meant_by(key) else {
            return;
        };
        let help = match meant {
            "hooks" => "Interlock runs no hooks: guard a tool with `holds`".to_owned(),
            "timeout" | "max_calls" | "fallback" => format!("`{meant}` belongs in `constraints`"),
            _ if !is_skill_key(meant) => format!("`{meant}` belongs under a tool in `tools`"),
            _ if is_top => format!("did you mean `{meant}`?"),
            _ => format!("`{meant}` belongs at the start of a line"),
        };
        let message = format!("`{}` would restrict nothing here", shortened(key));
        self.found(meant, may_say_fork(node), node.key.clone(), &message, &help);
    }

    fn below(&mut self, node: &Node, keys_too: bool, mid_line_too: bool) {
        if node.text().is_some() {
            self.text(node, mid_line_too);
        }
        for (key, inner) in node.entries() {
            if keys_too {
                self.key(key, inner, false);
            }
            self.below(inner, keys_too, mid_line_too);
        }
        for item in node.items() {
            self.below(item, keys_too, mid_line_too);
        }
    }

    fn text(&mut self, node: &Node, mid_line_too: bool) {
        const HELP: &str =
            "give it a line of its own, indented as its like are; or reword the text";
        let text = self.report.text();
        let written = text.get(node.span.clone()).unwrap_or_default();
        // Quotes on one line show where the author meant the text to end.
        if !node.is_plain() && written.starts_with(['"', '\'']) && !written.contains('\n') {
            return;
        }
        for (start, line) in lines(&text, node.span.clone()) {
            for (key, at, value) in keys_in(line) {
                let is_first = line[..at.start]
                    .trim_start_matches([' ', '\t', '-'])
                    .is_empty();
                let is_data = value.starts_with(['[', '{'])
                    || (!value.is_empty() && !value.contains(' ') && !value.ends_with('.'));
                if is_first || (mid_line_too && is_data) {
                    let message = format!("`{key}` is read as part of a text");
                    let at = start + at.start..start + at.end;
                    self.found(key, value == "fork", at, &message, HELP);
                }
            }
        }
    }

    /// A stray `---` ends the frontmatter early. What follows it then still looks like YAML.
    fn body(&mut self, from: usize) {
        let text = self.report.text();
        let is_yaml = |line: &str| {
            let key = line.split_once(':').map(|(key, _)| key);
            line.is_empty()
                || line.starts_with([' ', '\t', '-', '#'])
                || key.is_some_and(|key| !key.contains(' '))
        };
        for (start, line) in lines(&text, from..text.len()).take_while(|(_, line)| is_yaml(line)) {
            let first = keys_in(line).next();
            if let Some((key, at, value)) =
                first.filter(|(_, at, _)| line[..at.start].trim().is_empty())
            {
                let message = format!("`{key}` stands after the end of the frontmatter");
                let help = "move it above the closing `---`; or reword the text";
                let at = start + at.start..start + at.end;
                self.found(key, value == "fork", at, &message, help);
            }
        }
    }
}

/// Each restricting key before a colon, its place in the line, and the rest of the line.
fn keys_in(line: &str) -> impl Iterator<Item = (&'static str, Span, &str)> {
    line.match_indices([':', '：'])
        .filter_map(move |(at, colon)| {
            let before = line[..at].trim_end();
            let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
            let start = before.trim_end_matches(is_letter).len();
            let key = restricting().find(|key| *key == &before[start..])?;
            Some((key, start..before.len(), line[at + colon.len()..].trim()))
        })
}

/// For an entry of `tools` that names no tool. Says whether it is something else out of place.
pub(crate) fn check_tool(
    report: &mut Report,
    name: &str,
    at: &Span,
    given: Option<&Node>,
    above: Option<&Permit>,
) -> bool {
    let Some(node) = given.filter(|_| !name.contains('.')) else {
        return false;
    };
    let is_term = |key: &str| closest(key, TERMS.keys.iter().map(|key| key.name)).is_some();
    let is_tier = above.is_some_and(|permit| permit.any.is_some()) && node.keys().any(is_term);
    let is_key =
        meant_by(name).is_some() || (above.is_some() && !matches!(node.body, Body::Map(_)));
    if is_tier || is_key {
        let message = format!("`{}` is read as a tool, and there is none", shortened(name));
        let help = "indent it under its tool, or move it out of `tools`";
        report.add(&RULE, at.clone(), message).help(help);
    }
    is_tier || is_key
}

pub(crate) fn term_beside_tiers(report: &mut Report, key: &str, at: Span) {
    let message = format!("`{key}` stands beside tiers, and would hold for none of them");
    let help = "indent it under each tier that it is for; check the keys beside it for a slip";
    report.add(&RULE, at, message).help(help);
}

/// Beside `any`, a misspelt tier would get those terms in place of its own.
pub(crate) fn check_tier(report: &mut Report, tier: &str, tiers: &Node, tree: &Node) {
    let own = tree.items_of("tiers").iter().filter_map(Node::text);
    let known: Vec<_> = own.chain(USUAL_TIERS).collect();
    let is_at_risk = tiers.has("any") && tier != "any" && !known.contains(&tier);
    let is_several = tier.contains([',', ' ', '|']);
    let meant = closest(tier, known).filter(|meant| !tiers.has(meant));
    let help = match meant {
        _ if !is_at_risk => return,
        _ if is_several => "give each tier its own key".to_owned(),
        Some(meant) => format!("did you mean `{meant}`? If not, list this one in `tiers`"),
        None => return,
    };
    let message = format!(
        "`{}` may be no tier, and then `any` would hold",
        shortened(tier)
    );
    (report.add(&RULE, tiers.nearest(&[tier]).key.clone(), message)).help(help);
}

/// For a name in `deny` that covers no tool. Says whether it is a slip for one that does.
pub(crate) fn check_denied(report: &mut Report, name: &str, at: &Span, tools: &Catalogue) -> bool {
    let names = tools.tools.keys().map(String::as_str);
    let groups = names
        .clone()
        .filter_map(|name| Some(name.split_once('.')?.0));
    let meant = closest(name.trim_end_matches(['.', '*']), names.chain(groups));
    if let Some(meant) = meant {
        let message = format!("there is no tool `{}` to deny", shortened(name));
        (report.add(&RULE, at.clone(), message)).help(format!("did you mean `{meant}`?"));
    }
    meant.is_some()
}

pub(crate) fn check_excludes(report: &mut Report, draft: &SkillDraft, skills: &BTreeSet<String>) {
    for (name, at) in (draft.excludes.iter()).filter(|(name, _)| !skills.contains(name)) {
        let others = skills.iter().filter(|other| **other != draft.skill.name);
        match closest(name, others.map(String::as_str)) {
            Some(meant) => {
                let message = format!("there is no skill `{}` to exclude", shortened(name));
                (report.add(&RULE, at.clone(), message)).help(format!("did you mean `{meant}`?"));
            }
            None => idle_name::skill(report, name, at.clone()),
        }
    }
}
