//! A value has the wrong form.

use interlock_core::Value;

use super::{Example, Rule, Weight};
use crate::grammar::Shape;
use crate::load::{count, duration};
use crate::report::Report;
use crate::yaml::{Body, Node};

pub(crate) const RULE: Rule = Rule {
    code: "E006",
    weight: Weight::Unreadable,
    title: "A value has the wrong form",
    what: "Each key takes one kind of value: a list, a duration such as `30s` or `24h`, a \
        whole number, `true` or `false`, a semantic version, a path, or one of a few words. Only \
        `true` and `false` are booleans. In `interlock.yaml`, `${{ }}` can only hold `env.NAME`.",
    why: "A guess, such as whether `10` means seconds or minutes, could be wrong without a \
        sign.",
    mend: "write the value as the message says",
    example: Example::Steps(
        "\
- id: review
  approval: { role: finance, expires: 24 }
",
    ),
};

pub(crate) fn report(report: &mut Report, node: &Node, message: &str, help: &str) {
    report.add(&RULE, node.place(), message).help(help);
}

/// Says whether the node itself, apart from what it holds, has this shape.
pub(crate) fn check_shape(found: &mut Report, name: &str, node: &Node, shape: &Shape) -> bool {
    let takes_null = matches!(shape, Shape::Template | Shape::Expression);
    let is_null = node.is_plain() && node.value() == Value::Null;
    let is_empty = node.is_blank() || (is_null && !takes_null);
    if !is_empty && fits(node, shape) {
        return true;
    }
    let (wanted, help) = expectation(node, shape);
    let has_template = node.text().is_some_and(|text| text.contains("${{"));
    let (message, help) = match shape {
        Shape::List(_) if is_empty => (format!("{name} has no value"), "write `[]` for none"),
        Shape::OneOrMore(_) if is_empty => (
            format!("{name} has no value"),
            "write `{}` for an empty reply",
        ),
        _ if is_empty => (
            format!("{name} has no value"),
            "give it one, or remove it; in quotes, if it begins with `#`",
        ),
        Shape::Map(_) | Shape::StepArguments if has_template => {
            (format!("{name} must be {wanted}"), help)
        }
        _ if has_template => (
            format!("{name} cannot be computed"),
            "write its value out: `${{ }}` has no meaning here",
        ),
        _ => (format!("{name} must be {wanted}"), help),
    };
    report(found, node, &message, help);
    false
}

fn fits(node: &Node, shape: &Shape) -> bool {
    let is_map = matches!(node.body, Body::Map(_));
    let is_name = || {
        node.text()
            .is_some_and(|t| !t.trim().is_empty() && !t.contains("${{"))
    };
    match shape {
        Shape::Name => is_name(),
        Shape::Text | Shape::Expression => node.text().is_some(),
        Shape::Flag => node.value().as_bool().is_some(),
        Shape::Count(_) => count(node).is_some(),
        Shape::Duration(_) => duration(node).is_some(),
        Shape::Choice(options) => node.text().is_some_and(|text| options.contains(&text)),
        Shape::Template | Shape::Schema => true,
        Shape::List(_) => matches!(node.body, Body::List(_)),
        Shape::Map(_) | Shape::Section(_) | Shape::StepArguments => is_map,
        Shape::OneOrMore(_) => is_map || matches!(node.body, Body::List(_)),
        Shape::Texts => !is_map,
        Shape::NameOr(_) => is_map || is_name(),
    }
}

/// What it must be, and the mend.
fn expectation(node: &Node, shape: &Shape) -> (String, &'static str) {
    let (wanted, help) = match shape {
        Shape::Name => ("a name", "write one word or phrase"),
        Shape::Text | Shape::Texts | Shape::Template | Shape::Schema => {
            ("text", "put it in quotes")
        }
        Shape::Expression => (
            "an expression",
            "YAML reads this as a list or as keys and values: put it in quotes",
        ),
        Shape::Flag => ("`true` or `false`", "write one of them, without quotes"),
        Shape::Count(_) => (
            "a whole number",
            "write digits alone, without quotes or a leading zero",
        ),
        Shape::Duration(_) => (
            "a duration",
            "give a number and a unit, as in `200ms`, `30s`, `15m`, `24h` or `7d`",
        ),
        Shape::Choice(options) => {
            let wanted = format!("one of `{}`", options.join("`, `"));
            return (wanted, "write one of them, in that case");
        }
        Shape::List(_) if node.text().is_some() => ("a list", "put it between `[` and `]`"),
        Shape::List(_) => ("a list", "begin each entry with `- `"),
        Shape::Map(_) | Shape::Section(_) | Shape::OneOrMore(_) | Shape::StepArguments => (
            "keys and values",
            "write each as `key: value` on a line of its own",
        ),
        Shape::NameOr(section) if section.key("role").is_none() => {
            ("text, or keys and values", "put text in quotes")
        }
        Shape::NameOr(_) => ("a role", "write one role, or `{ role: NAME, count: 2 }`"),
    };
    (wanted.to_owned(), help)
}

