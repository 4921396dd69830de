//! A write can run before a read that it requires.

use super::reads::Search;
use super::{Example, Rule, Weight};
use crate::expr::listed;
use crate::load::Draft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "E040",
    weight: Weight::Error,
    title: "A write can run before a read that it requires",
    what: "Each `call` in a write's `requires` must be made by an ancestor of the write: a \
        step that it follows, directly or not. The same holds for an `undo`, whose ancestors are \
        those of its step.",
    why: "A check that is absent, comes later or runs in parallel cannot stop the write.",
    mend: "add the read before the write, or add it to the write's `needs`",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { id: \"${{ input.id }}\" }
- id: cancel
  needs: []
  call: order.cancel
  with: { id: \"${{ input.id }}\" }
",
    ),
};

pub(super) fn check(report: &mut Report, draft: &Draft, search: &Search) {
    if !search.before.is_empty() {
        return;
    }
    let (write, read) = (&search.write, &search.read.tool);
    let id = &write.step.id;
    let message = format!(
        "{} can run before `{read}`, which it requires",
        write.name()
    );
    let diagnostic = report
        .add(&RULE, write.place(), message)
        .label(format!("no step before this calls `{read}`"))
        .path(draft.path(None, write.at));
    search.cite(diagnostic, draft, "call");
    let elsewhere = draft
        .steps
        .iter()
        .position(|step| step.node.text_of("call") == Some(read));
    let Some((at, other)) = elsewhere.map(|at| (at, &draft.steps[at])) else {
        let arguments = match search.read.same.is_empty() {
            true => String::new(),
            false => format!(", with the same {}", listed(&search.read.same)),
        };
        diagnostic.help(format!(
            "add a step above `{id}` that calls `{read}`{arguments}"
        ));
        return;
    };
    let (label, help) = match other.follows(write.at) {
        true => ("after", format!("move `{}` above `{id}`", other.id)),
        false => ("in parallel with", draft.add_need(write.at, at)),
    };
    diagnostic
        .also(other.place("call"), format!("this runs {label} `{id}`"))
        .help(help);
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn the_read_must_be_an_ancestor() {
        assert_eq!(codes(&format!("{GET}{OWNER}{CANCEL}")), "");
        assert_eq!(
            help(CANCEL),
            "add a step above `cancel` that calls `order.get`, with the same `id`"
        );
        assert_eq!(
            help(&format!("{CANCEL}{GET}")),
            "move `order` above `cancel`"
        );
        let found = only(&format!("{GET}- {{ id: a, needs: [], let: 1 }}\n{CANCEL}"));
        assert_eq!(
            (found.code, found.path),
            ("E040", vec!["a".into(), "cancel".into()])
        );
    }

    #[test]
    fn an_undo_needs_its_reads_before_its_step() {
        let step = "- { id: a, call: note.add, undo: { call: order.cancel, with: { id: '${{ input.id }}' } } }\n";
        assert_eq!(codes(&format!("{GET}{OWNER}{step}")), "");
        assert_eq!(codes(&format!("{step}{GET}{OWNER}")), "E040");
    }
}
