//! Nothing looks at a required read.

use fixedbitset::FixedBitSet;

use super::reads::Search;
use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep, Site};
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "W001",
    weight: Weight::Warning,
    title: "Nothing looks at a required read",
    what: "No gate, limit or approval before the write uses the read's result, and neither \
        does the write's `if`, whether directly or through `let` steps. Where the read had to be \
        repeated after a wait, only the repeat counts.",
    why: "The tool's own `holds` still applies at the write. But the workflow has most \
        likely lost a gate, and the customer gets no `refusal` that says what was wrong.",
    mend: "add a gate on the read's result",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: cancel
  call: order.cancel
  with: { id: \"${{ input.id }}\" }
",
    ),
};

const DECIDING: &[Site] = &[Site::If, Site::Body, Site::Show];

pub(super) fn check(report: &mut Report, draft: &Draft, searches: &[Search]) {
    // A step with an error may be the one that was meant to look.
    if !report.faults().is_empty() {
        return;
    }
    let looks = looks(draft);
    // The customer is no check on their own request.
    let guards = draft.steps_where(|step| step.guard().is_some_and(|kind| kind != "confirm"));
    for search in searches {
        let write = search.write.step;
        let mut seen = looked_at(draft, write, &[Site::If], &looks);
        for guard in guards.intersection(&write.position.ancestors) {
            seen.union_with(&looks[guard]);
        }
        let is_seen = search
            .fresh
            .iter()
            .any(|read| seen.contains(*read) || draft.steps[*read].polls());
        if let Some(read) = search.fresh.last().filter(|_| !is_seen) {
            let read = &draft.steps[*read];
            let message = format!("no gate, limit or approval looks at `{}`", read.id);
            let diagnostic = report
                .add(&RULE, read.place("id"), message)
                .also(search.write.place(), "this write requires the read")
                .help(format!(
                    "add a gate on `steps.{}` above `{}`",
                    read.id, write.id
                ));
            search.cite(diagnostic, draft, "call");
        }
    }
}

/// For each step, the steps whose results it decides by.
pub(super) fn looks(draft: &Draft) -> Vec<FixedBitSet> {
    let mut looks = Vec::new();
    for step in &draft.steps {
        looks.push(looked_at(draft, step, DECIDING, &looks));
    }
    looks
}

/// The steps whose results are read at these sites, and those behind any `let` among them.
pub(super) fn looked_at(
    draft: &Draft,
    step: &DraftStep,
    sites: &'static [Site],
    earlier: &[FixedBitSet],
) -> FixedBitSet {
    let mut found = FixedBitSet::with_capacity(draft.steps.len());
    for reference in step.references(sites) {
        let Some(at) = draft.target(reference) else {
            continue;
        };
        if let Some(behind) = earlier.get(at).filter(|_| draft.steps[at].is_value()) {
            found.union_with(behind);
        }
        found.extend((!reference.only_has).then_some(at));
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn only_what_can_stop_the_write_counts() {
        for (between, expected) in [
            (
                "- { id: a, let: steps.order.total }\n- { id: b, let: steps.a }\n- { id: c, gate: steps.b > 1 }",
                "",
            ),
            (
                "- { id: a, limit: { per: a, max: '${{ steps.order.total }}' } }",
                "",
            ),
            (
                "- { id: a, approval: { role: a, show: '${{ steps.order }}' } }",
                "",
            ),
            (
                "- { id: a, if: steps.order.total > 1, approval: { role: a } }",
                "",
            ),
            ("- { id: a, let: steps.order.total }", "W001"),
            ("- { id: a, gate: has(steps.order) }", "W001"),
            (
                "- { id: a, gate: true, refusal: '${{ steps.order.state }}' }",
                "W001",
            ),
        ] {
            assert_eq!(
                codes(&format!("{GET}{between}\n{CANCEL}")),
                expected,
                "{between}"
            );
        }
        assert_eq!(codes(&[GET, CANCEL, OWNER].concat()), "W001");
        assert_eq!(
            codes(
                &[
                    GET,
                    &CANCEL.replace("call", "if: steps.order.total > 1, call")
                ]
                .concat()
            ),
            ""
        );
    }
}
