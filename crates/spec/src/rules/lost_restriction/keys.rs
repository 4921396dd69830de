//! Restricting keys that are misspelt, misplaced, or swallowed by a text.

use std::collections::BTreeSet;

use super::RULE;
use crate::expr::{closest, shortened};
use crate::grammar::is_skill_key;
use crate::load::lines;
use crate::report::Report;
use crate::rules::unclear_value::Care;
use crate::yaml::{Node, Span};

/// Keys that restrict any skill.
const ALWAYS: [&str; 6] = [
    "tiers",
    "deny",
    "disallowed-tools",
    "excludes",
    "permissions",
    "disable-model-invocation",
];
/// Keys that matter only to a skill with rights. `hooks` is another host's way to guard a call.
const WITH_RIGHTS: [&str; 15] = [
    "tools",
    "allowed-tools",
    "workflow",
    "dependencies",
    "compatible_with",
    "constraints",
    "context",
    "with",
    "holds",
    "fields",
    "mask",
    "timeout",
    "max_calls",
    "fallback",
    "hooks",
];
/// Parts of the keys that someone might guess, such as `forbidden_tools`, and the real ones.
const GUESSES: [(&str, &str); 12] = [
    ("tier", "tiers"),
    ("roles", "tiers"),
    ("deny", "deny"),
    ("denied", "deny"),
    ("forbid", "deny"),
    ("blocked", "deny"),
    ("disallow", "deny"),
    ("exclu", "excludes"),
    ("permission", "permissions"),
    ("approval", "permissions"),
    ("mask", "mask"),
    ("redact", "mask"),
];
const COLONS: [char; 2] = [':', '：'];
/// Their own loaders refuse every key that they do not know.
const CLOSED: [&str; 4] = ["tools", "allowed-tools", "constraints", "permissions"];

pub(super) fn meant_by(word: &str) -> Option<&'static str> {
    let word = word.trim_matches(|letter: char| !letter.is_alphanumeric());
    let meant = closest(word, ALWAYS.into_iter().chain(WITH_RIGHTS));
    meant.filter(|meant| *meant != "excludes" || !word.starts_with("in"))
}

pub(crate) fn may_say_fork(node: &Node) -> bool {
    let mut texts = node.items().iter().chain([node]).filter_map(Node::text);
    texts.any(|text| text.starts_with("fork") || closest(text, ["fork"]).is_some())
}

/// `body` is where the frontmatter ends.
pub(crate) fn check(report: &mut Report, care: Care, tree: &Node, body: usize) {
    let mut heeded = BTreeSet::new();
    for (key, node) in tree.entries().iter().filter(|(key, _)| is_skill_key(key)) {
        heeded.insert(node.key.start);
        if CLOSED.contains(&&**key) {
            note_keys(node, &mut heeded);
        }
    }
    let mut search = Search {
        report,
        care,
        heeded,
    };
    for (key, node) in tree.entries() {
        search.key(key, node, true);
        search.below(node);
    }
    search.body(body);
}

fn note_keys(node: &Node, places: &mut BTreeSet<usize>) {
    let values = node.entries().iter().map(|(_, value)| value);
    for inner in values.chain(node.items()) {
        places.insert(inner.key.start);
        note_keys(inner, places);
    }
}

struct Search<'a> {
    report: &'a mut Report,
    care: Care,
    /// Where the keys that a loader reads are written. An alias can bring them from anywhere.
    heeded: BTreeSet<usize>,
}

