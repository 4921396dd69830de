//! A number or duration is out of range.

use std::time::Duration;

use interlock_core::Decimal;

use super::{Example, Rule, Weight};
use crate::grammar::Shape;
use crate::load::{count, duration};
use crate::report::Report;
use crate::yaml::{Entry, Node};

pub(crate) const RULE: Rule = Rule {
    code: "E009",
    weight: Weight::Error,
    title: "A number or duration is out of range",
    what: "No duration is under 1 ms. `timeout`, `backoff` and `visible_after` are at most \
        an hour; `expires`, `settle` and `lock_timeout` at most 366 days; `window`, `archive.after` and \
        `lifetime` at most ten times that. `attempts` and `count` are from 1 to 100, and the \
        `max` of `for_each` from 1 to 10,000. A limit's `max` and `sum`, where written as \
        numbers, are above zero. An approval's `remind` and `escalate.after` are shorter than its \
        `expires`, and it sends at most 100 reminders. `share` is from 1 to 99, and \
        `max_live_runs` from 1 to 100,000. There are at most 20 callbacks, 20 chats and 20 \
        libraries. `outage` is at most 30 days, and `rate` from `1/h` to `1000/s`.",
    why: "Such a value is nearly always a slip of the unit, and a zero would switch a \
        safeguard off.",
    mend: "give a value within the range",
    example: Example::Steps(
        "\
- id: review
  approval: { role: finance, count: 0 }
",
    ),
};

const SHORTEST: Duration = Duration::from_millis(1);
const MOST_REMINDERS: u32 = 100;
const MOST_RECEIVERS: usize = 20;

pub(crate) fn check_rate(report: &mut Report, rate: &Node, spacing: Duration) {
    if !(SHORTEST..=Duration::from_hours(1)).contains(&spacing) {
        report
            .add(&RULE, rate.place(), "`rate` is out of range")
            .help("give one from `1/h` to `1000/s`");
    }
}

pub(crate) fn check(report: &mut Report, name: &str, node: &Node, shape: &Shape) {
    let range = match *shape {
        Shape::Count(max) if count(node).is_some_and(|n| !(1..=max).contains(&n)) => {
            format!("1 to {max}")
        }
        Shape::Duration(max) if duration(node).is_some_and(|d| !(SHORTEST..=max).contains(&d)) => {
            match max.as_secs() / 3600 {
                hours @ ..24 => format!("1ms to {hours}h"),
                hours => format!("1ms to {}d", hours / 24),
            }
        }
        _ => return,
    };
    report
        .add(&RULE, node.place(), format!("{name} is out of range"))
        .help(format!("give a value from {range}"));
}

pub(crate) fn check_amount(report: &mut Report, key: &str, node: &Node) {
    if node.value().as_number().is_some_and(|n| n <= Decimal::ZERO) {
        report
            .add(
                &RULE,
                node.place(),
                format!("a limit's `{key}` is out of range"),
            )
            .help("give a number above zero");
    }
}

pub(crate) fn check_timers(report: &mut Report, approval: &Node, expires: Duration) {
    let written = approval.get("expires");
    if written.is_some_and(|node| !report.faults().spare(node)) {
        return;
    }
    let wait = match written.and_then(Node::text) {
        Some(text) => format!("`expires`, which is `{text}`"),
        None => format!(
            "`expires`, which is `{}h` by default",
            expires.as_secs() / 3600
        ),
    };
    let after = approval.get("escalate").and_then(|node| node.get("after"));
    for (key, node) in [("remind", approval.get("remind")), ("after", after)] {
        let node = node.filter(|node| report.faults().spare(node));
        let Some((node, time)) = node.zip(node.and_then(duration)) else {
            continue;
        };
        if time >= expires {
            report
                .add(
                    &RULE,
                    node.place(),
                    format!("the approval expires before `{key}` is due"),
                )
                .help(format!("make it shorter than {wait}"));
        // None is sent at the moment of expiry.
        } else if key == "remind" && time.saturating_mul(MOST_REMINDERS + 1) < expires {
            report
                .add(
                    &RULE,
                    node.place(),
                    format!("this makes over {MOST_REMINDERS} reminders"),
                )
                .help(format!("make it at least a hundredth of {wait}"));
        }
    }
}

/// Callbacks, chats or libraries.
pub(crate) fn check_receivers(report: &mut Report, kind: &str, entries: &[Entry]) {
    if let Some((_, node)) = entries.get(MOST_RECEIVERS) {
        report
            .add(
                &RULE,
                node.key.clone(),
                format!("there are too many {kind}"),
            )
            .help(format!("keep at most {MOST_RECEIVERS}"));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn both_ends_are_kept() {
        for (line, expected) in [
            ("timeout: 0s", "E009"),
            ("timeout: 1ms", ""),
            ("timeout: 1h", ""),
            ("timeout: 61m", "E009"),
            ("retry: { attempts: 0 }", "E009"),
            ("retry: { attempts: 100 }", ""),
            ("retry: { attempts: 99999999999 }", "E009"),
        ] {
            assert_eq!(tool_codes(&tool("read", &[line])), expected, "{line}");
        }
        assert_eq!(
            codes("- { id: a, limit: { per: a, max: 0, sum: -1 } }"),
            "E009 E009"
        );
    }

    #[test]
    fn reminders_and_escalation_come_before_expiry() {
        for (keys, expected) in [
            ("remind: 23h", ""),
            ("remind: 24h", "E009"),
            ("remind: 24h, expires: 25h", ""),
            ("remind: 2h, expires: 1h", "E009"),
            ("remind: 1m, expires: 101m", ""),
            ("remind: 1m, expires: 101m 1ms", "E009"),
            ("remind: 14m", "E009"),
            ("remind: 0s", "E009"),
            ("remind: 1h, expires: 0s", "E009"),
            ("remind: 2d, expires: soon", "E006"),
            ("escalate: { role: b, after: 1ms }", ""),
            ("escalate: { role: b, after: 24h }", "E009"),
            ("escalate: { role: b, after: 24h }, expires: 2d", ""),
            ("escalate: { role: b }", "E005"),
        ] {
            let step = format!("- {{ id: a, approval: {{ role: a, {keys} }} }}");
            assert_eq!(codes(&step), expected, "{keys}");
        }
        assert_eq!(
            help("- { id: a, approval: { role: a, remind: 1d } }"),
            "make it shorter than `expires`, which is `24h` by default"
        );
    }
}
