//! Text with names in braces, such as `refund-{order_id}`.

use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub struct Template(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Name(String),
}

impl FromStr for Template {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const MEND: &str = "put each name between one { and one }, as in refund-{order_id}";
        let mut pieces = Vec::new();
        for (index, part) in text.split('{').enumerate() {
            let text = match part.split_once('}') {
                None if index == 0 => part,
                Some((name, text))
                    if index > 0 && !name.trim().is_empty() && !text.contains('}') =>
                {
                    pieces.push(Piece::Name(name.trim().to_owned()));
                    text
                }
                _ => return Err(MEND),
            };
            pieces.push(Piece::Text(text.to_owned()));
        }
        Ok(Self(pieces))
    }
}

impl Template {
    pub(crate) fn of_name(name: &str) -> Self {
        Self(vec![Piece::Name(name.to_owned())])
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Name(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// A name right after a digit or another name. Where its value begins cannot be told.
    pub(crate) fn run_on_name(&self) -> Option<&str> {
        let mut may_end_in_a_digit = false;
        for piece in &self.0 {
            may_end_in_a_digit = match piece {
                Piece::Name(name) if may_end_in_a_digit => return Some(name),
                Piece::Name(_) => true,
                Piece::Text(text) if text.is_empty() => may_end_in_a_digit,
                Piece::Text(text) => text.ends_with(char::is_numeric),
            };
        }
        None
    }

    /// Or else the first name that has no value.
    pub(crate) fn fill(&self, value_of: impl Fn(&str) -> Option<String>) -> Result<String, &str> {
        let filled = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Name(name) => value_of(name).ok_or(name.as_str()),
        });
        filled.collect()
    }
}
