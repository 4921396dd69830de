//! Skills need each other.

use super::{Example, Rule, Weight};
use crate::expr::listed;
use crate::skill_set::Candidate;

pub(crate) const RULE: Rule = Rule {
    code: "E068",
    weight: Weight::Error,
    title: "Skills need each other",
    what: "No skill is among its own `dependencies`, directly or through others.",
    why: "Skills that can only be loaded together are one skill, and none of them could be put \
        away first.",
    mend: "remove one of the dependencies, or join the skills",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
dependencies: [orders]
---
",
    )]),
};

pub(crate) fn report(all: &mut [Candidate], ring: &[usize]) {
    let mut names: Vec<_> = ring.iter().map(|at| &all[*at].name).collect();
    names.sort();
    let message = match ring {
        [_] => format!("{} needs itself", listed(names)),
        _ => format!("these skills need each other: {}", listed(names)),
    };
    for at in ring {
        let Candidate { report, draft, .. } = &mut all[*at];
        if let Some(draft) = draft {
            (report.add(&RULE, draft.key("dependencies"), &message)).help(RULE.mend);
        }
    }
}
