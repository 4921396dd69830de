//! Finds the YAML at the top of a SKILL.md, and reads it as leniently as is safe.

use crate::MAX_FILE_BYTES;
use crate::grammar::is_prose_key;
use crate::report::Report;
use crate::rules::{no_frontmatter, off_format, too_large};
use crate::yaml::{self, Body, Node, Span};

pub(super) struct Frontmatter {
    /// A mapping.
    pub tree: Node,
    /// Where the body begins.
    pub end: usize,
}

/// Each line with where it begins, and without its line break.
pub(crate) fn lines(text: &str, within: Span) -> impl Iterator<Item = (usize, &str)> {
    let part = text.get(within.clone()).unwrap_or_default();
    part.split('\n').scan(within.start, |next, line| {
        let start = std::mem::replace(next, *next + line.len() + 1);
        Some((start, line))
    })
}

pub(super) fn read(report: &mut Report) -> Option<Frontmatter> {
    let text = report.text();
    if text.len() > MAX_FILE_BYTES {
        too_large::file(report);
        return None;
    }
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut rest = lines(&text, 0..text.len()).skip_while(|(_, line)| line.trim().is_empty());
    let (open, first) = rest.next().unwrap_or_default();
    if !is_fence(first) {
        no_frontmatter::absent(report, open..open + first.len());
        return None;
    }
    let Some((close, last)) = rest.find(|(_, line)| is_fence(line)) else {
        no_frontmatter::unclosed(report, open..open + first.len());
        return None;
    };
    // Spaces stand in for the fence, so that every place in the YAML is one in the file.
    let start = open + first.len();
    let tree = parse(report, " ".repeat(start) + &text[start..close]);
    if !tree.is_broken() && !matches!(tree.body, Body::Map(_)) {
        no_frontmatter::without_keys(report, open..start);
        return None;
    }
    let end = close + last.len();
    (!tree.is_broken()).then_some(Frontmatter { tree, end })
}

/// Other hosts take prose that YAML refuses, such as a description with `: ` in it, as it was
/// typed. Only that prose is read so, and the parser still reads all the rest.
fn parse(report: &mut Report, mut text: String) -> Node {
    if let Some(tree) = sound(&text) {
        return tree;
    }
    let mut typed = Vec::new();
    for (key, value) in prose_entries(&text) {
        if sound(&text[key.start..value.end]).is_none() {
            let words: Vec<_> = text[value.clone()].lines().map(str::trim).collect();
            typed.push((key.clone(), value.clone(), words.join(" ")));
            text.replace_range(value.clone(), &"x".repeat(value.len()));
        }
    }
    let tree = yaml::parse_text(report, &text);
    if !matches!(tree.body, Body::Map(_)) {
        return tree;
    }
    let entries = tree.entries().iter().map(|(name, node)| {
        let found = typed.binary_search_by_key(&node.key.start, |(key, ..)| key.start);
        let Ok((_, value, words)) = found.map(|at| &typed[at]) else {
            return (name.clone(), node.clone());
        };
        off_format::unquoted(report, name, node.key.clone());
        let body = Body::Scalar {
            text: words.as_str().into(),
            plain: true,
        };
        let (key, span) = (node.key.clone(), value.clone());
        (name.clone(), Node { key, span, body })
    });
    tree.with(Body::Map(entries.collect()))
}

fn sound(text: &str) -> Option<Node> {
    let mut trial = Report::new("", text);
    let tree = yaml::parse_text(&mut trial, text);
    trial.faults().is_empty().then_some(tree)
}

/// The key and value of each top-level entry of prose that begins on its key's line.
fn prose_entries(text: &str) -> Vec<(Span, Span)> {
    let mut entries: Vec<(Span, Span)> = Vec::new();
    let mut is_open = false;
    for (start, line) in lines(text, 0..text.len()).filter(|(_, line)| !line.trim().is_empty()) {
        let end = start + line.trim_end().len();
        if line.starts_with([' ', '\t']) {
            if let Some((_, value)) = entries.last_mut().filter(|_| is_open) {
                value.end = end;
            }
            continue;
        }
        let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let entry = line.trim_end().split_once(": ").filter(|(key, value)| {
            is_key(key) && is_prose_key(key) && !value.trim_start().starts_with(['|', '>'])
        });
        is_open = entry.is_some();
        entries.extend(entry.map(|(key, value)| {
            (
                start..start + key.len(),
                end - value.trim_start().len()..end,
            )
        }));
    }
    entries
}
