//! Text to rows of cells.

use csv::{ReaderBuilder, StringRecord};

use crate::Fault;

/// The text, as the CSV reader must have it to read it as a person would.
pub struct Grid {
    text: String,
    pub separator: u8,
    /// A quote that is not closed swallows the rows after it, and the reader says nothing.
    pub broken_quote: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    BeforeCell,
    Bare,
    Quoted,
    AfterQuote,
}

impl Grid {
    /// Blanks before a cell go, since they would hide its opening quote. An empty line gets one, since
    /// it is a row too, and would not be counted.
    pub fn new(text: &str, separator: u8) -> Self {
        let (mut kept, mut place, mut row) =
            (String::with_capacity(text.len()), Place::BeforeCell, 1);
        let mut broken_at = None;
        for letter in text.chars() {
            let ends_cell = letter == '\n' || letter == char::from(separator);
            place = match (place, letter) {
                (Place::Quoted, '"') => Place::AfterQuote,
                (Place::Quoted, _) | (Place::BeforeCell | Place::AfterQuote, '"') => Place::Quoted,
                _ if ends_cell => Place::BeforeCell,
                (Place::BeforeCell | Place::AfterQuote, _) if letter.is_whitespace() => continue,
                (Place::AfterQuote, _) => {
                    broken_at.get_or_insert(row);
                    Place::Bare
                }
                (Place::BeforeCell | Place::Bare, _) => Place::Bare,
            };
            if letter == '\n' && place == Place::BeforeCell {
                row += 1;
                if kept.is_empty() || kept.ends_with('\n') {
                    kept.push(' ');
                }
            }
            kept.push(letter);
        }
        let problem = "a cell begins with a quote and does not end with one; close it, and write each quote inside it twice";
        let broken_at = broken_at.or((place == Place::Quoted).then_some(row));
        Self {
            text: kept,
            separator,
            broken_quote: broken_at.map(|row| Fault::of_row(row, problem)),
        }
    }

    /// Each with its number, from 1.
    pub fn rows(&self) -> impl Iterator<Item = (usize, StringRecord)> {
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true);
        // Text in memory, with rows of any length, leaves it nothing to fail on.
        (1..).zip(
            builder
                .from_reader(self.text.as_bytes())
                .into_records()
                .flatten(),
        )
    }
}
