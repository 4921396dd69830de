//! Text is put in order.

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "W008",
    weight: Weight::Warning,
    title: "Text is put in order",
    what: "`<`, `<=`, `>`, `>=`, `min` or `max` is given strings. There is no warning beside a \
        literal without digits, as in `name < 'M'`.",
    why: "Text is ordered letter by letter, so an amount of `'100.00'` is less than `'20.00'`. \
        Times as text come in order only if all have the same form and offset.",
    mend: "read an amount with `decimal(x)`, a time with `timestamp(x)`, and a date alone with \
        `timestamp(x + 'T00:00:00Z')`",
    example: Example::Steps(
        "\
- id: early
  gate: input.id <= '500'
",
    ),
};

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn it_is_warned_of_wherever_the_text_is_known() {
        for (gate, expected) in [
            ("input.id <= caller.name", "W008"),
            ("caller.tier > input.id", "W008"),
            ("input.id >= '2027-01-01'", "W008"),
            ("max(input.ids) == input.id", "W008"),
            ("input.id < 'M'", ""),
            ("decimal(input.id) <= input.amount", ""),
        ] {
            let step = format!("- {{ id: a, gate: \"{gate}\" }}");
            assert_eq!(codes(&step), expected, "{gate}");
        }
        let named = "- { id: a, let: input.id + input.id }\n- { id: b, gate: steps.a < input.id }";
        assert_eq!(codes(named), "W008");
        let required = requiring("{ holds: args.id <= caller.name }");
        assert_eq!(tool_codes(&required), "W008");
    }
}
