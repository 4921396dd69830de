//! A name cannot be used.

use super::{Example, Rule, Weight};
use crate::expr::{is_word, shortened};
use crate::report::Report;
use crate::yaml::{Node, Span};
use crate::{Expr, OWN_ORIGIN};

pub(crate) const RULE: Rule = Rule {
    code: "E011",
    weight: Weight::Error,
    title: "A name cannot be used",
    what: "A step's id and an `as` name are made of letters, digits and `_`, and do not \
        begin with a digit. An `as` name is none that expressions already have. Tools, \
        functions and workflows may also have `.` and `-` in their names, and callbacks and chats \
        `-`. All are at most 64 characters long. A header's name follows HTTP's rules.",
    why: "Expressions read `steps.risk-check` as a subtraction, and an `as` named `args` \
        would hide the write's own arguments from the rules below it.",
    mend: "choose another name",
    example: Example::Steps(
        "\
- id: is-positive
  gate: input.amount > 0
",
    ),
};

const LONGEST: usize = 64;
const KEYWORDS: [&str; 4] = ["true", "false", "null", "in"];
const BUILT_IN: [&str; 9] = [
    "args", "call", "caller", "env", "input", "item", "now", "result", "steps",
];

fn is_made_of(name: &str, signs: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || signs.contains(letter);
    !name.is_empty() && name.chars().all(is_allowed)
}

fn refuse(report: &mut Report, name: &str, at: Span, role: &str, help: &str) {
    let message = format!("`{}` cannot be {role}", shortened(name));
    report.add(&RULE, at, message).help(help);
}

/// The mend, if an expression could not hold this name after a dot.
fn fault_as_field(name: &str) -> Option<String> {
    let joined = name.replace(['-', '.', ' '], "_");
    if KEYWORDS.contains(&name) {
        Some("it is a word of the expression language: choose another".to_owned())
    } else if name.len() > LONGEST || !is_word(&joined) {
        Some(format!(
            "use up to {LONGEST} ASCII letters, digits and `_`, and begin with a letter"
        ))
    } else {
        (joined != name).then(|| format!("write `{joined}`, which an expression can name"))
    }
}

pub(crate) fn check_step(report: &mut Report, step: &Node) {
    let id = step.text_of("id");
    if let Some((id, help)) = id.zip(id.and_then(fault_as_field)) {
        refuse(
            report,
            id,
            step.nearest(&["id"]).place(),
            "a step's id",
            &help,
        );
    }
}

/// Says whether the name can be given to a result.
pub(crate) fn check_result(report: &mut Report, node: &Node) -> bool {
    let name = node.text().unwrap_or_default();
    let is_free = || !BUILT_IN.contains(&name) && Expr::parse(name).is_ok_and(|e| e.uses(name));
    let taken = || "expressions already give it a meaning: choose another".to_owned();
    let fault = fault_as_field(name).or_else(|| (!is_free()).then(taken));
    if let Some(help) = fault.as_ref().filter(|_| !node.is_broken()) {
        refuse(report, name, node.place(), "a result's name", help);
    }
    fault.is_none()
}

/// The name of a tool, function or workflow.
pub(crate) fn check_label(report: &mut Report, kind: &str, name: &str, at: Span) {
    if name.len() > LONGEST || name.starts_with(['.', '-']) || !is_made_of(name, "_.-") {
        let help = format!(
            "use up to {LONGEST} ASCII letters, digits, `_`, `.` and `-`, and begin with a letter"
        );
        refuse(report, name, at, &format!("a {kind}'s name"), &help);
    }
}

/// The name of a callback or chat.
pub(crate) fn check_receiver(report: &mut Report, kind: &str, name: &str, at: Span) {
    if name.len() > LONGEST || !is_made_of(name, "_-") {
        let help = format!("use up to {LONGEST} ASCII letters, digits, `_` and `-`");
        refuse(report, name, at, &format!("a {kind}'s name"), &help);
    }
}

pub(crate) fn check_header(report: &mut Report, name: &str, at: Span) {
    if !is_made_of(name, "!#$%&'*+-.^_`|~") {
        let help = "use ASCII letters, digits and `-`, as in `X-Api-Key`";
        refuse(report, name, at, "a header's name", help);
    }
}

pub(crate) fn check_library(report: &mut Report, name: &str, at: Span) {
    if name == OWN_ORIGIN {
        let help = "the project's own skills have that origin: choose another";
        return refuse(report, name, at, "a library's name", help);
    }
    check_receiver(report, "library", name, at);
}

/// Says whether a skill can go by it, however unusual it is.
pub(crate) fn check_skill(report: &mut Report, name: &str, at: Span) -> bool {
    let is_usable = (1..=4 * LONGEST).contains(&name.len()) && !name.contains(char::is_control);
    if !is_usable {
        let help = format!("use up to {LONGEST} small letters, digits and `-`");
        refuse(report, name, at, "a skill's name", &help);
    }
    is_usable
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn every_id_that_passes_can_be_named() {
        for id in ["_a", "A1", "return", "if", "size", "end"] {
            assert_eq!(
                codes(&format!(
                    "- {{ id: {id}, let: 1 }}\n- {{ id: b, let: steps.{id} }}"
                )),
                "",
                "{id}"
            );
        }
        for id in ["a-b", "1a", "in", "true", "é", &"a".repeat(65)] {
            assert_eq!(codes(&format!("- {{ id: {id}, let: 1 }}")), "E011", "{id}");
        }
    }

    #[test]
    fn a_result_hides_no_other_name() {
        for name in ["args", "now", "result", "caller", "true", "a-b", "return"] {
            let entry = format!("{{ call: order.get, as: {name} }}, {{ holds: args.id != '' }}");
            assert_eq!(tool_codes(&requiring(&entry)), "E011", "{name}");
        }
    }

    #[test]
    fn tools_and_headers() {
        assert_eq!(
            tool_codes(&tool("read", &[]).replacen("t:", "a/b:", 1)),
            "E011"
        );
        let keyed = requiring("") + "  idempotency: { header: My Key, lifetime: 1h }";
        assert_eq!(tool_codes(&keyed), "E011");
        assert_eq!(
            codes_in(&with_settings(
                "backends: { a: { url: 'http://a', headers: { 'a:': b } } }"
            )),
            "E011"
        );
    }
}
