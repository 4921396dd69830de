//! An `until` would read too often, or for nothing.

use std::time::Duration;

use super::{Example, Rule, Weight};
use crate::Expr;
use crate::expr::Reference;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E049",
    weight: Weight::Error,
    title: "An `until` would read too often, or for nothing",
    what: "`every` is at least 100 ms, and fits at most 2,000 times into `expires`. Their defaults \
        are `5m` and `24h`. The condition looks at the reply or at `now`.",
    why: "Each read is kept in the run's journal, which is read through whenever the run is \
        woken. Nothing but the reply and the time changes between two reads.",
    mend: "read less often, and let `wake_on` end the pause early",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
  until: result.state == 'sent'
  every: 10s
  expires: 7d
",
    ),
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const MOST_POLLS: u32 = 2_000;

pub(crate) fn check(
    report: &mut Report,
    step: &Node,
    condition: Option<&Expr>,
    every: Duration,
    expires: Duration,
) {
    let is_sound = |key| step.get(key).is_none_or(|node| report.faults().spare(node));
    let (is_timed, is_worded) = (is_sound("every") && is_sound("expires"), is_sound("until"));
    let shortest = (expires / MOST_POLLS).max(SHORTEST_PAUSE);
    if is_timed && every < shortest {
        let message = match every < SHORTEST_PAUSE {
            true => "`every` is under 100 ms".to_owned(),
            false => format!(
                "a read every {} for {} makes over {MOST_POLLS} reads",
                in_words(every),
                in_words(expires)
            ),
        };
        let mut written = ["every", "expires"]
            .into_iter()
            .filter_map(|it| step.get(it));
        let enough = in_words(Duration::from_secs(shortest.as_secs() + 1));
        report
            .add(&RULE, written.next().unwrap_or(step).place(), message)
            .help(format!(
                "write `every: {enough}` or more, or shorten `expires`; `wake_on` ends a pause early"
            ));
    }
    let changes = |used: &Reference| match used.root.as_str() {
        "steps" => used.field.as_deref() == step.text_of("id"),
        root => root == "result" || root == "now",
    };
    if is_worded && condition.is_some_and(|it| !it.references().iter().any(changes)) {
        let message = "this does not look at the reply, so no later read can make it true";
        report
            .add(&RULE, step.nearest(&["until"]).place(), message)
            .help("test `result`, as in `result.status != \"pending\"`");
    }
}

fn in_words(span: Duration) -> String {
    humantime::format_duration(span).to_string()
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn waiting(keys: &str) -> String {
        GET.replace("id: order", &format!("id: order, {keys}"))
    }

    #[test]
    fn the_number_of_reads_is_bounded() {
        for (keys, expected) in [
            ("", ""),
            ("every: 1s, expires: 2000s", ""),
            ("every: 1s, expires: 2001s", "E049"),
            ("every: 10s", "E049"),
            ("expires: 7d", "E049"),
            ("expires: 1m", ""),
            ("every: 100ms, expires: 1s", ""),
            ("every: 99ms, expires: 1s", "E049"),
            ("every: 0s", "E009"),
            ("every: 1d, expires: 367d", "E009"),
        ] {
            let step = waiting(&format!("until: result.state == 'sent', {keys}"));
            assert_eq!(codes(&step.replace(", ,", ",")), expected, "{keys}");
        }
    }

    #[test]
    fn the_pause_that_the_help_gives_is_taken() {
        let keys = "until: result.state == 'sent', expires: 7d";
        assert!(help(&waiting(keys)).starts_with("write `every: 5m 3s` or more"));
        assert_eq!(codes(&waiting(&format!("{keys}, every: 5m 3s"))), "");
    }

    #[test]
    fn the_condition_sees_the_reply_and_the_name_of_the_event_does_not() {
        for (keys, expected) in [
            ("until: steps.order.state == 'sent'", ""),
            ("until: now > timestamp(input.id)", ""),
            ("until: input.amount > 1", "E049"),
            ("until: result.stat == 'sent'", "E022"),
            ("until: result.state", "E024"),
            (
                "until: result.state == 'sent', wake_on: 'a:${{ input.id }}'",
                "W007",
            ),
            ("until: result.state == 'sent', wake_on: [a]", "E024"),
            (
                "until: result.state == 'sent', wake_on: '${{ result.state }}'",
                "E021",
            ),
            (
                "until: result.state == 'sent', wake_on: '${{ steps.order.state }}'",
                "E032",
            ),
        ] {
            assert_eq!(codes(&waiting(keys)), expected, "{keys}");
        }
    }

    #[test]
    fn only_a_single_read_waits() {
        for step in [
            waiting("until: result.state == 'sent', for_each: '[1]', max: 1"),
            waiting("every: 1h"),
            waiting("wake_on: a"),
            "- { id: note, call: note.add, until: has(result.note_id) }\n".to_owned(),
            "- { id: sure, gate: true, until: true }\n".to_owned(),
            "- { id: review, approval: { role: a }, expires: 1h }\n".to_owned(),
        ] {
            assert_eq!(codes(&step), "E008", "{step}");
        }
    }
}