impl Search<'_> {
    fn found(&mut self, key: &str, is_fork: bool, at: Span, message: &str, help: &str) {
        if self.care == Care::Strict || ALWAYS.contains(&key) || (key == "context" && is_fork) {
            self.report.add(&RULE, at, message).help(help);
        }
    }

    fn key(&mut self, key: &str, node: &Node, is_top: bool) {
        if self.heeded.contains(&node.key.start) {
            return;
        }
        let is_strict = self.care == Care::Strict;
        let lower = key.to_lowercase();
        let guess = GUESSES.iter().find(|(part, _)| lower.contains(part));
        let guess = guess.filter(|_| is_strict && is_top).map(|(_, key)| *key);
        // Other hosts' `metadata` has keys such as `tier`.
        let slip = meant_by(key).filter(|meant| is_top || is_strict || *meant == key);
        let Some(meant) = slip.or(guess) else {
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

    fn below(&mut self, node: &Node) {
        if node.text().is_some() {
            self.text(node);
        }
        for (key, inner) in node.entries() {
            self.key(key, inner, false);
            self.below(inner);
        }
        for item in node.items() {
            self.below(item);
        }
    }

    fn text(&mut self, node: &Node) {
        const HELP: &str =
            "give it a line of its own, indented as its like are; or reword the text";
        let text = self.report.text();
        let written = text.get(node.span.clone()).unwrap_or_default();
        // Quotes on one line show where the author meant the text to end.
        if !node.is_plain() && written.starts_with(['"', '\'']) && !written.contains('\n') {
            return;
        }
        for (start, line) in lines(&text, node.span.clone()) {
            for stray in strays(line, start).filter(|it| it.is_first || it.has_data) {
                let message = format!("`{}` is read as part of a text", &text[stray.at.clone()]);
                self.found(stray.key, stray.is_fork, stray.at, &message, HELP);
            }
        }
    }

    /// A stray `---` ends the frontmatter early. What follows it then still looks like YAML.
    fn body(&mut self, from: usize) {
        const HELP: &str = "move it above the closing `---`; or reword the text";
        let text = self.report.text();
        let is_yaml = |line: &str| {
            let key = line.split_once(COLONS).map(|(key, _)| key);
            line.is_empty()
                || line.starts_with([' ', '\t', '-', '#'])
                || key.is_some_and(|key| !key.contains(' '))
        };
        let after = Vec::from_iter(lines(&text, from..text.len()).take_while(|it| is_yaml(it.1)));
        let fence = after.iter().rposition(|(_, line)| line.trim() == "---");
        for (number, (start, line)) in after.iter().enumerate() {
            let is_fenced = fence.is_some_and(|fence| number < fence);
            // A list in Markdown may well have an entry such as `- tools: a hammer`.
            let is_key = |it: &Stray| it.is_first && (is_fenced || !line.contains("- "));
            for stray in strays(line, *start).filter(is_key) {
                let message = format!("`{}` stands after the frontmatter", &text[stray.at.clone()]);
                self.found(stray.key, stray.is_fork, stray.at, &message, HELP);
            }
        }
    }
}

/// A word before a colon that may have been meant as a restricting key.
struct Stray {
    key: &'static str,
    at: Span,
    is_first: bool,
    /// What follows is a list, a mapping or a single word, and so hardly a sentence.
    has_data: bool,
    is_fork: bool,
}

fn strays(line: &str, offset: usize) -> impl Iterator<Item = Stray> {
    const LONGEST_WORD: usize = 80;
    let indent = line.len() - line.trim_start_matches([' ', '\t', '-', '\u{a0}']).len();
    let line = line.trim_end();
    line.match_indices(COLONS).filter_map(move |(at, colon)| {
        let (before, value) = (line[..at].trim_end(), line[at + colon.len()..].trim_start());
        // With its dots, so that `a ? result.fields : b` has no key.
        let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
        let start = before.trim_end_matches(is_letter).len();
        let is_word = (1..LONGEST_WORD).contains(&value.len()) && !value.contains(' ');
        let has_data = value.starts_with(['[', '{']) || (is_word && !value.ends_with('.'));
        let (word, is_first) = (&before[start..], start <= indent);
        // `Tools:` begins a sentence, and `tool: [` does not.
        let is_plainly_data =
            value.starts_with(|it: char| "[{".contains(it) || it.is_ascii_digit());
        let is_slip =
            has_data && (is_first || is_plainly_data) && !word.starts_with(char::is_uppercase);
        Some(Stray {
            key: meant_by(word).filter(|key| *key == word || is_slip)?,
            at: offset + start..offset + before.len(),
            is_first,
            has_data,
            is_fork: value == "fork",
        })
    })
}
