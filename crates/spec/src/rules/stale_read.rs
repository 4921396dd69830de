//! A required read is older than a wait.

use fixedbitset::FixedBitSet;

use super::opposites::Opposites;
use super::reads::{Search, last_wait_after};
use super::{Example, Rule, Weight};
use crate::StepIndex;
use crate::load::{Draft, DraftStep, Write};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E043",
    weight: Weight::Error,
    title: "A required read is older than a wait",
    what: "Where a write is followed by an approval, a confirmation or an `until`, and then by another write, the second \
        write's required reads must come after that wait.",
    why: "A run lets go of its locks while it waits. Afterwards it repeats its reads, but \
        not those that led to a write that has landed, so the second write would rest on facts \
        that may be days old.",
    mend: "read and gate again after the wait, or move the wait before the first \
        write. If only one of the writes can run, make their branches parallel with `needs`",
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
    for search in searches.iter().filter(|search| search.fresh.is_empty()) {
        let (write, waits) = (&search.write, &search.waits);
        let Some(&at) = search.certain.last() else {
            continue;
        };
        let read = &draft.steps[at];
        let Some(missed) = last_wait_after(draft, at, waits) else {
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
        let earlier = &writes & &wait.position.ancestors;
        let otherwise = branch_off(draft, &earlier, missed, write).unwrap_or_default();
        let diagnostic = report
            .add(&RULE, write.place(), message)
            .also(read.place("call"), "this may be out of date by then")
            .also(
                wait.place("id"),
                "the run waits here, after a write, without its locks",
            )
            .path(draft.path_through(first, missed, write.at))
            .help(format!(
                "call `{}` again between `{}` and `{}`, and repeat the gates on its result{otherwise}",
                search.read.tool, wait.id, write.step.id
            ));
        search.cite(diagnostic, draft, "call");
    }
}

/// The other mend, where the `earlier` writes are one branch and this write is its opposite.
fn branch_off(
    draft: &Draft,
    earlier: &FixedBitSet,
    wait: StepIndex,
    write: &Write,
) -> Option<String> {
    let steps = &draft.steps;
    let fork = earlier.minimum()?;
    let first = &steps[fork];
    let is_in_branch =
        |at: StepIndex| at == fork || (steps[at].follows(fork) && steps[at].implies(first));
    let on_the_way = steps[wait].position.ancestors.ones().chain([wait]);
    let mut heads = on_the_way.filter(|at| steps[*at].follows(fork) && !is_in_branch(*at));
    let head = &steps[heads.next()?];
    let is_branch = earlier
        .ones()
        .all(|at| is_in_branch(at) && !head.position.descendants.contains(at));
    let kept = head
        .position
        .parents
        .iter()
        .filter(|at| !is_in_branch(**at));
    let needs: FixedBitSet = kept.chain(&first.position.parents).copied().collect();
    let needs: Vec<_> = needs.ones().map(|at| &*steps[at].id).collect();
    let join = match write.step.position.descendants.is_clear() {
        true => "",
        false => ", and name both branches in the `needs` of the step that joins them",
    };
    (is_branch && Opposites::new(draft).of(first).contains(write.at)).then(|| {
        format!(
            "; or, as only one of `{}` and `{}` can run, make them parallel: write `needs: [{}]` on `{}`{join}",
            first.id, write.step.id, needs.join(", "), head.id
        )
    })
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
    fn a_confirmation_is_a_wait() {
        assert_eq!(codes(&[GET, OWNER, CONFIRM, NOTE, CANCEL].concat()), "");
        assert_eq!(codes(&[GET, OWNER, NOTE, CONFIRM, CANCEL].concat()), "E043");
    }

    #[test]
    fn an_until_is_a_wait_that_its_own_read_follows() {
        let other = GET.replace("input.id", "caller.name");
        let other = other.replace("id: order", "id: other, until: result.state == 'sent'");
        assert_eq!(codes(&[GET, OWNER, &other, NOTE, CANCEL].concat()), "");
        assert_eq!(codes(&[GET, OWNER, NOTE, &other, CANCEL].concat()), "E043");
        let same = other.replace("caller.name", "input.id");
        assert_eq!(codes(&[GET, OWNER, NOTE, &same, CANCEL].concat()), "");
        assert_eq!(codes(&[NOTE, &same, REVIEW, CANCEL].concat()), "E043");
    }

    #[test]
    fn a_second_read_mends_it_with_a_second_gate() {
        let then = |steps: &str| [GET, OWNER, NOTE, REVIEW, steps, CANCEL].concat();
        assert_eq!(
            help(&then("")),
            "call `order.get` again between `review` and `cancel`, and repeat the gates on its result"
        );
        let again = GET.replace("id: order", "id: again");
        assert_eq!(
            help(&then(&again)),
            "add a gate on `steps.again` above `cancel`"
        );
        let gate = OWNER.replace("owner", "still").replace("order", "again");
        assert_eq!(codes(&then(&(again + &gate))), "");
    }

    #[test]
    fn opposite_branches_can_be_made_parallel() {
        let branches = |needs: &str| {
            let open = "- { id: open, gate: steps.order.state == 'open' }\n";
            let small = CANCEL.replace("id: cancel", "id: small, if: input.amount <= 100");
            let note = NOTE.replace("call", "if: has(steps.small), call");
            let review = REVIEW.replace(
                "approval",
                &format!("{needs}if: input.amount > 100, approval"),
            );
            let big = CANCEL.replace("id: cancel", "id: big, if: input.amount > 100");
            [GET, open, &small, &note, &review, &big].concat()
        };
        let help = help(&branches(""));
        assert!(
            help.ends_with("write `needs: [open]` on `review`"),
            "{help}"
        );
        assert_eq!(codes(&branches("needs: [open], ")), "");
    }
}
