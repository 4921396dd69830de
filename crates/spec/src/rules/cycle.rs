//! Steps wait for each other.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;

use super::{Example, Rule, Weight};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "E031",
    weight: Weight::Unreadable,
    title: "Steps wait for each other",
    what: "No step may come after itself. A step without `needs` follows the one above it, \
        which can close a cycle.",
    why: "None of the steps on the cycle could ever begin.",
    mend: "take the later step out of the earlier one's `needs`",
    example: Example::Steps(
        "\
- id: positive
  needs: [note]
  gate: input.amount > 0
- id: note
  call: note.add
",
    ),
};

/// Reports each knot once and unties it, so that the rest can be checked. Gives the steps in knots.
pub(crate) fn cut(
    report: &mut Report,
    graph: &mut DiGraphMap<usize, ()>,
    steps: &[Node],
) -> Vec<usize> {
    let mut knotted = Vec::new();
    for mut knot in kosaraju_scc(&*graph) {
        knot.sort_unstable();
        // Every cycle has an edge that leads up the file, and only `needs` can make one.
        let edges = knot.iter().flat_map(|parent| graph.edges(*parent));
        let upward: Vec<_> = edges
            .filter(|(parent, child, _)| child <= parent && knot.binary_search(child).is_ok())
            .map(|(parent, child, _)| (parent, child))
            .collect();
        let Some(&(parent, child)) = upward.first() else {
            continue;
        };
        let path = astar(&*graph, child, |step| step == parent, |_| 1, |_| 0);
        report_cycle(report, steps, parent, child, path.unwrap_or_default().1);
        for (parent, child) in upward {
            graph.remove_edge(parent, child);
        }
        knotted.extend(knot);
    }
    knotted
}

fn report_cycle(
    report: &mut Report,
    steps: &[Node],
    parent: usize,
    child: usize,
    path: Vec<usize>,
) {
    let id = |at: usize| steps[at].text_of("id").unwrap_or_default().to_owned();
    let (earlier, later) = (id(child), id(parent));
    let mut needs = steps[child].items_of("needs").iter();
    let need = needs.find(|need| need.text() == Some(&later));
    let diagnostic = report
        .add(
            &RULE,
            need.unwrap_or(&steps[child]).place(),
            format!("`{earlier}` waits for itself"),
        )
        .path(path.into_iter().chain([child]).map(id).collect())
        .help(format!("take `{later}` out of the `needs` of `{earlier}`"));
    if parent != child {
        let place = steps[parent].nearest(&["id"]).place();
        diagnostic.also(place, format!("`{later}` comes after `{earlier}`"));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn a_cycle_is_one_error_with_its_path() {
        let found = only(&format!(
            "{GET}{}{CANCEL}",
            OWNER.replace("gate", "needs: [order, cancel], gate")
        ));
        assert_eq!(found.code, "E031");
        assert_eq!(found.path, ["owner", "cancel", "owner"]);
        assert_eq!(only("- { id: a, needs: [a], let: 1 }").path, ["a", "a"]);
    }

    #[test]
    fn steps_off_the_cycle_are_still_judged() {
        assert_eq!(
            codes(&format!("{CANCEL}- {{ id: a, needs: [a], let: 1 }}")),
            "E040 E031"
        );
    }
}
