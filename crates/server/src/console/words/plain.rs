//! Keeps text from input, replies and names from steering a terminal or hiding from its reader.

use interlock_core::Value;
use unicode_general_category::{GeneralCategory, get_general_category};

/// One line, with JSON's escapes, so that JSON which passes through keeps its value.
pub fn visible(text: &str) -> String {
    // Every line of the log passes through here.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\n' => shown.push_str("\\n"),
            _ if is_hidden(letter) => {
                let mut units = [0; 2];
                let units = letter.encode_utf16(&mut units).iter();
                shown.extend(units.map(|unit| format!("\\u{unit:04x}")));
            }
            _ => shown.push(letter),
        }
    }
    shown
}

/// A plain word as it is, and anything else in quotes, so that it cannot pass for our own words.
pub fn name(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-.@#/".contains(letter);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        quoted(&text.into())
    }
}

/// JSON. A row of blanks is spelt out, or it could wrap what follows into a line of its own.
pub fn quoted(value: &Value) -> String {
    let mut text = String::new();
    let mut after_blank = false;
    for letter in value.to_string().chars() {
        if after_blank && letter.is_whitespace() {
            text.push_str(&format!("\\u{:04x}", u32::from(letter)));
        } else {
            text.push(letter);
        }
        after_blank = letter.is_whitespace();
    }
    text
}

pub fn is_hidden(letter: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};

    // These draw nothing, though Unicode files them under marks, letters and symbols.
    let is_variation_selector = matches!(letter, '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}');
    let is_filler =
        "\u{34f}\u{115f}\u{1160}\u{17b4}\u{17b5}\u{2800}\u{3164}\u{ffa0}".contains(letter);
    // Nor do these, which are more of their kind or are kept for such.
    let is_reserved =
        matches!(letter, '\u{2065}' | '\u{fff0}'..='\u{fff8}' | '\u{e0000}'..='\u{e0fff}');
    is_variation_selector
        || is_filler
        || is_reserved
        || matches!(
            get_general_category(letter),
            Control | Format | LineSeparator | ParagraphSeparator
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_stays_readable() {
        let text = "浙江省　杭州市, Zürich, ภาษาไทย, हिन्दी, עברית";
        assert_eq!(visible(text), text);
    }

    #[test]
    fn what_steers_or_hides_is_spelt_out() {
        assert_eq!(
            visible("a\n\r\x1b[2K\u{9b}\u{202e}\u{200b}\u{2028}\u{3164}\u{2800}\u{e0041}"),
            r"a\n\u000d\u001b[2K\u009b\u202e\u200b\u2028\u3164\u2800\udb40\udc41"
        );
    }

    #[test]
    fn json_keeps_its_value_whatever_the_character() {
        let all: String = ('\0'..=char::MAX).collect();
        let shown = visible(&serde_json::to_string(&all).unwrap());
        assert!(!shown.contains(char::is_control));
        assert!(serde_json::from_str::<String>(&shown).unwrap() == all);
    }
}
