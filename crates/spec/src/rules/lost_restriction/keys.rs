//! Restricting keys that are misspelt, misplaced, or swallowed by a text.

use std::collections::BTreeSet;

use super::RULE;
use super::names::USUAL_TIERS;
use crate::expr::{closest, shortened};
use crate::grammar::is_skill_key;
use crate::load::{is_name_letter, is_separator, lines};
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
    ("role", "tiers"),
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
/// Words in their own right, though a letter away from a key.
const NO_SLIPS: [&str; 4] = ["task", "ask", "mark", "width"];
const COLONS: [char; 2] = [':', '：'];
/// Their own loaders refuse every key that they do not know.
const CLOSED: [&str; 4] = ["tools", "allowed-tools", "constraints", "permissions"];

pub(super) fn meant_by(word: &str) -> Option<&'static str> {
    let word = word.trim_matches(|letter: char| !letter.is_alphanumeric());
    let meant = closest(word, ALWAYS.into_iter().chain(WITH_RIGHTS));
    let meant = meant.filter(|_| !NO_SLIPS.contains(&&*word.to_lowercase()));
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
        search.key(key, node, Place::Top);
        let place = match &**key {
            "metadata" => Place::Metadata,
            _ => Place::Below,
        };
        search.below(node, place);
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Top,
    /// The format lets it have any keys, such as `tier`.
    Metadata,
    Below,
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

    fn key(&mut self, key: &str, node: &Node, place: Place) {
        if self.heeded.contains(&node.key.start) {
            return;
        }
        let (is_strict, is_top) = (self.care == Care::Strict, place == Place::Top);
        let lower = key.to_lowercase();
        let guess = GUESSES.iter().find(|(part, _)| lower.contains(part));
        let guess = guess.filter(|_| is_strict && is_top).map(|(_, key)| *key);
        let slip = meant_by(key).filter(|meant| match (place, *meant) {
            (Place::Metadata, "context") => {
                key == "context"
                    && node
                        .text()
                        .is_some_and(|it| it.eq_ignore_ascii_case("fork"))
            }
            (Place::Metadata, _) => *meant == key,
            // `content` and `contact` are as near to it as any slip.
            (_, "context") if lower != "context" && !may_say_fork(node) => false,
            _ => is_top || is_strict || *meant == key,
        });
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

    fn below(&mut self, node: &Node, place: Place) {
        if node.text().is_some() {
            self.text(node);
        }
        for (key, inner) in node.entries() {
            self.key(key, inner, place);
            self.below(inner, place);
        }
        for item in node.items() {
            self.below(item, place);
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
        let mut lines = lines(&text, node.span.clone()).peekable();
        while let Some((start, line)) = lines.next() {
            for stray in strays(line, start, lines.peek().map(|next| next.1))
                .filter(|it| it.is_first || it.has_data)
            {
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
            let next = after.get(number + 1).map(|next| next.1);
            for stray in strays(line, *start, next).filter(is_key) {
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

/// Whether it is names with commas between them, and so hardly a sentence.
fn is_names(value: &str) -> bool {
    let is_name = |part: &str| !part.is_empty() && part.chars().all(is_name_letter);
    !value.ends_with('.') && value.split([',', '，', '、']).map(str::trim).all(is_name)
}

/// `next` is the line below, where a list may begin.
fn strays(line: &str, offset: usize, next: Option<&str>) -> impl Iterator<Item = Stray> {
    const LONGEST_WORD: usize = 80;
    let indent = line.len() - line.trim_start_matches([' ', '\t', '-', '\u{a0}']).len();
    let line = line.trim_end();
    let item = next.and_then(|next| next.trim().strip_prefix("- "));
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
        let key = meant_by(word)?;
        let data = item.filter(|_| value.is_empty()).unwrap_or(value);
        let has_names = is_first && is_names(data);
        let is_slip = if key == "context" {
            value == "fork"
        } else if word.starts_with(char::is_uppercase) {
            let is_bracketed = value.starts_with(['[', '{']) && value.ends_with([']', '}']);
            let has_tier = || data.split(is_separator).any(|it| USUAL_TIERS.contains(&it));
            (is_first && is_bracketed) || (has_names && key == "tiers" && has_tier())
        } else {
            has_names || (has_data && (is_first || is_plainly_data))
        };
        (key == word || is_slip).then(|| Stray {
            key,
            at: offset + start..offset + before.len(),
            is_first,
            has_data,
            is_fork: value == "fork",
        })
    })
}
