//! An argument is missing or unknown.

use super::{Example, Rule, Weight};
use crate::expr::{listed, shortened, suggestion};
use crate::report::Report;
use crate::yaml::{Node, Span};
use crate::{Fields, Http, PathPart, Tool};

pub(crate) const RULE: Rule = Rule {
    code: "E017",
    weight: Weight::Error,
    title: "An argument is missing or unknown",
    what: "`with` gives every argument that the tool requires, and no others. A required one \
        does not come from an optional field that nothing has tested. Each name in `same` is an \
        argument of both the read and the write. Each `{name}` in a path is an argument that is \
        always there.",
    why: "The call would fail every time, perhaps after another write has landed.",
    mend: "make the names agree with the tool's `input`",
    example: Example::Steps(
        "\
- id: order
  call: order.get
  with: { order: \"${{ input.id }}\" }
",
    ),
};

fn is_among(name: &str, fields: &Fields) -> bool {
    fields.field_ty(name).is_some()
}

fn unknown(report: &mut Report, at: Span, owner: &str, name: &str, help: String) {
    let message = format!("{owner} has no argument `{}`", shortened(name));
    report.add(&RULE, at, message).help(help);
}

/// The name and `input` of a tool or a child workflow.
pub(crate) type Callee<'a> = (&'a str, &'a Fields);

/// For a node that has `call` or `workflow`.
pub(crate) fn check_with(report: &mut Report, call: &Node, (callee, input): Callee) {
    let with = call.get("with");
    let given = with.map_or(&[][..], Node::entries);
    let is_absent = |name: &&str| !with.is_some_and(|with| with.has(name));
    let missing: Vec<_> = input.required().filter(is_absent).collect();
    // An unknown argument is likely the missing one, so it alone is reported.
    let mut is_explained = with.is_some_and(Node::is_broken);
    for (name, value) in given.iter().filter(|(name, _)| !is_among(name, input)) {
        let help = match missing.is_empty() {
            true => suggestion(name, "arguments", input.names()),
            false => format!("did you mean {}, which it needs?", listed(&missing)),
        };
        unknown(
            report,
            value.key.clone(),
            &format!("`{callee}`"),
            name,
            help,
        );
        is_explained = true;
    }
    if !missing.is_empty() && !is_explained {
        let at = with
            .or(call.get("workflow"))
            .unwrap_or(call.nearest(&["call"]))
            .place();
        report
            .add(
                &RULE,
                at,
                format!("`{}` needs {}", callee, listed(&missing)),
            )
            .help(format!("add {} under `with`", listed(&missing)));
    }
}

/// For an argument that is taken from an optional field, which nothing has tested.
pub(crate) fn check_optional(
    report: &mut Report,
    (callee, input): Callee,
    name: &str,
    node: &Node,
) {
    if input.required().any(|required| required == name) {
        let message = format!(
            "`{}` needs `{}`, but this field is optional",
            callee,
            shortened(name)
        );
        report
            .add(&RULE, node.place(), message)
            .help("test it with `has` in this step's `if` or an earlier gate, or give the field a `default`");
    }
}

pub(crate) fn check_same(
    report: &mut Report,
    entry: &Node,
    read: Option<&Tool>,
    write: Option<&Fields>,
) {
    let read = read.map(|tool| (format!("`{}`", tool.name), &tool.input));
    let write = write.map(|fields| ("this write".to_owned(), fields));
    for node in entry.items_of("same") {
        let Some(name) = node.text() else { continue };
        if let Some((owner, fields)) = write.iter().chain(&read).find(|(_, f)| !is_among(name, f)) {
            unknown(
                report,
                node.place(),
                owner,
                name,
                suggestion(name, "arguments", fields.names()),
            );
        }
    }
}

pub(crate) fn check_path(report: &mut Report, tool: &Node, http: &Http, input: &Fields) {
    let at = tool.nearest(&["http", "path"]).place();

    for part in &http.path {
        let PathPart::Argument(name) = part else {
            continue;
        };
        if !is_among(name, input) {
            unknown(
                report,
                at.clone(),
                "this tool",
                name,
                suggestion(name, "arguments", input.names()),
            );
        } else if input.may_omit(name) && input.default_of(name).is_none() {
            let message = format!("the path needs `{}`, which is optional", shortened(name));
            report
                .add(&RULE, at.clone(), message)
                .help("remove its `optional: true`, or give it a `default`");
        }
    }
}

/// Says whether an entry of `unsent` is an argument.
pub(super) fn check_listed(report: &mut Report, tool: &Tool, name: &str, entry: &Node) -> bool {
    let is_known = is_among(name, &tool.input);
    if !is_known {
        let help = suggestion(name, "arguments", tool.input.names());
        unknown(report, entry.place(), "this tool", name, help);
    }
    is_known
}

/// For an argument that a skill fills in.
pub(crate) fn check_known(report: &mut Report, tool: &Tool, name: &str, value: &Node) {
    if !is_among(name, &tool.input) {
        let help = suggestion(name, "arguments", tool.input.names());
        unknown(
            report,
            value.key.clone(),
            &format!("`{}`", tool.name),
            name,
            help,
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn with_has_the_required_arguments_and_no_others() {
        assert_eq!(codes("- { id: a, call: order.get }"), "E017");
        assert_eq!(
            codes("- { id: a, call: order.get, with: { id: a, more: b } }"),
            "E017"
        );
        assert_eq!(
            codes("- { id: a, call: note.add, undo: { call: note.add, with: { txt: a } } }"),
            "E017"
        );
        let probed = requiring("") + "  probe: { call: order.get, applied: true, settle: 1s }";
        assert_eq!(tool_codes(&probed), "E017");
    }

    #[test]
    fn an_optional_field_must_be_tested_before_it_fills_a_required_argument() {
        let with_optional_id = |steps: &str| {
            let heading =
                HEADING.replace("id: { type: string", "id: { optional: true, type: string");
            codes_in(&with_workflow(&format!("{heading}steps:\n{steps}")))
        };
        assert_eq!(with_optional_id(GET), "E017");
        assert_eq!(
            with_optional_id(&format!("- {{ id: a, gate: has(input.id) }}\n{GET}")),
            ""
        );
        assert_eq!(
            with_optional_id(&GET.replace("call", "if: has(input.id), call")),
            ""
        );
        assert_eq!(
            with_optional_id("- { id: a, call: note.add, with: { text: '${{ input.id }}' } }"),
            ""
        );
    }

    #[test]
    fn a_misspelt_argument_does_not_also_differ() {
        assert_eq!(
            codes(&format!(
                "{GET}{OWNER}{}",
                CANCEL.replace("{ id: '", "{ idd: '")
            )),
            "E017"
        );
    }

    #[test]
    fn same_and_paths_name_arguments() {
        assert_eq!(
            tool_codes(&requiring("{ call: order.get, same: [note] }")),
            "E017"
        );
        for path in ["'/{other}'", "'/{note}'"] {
            assert_eq!(tool_codes(&tool("read", &[]).replace("/t", path)), "E017");
        }
    }
}
