//! Spans of time, rounded down, so that no card seems to have longer than it has.

use std::time::Duration;

use interlock_core::Time;
use interlock_spec::Language;

use super::say;

pub fn span(language: Language, span: Duration) -> String {
    let minutes = span.as_secs() / 60;
    let (hours, days) = (minutes / 60, minutes / (24 * 60));
    match minutes {
        0 => say!(language, "under 1 min", "不到 1 分钟"),
        _ if hours < 2 => say!(language, "{minutes} min", "{minutes} 分钟"),
        _ if days < 3 => say!(language, "{hours} h", "{hours} 小时"),
        _ => say!(language, "{days} days", "{days} 天"),
    }
}

pub fn in_utc(at: Time) -> String {
    let whole_seconds = at.to_the_second().to_string();
    whole_seconds.replace('T', " ").replace('Z', " UTC")
}

pub fn relative(language: Language, at: Time, now: Time) -> String {
    let (ahead, behind) = (span(language, at.since(now)), now.since(at));
    if at > now {
        say!(language, "in {ahead}", "{ahead}后")
    } else if behind < Duration::from_mins(1) {
        say!(language, "just now", "刚刚")
    } else {
        let behind = span(language, behind);
        say!(language, "{behind} ago", "{behind}前")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_told_both_ways_and_rounded_down() {
        let now = Time::from_millis(1_000_000_000);
        for (seconds, english, chinese) in [
            (-59, "just now", "刚刚"),
            (-7_199, "119 min ago", "119 分钟前"),
            (59, "in under 1 min", "不到 1 分钟后"),
            (259_199, "in 71 h", "71 小时后"),
            (259_200, "in 3 days", "3 天后"),
        ] {
            let at = Time::from_millis(now.millis() + seconds * 1000);
            assert_eq!(relative(Language::English, at, now), english);
            assert_eq!(relative(Language::Chinese, at, now), chinese);
        }
    }
}
