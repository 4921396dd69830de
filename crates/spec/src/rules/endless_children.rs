//! Workflows run each other without end.

use std::collections::BTreeMap;

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Node;

/// The levels of children below one workflow.
pub(crate) const MAX_DEPTH: usize = 8;

pub(crate) const RULE: Rule = Rule {
    code: "E072",
    weight: Weight::Unreadable,
    title: "Workflows run each other without end",
    what: "No workflow may run itself, in any version, directly or through its children. \
        Children may be nested 8 levels deep.",
    why: "A child's steps become part of its parent, so that all of them can be checked together.",
    mend: "to repeat a child, give its step `for_each` and `max`",
    example: Example::Steps(
        "\
- id: again
  workflow: example
  with: ${{ input }}
",
    ),
};

/// `stuck` are the files whose children could not all be loaded within the depth.
pub(crate) fn check(
    reports: &mut [Report],
    trees: &[Node],
    in_service: &BTreeMap<&str, usize>,
    stuck: &[usize],
) {
    let mut graph = DiGraphMap::<&str, ()>::new();
    for (name, at) in in_service {
        graph.extend(children(&trees[*at]).map(|(child, _)| (*name, child)));
    }
    for (at, tree) in trees.iter().enumerate() {
        let name = tree.text_of("name").unwrap_or_default();
        for (child, node) in children(tree).filter(|(child, _)| in_service.contains_key(child)) {
            if let Some((_, way_back)) = astar(&graph, child, |it| it == name, |_| 1, |_| 0) {
                let path = [name].into_iter().chain(way_back).map(str::to_owned);
                (reports[at].add(&RULE, node.place(), format!("`{name}` would run itself")))
                    .path(path.collect())
                    .help(RULE.mend);
            }
        }
    }
    let is_stuck = |name: &str| in_service.get(name).is_some_and(|at| stuck.contains(at));
    for at in stuck.iter().copied() {
        if !children(&trees[at]).any(|(child, _)| is_stuck(child)) {
            let message = format!("this has more than the limit of {MAX_DEPTH} levels of children");
            (reports[at].add(&RULE, trees[at].nearest(&["name"]).place(), message))
                .help("move a child's steps into its parent");
        }
    }
}

pub(crate) fn children(workflow: &Node) -> impl Iterator<Item = (&str, &Node)> {
    let steps = workflow.items_of("steps").iter();
    steps.filter_map(|step| Some((step.text_of("workflow")?, step.get("workflow")?)))
}
