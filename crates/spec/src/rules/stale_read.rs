//! A required read is older than a wait.

use super::reads::Search;
use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E043",
    weight: Weight::Error,
    title: "A required read is older than a wait",
    what: "Where a write is followed by an approval and then by another write, the second \
        write's required reads must come after that approval.",
    why: "A run lets go of its locks while it waits. Afterwards it repeats its reads, but \
        not those that led to a write that has landed, so the second write would rest on facts \
        that may be days old.",
    mend: "read again after the approval, or move the approval before the first write",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: note
  call: note.add
- id: review
  approval: { role: support }
- id: cancel
  call: order.cancel
  with: { id: \"${{ input.id }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft, searches: &[Search]) {
    let writes = draft.steps_where(DraftStep::is_write);
    let waits = draft.steps_where(|step| {
        step.node.has("approval") && !step.position.ancestors.is_disjoint(&writes)
    });
    for search in searches {
        let write = &search.write;
        let waits = &waits & &write.step.position.ancestors;
        let is_fresh = |read: &usize| waits.is_subset(&draft.steps[*read].position.ancestors);
        let Some(&at) = search
            .certain
            .last()
            .filter(|_| !search.certain.iter().any(is_fresh))
        else {
            continue;
        };
        let read = &draft.steps[at];
        let Some(missed) = waits.difference(&read.position.ancestors).next_back() else {
            continue;
        };
        let wait = &draft.steps[missed];
        let first = writes.intersection(&wait.position.ancestors).next_back();
        let message = format!(
            "{} relies on `{}`, which is not read after the wait at `{}`",
            write.name(),
            read.id,
            wait.id
        );
        let diagnostic = report
            .add(&RULE, write.place(), message)
            .also(read.place("call"), "this may be out of date by then")
            .also(
                wait.place("id"),
                "the run waits here, after a write, without its locks",
            )
            .path(draft.path_through(first, missed, write.at))
            .help(format!(
                "call `{}` again between `{}` and `{}`",
                search.read.tool, wait.id, write.step.id
            ));
        search.cite(diagnostic, draft, "call");
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const NOTE: &str = "- { id: note, call: note.add }\n";
    const REVIEW: &str = "- { id: review, approval: { role: support } }\n";

    #[test]
    fn only_a_wait_after_a_write_ages_the_reads() {
        assert_eq!(codes(&[GET, OWNER, REVIEW, NOTE, CANCEL].concat()), "");
        assert_eq!(codes(&[NOTE, REVIEW, GET, OWNER, CANCEL].concat()), "");
        let found = only(&[NOTE, GET, OWNER, REVIEW, CANCEL].concat());
        assert_eq!(found.code, "E043");
        assert_eq!(found.path, ["note", "order", "owner", "review", "cancel"]);
    }

    #[test]
    fn a_second_read_mends_it() {
        let again = GET.replace("id: order", "id: again");
        assert_eq!(
            codes(&[GET, OWNER, NOTE, REVIEW, &again, CANCEL].concat()),
            ""
        );
    }
}
