//! A number or duration is out of range.

use std::time::Duration;

use interlock_core::Decimal;

use super::{Example, Rule, Weight};
use crate::grammar::Shape;
use crate::load::{count, duration};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E009",
    weight: Weight::Error,
    title: "A number or duration is out of range",
    what: "No duration is under 1 ms. `timeout`, `backoff` and `visible_after` are at most \
        an hour; `expires`, `settle` and `lock_timeout` at most 366 days; `window` and \
        `lifetime` at most ten times that. `attempts` and `count` are from 1 to 100, and the \
        `max` of `for_each` from 1 to 10,000. A limit's `max` and `sum`, where written as \
        numbers, are above zero.",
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
}
