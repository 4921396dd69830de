//! A field's schema is invalid.

use super::{Example, Rule, Weight};
use crate::fields::SchemaFinding;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E010",
    weight: Weight::Error,
    title: "A field's schema is invalid",
    what: "Each field under `input` or `output` is described by a JSON Schema, and its \
        `default` must suit that schema.",
    why: "A schema that cannot be applied would let any value through.",
    mend: "correct the schema, as in `{ type: string }`",
    example: Example::Tool(
        "\
stock.get:
  effect: read
  http: { backend: shop, method: GET, path: /stock }
  output:
    count: { type: int }
",
    ),
};

pub(crate) fn report(report: &mut Report, fields: &Node, found: Vec<SchemaFinding>) {
    for finding in found {
        let node = fields.nearest(&finding.path);
        if node.is_broken() {
            continue;
        }
        let span = match finding.on_key {
            true => node.key.clone(),
            false => node.place(),
        };
        let help = finding.help.as_deref().unwrap_or(RULE.mend);
        report.add(&RULE, span, &finding.message).help(help);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn it_points_into_the_schema_and_draws_nothing_more() {
        let text = "name: a\nversion: 1.0.0\ninput:\n  n:\n    type: strng\nsteps: [{ id: a, gate: input.n > 1 }]";
        let found = only_in(&with_workflow(text));
        assert_eq!((found.code, found.line, found.column), ("E010", 5, 11));
    }
}
