//! Reads the lists of names that a frontmatter may write in several ways.

use crate::report::Report;
use crate::rules::wrong_value;
use crate::yaml::{Body, Node, Span};

/// A name, and where it stands.
pub(crate) type Named = (String, Span);

/// A list's entries, or else the value alone.
pub(super) fn one_or_many(node: &Node) -> &[Node] {
    match &node.body {
        Body::List(items) => items,
        _ => std::slice::from_ref(node),
    }
}

pub(crate) fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || ",，、;".contains(letter)
}

pub(crate) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "_-.".contains(letter)
}

/// Split at spaces and commas, but not between parentheses: `Bash(git add:*)` is one name.
pub(super) fn split(report: &mut Report, node: &Node) -> Vec<Named> {
    let text = node.text().unwrap_or_default();
    let mut depth = 0_usize;
    let names = text.split(|letter: char| {
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_separator(letter)
    });
    let names = names.filter(|name| !name.is_empty());
    let names = names.map(|name| (name.to_owned(), node.place())).collect();
    if depth > 0 {
        wrong_value::report(report, node, "a `(` here is never closed", "add the `)`");
    }
    names
}

/// The names under a key that restricts, and so may not be left empty or hold anything else.
pub(super) fn names(report: &mut Report, tree: &Node, key: &str) -> Vec<Named> {
    let mut found = Vec::new();
    for node in tree.get(key).map_or(&[][..], one_or_many) {
        let names = split(report, node);
        if (names.is_empty() || is_null(node)) && !node.is_broken() {
            let message = format!("`{key}` must be a list of names");
            wrong_value::report(report, node, &message, "write it as `[one, another]`");
        }
        found.extend(names);
    }
    found
}

pub(super) fn is_null(node: &Node) -> bool {
    node.is_plain() && matches!(node.text(), Some("" | "~" | "null"))
}

/// Whether `pattern` is this tool's name, or what stands before a dot in it, with or without `.*`.
pub(crate) fn covers(pattern: &str, tool: &str) -> bool {
    let rest = tool.strip_prefix(pattern.strip_suffix(".*").unwrap_or(pattern));
    pattern == "*" || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
