//! A confirmation covers no write.

use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "W004",
    weight: Weight::Warning,
    title: "A confirmation covers no write",
    what: "No write follows a `confirm`, or none whose arguments use only steps from before it. \
        There is no warning if all that follows is a notification.",
    why: "The customer would agree without seeing what is written, or when it is too late to \
        say no.",
    mend: "put the `confirm` below the steps that the write's arguments use, and above the write",
    example: Example::Steps(
        "\
- id: note
  call: note.add
- id: agreed
  confirm: { expires: 10m }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    // A step with an error may be the write.
    if !report.faults().is_empty() {
        return;
    }
    let writes = draft.steps_where(DraftStep::is_write);
    let notices = draft.steps_where(|step| step.call().is_some_and(|call| call.tool.is_notify()));
    let is_idle = |step: &&DraftStep| step.guard() == Some("confirm") && step.covers().is_empty();
    for step in draft.steps.iter().filter(is_idle) {
        let later = &step.position.descendants;
        let label = match writes.intersection(later).next() {
            Some(at) => format!(
                "the arguments of `{}` are not known here",
                draft.steps[at].id
            ),
            None if notices.is_disjoint(later) => "no write follows it".to_owned(),
            None => continue,
        };
        let message = format!("`{}` shows the customer no write", step.id);
        report
            .add(&RULE, step.place("id"), message)
            .label(label)
            .help(RULE.mend);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const TEXT: &str = "- { id: text, let: input.id }\n";
    const NOTE: &str = "- { id: note, call: note.add, with: { text: '${{ steps.text }}' } }\n";
    const CALL: &str = "- { id: a, call: t, with: { id: x } }\n";

    #[test]
    fn it_must_see_a_write_or_stand_before_a_notification() {
        assert_eq!(codes(&[TEXT, CONFIRM, NOTE].concat()), "");
        assert_eq!(codes(&[CONFIRM, TEXT, NOTE].concat()), "W004");
        assert_eq!(codes(&[TEXT, NOTE, CONFIRM].concat()), "W004");
        let before = |tool: String| codes_in(&project(&tool, &[CONFIRM, CALL].concat()));
        assert_eq!(before(tool("notify", &[])), "");
        assert_eq!(before(tool("read", &[])), "W004");
    }

    #[test]
    fn it_stands_in_for_no_approval_and_no_gate() {
        let tools = requiring("{ approved_by: finance }");
        assert_eq!(
            codes_in(&project(&tools, &[CONFIRM, CALL].concat())),
            "E045"
        );
        let shown = CONFIRM.replace("{}", "{ show: '${{ steps.order }}' }");
        assert_eq!(codes(&[GET, &shown, CANCEL].concat()), "W001");
    }
}
