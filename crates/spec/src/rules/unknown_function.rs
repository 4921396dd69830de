//! An expression calls an unknown function.

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "E023",
    weight: Weight::Error,
    title: "An expression calls an unknown function",
    what: "Expressions have CEL's functions and macros, and `decimal`, `sum` and `range`.",
    why: "CEL by itself finds this out only when a run gets there.",
    mend: "correct the name",
    example: Example::Steps(
        "\
- id: few
  gate: length(input.ids) < 5
",
    ),
};

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn it_is_found_in_tools_and_in_text() {
        assert_eq!(tool_codes(&requiring("{ holds: valid(args.id) }")), "E023");
        assert_eq!(
            codes("- { id: a, gate: true, refusal: 'No ${{ shout(input.id) }}.' }"),
            "E023"
        );
    }
}
