//! A required read may be skipped.

use super::reads::Search;
use super::{Example, Rule, Weight};
use crate::load::Draft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E042",
    weight: Weight::Error,
    title: "A required read may be skipped",
    what: "A required read has no `if`, or the write's `if` includes each `&&` part of it, \
        or tests `has` of the read. An `if` that uses `now` cannot be shared. A read with \
        `for_each` counts only for a write over the same list, since a list may be empty.",
    why: "In the runs that skip the read, the write would go unchecked.",
    mend: "remove the read's `if`, or give the write the same one",
    example: Example::Steps(
        "\
- id: order
  if: input.amount > 100
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: cancel
  call: order.cancel
  with: { id: \"${{ input.id }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft, search: &Search) {
    let Some(&at) = search.same.last().filter(|_| search.certain.is_empty()) else {
        return;
    };
    let (write, read) = (&search.write, &draft.steps[at]);
    let (key, label, help) = match draft.may_lack(write.step, read) {
        true => (
            "if",
            "the read is skipped unless this is true",
            read.share_condition(write.step),
        ),
        false => (
            "for_each",
            "no read is made if this is empty",
            "remove this `for_each`, or give the write the same".to_owned(),
        ),
    };
    let message = format!(
        "`{}` may be skipped, but {} requires it",
        read.id,
        write.name()
    );
    let diagnostic = report
        .add(&RULE, read.place(key), message)
        .label(label)
        .also(write.place(), "the write would still run")
        .path(draft.path(Some(at), write.at))
        .help(help);
    search.cite(diagnostic, draft, "call");
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn pair(read: &str, write: &str) -> String {
        let with = |step: &str, keys: &str| step.replace("call", &format!("{keys}, call"));
        let look = "- { id: look, gate: '!has(steps.order) || size(steps.order) > 0' }\n";
        codes(&format!("{}{look}{}", with(GET, read), with(CANCEL, write)))
    }

    #[test]
    fn the_write_must_imply_the_read() {
        let large = "if: input.amount > 9";
        assert_eq!(pair(large, large), "");
        assert_eq!(pair(large, "if: input.id != '' && input.amount > 9"), "");
        assert_eq!(pair(large, "if: has(steps.order)"), "");
        assert_eq!(
            pair(large, "if: input.id != '' || input.amount > 9"),
            "E042"
        );
        assert_eq!(
            pair("if: input.id != '' && input.amount > 9", large),
            "E042"
        );
    }

    #[test]
    fn the_clock_and_an_empty_list_can_skip_it() {
        let early = "if: \"now < timestamp('2030-01-01T00:00:00Z')\"";
        assert_eq!(pair(early, early), "E042");
        let each = "for_each: input.ids, max: 3";
        assert_eq!(pair(each, each), "");
        assert_eq!(pair(each, "commit: true"), "E042");
    }
}
