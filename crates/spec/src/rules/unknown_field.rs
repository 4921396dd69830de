//! An expression uses an unknown field.

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "E022",
    weight: Weight::Error,
    title: "An expression uses an unknown field",
    what: "Expressions may name only the fields that an `input` or `output` declares. The \
        result of a tool without `output` may be anything.",
    why: "A misspelt field would fail the run, and under `has` it would quietly be absent.",
    mend: "correct the name, or declare the field",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: open
  gate: steps.order.stat == 'open'
",
    ),
};

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn types_flow_through_let_and_for_each() {
        assert_eq!(
            codes(&format!(
                "{GET}- {{ id: a, let: steps.order }}\n- {{ id: b, let: steps.a.nope }}"
            )),
            "E022"
        );
        let each = "- { id: all, call: order.get, for_each: input.ids, max: 9, with: { id: '${{ item }}' } }\n";
        assert_eq!(
            codes(&format!("{each}- {{ id: b, let: 'steps.all[0].total' }}")),
            ""
        );
        assert_eq!(
            codes(&format!("{each}- {{ id: b, let: 'steps.all[0].nope' }}")),
            "E022"
        );
        assert_eq!(codes("- { id: a, let: caller.email }"), "E022");
    }

    #[test]
    fn a_tool_without_output_may_give_anything() {
        let steps = "- { id: a, call: t, with: { id: a } }\n- { id: b, gate: steps.a.any.thing }";
        assert_eq!(codes_in(&project(&tool("read", &[]), steps)), "");
    }

    #[test]
    fn carets_find_their_way_through_quotes_and_folded_lines() {
        for (value, line, column) in [
            ("input.nope", 9, 14),
            ("'''é'' + input.nope'", 9, 23),
            ("\"\\\"a\\\" + input.nope\"", 9, 23),
            (">-\n    input.id +\n    input.nope", 11, 11),
        ] {
            let found = only(&format!("- id: a\n  let: {value}\n"));
            assert_eq!((found.line, found.column), (line, column), "{value}");
        }
    }
}
