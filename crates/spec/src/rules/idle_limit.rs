//! A limit is never spent.

use super::{Example, Rule, Weight};
use crate::load::Draft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "W003",
    weight: Weight::Warning,
    title: "A limit is never spent",
    what: "The workflow has a `limit` step and calls no write.",
    why: "Only a write spends a budget. A run that just reads or notifies gives its share \
        back when it ends, so any number of runs can follow it.",
    mend: "give the tool that should be counted `effect: write`, or remove the limit",
    example: Example::Steps(
        "\
- id: lookups
  limit: { per: \"${{ caller.subject }}\", max: 3 }
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft) {
    // A step with an error may be the write.
    let steps = draft.steps.iter();
    if !report.faults().is_empty() || steps.clone().any(|step| draft.may_write(step)) {
        return;
    }
    for step in steps.filter(|step| step.guard() == Some("limit")) {
        let message = format!("`{}` is never spent: this workflow has no write", step.id);
        report
            .add(&RULE, step.place("limit"), message)
            .label("each run gives its share back")
            .help(RULE.mend);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    const LIMIT: &str = "- { id: once, limit: { per: all, max: 1 } }\n";
    const CALL: &str = "- { id: a, call: t, with: { id: x } }\n";

    #[test]
    fn any_write_spends_it_and_nothing_else_does() {
        let with = |tool: String, steps: [&str; 2]| codes_in(&project(&tool, &steps.concat()));
        assert_eq!(with(tool("notify", &[]), [LIMIT, CALL]), "W003");
        assert_eq!(with(requiring(""), [LIMIT, CALL]), "");
        assert_eq!(with(requiring(""), [CALL, LIMIT]), "");
        assert_eq!(with(requiring("{ holds: 1 + }"), [LIMIT, CALL]), "E020");
    }
}
