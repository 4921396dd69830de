//! Two parts of one run exclude each other.

use std::collections::BTreeSet;

use super::opposites::Opposites;
use super::{Example, Rule, Weight};
use crate::load::{Draft, DraftStep};
use crate::report::Report;
use crate::yaml::Node;

pub(crate) const RULE: Rule = Rule {
    code: "W009",
    weight: Weight::Warning,
    title: "A run may exclude itself",
    what: "A workflow runs a child that excludes it, or two children of which one excludes the \
        other, and both may write. A child that excludes itself counts if it runs twice.",
    why: "The run is refused at the second one's write, after the first one has written.",
    mend: "give the two steps opposite conditions, or change `excludes`",
    example: Example::Family(
        "\
- id: notes
  workflow: note-once
  for_each: input.ids
  max: 5
",
        "\
name: note-once
version: 1.0.0
excludes: [note-once]
steps:
  - id: note
    call: note.add
",
    ),
};

/// The workflow, or one copy of a child.
struct Member<'a> {
    draft: &'a Draft<'a>,
    writes: Vec<&'a DraftStep>,
}

impl Member<'_> {
    fn excludes(&self, other: &Self) -> bool {
        let mut names = self.draft.tree.items_of("excludes").iter().map(Node::text);
        names.any(|name| name == Some(other.draft.name()))
    }
}

pub(super) fn check(report: &mut Report, draft: &Draft) {
    let children = draft.children.iter();
    let children = children.map(|child| (format!("{}.", child.id), &*child.draft));
    let member = |(prefix, own): (String, _)| {
        let inside = draft.steps.iter().filter(|it| it.id.starts_with(&prefix));
        Member {
            draft: own,
            writes: inside.filter(|step| step.is_write()).collect(),
        }
    };
    let family = Vec::from_iter(
        [(String::new(), draft)]
            .into_iter()
            .chain(children)
            .map(member),
    );
    let (mut told, opposites) = (BTreeSet::new(), Opposites::new(draft));
    for (at, later) in family.iter().enumerate() {
        for earlier in &family[..at] {
            let names = (earlier.draft.name(), later.draft.name());
            if told.contains(&names) || !(earlier.excludes(later) || later.excludes(earlier)) {
                continue;
            }
            let meets = |write: &&&DraftStep| {
                let opposites = opposites.of(write);
                let mut others = earlier
                    .writes
                    .iter()
                    .filter_map(|it| draft.index.get(&it.id));
                others.any(|at| !opposites.contains(*at))
            };
            if let Some(write) = later.writes.iter().find(meets) {
                told.insert(names);
                let message = format!(
                    "`{}` and `{}` cannot write in one session, and this run may have both",
                    names.0, names.1
                );
                (report.add(&RULE, write.place("call"), message))
                    .label(format!("`{}` would be refused", write.id))
                    .help(RULE.mend);
            }
        }
    }
}
