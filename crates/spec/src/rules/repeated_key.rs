//! A key is given twice.

use std::collections::BTreeMap;

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::{Entry, Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E004",
    weight: Weight::Unreadable,
    title: "A key is given twice",
    what: "A mapping may have each key once. Header names that differ only in case are the \
        same.",
    why: "Most YAML readers keep the last of the two without a word, which could drop a \
        gate.",
    mend: "keep one; if the second begins a new step, put `- ` before it",
    example: Example::Steps(
        "\
- id: bounded
  gate: input.amount > 0
  gate: input.amount < 500
",
    ),
};

pub(crate) fn keep_first(report: &mut Report, mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut seen = BTreeMap::new();
    entries.retain(|(key, node)| is_first(report, &mut seen, key.to_string(), node));
    entries
}

pub(crate) fn check_headers(report: &mut Report, headers: &Node) {
    let mut seen = BTreeMap::new();
    for (name, node) in headers.entries() {
        is_first(report, &mut seen, name.to_lowercase(), node);
    }
}

fn is_first(
    report: &mut Report,
    seen: &mut BTreeMap<String, Span>,
    key: String,
    node: &Node,
) -> bool {
    let Some(first) = seen.get(&key) else {
        seen.insert(key, node.key.clone());
        return true;
    };
    let help = match key.as_str() {
        "id" => RULE.mend,
        "gate" | "if" | "holds" => "keep one, and join the two conditions with `&&`",
        _ => "keep one",
    };
    report
        .add(
            &RULE,
            node.key.clone(),
            format!("`{}` is given twice", shortened(&key)),
        )
        .also(first.clone(), "first given here")
        .help(help);
    false
}

/// In a skill, where at least one of the two has terms.
pub(crate) fn tool(report: &mut Report, name: &str, first: Span, second: Span) {
    report
        .add(&RULE, second, format!("`{name}` is given twice"))
        .also(first, "first given here")
        .help("keep one, with the terms of every tier");
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn repeats_are_found_at_any_depth() {
        assert_eq!(tool_codes(&tool("read", &[]).repeat(2)), "E004");
        assert_eq!(
            codes("- { id: a, call: note.add, with: { text: a, 'text': b } }"),
            "E004"
        );
        let headers = "backends: { a: { url: 'http://a', headers: { X-Key: a, x-key: b } } }";
        assert_eq!(codes_in(&with_settings(headers)), "E004");
    }
}
