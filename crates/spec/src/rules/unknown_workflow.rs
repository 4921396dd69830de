//! An excluded workflow is unknown.

use super::{Example, Rule, Weight};
use crate::expr::{shortened, suggestion};
use crate::load::Draft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E015",
    weight: Weight::Error,
    title: "An excluded workflow is unknown",
    what: "Each name in `excludes` is a workflow of this project. A workflow may name \
        itself, to write only once in a session.",
    why: "A misspelt name would exclude nothing.",
    mend: "correct the name, or remove it",
    example: Example::Workflow(
        "\
name: add-note
version: 1.0.0
excludes: [add-notes]
steps:
  - id: note
    call: note.add
",
    ),
};

pub(crate) fn check(reports: &mut [Report], drafts: &[Draft]) {
    let names = drafts.iter().map(|draft| draft.tree.text_of("name"));
    // A file whose name could not be read may be the one that is meant.
    let Some(names) = names.collect::<Option<Vec<_>>>() else {
        return;
    };
    for (report, draft) in reports.iter_mut().zip(drafts) {
        for node in draft.tree.items_of("excludes") {
            if let Some(name) = node.text().filter(|name| !names.contains(name)) {
                report
                    .add(
                        &RULE,
                        node.place(),
                        format!("there is no workflow `{}`", shortened(name)),
                    )
                    .help(suggestion(name, "workflows", names.iter().copied()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn a_workflow_may_exclude_itself() {
        assert!(
            plan("", &format!("{GET}excludes: [example]"))
                .excludes
                .contains("example")
        );
    }

    #[test]
    fn an_unreadable_workflow_is_not_also_unknown() {
        let mut sources = project("", &format!("{GET}excludes: [other]"));
        assert_eq!(codes_in(&sources), "E015");
        sources
            .workflows
            .push(file("workflows/other.yaml", "name: other\nsteps: ["));
        assert_eq!(codes_in(&sources), "E002");
    }
}
