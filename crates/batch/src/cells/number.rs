//! Numbers, exactly, with a decimal point or a decimal comma. One that can be read in two ways is
//! not guessed at.

use interlock_core::{Decimal, Value};

use crate::DecimalMark::{self, Comma, Point};

const MAX_CHARS: usize = 60;
/// From this power of ten on, a spreadsheet shortens a number by itself.
const SHORTENED_FROM: usize = 11;

/// How one column writes numbers.
#[derive(Clone, Copy)]
pub struct NumberStyle {
    told: Option<DecimalMark>,
    has_decimal_points: bool,
    has_decimal_commas: bool,
}

impl NumberStyle {
    pub fn new(told: Option<DecimalMark>) -> Self {
        Self {
            told,
            has_decimal_points: false,
            has_decimal_commas: false,
        }
    }

    /// A cell that can be read in one way only shows how its column writes decimals.
    pub fn learn(&mut self, cell: &str) {
        match (reading(cell, Point), reading(cell, Comma)) {
            (Some(_), None) => self.has_decimal_points = true,
            (None, Some(_)) => self.has_decimal_commas = true,
            _ => {}
        }
    }

    pub fn usual(self, separator: u8) -> DecimalMark {
        let has_commas = self.has_decimal_commas || separator == b';' && !self.has_decimal_points;
        self.told.unwrap_or(if has_commas { Comma } else { Point })
    }

    pub fn read(self, cell: &str) -> Result<Decimal, String> {
        if has_lost_digits(cell) {
            return Err(ruined(cell));
        }
        let takes_points = self.has_decimal_points && !self.has_decimal_commas;
        let digits = match (self.told, reading(cell, Point), reading(cell, Comma)) {
            (_, None, None) if cell.starts_with('(') && cell.ends_with(')') => {
                return Err("it is not a number; if its brackets mean that it is negative, write a minus sign".to_owned());
            }
            (_, None, None) => {
                return Err(
                    "it is not a number; write digits only, as in 1234.50, with no unit or words"
                        .to_owned(),
                );
            }
            (Some(Point), Some(digits), _) | (Some(Comma), _, Some(digits)) => digits,
            (Some(mark), ..) => {
                return Err(format!(
                    "`{cell}` is not a number with a decimal {mark}, which --decimal says that the file has"
                ));
            }
            (None, Some(one), Some(other))
                if one == other || takes_points && !cell.contains(',') =>
            {
                one
            }
            (None, Some(one), Some(other)) => {
                return Err(format!(
                    "`{cell}` could be {one} or {other}; write it with no mark between thousands, or say how the file writes decimals: --decimal point gives the first, and --decimal comma the second"
                ));
            }
            (None, None, Some(_)) if self.has_decimal_points => {
                return Err(format!(
                    "`{cell}` is written for a decimal comma, and other numbers in the column for a decimal point; write them alike"
                ));
            }
            (None, Some(digits), None) | (None, None, Some(digits)) => digits,
        };
        Value::exact_decimal(&digits)
            .ok_or_else(|| "it has more than 28 digits, and would be rounded".to_owned())
    }
}

pub fn is_number(cell: &str) -> bool {
    reading(cell, Point).or(reading(cell, Comma)).is_some()
}

/// As JSON has it, if it is a number with this decimal mark.
fn reading(cell: &str, mark: DecimalMark) -> Option<String> {
    let (mark, other) = if mark == Point {
        ('.', ',')
    } else {
        (',', '.')
    };
    let (sign, rest) = match cell.strip_prefix(['-', '−']) {
        _ if cell.len() > MAX_CHARS => return None,
        Some(rest) => ("-", rest),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (rest, power) = match rest.split_once(['e', 'E']) {
        Some((rest, power)) if !rest.contains(other) => {
            (rest, format!("e{}", power.parse::<i8>().ok()?))
        }
        Some(_) => return None,
        None => (rest, String::new()),
    };
    let (whole, fraction) = match rest.split_once(mark) {
        Some((whole, fraction)) if are_digits(fraction) => (
            if whole.is_empty() { "0" } else { whole },
            format!(".{fraction}"),
        ),
        Some(_) => return None,
        None => (rest, String::new()),
    };
    let groups = Vec::from_iter(whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']));
    let (first, later) = groups.split_first()?;
    let is_grouped =
        first.len() <= 3 && !first.starts_with('0') && later.iter().all(|it| it.len() == 3);
    let is_sound = groups.iter().all(|it| are_digits(it)) && (later.is_empty() || is_grouped);
    is_sound.then(|| format!("{sign}{}{fraction}{power}", groups.concat()))
}

fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

/// The digits after the mark, and the power, of such as `1.23457E+11`.
fn scientific(cell: &str) -> Option<(usize, usize)> {
    let (digits, power) = cell.split_once("E+").or(cell.split_once("e+"))?;
    let (first, rest) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
    let is_sound =
        first.len() == 1 && are_digits(&format!("{first}{rest}")) && cell.len() <= MAX_CHARS;
    Some((rest.len(), power.parse().ok()?)).filter(|_| is_sound)
}

pub fn is_shortened(cell: &str) -> bool {
    scientific(cell).is_some()
}

fn has_lost_digits(cell: &str) -> bool {
    scientific(cell).is_some_and(|(digits, power)| power >= SHORTENED_FROM && digits < power)
}

pub fn ruined(cell: &str) -> String {
    format!(
        "`{cell}` is a long number that a spreadsheet has shortened, and its last digits are lost; fetch it again from its source, into a column formatted as text"
    )
}
