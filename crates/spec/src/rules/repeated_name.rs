//! A name is used twice.

use std::collections::{BTreeMap, BTreeSet};

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::load::Draft;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E012",
    weight: Weight::Unreadable,
    title: "A name is used twice",
    what: "Each step of a workflow has its own id, each workflow of a project its own name, \
        and each `as` of a tool its own name.",
    why: "Whatever refers to the name could mean either.",
    mend: "rename one of them",
    example: Example::Steps(
        "\
- id: bounded
  gate: input.amount > 0
- id: bounded
  gate: input.amount < 500
",
    ),
};

/// Each name that came before: its place in `names`, the name, and the place of the first.
fn repeats<'a>(names: &[Option<&'a Node>]) -> Vec<(usize, &'a str, usize)> {
    let mut seen = BTreeMap::new();
    let names = names.iter().enumerate();
    let names = names.filter_map(|(at, node)| Some((at, (*node)?.text()?)));
    let firsts = names.map(|(at, name)| (at, name, *seen.entry(name).or_insert(at)));
    firsts.filter(|(at, _, first)| at != first).collect()
}

/// Gives the names that are repeated under this key of the nodes.
pub(crate) fn check<'a>(
    report: &mut Report,
    nodes: &'a [Node],
    key: &str,
    things: &str,
) -> BTreeSet<&'a str> {
    let names: Vec<_> = nodes.iter().map(|node| node.get(key)).collect();
    let repeats = repeats(&names);
    for (at, name, first) in &repeats {
        let place = |at: &usize| nodes[*at].nearest(&[key]).place();
        report
            .add(
                &RULE,
                place(at),
                format!("two {things} are named `{}`", shortened(name)),
            )
            .also(place(first), "the first one")
            .help(RULE.mend);
    }
    repeats.into_iter().map(|(_, name, _)| name).collect()
}

pub(crate) fn check_workflows(reports: &mut [Report], drafts: &[Draft]) {
    let names: Vec<_> = drafts.iter().map(|draft| draft.tree.get("name")).collect();
    for (at, name, first) in repeats(&names) {
        let place = |at: usize| drafts[at].tree.nearest(&["name"]).place();
        let first_file = reports[first].path().to_owned();
        reports[at]
            .add(
                &RULE,
                place(at),
                format!("two workflows are named `{}`", shortened(name)),
            )
            .also_in(&first_file, place(first), "the first one")
            .help(RULE.mend);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn workflows_and_results() {
        let mut sources = project("", GET);
        sources
            .workflows
            .push(file("workflows/copy.yaml", &sources.workflows[0].text));
        assert_eq!(
            only_in(&sources).to_string(),
            "workflows/copy.yaml:1:7: two workflows are named `example` [E012]"
        );
        assert_eq!(
            tool_codes(&requiring(&"{ call: order.get, as: a },".repeat(2))),
            "E012"
        );
    }

    #[test]
    fn a_repeated_id_draws_nothing_more() {
        assert_eq!(
            codes(&format!(
                "{GET}{OWNER}- {{ id: order, gate: true }}\n{CANCEL}"
            )),
            "E012"
        );
    }
}
