//! Text that goes into a key. A spreadsheet writes what it takes for a number or a date in its own
//! way, so one way of writing each is allowed.

use chrono::NaiveDate;

use super::{narrow, number};
use crate::money;

/// As spreadsheets write them in English, German, French, Spanish, Italian, Portuguese and Dutch.
#[rustfmt::skip]
const MONTHS: [&str; 47] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "sept",
    "january", "february", "march", "april", "june", "july", "august", "september", "october", "november", "december",
    "mär", "mrz", "mai", "okt", "dez", "janv", "févr", "mars", "avr", "juin", "juil", "août", "déc",
    "ene", "abr", "ago", "dic", "giu", "lug", "ott", "fev", "mrt", "mei",
];
const YEAR_MONTH_DAY: [&str; 6] = ["年", "月", "日", "년", "월", "일"];
const DATE_HEADINGS: [&str; 6] = ["date", "day", "datum", "fecha", "日期", "日付"];
/// Of the number by which a spreadsheet knows a day, such as 46392.
const SERIAL_DIGITS: usize = 5;
const WITH_A_TIME: [&str; 4] = ["am", "pm", "t", "z"];

pub fn check(text: &str, heading: &str) -> Result<(), String> {
    let text = narrow(text);
    let is_iso_date = (text.parse::<NaiveDate>()).is_ok_and(|day| day.to_string() == text);
    let is_digits = text.bytes().all(|it| it.is_ascii_digit());
    let is_of_days = (money::words_of(heading).iter()).any(|it| DATE_HEADINGS.contains(&&**it));
    let (what, mend) = match () {
        () if is_digits && is_of_days && text.len() == SERIAL_DIGITS => {
            ("date", "as a day, as in 2027-01-31")
        }
        () if is_iso_date || is_digits => return Ok(()),
        () if is_formatted_number(&text) => ("number", "as digits alone, as in 1881"),
        () if is_date_or_time(&text) => ("date or time", "as a day, as in 2027-01-31"),
        () => return Ok(()),
    };
    Err(format!(
        "it is part of the key, and a spreadsheet may save such a {what} in another way, so that the row is done twice; write it {mend}, or put back the id that it was"
    ))
}

fn is_formatted_number(text: &str) -> bool {
    let text = text.trim_matches(['(', ')', '%', ' ']);
    // `12e34` is more often an id, and once it is saved as `1.2E+35` it is refused as any text is.
    let (_, digits) = money::split_sign(text, |_| false);
    !digits.contains(['e', 'E']) && number::is_number(&digits)
}

fn is_date_or_time(text: &str) -> bool {
    let runs_of = |is_part: fn(char) -> bool| {
        let runs = text.split(move |it| !is_part(it));
        Vec::from_iter(runs.filter(|it| !it.is_empty()).map(str::to_lowercase))
    };
    let (numbers, words) = (runs_of(char::is_numeric), runs_of(char::is_alphabetic));
    let has_time = text.contains(':');
    let is_year = |it: &str| it.len() == 4 && (it.starts_with("19") || it.starts_with("20"));
    let is_of_a_date = |word: &str| MONTHS.contains(&word) || YEAR_MONTH_DAY.contains(&word);
    let is_of_a_time = |word: &String| has_time && WITH_A_TIME.contains(&&**word);
    let names_a_month = words.iter().any(|word| is_of_a_date(word));
    numbers.iter().all(|it| it.len() <= 2 || is_year(it))
        && words.iter().all(|it| is_of_a_date(it) || is_of_a_time(it))
        && (text.chars())
            .all(|it| it.is_alphanumeric() || it.is_whitespace() || "-/.,:+".contains(it))
        && match numbers.len() {
            0 => false,
            1 => names_a_month,
            3 => true,
            _ => names_a_month || has_time,
        }
}
