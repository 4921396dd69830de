//! An expression cannot be parsed.

use super::{Example, Rule, Weight, add_finding, yaml_syntax};
use crate::expr::Finding;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E020",
    weight: Weight::Unreadable,
    title: "An expression cannot be parsed",
    what: "Expressions are CEL. `if`, `gate`, `let`, `for_each`, `holds` and `applied` take \
        one bare. Other values take them inside `${{ }}`.",
    why: "Every expression is compiled when the project loads, so that no run meets a \
        slip.",
    mend: "correct the expression at the place shown",
    example: Example::Steps(
        "\
- id: positive
  gate: ${{ input.amount > 0 }}
",
    ),
};

/// Reports why a bare expression did not parse, looking first for a cause in the YAML around it.
pub(crate) fn bare(report: &mut Report, node: &Node, found: Vec<Finding>) {
    let text = node.text().unwrap_or_default();
    let comment = yaml_syntax::comment_after(report, node);
    let is_in_string = |(_, comment): &(_, String)| {
        let is_cut = |quote| text.matches(quote).count() % 2 == 1 && comment.contains(quote);
        is_cut('\'') || is_cut('"')
    };
    if let Some((comment, _)) = comment.filter(is_in_string) {
        yaml_syntax::cut_by_comment(report, comment);
    } else if text.contains("${{") {
        let bare = text.replace("${{", "").replace("}}", "");
        let words: Vec<_> = bare.split_whitespace().collect();
        report
            .add(
                &RULE,
                node.place(),
                "this key takes a bare expression, without `${{ }}`",
            )
            .help(format!("write `{}`", words.join(" ")));
    } else {
        for finding in found {
            add_finding(report, finding);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn braces_around_a_bare_expression_get_a_mend() {
        assert_eq!(
            help("- id: a\n  gate: ${{ input.amount }} > 0"),
            "write `input.amount > 0`"
        );
    }

    #[test]
    fn any_scalar_is_an_expression() {
        assert_eq!(
            codes("- { id: a, gate: true }\n- { id: b, let: 5 }\n- { id: c, let: null }"),
            ""
        );
    }

    #[test]
    fn a_broken_expression_draws_nothing_more() {
        assert_eq!(
            codes("- { id: a, let: 1 + }\n- { id: b, gate: steps.a > 1 }"),
            "E020"
        );
        assert_eq!(
            codes(&format!(
                "{}{OWNER}{CANCEL}",
                GET.replace("input.id", "input.")
            )),
            "E020"
        );
        assert_eq!(
            codes(&format!("{GET}{}{CANCEL}", OWNER.replace("==", "="))),
            "E020"
        );
    }
}
