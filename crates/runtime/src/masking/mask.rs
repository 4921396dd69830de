//! Knowing sensitive values again wherever they turn up.
//!
//! Text is compared by its letters and digits alone, so that neither quoting nor the spacing of a
//! phone number hides it.

use std::collections::HashSet;
use std::ops::Range;

use interlock_core::Value;

pub const MASKED: &str = "[masked]";
/// This many letters in a row give a longer value away, as when an error quotes only its start.
const PIECE: usize = 8;
/// A value this short is inside many a word, and `OR` is not `or`.
const SHORT: usize = 3;
/// Bounds its memory. A mask that is full learns no more, and masks everything.
const MOST_KNOWN: usize = 200_000;

#[derive(Default)]
pub(crate) struct Mask {
    /// As `whole` spells them, with all their parts.
    wholes: HashSet<String>,
    /// In lower case.
    pieces: HashSet<Piece>,
    short: HashSet<Piece>,
    /// To mask only the booleans that equal it would tell which it is.
    has_boolean: bool,
}

/// Letters, padded with NUL.
type Piece = [char; PIECE];

impl Mask {
    pub fn learn(&mut self, value: &Value) {
        if is_blank(value) || self.is_full() {
            return;
        }
        self.wholes.insert(whole(value));
        match value {
            Value::Null => {}
            Value::Bool(_) => self.has_boolean = true,
            Value::List(items) => items.iter().for_each(|item| self.learn(item)),
            Value::Map(fields) => fields.values().for_each(|field| self.learn(field)),
            // As JSON too, where a line break is a letter.
            Value::Text(_) | Value::Number(_) | Value::WideNumber(_) => {
                self.learn_text(&value.to_text());
                self.learn_text(&value.canonical().to_string());
            }
        }
    }

