//! The one UTC type, which keeps chrono out of other crates' interfaces.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A moment, to the millisecond. In JSON it is RFC 3339 text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// The end of the year 9999, past which RFC 3339 has no form.
const LAST_MILLI: i64 = 253_402_300_799_999;

#[derive(Debug, thiserror::Error)]
#[error("not an RFC 3339 time such as 2027-01-03T10:00:00Z")]
pub struct BadTime;

impl Time {
    pub fn from_millis(since_epoch: i64) -> Self {
        Self(since_epoch.clamp(0, LAST_MILLI))
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn to_the_second(self) -> Self {
        Self(self.0 / 1000 * 1000)
    }

    /// Zero when `earlier` is not earlier.
    pub fn since(self, earlier: Time) -> Duration {
        Duration::from_millis(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }
}

impl Add<Duration> for Time {
    type Output = Time;

    fn add(self, span: Duration) -> Time {
        Self::from_millis(
            self.0
                .saturating_add(i64::try_from(span.as_millis()).unwrap_or(i64::MAX)),
        )
    }
}

impl Sub<Duration> for Time {
    type Output = Time;

    fn sub(self, span: Duration) -> Time {
        Self::from_millis(
            self.0
                .saturating_sub(i64::try_from(span.as_millis()).unwrap_or(i64::MAX)),
        )
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self::from_millis(DateTime::<Utc>::from(time).timestamp_millis())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = DateTime::from_timestamp_millis(self.0).ok_or(fmt::Error)?;
        f.write_str(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl FromStr for Time {
    type Err = BadTime;

    fn from_str(text: &str) -> Result<Self, BadTime> {
        let time = DateTime::parse_from_rfc3339(text).map_err(|_| BadTime)?;
        Ok(Self::from_millis(time.timestamp_millis()))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_sum_can_be_written_and_read_back() {
        let start: Time = "2027-01-03T18:00:00.250+08:00".parse().unwrap();
        assert_eq!(start.to_string(), "2027-01-03T10:00:00.250Z");
        let far = start + Duration::MAX;
        assert_eq!(far.to_string().parse::<Time>().unwrap(), far);
        assert_eq!(start.since(far), Duration::ZERO);
    }
}
