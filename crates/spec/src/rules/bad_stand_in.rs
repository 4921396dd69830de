//! `refuse_as` names no call that could have refused.

use super::{Example, Rule, Weight};
use crate::load::Draft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E034",
    weight: Weight::Error,
    title: "`refuse_as` names no call that could have refused",
    what: "A gate's `refuse_as` names a `call` that comes before it and has a `refusal`.",
    why: "The gate's refusal is reported as that call's, so that a caller cannot tell a record \
        that is not theirs from one that does not exist.",
    mend: "name the earlier call, and give that call a `refusal`",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: owner
  gate: steps.order.customer == caller.subject
  refuse_as: order
",
    ),
};

pub(crate) fn check(report: &mut Report, draft: &Draft) {
    for gate in draft.steps.iter().filter(|step| step.node.has("gate")) {
        let Some(id) = gate.node.text_of("refuse_as") else {
            continue;
        };
        let earlier = draft.index.get(id).filter(|at| gate.follows(**at));
        let (message, help) = match earlier.map(|at| &draft.steps[*at].node) {
            None => (
                format!("no step `{id}` comes before `{}`", gate.id),
                RULE.mend.to_owned(),
            ),
            Some(step) if !step.has("call") => {
                (format!("`{id}` is not a call"), RULE.mend.to_owned())
            }
            Some(step) if !step.has("refusal") => (
                format!("`{id}` has no `refusal`"),
                format!("give `{id}` the words that the customer is told"),
            ),
            Some(_) => continue,
        };
        report
            .add(&RULE, gate.place("refuse_as"), message)
            .help(help);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    fn with(keys: &str) -> String {
        let get = GET.replace("call:", "refusal: None., call:");
        codes(&format!("{get}{OWNER}- {{ id: last, {keys} }}"))
    }

    #[test]
    fn it_names_an_earlier_call_with_a_refusal() {
        assert_eq!(with("gate: true, refuse_as: order"), "");
        for keys in [
            "refuse_as: ordr",
            "refuse_as: owner",
            "needs: [], refuse_as: order",
        ] {
            assert_eq!(with(&format!("gate: true, {keys}")), "E034", "{keys}");
        }
    }

    #[test]
    fn it_stands_on_a_gate_in_place_of_a_refusal() {
        assert_eq!(with("let: 1, refuse_as: order"), "E008");
        assert_eq!(with("gate: true, refuse_as: order, refusal: No."), "E008");
    }
}
