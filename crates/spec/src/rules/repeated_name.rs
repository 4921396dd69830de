//! A name is used twice.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::load::Draft;
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E012",
    weight: Weight::Unreadable,
    title: "A name is used twice",
    what: "Each step of a workflow has its own id, and each `as` of a tool its own name. Two \
        workflow files share a name only if their versions differ, and by more than what follows \
        a `+`.",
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
fn repeats<N: Ord + Clone>(names: impl Iterator<Item = Option<N>>) -> Vec<(usize, N, usize)> {
    let mut seen = BTreeMap::new();
    let names = names.enumerate().filter_map(|(at, name)| Some((at, name?)));
    let firsts = names.map(|(at, name)| (at, name.clone(), *seen.entry(name).or_insert(at)));
    firsts.filter(|(at, _, first)| at != first).collect()
}

/// Gives the names that are repeated under this key of the nodes.
pub(crate) fn check<'a>(
    report: &mut Report,
    nodes: &'a [Node],
    key: &str,
    things: &str,
) -> BTreeSet<&'a str> {
    let repeats = repeats(nodes.iter().map(|node| node.text_of(key)));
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

pub(crate) fn check_workflows(reports: &mut [Report], drafts: &[Rc<Draft>]) {
    let names = drafts
        .iter()
        .map(|draft| draft.tree.text_of("name").zip(draft.version()));
    for (at, (name, _), first) in repeats(names) {
        let place = |at: usize| drafts[at].tree.nearest(&["name"]).place();
        let first_file = reports[first].path().to_owned();
        reports[at]
            .add(
                &RULE,
                place(at),
                format!("two workflows are named `{}`", shortened(name)),
            )
            .also_in(&first_file, place(first), "the first one")
            .help("rename one of them, or give it another `version`");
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
