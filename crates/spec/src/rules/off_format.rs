//! A skill departs from the Agent Skills format.

use super::{Example, Rule, Weight};
use super::{bad_name, yaml_syntax};
use crate::MAX_REFERENCES;
use crate::expr::shortened;
use crate::load::SkillDraft;
use crate::report::Report;
use crate::yaml::{Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "W013",
    weight: Weight::Warning,
    title: "A skill departs from the Agent Skills format",
    what: "Its `name` is missing, differs from its folder's, or is not up to 64 small letters, \
        digits and single hyphens. Or its `description` has over 1,024 characters, a text is \
        not valid YAML and is taken as typed, or a text is cut short by ` #`. Or it has over \
        200 references.",
    why: "It loads here, but another host may refuse it or read it otherwise.",
    mend: "do as the message says",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Use when: an order is late.
examples: [where is my order]
---
",
    )]),
};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

pub(crate) fn unquoted(report: &mut Report, key: &str, at: Span) {
    let message = format!(
        "`{}` is not valid YAML, and is taken as typed",
        shortened(key)
    );
    (report.add(&RULE, at, message)).help("put the value on the next line, indented, after `>-`");
}

pub(crate) fn check_name(report: &mut Report, tree: &Node, name: &str, folder: &str) {
    let at = tree.nearest(&["name"]).place();
    if !bad_name::check_skill(report, name, at.clone()) {
        return;
    }
    let is_small = |letter: char| letter.is_alphanumeric() && !letter.is_uppercase();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(is_small);
    // Versions side by side cannot share a folder.
    let is_versioned = tree
        .text_of("version")
        .is_some_and(|it| folder.ends_with(it));
    let (message, help) = if !tree.has("name") {
        (
            "this skill has no `name`, and takes its folder's",
            "add `name`",
        )
    } else if name.chars().count() > LONGEST_NAME || !name.split('-').all(is_word) {
        (
            "this name is not of the usual form",
            "use up to 64 small letters, digits and single hyphens",
        )
    } else if name != folder && !is_versioned {
        (
            "this name differs from its folder's",
            "rename one of the two",
        )
    } else {
        return;
    };
    report.add(&RULE, at, message).help(help);
}

pub(crate) fn check_description(report: &mut Report, node: &Node, text: &str) {
    if text.chars().count() > LONGEST_DESCRIPTION {
        let message = format!("`description` has over {LONGEST_DESCRIPTION} characters");
        (report.add(&RULE, node.key.clone(), message)).help("shorten it: it is in every prompt");
    }
}

/// As in `order #12`. A comment that is meant has a space after its `#`.
pub(crate) fn check_cut(report: &mut Report, node: &Node) {
    let comment = yaml_syntax::comment_after(report, node);
    if let Some((at, _)) = comment.filter(|(_, words)| !words.starts_with(' ')) {
        (report.add(
            &RULE,
            at,
            "YAML reads this as a comment, and ends the text before it",
        ))
        .help("put the whole text in quotes");
    }
}

pub(crate) fn check_references(report: &mut Report, draft: &SkillDraft, count: usize) {
    if count > MAX_REFERENCES {
        let message = format!(
            "only the first {MAX_REFERENCES} of this skill's {count} references can be read"
        );
        (report.add(&RULE, draft.key("name"), message)).help("join some, or split the skill");
    }
}
