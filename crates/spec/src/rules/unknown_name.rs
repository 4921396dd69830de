//! An expression uses an unknown name.

use super::{Example, Rule, Weight};
use crate::expr::Reference;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E021",
    weight: Weight::Error,
    title: "An expression uses an unknown name",
    what: "A workflow's expressions see `input`, `steps`, `caller` and `now`, with `item` \
        under `for_each` and `result` in an `undo`. A tool's see `args` and `caller`; outside \
        `lock` also `now` and a read's `result`. In `http` there is neither `caller` nor \
        `now`. `steps.ID` names a step of the workflow.",
    why: "The expression would fail every run that reached it.",
    mend: "correct the name",
    example: Example::Steps(
        "\
- id: positive
  gate: inputs.amount > 0
",
    ),
};

/// The mend for a name that expressions do have, but elsewhere.
pub(super) fn where_it_belongs(name: &str) -> Option<&'static str> {
    Some(match name {
        "env" => {
            "only the addresses and secrets in interlock.yaml can read the environment, so that secrets stay out of the journal"
        }
        "item" => "`item` exists only in the `with` and `undo` of a step that has `for_each`",
        "event" => "`event` exists only in a webhook's rules; a woken run reads what it needs",
        "args" => {
            "`args` exists only in tools.yaml, and not in `http.result`; a workflow has `input` and `steps`"
        }
        "input" | "steps" => {
            "a tool sees nothing of the workflow that calls it; its arguments are `args`"
        }
        "result" => {
            "`result` exists only beside `call` in a requirement, in a probe's `applied` and `result`, and in an `undo` or `until`"
        }
        "reply" => "`reply` exists only in `http`: in `result`, `error_if` and the like",
        "call" => "`call.key` exists only in a write's `send` and `probe`",
        _ => return None,
    })
}

pub(crate) fn check_timeless(report: &mut Report, used: &[Reference], why: &str, help: &str) {
    for used in used.iter().filter(|used| used.root == "now") {
        let span = report.within(&used.origin, &used.range);
        report.add(&RULE, span, why).help(help);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn names_are_seen_only_where_they_exist() {
        for keys in [
            "let: item",
            "let: result",
            "let: env.TOKEN",
            "let: steps.none",
            "call: note.add, for_each: item, max: 1",
            "call: note.add, for_each: input.ids, max: 1, if: item == 'a'",
            "call: note.add, for_each: input.ids, max: 1, refusal: '${{ item }}'",
            "call: note.add, with: { text: '${{ result.note_id }}' }",
        ] {
            assert_eq!(codes(&format!("- {{ id: a, {keys} }}")), "E021", "{keys}");
        }
        assert!(help("- { id: a, let: env.TOKEN }").contains("interlock.yaml can read"));
    }

    #[test]
    fn a_requirement_sees_its_own_result_and_earlier_names() {
        let (read, holds) = (
            "{ call: order.get, as: order }",
            "{ holds: order.total > 0 }",
        );
        assert_eq!(tool_codes(&requiring(&format!("{read}, {holds}"))), "");
        assert_eq!(tool_codes(&requiring(&format!("{holds}, {read}"))), "E021");
        assert_eq!(
            tool_codes(&requiring(&format!(
                "{read}, {{ holds: result.total > 0 }}"
            ))),
            "E021"
        );
        assert_eq!(
            tool_codes(&requiring("").replace("all", "${{ now }}")),
            "E021"
        );
    }
}
