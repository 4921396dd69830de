//! Two values can never be equal.

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "E025",
    weight: Weight::Error,
    title: "Two values can never be equal",
    what: "The two sides of `==`, `!=` or `in` have types, or lists of allowed values, that \
        share nothing.",
    why: "CEL finds a string unequal to every number without complaint, so a gate with \
        `!=` would pass every time.",
    mend: "convert one side, or correct the value",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: unsent
  gate: steps.order.state != 'shipped'
",
    ),
};

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn it_knows_the_types_of_callers_and_guards() {
        assert_eq!(codes("- { id: a, gate: input.id != 600 }"), "E025");
        assert_eq!(
            codes("- { id: a, gate: caller.tier == null || caller.tier == 'gold' }"),
            ""
        );
        assert_eq!(
            codes("- { id: a, gate: true }\n- { id: b, gate: steps.a != 'yes' }"),
            "E025"
        );
    }
}
