//! A file is unreadable or past a limit.

use super::{Example, Rule, Weight};
use crate::Diagnostic;
use crate::report::Report;
use crate::yaml::{Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E001",
    weight: Weight::Unreadable,
    title: "A file is unreadable or past a limit",
    what: "A file must be UTF-8 text of at most 1 MiB, nested at most 64 levels deep, whose \
        aliases stand for at most 1 MiB more. A workflow has at most 2,000 steps. After 200 \
        errors in one file the rest are only counted. [skills.md](skills.md#limits) has the limits \
        on skills.",
    why: "The limits keep a mistake, or a few lines of aliases that multiply, from \
        stalling the engine.",
    mend: "save the file as UTF-8, and split or flatten what is too large",
    example: Example::Workflow(
        "\
a: &a [xxxxxxxx, xxxxxxxx, xxxxxxxx, xxxxxxxx, xxxxxxxx, xxxxxxxx]
b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
",
    ),
};

pub const MAX_FILE_BYTES: usize = 1 << 20;
pub(crate) const MAX_ALIAS_BYTES: usize = 1 << 20;
pub(crate) const MAX_DEPTH: usize = 64;
pub(crate) const MAX_STEPS: usize = 2000;
pub(crate) const MAX_ERRORS: usize = 200;

pub(crate) fn file(report: &mut Report) {
    report
        .add(&RULE, 0..0, "this file is larger than the limit of 1 MiB")
        .help("shorten it, or use anchors and aliases for what it repeats");
}

pub(crate) fn depth(report: &mut Report, at: Span) {
    let message = format!("this is nested deeper than the limit of {MAX_DEPTH} levels");
    report.add(&RULE, at, message).help("flatten it");
}

pub(crate) fn aliases(report: &mut Report, at: Span) {
    report
        .add(
            &RULE,
            at,
            "this file's aliases stand for more than the limit of 1 MiB",
        )
        .help("use fewer aliases inside anchors: each level multiplies them");
}

/// Gives the steps, if they can be checked.
pub(crate) fn check_steps<'a>(report: &mut Report, workflow: &'a Node) -> Option<&'a [Node]> {
    let steps = workflow
        .get("steps")
        .filter(|steps| !steps.is_broken())?
        .items();
    let Some(extra) = steps.get(MAX_STEPS) else {
        return Some(steps);
    };
    let message = format!("this workflow has more than the limit of {MAX_STEPS} steps");
    report
        .add(&RULE, extra.place(), message)
        .help("repeat a call with `for_each`, or split the workflow");
    None
}

/// Says whether a workflow can hold its children, which come to these many steps and bytes.
pub(crate) fn check_family(
    report: &mut Report,
    workflow: &Node,
    steps: usize,
    bytes: usize,
) -> bool {
    let (message, help) = if steps > MAX_STEPS {
        (
            format!(
                "with its children this workflow has {steps} steps, and the limit is {MAX_STEPS}"
            ),
            "each `max` of a child makes that many copies: lower it, or move the `for_each` into the child",
        )
    } else if bytes > MAX_FILE_BYTES {
        (
            "the files of this workflow's children pass the limit of 1 MiB".to_owned(),
            "shorten them",
        )
    } else {
        return true;
    };
    report
        .add(&RULE, workflow.nearest(&["name"]).place(), message)
        .help(help);
    false
}

pub(crate) fn for_each_of_child(report: &mut Report, at: Span) {
    report
        .add(
            &RULE,
            at,
            "this list is too long an expression to repeat a child over",
        )
        .help("name it with a `let` step");
}

/// Stands in for the findings that are left out.
pub(crate) fn findings(rest: &[Diagnostic]) -> Option<Diagnostic> {
    let first = rest.first()?;
    let message = format!("this file has {} more findings, from here on", rest.len());
    let mut last = Diagnostic::new(&RULE, &first.file, first.span.clone(), &message);
    (last.line, last.column) = (first.line, first.column);
    last.help("mend the errors above, and check again");
    Some(last)
}

const MAX_SKILL_ENTRIES: usize = 2000;
const MAX_SKILL_NAMES: usize = 200;
const MAX_SKILL_TEXT: usize = 8000;

/// Gives those of a skill's examples, triggers, steps or rules that are within the limit.
pub(crate) fn check_entries<'a>(report: &mut Report, key: &str, entries: &'a [Node]) -> &'a [Node] {
    if let Some(extra) = entries.get(MAX_SKILL_ENTRIES) {
        too_many(report, key, MAX_SKILL_ENTRIES, extra.place());
    }
    &entries[..entries.len().min(MAX_SKILL_ENTRIES)]
}

/// The same for a skill's lists of names, each of which costs a search.
pub(crate) fn cut_names<T>(
    report: &mut Report,
    key: &str,
    names: &mut Vec<T>,
    place: fn(&T) -> Span,
) {
    if let Some(extra) = names.get(MAX_SKILL_NAMES) {
        too_many(report, key, MAX_SKILL_NAMES, place(extra));
    }
    names.truncate(MAX_SKILL_NAMES);
}

fn too_many(report: &mut Report, key: &str, limit: usize, at: Span) {
    let message = format!("`{key}` has more than the limit of {limit} entries");
    report
        .add(&RULE, at, message)
        .help("keep the best, or split the skill");
}

pub(crate) fn check_text(report: &mut Report, key: &str, node: &Node) {
    if node
        .text()
        .is_some_and(|text| text.chars().count() > MAX_SKILL_TEXT)
    {
        let message = format!("a text in `{key}` is over the limit of {MAX_SKILL_TEXT} characters");
        (report.add(&RULE, node.key.clone(), message)).help("move the detail to the skill's body");
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    use super::*;

    fn chain(steps: usize) -> String {
        (0..steps)
            .map(|n| format!("- {{ id: s{n}, call: note.add }}\n"))
            .collect()
    }

    #[test]
    fn steps_are_limited() {
        assert_eq!(codes(&chain(MAX_STEPS)), "");
        assert_eq!(codes(&chain(MAX_STEPS + 1)), "E001");
    }

    #[test]
    fn size_is_limited() {
        let padded = |bytes| with_settings(&"#".repeat(bytes));
        assert_eq!(codes_in(&padded(MAX_FILE_BYTES)), "");
        assert_eq!(codes_in(&padded(MAX_FILE_BYTES + 1)), "E001");
    }

    #[test]
    fn depth_is_limited_through_aliases_too() {
        let nested = |levels, core| format!("{}{core}{}", "[".repeat(levels), "]".repeat(levels));
        let output = |value: String| codes(&format!("{GET}output: {value}"));
        assert_eq!(output(nested(63, "1")), "");
        assert_eq!(output(nested(64, "1")), "E001");
        assert_eq!(output(nested(100_000, "1")), "E001");
        assert_eq!(
            output(format!("[&a {}, {}]", nested(40, "1"), nested(40, "*a"))),
            "E001"
        );
    }

    #[test]
    fn a_flood_of_errors_is_cut_short() {
        let keys: String = (0..1000).map(|n| format!("key{n}: 1\n")).collect();
        let found = crate::check(&with_settings(&keys)).diagnostics;
        assert_eq!(found.len(), MAX_ERRORS + 1);
        assert_eq!(
            found[MAX_ERRORS].to_string(),
            "interlock.yaml:201:1: this file has 800 more findings, from here on [E001]"
        );
    }
}
