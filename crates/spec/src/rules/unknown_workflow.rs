//! A workflow is unknown.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::load::{Draft, SkillDraft};
use crate::report::Report;
use crate::yaml::{Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E015",
    weight: Weight::Error,
    title: "A workflow is unknown",
    what: "Each name in `excludes` is a workflow of this project, and so is each in \
        `versions` and in a callback's `workflows`, and a step's or a skill's `workflow`. A workflow \
        may exclude itself, to write only \
        once in a session.",
    why: "A misspelt name would match no run.",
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

pub(crate) fn check(reports: &mut [Report], drafts: &[Rc<Draft>]) {
    for (report, draft) in reports.iter_mut().zip(drafts) {
        let children = super::endless_children::children(&draft.tree);
        let children = children.map(|(name, node)| (name, node.place()));
        check_names(
            report,
            listed(&draft.tree, "excludes").chain(children),
            drafts,
        );
    }
}

pub(crate) fn check_settings(report: &mut Report, settings: &Node, drafts: &[Rc<Draft>]) {
    let versions = settings.entries_of("versions").iter();
    let versions = versions.map(|(name, node)| (&**name, node.key.clone()));
    let callbacks = settings.entries_of("callbacks").iter();
    let watched = callbacks.flat_map(|(_, callback)| listed(callback, "workflows"));
    let webhooks = settings.entries_of("webhooks").iter();
    let rules = webhooks.flat_map(|(_, webhook)| webhook.items_of("rules"));
    let started = rules.filter_map(|it| Some((it.text_of("start")?, it.get("start")?.place())));
    check_names(report, versions.chain(watched).chain(started), drafts);
}

fn listed<'a>(node: &'a Node, key: &str) -> impl Iterator<Item = (&'a str, Span)> + use<'a> {
    let names = node.items_of(key).iter();
    names.filter_map(|name| Some((name.text()?, name.place())))
}

fn check_names<'a>(
    report: &mut Report,
    named: impl Iterator<Item = (&'a str, Span)>,
    drafts: &[Rc<Draft>],
) {
    let known = drafts.iter().map(|draft| draft.tree.text_of("name"));
    // A file whose name could not be read may be the one that is meant.
    let Some(known) = known.collect::<Option<BTreeSet<_>>>() else {
        return;
    };
    for (name, place) in named.filter(|(name, _)| !known.contains(name)) {
        unknown(report, name, place, &known);
    }
}

/// For a skill whose `workflow` is none of these.
pub(crate) fn check_skill<'a>(
    report: &mut Report,
    draft: &SkillDraft,
    known: impl Iterator<Item = &'a String>,
) {
    let node = draft.tree.nearest(&["workflow"]);
    let known = known.map(String::as_str).collect();
    unknown(
        report,
        node.text().unwrap_or_default(),
        node.place(),
        &known,
    );
}

fn unknown(report: &mut Report, name: &str, place: Span, known: &BTreeSet<&str>) {
    let help = report.suggest(name, "workflows", known.iter().copied());
    let message = format!("there is no workflow `{}`", shortened(name));
    report.add(&RULE, place, message).help(help);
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
