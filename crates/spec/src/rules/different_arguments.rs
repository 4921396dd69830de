//! A required read is about something else.

use super::reads::{Difference, Search, difference};
use super::{Example, Rule, Weight};
use crate::load::Draft;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E041",
    weight: Weight::Error,
    title: "A required read is about something else",
    what: "For each argument in `same`, the read and the write must have the same \
        expression; spacing, quotes and spare parentheses do not count. If it uses `item`, both \
        steps need the same `for_each`. It cannot use `now`, and an optional argument must be \
        given to both or to neither.",
    why: "To check one order and change another proves nothing.",
    mend: "give both steps the same expression, through a `let` if it is long",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.ids[0] }}\" }
- id: cancel
  call: order.cancel
  with: { id: \"${{ input.id }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft, search: &Search) {
    let Some(&at) = search.before.last().filter(|_| search.same.is_empty()) else {
        return;
    };
    let (write, read) = (&search.write, &draft.steps[at]);
    let Some((name, difference)) = difference(draft, write, read, search.read) else {
        return;
    };
    let argument = |node: &Node| match node.get("with").and_then(|with| with.get(name)) {
        Some(given) => (given.place(), "is given this"),
        None => (node.nearest(&["call"]).place(), "leaves it out"),
    };
    let help = match difference {
        _ if write.step.id.contains('[') && read.node.has("for_each") => {
            "move the read into the child: each copy needs a read of its own item".to_owned()
        }
        Difference::Expression => format!("give `{name}` the same expression in both steps"),
        Difference::List => "give both steps the same `for_each`, without `now` in it".to_owned(),
        Difference::Clock => {
            "`now` moves between the two: name it in a `let`, and use that".to_owned()
        }
    };
    let ((ours, we), (theirs, they)) = (argument(write.node), argument(&read.node));
    let message = format!(
        "{} may not have the same `{name}` as the read `{}`",
        write.name(),
        read.id
    );
    let diagnostic = report
        .add(&RULE, ours, message)
        .label(format!("the write {we}"))
        .also(theirs, format!("the read {they}"))
        .path(draft.path(Some(at), write.at))
        .help(help);
    search.cite(diagnostic, draft, "same");
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    /// A read and a write with these further keys.
    fn pair(read: &str, write: &str) -> String {
        let tools =
            tool("read", &[]).replacen("t:", "r:", 1) + &requiring("{ call: r, same: [id, note] }");
        let steps = format!(
            "- {{ id: a, call: r, {read} }}\n- {{ id: g, gate: size(steps.a) > 0 }}\n- {{ id: b, call: t, {write} }}"
        );
        codes_in(&project(&tools, &steps))
    }

    #[test]
    fn spacing_quotes_and_parentheses_do_not_count() {
        let read = r#"with: { id: "${{ input.id + 'a' }}" }"#;
        assert_eq!(pair(read, r#"with: { id: '${{(input.id)+"a"}}' }"#), "");
        assert_eq!(
            pair(read, r#"with: { id: "${{ input.id + 'b' }}" }"#),
            "E041"
        );
    }

    #[test]
    fn an_optional_argument_goes_to_both_or_neither() {
        assert_eq!(pair("with: { id: a, note: b }", "with: { id: a }"), "E041");
        assert_eq!(pair("with: { id: a }", "with: { id: a, note: b }"), "E041");
    }

    #[test]
    fn item_and_now_are_not_the_same_by_name_alone() {
        let each = |list| format!("for_each: {list}, max: 5, with: {{ id: '${{{{ item }}}}' }}");
        assert_eq!(pair(&each("input.ids"), &each("input.ids")), "");
        assert_eq!(pair(&each("input.ids"), &each("caller.roles")), "E041");
        let timed = "with: { id: '${{ now }}' }";
        assert_eq!(pair(timed, timed), "E041");
    }

    #[test]
    fn any_one_matching_read_will_do() {
        let other = "- { id: other, call: order.get, with: { id: B } }\n";
        assert_eq!(codes(&format!("{GET}{other}{OWNER}{CANCEL}")), "");
    }
}
