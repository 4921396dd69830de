//! One cell's text to the value that its field takes. The schema decides, and never the look of it.

mod date;
pub mod key_part;
mod number;

use std::iter::once;

use interlock_core::{JsonError, Value};
use unicode_normalization::UnicodeNormalization;

pub use self::number::NumberStyle;
use crate::{DateOrder, money};

#[rustfmt::skip]
const SPREADSHEET_ERRORS: [&str; 11] = [
    "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!", "#NV", "#WERT!",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Flag,
    Date,
    List,
    Object,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub numbers: NumberStyle,
    pub dates: Option<DateOrder>,
}

pub fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|it: char| it.is_whitespace() || matches!(it, '\u{feff}' | '\u{200b}'))
}

/// Exports write `="02108"` so that a spreadsheet keeps the zero.
fn content(cell: &str) -> &str {
    let cell = trimmed(cell);
    let literal = cell.strip_prefix("=\"").and_then(|it| it.strip_suffix('"'));
    literal.filter(|it| !it.contains('"')).unwrap_or(cell)
}

/// Full-width forms as ASCII. NFKC would do that, but would also make 22 of `2²`.
pub fn narrow(cell: &str) -> String {
    let narrow = |letter| match letter {
        '\u{3000}' | '\u{ff01}'..='\u{ff5e}' | '\u{ffe0}'..='\u{ffe6}' => {
            once(letter).nfkc().next().unwrap_or(letter)
        }
        _ => letter,
    };
    cell.chars().map(narrow).collect()
}

/// A number's currency, as a sign or three capitals, and the rest. Whoever takes the number for a
/// row must judge the first.
pub fn amount(cell: &str) -> (Option<String>, String) {
    let cell = narrow(content(cell));
    let is_code = |it: &str| it.bytes().all(|letter| letter.is_ascii_uppercase());
    let (sign, digits) = money::split_sign(&cell, is_code);
    (sign.map(String::from), digits)
}

/// `None` for an empty cell.
pub fn read(cell: &str, kind: Kind, style: Style) -> Result<Option<Value>, String> {
    let cell = content(cell);
    if cell.is_empty() {
        return Ok(None);
    }
    if SPREADSHEET_ERRORS.contains(&cell) || cell.len() > 3 && cell.bytes().all(|it| it == b'#') {
        return Err("it holds a spreadsheet's error, such as #N/A; mend it there".to_owned());
    }
    Ok(Some(match kind {
        Kind::Text => text(cell)?.into(),
        Kind::Number => style.numbers.read(&amount(cell).1)?.into(),
        Kind::Flag => flag(&narrow(cell))?.into(),
        Kind::Date => date::read(&narrow(cell), style.dates)?.into(),
        Kind::List => json(cell, r#"a list, such as ["a", "b"]"#)?,
        Kind::Object => json(cell, r#"an object, such as {"city": "Salem"}"#)?,
    }))
}

fn text(cell: &str) -> Result<&str, String> {
    if number::is_shortened(cell) {
        return Err(number::ruined(cell));
    }
    match cell.contains(|it: char| it.is_control() && !matches!(it, '\n' | '\t')) {
        true => Err("it has a control character, such as NUL or an escape; remove it".to_owned()),
        false => Ok(cell),
    }
}

fn flag(cell: &str) -> Result<bool, String> {
    match &*cell.to_lowercase() {
        "true" | "yes" | "y" | "1" | "wahr" | "vrai" | "是" => Ok(true),
        "false" | "no" | "n" | "0" | "falsch" | "faux" | "否" => Ok(false),
        _ => Err("it must be true or false, yes or no, or 1 or 0".to_owned()),
    }
}

fn json(cell: &str, wanted: &str) -> Result<Value, String> {
    Value::parse(cell.as_bytes()).map_err(|error| match error {
        JsonError::Syntax(_) => format!("it must be JSON for {wanted}"),
        error => error.to_string(),
    })
}
