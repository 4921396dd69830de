//! Writing YAML as a person would. All text from a document passes through here, and stays text.

use crate::tree::Tree;

const WIDTH: usize = 110;
const MAX_PROSE_CHARS: usize = 160;
const MAX_CITED_CHARS: usize = 80;
/// Editors that follow YAML 1.1 take these for something other than text.
const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

#[derive(Default)]
pub(crate) struct Yaml(pub String);

impl Yaml {
    /// On one line where that fits.
    pub fn entry(&mut self, indent: usize, key: &str, value: &Tree) {
        let one_line = match value {
            Tree::Text(text) if is_plain(text, "_-./,()'{}$ ") => text.clone(),
            Tree::Text(text) if key == "description" && is_plain_prose(text) => text.clone(),
            _ => flow(value),
        };
        match value.entries().is_empty() || indent + key.len() + one_line.len() < WIDTH {
            true => self.line(indent, &format!("{}: {one_line}", scalar(key))),
            false => self.block(indent, key, value),
        }
    }

    /// A line for each of its entries.
    pub fn block(&mut self, indent: usize, key: &str, map: &Tree) {
        self.heading(indent, key);
        for (key, value) in map.entries() {
            self.entry(indent + 2, key, value);
        }
    }

    pub fn heading(&mut self, indent: usize, key: &str) {
        self.line(indent, &format!("{}:", scalar(key)));
    }

    pub fn comment(&mut self, indent: usize, text: &str) {
        let mut line = "#".to_owned();
        for word in harmless(text).split(' ') {
            if line.len() > 1 && indent + line.len() + word.len() >= WIDTH {
                self.line(indent, &std::mem::replace(&mut line, "#".to_owned()));
            }
            line.extend([" ", word]);
        }
        self.line(indent, &line);
    }

    /// For the program's own text.
    pub fn line(&mut self, indent: usize, text: &str) {
        self.0.push_str(&format!("{:indent$}{text}\n", ""));
    }
}

fn flow(value: &Tree) -> String {
    match value {
        Tree::Null => "null".to_owned(),
        Tree::Bool(flag) => flag.to_string(),
        Tree::Number(digits) => digits.clone(),
        Tree::Text(text) => scalar(text),
        Tree::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(", ")),
        Tree::Map(entries) if entries.is_empty() => "{}".to_owned(),
        Tree::Map(entries) => {
            let entry = |(key, value): (&String, _)| format!("{}: {}", scalar(key), flow(value));
            let entries = Vec::from_iter(entries.iter().map(entry));
            format!("{{ {} }}", entries.join(", "))
        }
    }
}

/// Safe as a key, and inside `{ }` or `[ ]`.
pub(crate) fn scalar(text: &str) -> String {
    if is_plain(text, "_-./ ") {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if is_visible(letter) => quoted.push(letter),
            ..='\u{ffff}' => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted += &format!("\\U{:08x}", u32::from(letter)),
        }
    }
    quoted + "\""
}

fn is_plain(text: &str, signs: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || "_/$".contains(first))
        && (text.chars()).all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
        && !text.ends_with(' ')
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_plain_prose(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().count() > "false".len()
        && text.chars().all(|it| is_visible(it) && !":#".contains(it))
        && !text.ends_with(' ')
}

/// Letters, digits and the usual punctuation. The Hangul fillers are letters that draw nothing.
fn is_visible(letter: char) -> bool {
    let is_sign = matches!(letter, ' '..='~' | '\u{2010}'..='\u{2027}' | '\u{3001}'..='\u{3011}' | '\u{ff01}'..='\u{ff5e}');
    is_sign || letter.is_alphanumeric() && !"\u{115f}\u{1160}\u{3164}\u{ffa0}".contains(letter)
}

/// One line, with nothing hidden in it and nothing that looks like an expression.
fn harmless(text: &str) -> String {
    let words = text.split(|letter| letter == ' ' || !is_visible(letter));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    words.join(" ").replace("${{", "$ {{")
}

fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", harmless(&text[..end])),
        None => harmless(text),
    }
}

/// The first sentence of a summary or description.
pub(crate) fn prose(text: &str) -> Option<String> {
    let text = &text[..text.floor_char_boundary(16 * MAX_PROSE_CHARS)];
    let paragraph = text.trim_start().split("\n\n").next()?;
    let mut text = harmless(&paragraph.replace("<p>", "").replace("</p>", " "));
    let is_end =
        |at: &usize| text[at + 2..].starts_with(char::is_uppercase) && !text[..*at].ends_with(".g");
    if let Some(end) = text.match_indices(". ").map(|(at, _)| at).find(is_end) {
        text.truncate(end + 1);
    }
    Some(shortened(&text, MAX_PROSE_CHARS)).filter(|text| !text.is_empty())
}

/// A document's word inside a sentence of ours.
pub(crate) fn cited(text: &str) -> String {
    format!("`{}`", shortened(text, MAX_CITED_CHARS))
}
