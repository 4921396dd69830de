//! Puts a workflow's steps in order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fixedbitset::FixedBitSet;
use petgraph::Direction::Incoming;
use petgraph::graphmap::DiGraphMap;

use crate::StepIndex;
use crate::report::Report;
use crate::rules::{cycle, repeated_name, unknown_parent};
use crate::yaml::Node;

/// Where a step stands among the others.
#[derive(Clone)]
pub(crate) struct Position {
    pub parents: Vec<StepIndex>,
    pub ancestors: FixedBitSet,
    pub descendants: FixedBitSet,
    /// False after an error in its own `needs` or an ancestor's: its place is then a guess.
    pub is_certain: bool,
}

impl Position {
    /// For one of `count` steps, none of which follows it yet.
    pub(super) fn after<'a>(
        mut parents: Vec<StepIndex>,
        count: usize,
        mut is_certain: bool,
        placed: impl Fn(StepIndex) -> &'a Self,
    ) -> Self {
        parents.sort_unstable();
        let mut ancestors = FixedBitSet::with_capacity(count);
        for &parent in &parents {
            ancestors.insert(parent);
            ancestors.union_with(&placed(parent).ancestors);
            is_certain &= placed(parent).is_certain;
        }
        Self {
            parents,
            ancestors,
            descendants: FixedBitSet::with_capacity(count),
            is_certain,
        }
    }
}

/// Each step after its parents, and otherwise in the file's order.
pub(super) fn order<'a>(report: &mut Report, steps: &'a [Node]) -> Vec<(&'a Node, Position)> {
    let mut doubtful = FixedBitSet::with_capacity(steps.len());
    let mut graph = edges(report, steps, &mut doubtful);
    doubtful.extend(cycle::cut(report, &mut graph, steps));
    let sorted = sorted(&graph);
    let mut rank = vec![0; steps.len()];
    let mut placed: Vec<(&Node, Position)> = Vec::new();
    for written in sorted {
        rank[written] = placed.len();
        let parents = graph.neighbors_directed(written, Incoming);
        let parents = parents.map(|parent| rank[parent]).collect();
        let is_certain = !doubtful.contains(written);
        let position = Position::after(parents, steps.len(), is_certain, |at| &placed[at].1);
        for ancestor in position.ancestors.ones() {
            placed[ancestor].1.descendants.insert(rank[written]);
        }
        placed.push((&steps[written], position));
    }
    placed
}

/// From parent to child, with steps numbered as they are written.
fn edges(report: &mut Report, steps: &[Node], doubtful: &mut FixedBitSet) -> DiGraphMap<usize, ()> {
    let repeated = repeated_name::check(report, steps, "id", "steps");
    let ids = steps.iter().map(|step| step.text_of("id")).enumerate();
    let ids: BTreeMap<&str, usize> = ids.filter_map(|(at, id)| Some((id?, at))).collect();
    let mut graph = DiGraphMap::new();
    for (at, step) in steps.iter().enumerate() {
        graph.add_node(at);
        let Some(needs) = step.get("needs") else {
            graph.extend(at.checked_sub(1).map(|above| (above, at)));
            doubtful.set(at, step.is_broken());
            continue;
        };
        doubtful.set(at, needs.is_broken());
        for need in needs.items() {
            let is_clear = need.text().is_some_and(|id| !repeated.contains(id));
            match unknown_parent::find(report, need, &ids).filter(|_| is_clear) {
                Some(parent) => graph.extend([(parent, at)]),
                None => doubtful.insert(at),
            }
        }
    }
    graph
}

/// Always takes the first step that is ready, which petgraph's own sort does not promise.
fn sorted(graph: &DiGraphMap<usize, ()>) -> Vec<usize> {
    let parent_count = |step| graph.neighbors_directed(step, Incoming).count();
    let mut awaited: Vec<_> = (0..graph.node_count()).map(parent_count).collect();
    let roots = graph.nodes().filter(|step| awaited[*step] == 0);
    let mut ready: BinaryHeap<_> = roots.map(Reverse).collect();
    let mut sorted = Vec::new();
    while let Some(Reverse(step)) = ready.pop() {
        sorted.push(step);
        for child in graph.neighbors(step) {
            awaited[child] -= 1;
            if awaited[child] == 0 {
                ready.push(Reverse(child));
            }
        }
    }
    sorted
}
