//! `needs` names an unknown step.

use std::collections::BTreeMap;

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E030",
    weight: Weight::Unreadable,
    title: "`needs` names an unknown step",
    what: "Each id in `needs` is a step of the same workflow.",
    why: "The step would not wait for the one that was meant.",
    mend: "correct the id",
    example: Example::Steps(
        "\
- id: positive
  gate: input.amount > 0
- id: note
  needs: [postive]
  call: note.add
",
    ),
};

pub(crate) fn find(report: &mut Report, need: &Node, ids: &BTreeMap<&str, usize>) -> Option<usize> {
    let id = need.text()?;
    let found = ids.get(id).copied();
    if found.is_none() {
        let help = report.suggest(id, "steps", ids.keys().copied());
        report
            .add(
                &RULE,
                need.place(),
                format!("there is no step `{}`", shortened(id)),
            )
            .help(help);
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn the_steps_after_it_are_not_judged_on_a_guess() {
        assert_eq!(
            codes(&format!(
                "{GET}{}{CANCEL}",
                OWNER.replace("gate", "needs: [ordr], gate")
            )),
            "E030"
        );
    }

    #[test]
    fn a_parent_may_be_written_later() {
        let plan = plan(
            "",
            "- { id: b, needs: [a, a], let: 1 }\n- { id: a, needs: [], let: 1 }\n- { id: c, let: 1 }",
        );
        let order: Vec<_> = plan.steps.iter().map(|s| (&*s.id, &*s.parents)).collect();
        assert_eq!(order, [("a", &[][..]), ("b", &[0]), ("c", &[0])]);
    }
}
