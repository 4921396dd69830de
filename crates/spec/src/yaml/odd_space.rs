//! Spaces that come with pasted text, and that YAML takes for letters.

use std::fmt;

use super::Span;

#[derive(Clone, Copy, Debug)]
pub struct OddSpace {
    /// From 1.
    pub line: usize,
    at: usize,
    letter: char,
}

impl OddSpace {
    /// The first of each line that stands in its indentation, or beside its key's colon.
    pub fn all_misplaced(text: &str) -> impl Iterator<Item = Self> {
        Self::all(text, |before, after| {
            let before = before.trim_matches([' ', '-']);
            before.is_empty()
                || after.starts_with(':')
                || before.find(':') == Some(before.len() - 1)
        })
    }

    /// The likeliest cause of a fault of syntax on this line, which a parser may notice late.
    pub fn behind_fault(text: &str, line: usize) -> Option<Self> {
        let is_above = |it: &Self| it.line <= line;
        let near = || {
            let last = Self::all(text, |_, _| true).take_while(is_above).last();
            last.filter(|it| it.line + 1 >= line)
        };
        (Self::all_misplaced(text).take_while(is_above).last()).or_else(near)
    }

    fn all(text: &str, counts: fn(&str, &str) -> bool) -> impl Iterator<Item = Self> {
        let mut end = 0;
        let lines = text.split_inclusive('\n').zip(1..);
        lines.filter_map(move |(words, line)| {
            end += words.len();
            let (place, letter) = words.char_indices().find(|(_, letter)| is_odd(*letter))?;
            let at = end - words.len() + place;
            let after = &words[place + letter.len_utf8()..];
            counts(&words[..place], after).then_some(Self { line, at, letter })
        })
    }

    pub(crate) fn span(self) -> Span {
        self.at..self.at + self.letter.len_utf8()
    }
}

fn is_odd(letter: char) -> bool {
    let has_no_width = matches!(letter, '\u{180e}' | '\u{200b}' | '\u{2060}' | '\u{feff}');
    has_no_width || (letter.is_whitespace() && !letter.is_ascii())
}

impl fmt::Display for OddSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.letter {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => "no-break space",
            _ => "invisible space",
        };
        write!(f, "{name} (U+{:04X})", u32::from(self.letter))
    }
}
