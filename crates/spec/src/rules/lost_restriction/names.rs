//! Restrictions that would be lost to a slip in the name of a tool, a tier or a skill.

use std::collections::BTreeSet;

use super::RULE;
use super::keys::meant_by;
use crate::expr::{closest, shortened};
use crate::grammar::TERMS;
use crate::load::{SkillDraft, is_name_letter, is_separator};
use crate::report::Report;
use crate::rules::idle_name;
use crate::skill_set::Candidate;
use crate::yaml::{Body, Node, Span};
use crate::{Catalogue, Permit};

pub(super) const USUAL_TIERS: [&str; 3] = ["guest", "customer", "agent"];

/// For an entry of `tools` that names no tool. Says whether it is something else out of place.
pub(crate) fn check_tool(
    report: &mut Report,
    name: &str,
    at: &Span,
    given: Option<&Node>,
    above: Option<&Permit>,
) -> bool {
    if given.is_none() && begins_as_term(name) {
        let message = format!("`{}` is read as a tool, and there is none", shortened(name));
        let help = "write `: ` after it, and `:` after its tool";
        report.add(&RULE, at.clone(), message).help(help);
        return true;
    }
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

/// As in `holds`, `Masks` and `mask[phone]`.
fn begins_as_term(name: &str) -> bool {
    let word = name.split(|letter| !is_name_letter(letter)).next();
    let word = word.unwrap_or_default().trim_end_matches('s');
    (TERMS.keys.iter()).any(|key| key.name.trim_end_matches('s').eq_ignore_ascii_case(word))
}

pub(crate) fn terms_beside_workflow(report: &mut Report, name: &str, at: Span) {
    let message = format!(
        "the terms of `{}` would not hold in a skill with a `workflow`",
        shortened(name)
    );
    let help = "make them a gate of the workflow, or move the tool to a skill in `dependencies`";
    report.add(&RULE, at, message).help(help);
}

pub(crate) fn term_beside_tiers(report: &mut Report, key: &str, at: Span) {
    let message = format!("`{key}` stands beside tiers, and would hold for none of them");
    let help = "indent it under each tier that it is for; check the keys beside it for a slip";
    report.add(&RULE, at, message).help(help);
}

/// Beside `any`, a misspelt tier would get those terms in place of its own.
pub(crate) fn check_tier(report: &mut Report, tier: &str, tiers: &Node, tree: &Node) {
    let own = tree.items_of("tiers").iter().chain(tree.get("tiers"));
    let own = own
        .filter_map(Node::text)
        .flat_map(|text| text.split(is_separator));
    let own = own.filter(|tier| !tier.is_empty());
    let known: Vec<_> = own.chain(USUAL_TIERS).collect();
    let is_at_risk = tiers.has("any") && tier != "any" && !known.contains(&tier);
    let is_several = !tier.chars().all(is_name_letter);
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

/// For terms under a name that is no tool's. Says whether they were meant for one that is allowed
/// without them, as it may be in `allowed-tools`.
pub(crate) fn check_terms_of(report: &mut Report, name: &str, at: &Span, bare: &[&str]) -> bool {
    let meant = closest(name, bare.iter().copied());
    if let Some(meant) = meant {
        let message = format!(
            "there is no tool `{}`, and `{meant}` has no terms",
            shortened(name)
        );
        (report.add(&RULE, at.clone(), message)).help("correct the name, and list the tool once");
    }
    meant.is_some()
}

/// For a name in `skills.versions` that is no skill's. Says whether it is a slip for one, whose
/// highest version would then serve.
pub(crate) fn check_pinned(all: &mut [Candidate], name: &str, unpinned: &[&str]) -> bool {
    let meant = closest(name, unpinned.iter().copied());
    for Candidate { report, draft, .. } in all.iter_mut().filter(|it| Some(&*it.name) == meant) {
        if let Some(draft) = draft {
            let message = format!(
                "interlock.yaml gives a version for `{}`, which is no skill",
                shortened(name)
            );
            (report.add(&RULE, draft.key("name"), message))
                .help("correct the name in `skills.versions`");
        }
    }
    meant.is_some()
}
