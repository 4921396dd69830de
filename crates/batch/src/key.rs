//! When two keys are one, and when they are too alike to tell.

use unicode_normalization::UnicodeNormalization;

/// Keys are one only if this is the same.
pub fn key_spelling(key: &str) -> String {
    key.nfc().collect()
}

/// What a key has in common with itself once it is typed or saved again: all but its case, the width
/// of its letters and blanks, and zeros before a number. Stored keys are named by digests of this.
pub fn key_likeness(key: &str) -> String {
    let mut letters = key.nfkc().flat_map(char::to_lowercase).peekable();
    let mut likeness = String::new();
    while let Some(letter) = letters.next() {
        let is_within_a_number = likeness.ends_with(|last: char| last.is_ascii_digit());
        let leads = letter == '0' && letters.peek().is_some_and(char::is_ascii_digit);
        if is_within_a_number || !leads {
            likeness.push(letter);
        }
    }
    likeness
}
