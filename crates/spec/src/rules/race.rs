//! A gate, limit, approval or confirmation races with a write.

use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E044",
    weight: Weight::Error,
    title: "A gate, limit, approval or confirmation races with a write",
    what: "Such a step that is neither before nor after a write must lead to \
        a write of its own: one that does not itself come after the first.",
    why: "Otherwise the write may land while the gate is still deciding, and a refusal \
        would come too late. A later step that waits for both does not help.",
    mend: "add the step to the write's `needs`",
    example: Example::Steps(
        "\
- id: positive
  gate: input.amount > 0
- id: note
  needs: []
  call: note.add
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    if draft.steps.iter().any(|step| !step.position.is_certain) {
        return;
    }
    let writes = draft.steps_where(DraftStep::is_write);
    let may_write = draft.steps_where(|step| draft.may_write(step));
    for (at, guard) in draft.steps.iter().enumerate() {
        let Some(kind) = guard.guard() else { continue };
        let guarded = &may_write & &guard.position.descendants;
        let races = |write: &usize| {
            let is_parallel = !guard.follows(*write) && !draft.steps[*write].follows(at);
            is_parallel && guarded.is_subset(&draft.steps[*write].position.descendants)
        };
        if let Some(write_at) = writes.ones().find(races) {
            let write = &draft.steps[write_at];
            let message = format!(
                "the write `{}` does not wait for the {kind} `{}`",
                write.id, guard.id
            );
            report
                .add(&RULE, write.place("call"), message)
                .label("this may land first")
                .also(
                    guard.place("id"),
                    "this runs in parallel, and guards no write of its own",
                )
                .path(draft.path(None, write_at))
                .help(draft.add_need(write_at, at));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const WRITE: &str = "- { id: w, needs: [], call: note.add }\n";

    #[test]
    fn every_kind_of_guard_can_race() {
        for guard in [
            "gate: true",
            "limit: { per: a, max: 1 }",
            "approval: { role: a }",
        ] {
            let step = format!("- {{ id: g, {guard} }}\n");
            assert_eq!(codes(&format!("{step}{WRITE}")), "E044", "{guard}");
            assert_eq!(codes(&format!("{WRITE}{step}")), "", "{guard}");
        }
        assert_eq!(codes(&format!("{CONFIRM}{WRITE}")), "E044");
    }

    #[test]
    fn a_write_of_its_own_excuses_it_and_a_join_does_not() {
        let then = |needs| {
            codes(&format!(
                "- {{ id: g, gate: true }}\n{WRITE}- {{ id: x, needs: [{needs}], call: note.add }}"
            ))
        };
        assert_eq!(then("g"), "");
        assert_eq!(then("g, w"), "E044");
    }
}