    fn learn_text(&mut self, text: &str) {
        let mut letters = Vec::from_iter(text.chars().filter(|it| it.is_alphanumeric()));
        match letters.len() {
            0 => {}
            1..=SHORT => drop(self.short.insert(piece(&letters))),
            length => {
                letters
                    .iter_mut()
                    .for_each(|letter| *letter = lower(*letter));
                let pieces = letters.windows(length.min(PIECE)).map(piece);
                for piece in pieces {
                    if self.is_full() {
                        break;
                    }
                    self.pieces.insert(piece);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.wholes.is_empty()
    }

    fn is_full(&self) -> bool {
        self.wholes.len() + self.pieces.len() >= MOST_KNOWN
    }

    pub fn value(&self, value: &Value) -> Value {
        match value {
            _ if self.is_empty() => value.clone(),
            Value::Null => Value::Null,
            _ if self.is_full() => MASKED.into(),
            Value::Bool(_) if self.has_boolean => MASKED.into(),
            Value::Bool(_) => value.clone(),
            _ if self.wholes.contains(&whole(value)) => MASKED.into(),
            Value::Text(text) => self.text(text).into(),
            Value::List(items) => Value::list(items.iter().map(|item| self.value(item))),
            Value::Map(fields) => Value::map(
                fields
                    .iter()
                    .map(|(name, it)| (self.text(name), self.value(it))),
            ),
            Value::Number(_) | Value::WideNumber(_) => match self.finds(&value.to_text())[..] {
                [] => value.clone(),
                _ => MASKED.into(),
            },
        }
    }

    /// For a name by which runs are found, which a chance likeness must not spoil.
    pub fn name(&self, name: &mut String) {
        if self.wholes.contains(&whole(&name.as_str().into())) {
            MASKED.clone_into(name);
        }
    }

    pub fn text(&self, text: &str) -> String {
        if self.is_full() {
            return MASKED.to_owned();
        }
        let (mut masked, mut copied) = (String::new(), 0);
        for found in self.finds(text) {
            masked.extend([&text[copied..found.start], MASKED]);
            copied = found.end;
        }
        masked + &text[copied..]
    }

    /// In order and apart.
    fn finds(&self, text: &str) -> Vec<Range<usize>> {
        let (places, letters): (Vec<usize>, Vec<char>) = text
            .char_indices()
            .filter(|(_, it)| it.is_alphanumeric())
            .unzip();
        let lowered = Vec::from_iter(letters.iter().copied().map(lower));
        let mut finds: Vec<Range<usize>> = Vec::new();
        for first in 0..letters.len() {
            let span = |last: usize| places[first]..places[last] + letters[last].len_utf8();
            let is_known = |last: &usize| match last - first + 1 {
                ..=SHORT => {
                    self.short.contains(&piece(&letters[first..=*last]))
                        && stands_alone(text, span(*last))
                }
                _ => self.pieces.contains(&piece(&lowered[first..=*last])),
            };
            let longest = (first..letters.len().min(first + PIECE)).rfind(is_known);
            match (longest.map(span), finds.last_mut()) {
                (Some(found), Some(last)) if found.start <= last.end => {
                    last.end = last.end.max(found.end)
                }
                (found, _) => finds.extend(found),
            }
        }
        finds
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.trim().is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(fields) => fields.is_empty(),
        Value::Null => true,
        Value::Bool(_) | Value::Number(_) | Value::WideNumber(_) => false,
    }
}

fn whole(value: &Value) -> String {
    value.canonical().to_string().to_lowercase()
}

fn piece(letters: &[char]) -> Piece {
    std::array::from_fn(|at| letters.get(at).copied().unwrap_or_default())
}

fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// Only ASCII joins a word, since Chinese and Japanese have no spaces.
fn stands_alone(text: &str, span: Range<usize>) -> bool {
    let joins = |at: usize| {
        let pair = text.as_bytes().get(at.wrapping_sub(1)..=at);
        pair.is_some_and(|pair| pair.len() == 2 && pair.iter().all(u8::is_ascii_alphanumeric))
    };
    !joins(span.start) && !joins(span.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        Value::parse(text.as_bytes()).unwrap()
    }

    fn mask_of(value: &str) -> Mask {
        let mut mask = Mask::default();
        mask.learn(&json(value));
        mask
    }

    #[test]
    fn a_value_is_found_however_it_is_quoted() {
        let mask = mask_of(
            r#"["14 Larkspur Lane", "+1 503-555-0142", "OR", "张三", "Ünal Öz", "Flat\n9b", 97302, " "]"#,
        );
        for (text, masked) in [
            ("No post to 14 LARKSPUR  lane.", "No post to [masked]."),
            ("bad street `14 Larkspu…`", "bad street `[masked]…`"),
            ("call (503) 5550142 now", "call ([masked] now"),
            ("tel=%2B15035550142", "tel=%2B[masked]"),
            ("OR, or ORDER FOR", "[masked], or ORDER FOR"),
            ("无法寄给张三先生", "无法寄给[masked]先生"),
            ("for üNAL öZ", "for [masked]"),
            (r#"{"line":"Flat\n9b"}"#, r#"{"line":"[masked]"}"#),
            ("zip97302", "zip[masked]"),
            ("Order o-1001 is shipped.", "Order o-1001 is shipped."),
            ("", ""),
        ] {
            assert_eq!(mask.text(text), masked);
        }
    }

    #[test]
    fn a_value_is_found_in_any_field_and_as_any_type() {
        let mask = mask_of(r#"{"to": {"name": "Bo", "zip": "97302"}, "pay": 1200.50, "more": []}"#);
        let seen = r#"{"old": {"name": "Bo", "zip": "97302"}, "new": {"name": "BO", "zip": 97302},
            "97302": [1200.5, 12, true, null, []]}"#;
        let masked = r#"{"old": "[masked]", "new": {"name": "[masked]", "zip": "[masked]"},
            "[masked]": ["[masked]", 12, true, null, []]}"#;
        assert_eq!(mask.value(&json(seen)), json(masked));
        let both = mask_of("true").value(&json("[true, false]"));
        assert_eq!(both, json(r#"["[masked]", "[masked]"]"#));
    }

    #[test]
    fn a_mask_that_could_not_learn_everything_hides_everything() {
        let letters = ('\u{4e00}'..'\u{9000}').step_by(20);
        let pairs = letters
            .clone()
            .flat_map(|first| letters.clone().flat_map(move |second| [first, second]));
        let mut mask = Mask::default();
        mask.learn(&String::from_iter(pairs.take(2 * MOST_KNOWN)).into());
        mask.learn(&"Larkspur".into());
        assert_eq!(mask.pieces.len() + 1, MOST_KNOWN);
        assert_eq!(mask.text("to Larkspur"), MASKED);
        assert_eq!(mask.value(&json("[7]")), MASKED.into());
    }

    #[test]
    fn a_name_is_masked_only_if_it_is_the_value() {
        let mask = mask_of(r#"["100", "bo@example.com"]"#);
        let mut names = ["c-100", "Bo@example.com"].map(String::from);
        names.iter_mut().for_each(|name| mask.name(name));
        assert_eq!(names, ["c-100", MASKED]);
    }
}