pub(crate) fn check_version(found: &mut Report, version: Option<&Node>) {
    let is_wrong = |node: &&Node| {
        node.text()
            .is_some_and(|t| semver::Version::parse(t).is_err())
    };
    if let Some(node) = version.filter(is_wrong) {
        let help = "give three numbers, as in `1.0.0`";
        report(found, node, "`version` must be a semantic version", help);
    }
}

pub(crate) fn check_form_keys(report: &mut Report, node: &Node) {
    for (key, value) in node.entries() {
        if key.is_empty() || key.contains(['[', ']']) {
            let message = "a key of a form cannot be empty or hold `[` or `]`";
            report.add(&RULE, value.key.clone(), message).help(
                "nest the values, as in `metadata: { order: … }` or `expand: [charge]`, and the brackets are written for you",
            );
        }
        check_form_keys(report, value);
    }
    (node.items().iter()).for_each(|item| check_form_keys(report, item));
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn values_of_the_wrong_form_are_refused() {
        for keys in [
            "call: note.add, commit: yes",
            "call: note.add, commit: 'true'",
            "call: note.add, with: [a]",
            "call: note.add, with: { text: }",
            "call: note.add, for_each: [a], max: 2",
            "call: note.add, for_each: input.ids, max: 1.5",
            "call: '${{ input.id }}'",
            "gate: true, needs: b",
            "gate: true, needs: ",
            "gate: ",
            "gate: true, refusal: null",
            "gate: true, if: ",
            "approval: finance",
            "approval: { role: '' }",
            "approval: { role: a, count: 02 }",
        ] {
            assert_eq!(codes(&format!("- {{ id: a, {keys} }}")), "E006", "{keys}");
        }
        assert_eq!(tool_codes(&tool("Read", &[])), "E006");
        assert_eq!(
            codes_in(&with_workflow(&format!(
                "{}steps:\n{GET}",
                HEADING.replace("1.0.0", "1.0")
            ))),
            "E006"
        );
    }

    #[test]
    fn a_path_must_be_safe_to_send() {
        let with_path = |path| tool_codes(&tool("read", &[]).replace("/t", &format!("'{path}'")));
        for path in [
            "t",
            "/a b",
            "/a#b",
            "/{id",
            "/id}",
            "/{}",
            "/../a",
            "/%2E%2e/a",
            "/${{ args.id }}",
        ] {
            assert_eq!(with_path(path), "E006", "{path}");
        }
        assert_eq!(with_path("/v1.2/{id}.json?full=1"), "");
    }

    #[test]
    fn beside_a_body_an_argument_can_be_a_value_in_the_query() {
        let with_path = |path| {
            let posted = tool("read", &[]).replace("GET", "POST");
            tool_codes(&posted.replace("/t", &format!("'{path}'")))
        };
        assert_eq!(with_path("/a?b=1&c={id}"), "");
        assert_eq!(with_path("/a?b=1&{id}=1"), "E006");
    }

    #[test]
    fn a_backend_needs_an_address() {
        let with_url = |url| {
            codes_in(&with_settings(&format!(
                "backends: {{ a: {{ url: \"{url}\" }} }}"
            )))
        };
        for url in [
            "shop.example",
            "ftp://a",
            "https://",
            "http://a?b",
            "http://a\\n",
            "${{ input.a }}",
            "${{ env.A",
        ] {
            assert_eq!(with_url(url), "E006", "{url}");
        }
        assert_eq!(with_url("https://${{env.HOST}}/v1"), "");
    }

    #[test]
    fn a_rejection_is_a_4xx_with_no_other_meaning() {
        for (list, found) in [
            ("", ""),
            ("404, 422", ""),
            ("429", "E006"),
            ("200", "E006"),
            ("500", "E009"),
        ] {
            let tool = sending("read", &format!("rejections: [{list}]"), &[]);
            assert_eq!(tool_codes(&tool), found, "{list}");
        }
    }
}
