//! Days, as `format: date` wants them. One that can be read in two ways is not guessed at.

use chrono::{Datelike, NaiveDate};

use crate::DateOrder::{self, DayFirst, MonthFirst};

const PLAIN: [&str; 7] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"];

/// A date may be someone's birthday, so a fault does not quote it.
pub fn read(cell: &str, told: Option<DateOrder>) -> Result<String, String> {
    let by = |forms: &[&str]| {
        let mut days = forms
            .iter()
            .flat_map(|form| NaiveDate::parse_from_str(cell, form));
        days.find(|day| (1_000..=9_999).contains(&day.year()))
    };
    let day = match (by(&PLAIN), told, by(&DAY_FIRST), by(&MONTH_FIRST)) {
        (Some(day), ..) | (_, Some(DayFirst), Some(day), _) | (_, Some(MonthFirst), _, Some(day)) => day,
        (_, _, None, None) => return Err("it is not a date with a year of four digits; format the column as in 2027-01-31".to_owned()),
        (_, Some(order), ..) => return Err(format!("it is not a date that is {order}, which --dates says that the file has")),
        (_, None, Some(one), Some(other)) if one != other => return Err(
            "the day and the month of this date could be either way round; write it as in 2027-01-31, or add --dates day-first or --dates month-first".to_owned(),
        ),
        (_, None, Some(day), _) | (_, None, _, Some(day)) => day,
    };
    Ok(day.to_string())
}
