//! A step does not have exactly one kind.

use super::{Example, Rule, Weight};
use crate::expr::listed;
use crate::grammar::KINDS;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E018",
    weight: Weight::Unreadable,
    title: "A step does not have exactly one kind",
    what: "A step has one of `call`, `gate`, `let`, `limit`, `approval`, `confirm` and `workflow`.",
    why: "With two, nothing says which comes first.",
    mend: "give each its own step",
    example: Example::Steps(
        "\
- id: note
  gate: input.amount > 0
  call: note.add
",
    ),
};

pub(crate) fn check(report: &mut Report, step: &Node) {
    let mut kinds = step
        .entries()
        .iter()
        .filter(|(key, _)| KINDS.contains(&&**key));
    match (kinds.next(), kinds.next()) {
        (Some((first, one)), Some((second, other))) => {
            let message = format!("a step cannot have both `{first}` and `{second}`");
            report
                .add(&RULE, other.key.clone(), message)
                .also(one.key.clone(), "it already has this kind")
                .help("begin a new step here, with `- id:`");
        }
        // A key that was refused may have been meant as the kind.
        (None, _) if report.faults().spare(step) => {
            report
                .add(
                    &RULE,
                    step.nearest(&["id"]).place(),
                    "this step does nothing",
                )
                .help(format!("give it one of {}", listed(KINDS)));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn a_step_needs_a_kind() {
        assert_eq!(codes("- { id: a, if: true }"), "E018");
        assert_eq!(codes("- { id: a, check: true }"), "E003");
    }
}
