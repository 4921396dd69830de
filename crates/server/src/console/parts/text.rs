//! Users' text and values on a page. Maud escapes markup; this keeps characters that draw nothing,
//! or that turn text around, from disguising what a person is about to approve.

use interlock_core::Value;
use maud::{Markup, html};

use crate::console::words::is_hidden;

const MAX_SUMMARY_CHARS: usize = 200;
/// What lies deeper is shown as JSON, since further indents would leave it no room to be read.
const MAX_INDENTS: usize = 3;

#[derive(Debug, PartialEq)]
enum Piece<'a> {
    Plain(&'a str),
    /// This character, so many times in a row.
    Unseen(char, usize),
}

/// A blank counts as unseen at either end, and after another, where it could push text from view.
fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut plain_from, mut after_blank) = (Vec::new(), 0, true);
    let end = text.trim_end().len();
    for (at, letter) in text.char_indices() {
        let is_blank = letter.is_whitespace();
        if is_hidden(letter) || (is_blank && (after_blank || at >= end)) {
            pieces.extend((plain_from < at).then(|| Piece::Plain(&text[plain_from..at])));
            match pieces.last_mut() {
                Some(Piece::Unseen(last, times)) if *last == letter => *times += 1,
                _ => pieces.push(Piece::Unseen(letter, 1)),
            }
            plain_from = at + letter.len_utf8();
        }
        after_blank = is_blank;
    }
    pieces.extend((plain_from < text.len()).then(|| Piece::Plain(&text[plain_from..])));
    pieces
}

/// For a sentence of ours that has users' text in it.
pub fn marked(text: &str) -> Markup {
    html! {
        @for piece in pieces(text) {
            @match piece {
                Piece::Plain(text) => (text),
                Piece::Unseen(letter, times) => mark.unseen dir="ltr" {
                    @if letter == '\n' { "↵" } @else { (format!("U+{:04X}", u32::from(letter))) }
                    @if times > 1 { "×" (times) }
                },
            }
        }
    }
}

/// As `marked`, with what stands between backquotes set as code.
pub fn prose(text: &str) -> Markup {
    if !text.matches('`').count().is_multiple_of(2) {
        return marked(text);
    }
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (marked(part)) } } @else {
                @if part.starts_with(' ') { " " }
                (marked(part.trim_matches(' ')))
                @if part.ends_with(' ') { " " }
            }
        }
    }
}

/// For users' text by itself. Its direction has no effect on its neighbours.
pub fn shown(text: &str) -> Markup {
    html! { bdi { (marked(text)) } }
}

/// All of a value. Text that could pass for a value of another type is quoted.
pub fn value(of: &Value) -> Markup {
    nested(of, MAX_INDENTS)
}

fn nested(of: &Value, indents: usize) -> Markup {
    html! {
        @match of {
            Value::Text(text) if could_pass_for_another_type(text) => {
                q.text { (shown(text)) }
            }
            Value::Text(text) => span.text { (shown(text)) },
            Value::Map(fields) if !fields.is_empty() && indents > 0 => dl.fields {
                @for (name, inner) in fields.iter() {
                    dt { (shown(name)) }
                    dd { (nested(inner, indents - 1)) }
                }
            },
            Value::List(items) if !items.is_empty() && indents > 0 => ol.items {
                @for item in items.iter() { li { (nested(item, indents - 1)) } }
            },
            other => span.literal { (shown(&other.to_string())) },
        }
    }
}

/// `02108` is no JSON, but a reader would take it for a number all the same.
fn could_pass_for_another_type(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_digit()) || Value::parse(text.as_bytes()).is_ok()
}

/// The start of a value, for a line in a list. Nothing is decided on this.
pub fn summary(of: &Value) -> Markup {
    let mut fields: Vec<_> = of.as_map().into_iter().flatten().collect();
    fields.sort_by_key(|(_, inner)| matches!(inner, Value::Map(_) | Value::List(_)));
    html! {
        @for (name, inner) in fields.into_iter().take(6) {
            span.pair { span.key { (shown(name)) } " " (shown(&shortened(inner))) } " "
        }
    }
}

fn shortened(of: &Value) -> String {
    let mut text = match of.as_map() {
        Some(fields) => Vec::from_iter(fields.values().map(Value::to_text)).join(", "),
        None => of.to_text(),
    };
    if let Some((cut, _)) = text.char_indices().nth(MAX_SUMMARY_CHARS) {
        text.replace_range(cut.., "…");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Piece::{Plain, Unseen};
    use super::*;

    #[test]
    fn what_cannot_be_seen_is_set_apart() {
        assert_eq!(
            pieces(" 12 Mill\u{202e}\u{202e}\u{200b}杭州    Lane "),
            [
                Unseen(' ', 1),
                Plain("12 Mill"),
                Unseen('\u{202e}', 2),
                Unseen('\u{200b}', 1),
                Plain("杭州 "),
                Unseen(' ', 3),
                Plain("Lane"),
                Unseen(' ', 1),
            ]
        );
    }

    #[test]
    fn no_hidden_character_reaches_the_page() {
        let all: String = ('\0'..=char::MAX).filter(|it| is_hidden(*it)).collect();
        let page = value(&Value::map([(&all, Value::list([all.as_str().into()]))]));
        assert!(!page.0.contains(is_hidden));
    }

    #[test]
    fn a_deep_value_is_whole_and_not_indented_out_of_sight() {
        let deep = (0..60).fold("end\u{202e}".into(), |inner, _| Value::map([("a", inner)]));
        let page = value(&deep).0;
        assert_eq!(page.matches("<dl").count(), MAX_INDENTS);
        assert!(page.contains("end<mark"));
    }

    #[test]
    fn text_does_not_pass_for_a_number_or_null() {
        for json in ["250", "null", "true", "[]"] {
            let (text, other) = (json.into(), Value::parse(json.as_bytes()).unwrap());
            assert!(value(&text).0.starts_with("<q"));
            assert!(value(&other).0.starts_with("<span class=\"literal\""));
        }
    }
}
