//! Timestamps and durations, and their text.

use chrono::{DateTime, Datelike, SecondsFormat, TimeDelta, Utc};
use interlock_core::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Args;
use crate::expr::val::{Outcome, Val};

const OUT_OF_RANGE: &str = "the time is outside the years 1 to 9999";
const TOO_LONG: &str = "the duration is too long";

impl Args<'_> {
    pub(super) fn timestamp(&self, index: usize) -> Outcome<DateTime<Utc>> {
        match &self.values[index] {
            Val::Timestamp(time) => Ok(*time),
            other => Err(other.unwanted("a timestamp")),
        }
    }

    pub(super) fn duration(&self, index: usize) -> Outcome<TimeDelta> {
        match &self.values[index] {
            Val::Duration(span) => Ok(*span),
            other => Err(other.unwanted("a duration")),
        }
    }
}

/// RFC 3339 has no form for other years.
fn in_range(time: Option<DateTime<Utc>>) -> Outcome {
    let time = time.filter(|time| (1..=9999).contains(&time.year()));
    Ok(Val::Timestamp(time.ok_or(OUT_OF_RANGE)?))
}

pub(super) fn shift(time: DateTime<Utc>, span: TimeDelta) -> Outcome {
    in_range(time.checked_add_signed(span))
}

pub(super) fn extend(a: TimeDelta, b: TimeDelta) -> Outcome {
    Ok(Val::Duration(a.checked_add(&b).ok_or(TOO_LONG)?))
}

pub(super) fn from_seconds(since_1970: Decimal) -> Outcome {
    let micros = since_1970
        .checked_mul(Decimal::from(1_000_000))
        .and_then(|micros| micros.to_i64());
    in_range(micros.and_then(DateTime::from_timestamp_micros))
}

pub(in crate::expr) fn read_timestamp(text: &str) -> Outcome {
    let time = DateTime::parse_from_rfc3339(text)
        .map_err(|_| "the string is not an RFC 3339 time such as `2027-01-03T10:00:00Z`")?;
    in_range(Some(time.to_utc()))
}

pub(in crate::expr) fn read_duration(text: &str) -> Outcome {
    let unsigned = text.strip_prefix('-');
    let span = humantime::parse_duration(unsigned.unwrap_or(text))
        .map_err(|_| "the string is not a duration such as `90s`, `1h30m` or `30d`")?;
    let span = TimeDelta::from_std(span).map_err(|_| TOO_LONG)?;
    Ok(Val::Duration(if unsigned.is_some() { -span } else { span }))
}

pub(in crate::expr) fn timestamp_text(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

pub(in crate::expr) fn duration_text(span: TimeDelta) -> String {
    let seconds = Decimal::from(span.num_seconds()) + Decimal::new(span.subsec_nanos().into(), 9);
    format!("{}s", seconds.normalize())
}
