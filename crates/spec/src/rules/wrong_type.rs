//! A value has the wrong type.

use super::wrong_arguments::Callee;
use super::{Example, Rule, Weight};
use crate::expr::Type;
use crate::report::Report;
use crate::yaml::Node;
use crate::{Fields, Template};

pub(crate) const RULE: Rule = Rule {
    code: "E024",
    weight: Weight::Error,
    title: "A value has the wrong type",
    what: "A condition is a boolean, `for_each` a list, and a limit's `sum` and `max` are \
        numbers. An argument suits the tool's schema for it, and an operator or function gets \
        the types that it takes. A lock is text, a number, or a list of those.",
    why: "The expression would fail every run that reached it.",
    mend: "convert the value, or use another",
    example: Example::Steps(
        "\
- id: some
  gate: input.amount
",
    ),
};

pub(crate) fn check_argument(
    report: &mut Report,
    (callee, input): Callee,
    name: &str,
    node: &Node,
    argument: &Template,
    ty: &Type,
) {
    let is_bare_literal = node.is_plain() && node.value().as_str().is_none();
    let wants_text = input.field_ty(name) == Some(&Type::String);
    let help = match is_bare_literal && wants_text {
        true => "put it in quotes to make it text".to_owned(),
        false => format!("give it what the `input` of `{callee}` asks for"),
    };
    for error in input.check_argument(name, argument, ty) {
        let message = format!("in this call to `{callee}`, {error}");
        report.add(&RULE, node.place(), message).help(&help);
    }
}

pub(crate) fn check_amount(report: &mut Report, key: &str, node: &Node, ty: &Type) {
    if !ty.fits(&Type::Number) {
        report
            .add(&RULE, node.place(), format!("a limit's `{key}` must be a number, but this is {ty}"))
            .help("write a number, or one expression inside `${{ }}`; `decimal(x)` reads one from text");
    }
}

pub(crate) fn check_event_name(report: &mut Report, node: &Node, ty: &Type) {
    if !ty.fits(&Type::union([Type::String, Type::Number])) {
        let message = format!("an event's name must be text, but this is {ty}");
        report
            .add(&RULE, node.place(), message)
            .help("give one name, such as `refund:` and the refund's id");
    }
}

pub(crate) fn check_lock(report: &mut Report, node: &Node, ty: &Type) {
    let one = Type::union([Type::String, Type::Number]);
    let is_empty = node.value().as_list().is_some_and(<[_]>::is_empty);
    if is_empty || !(ty.fits(&one) || ty.item().is_some_and(|item| item.fits(&one))) {
        report
            .add(
                &RULE,
                node.place(),
                "this lock names nothing that could be locked",
            )
            .help("give text such as `order:${{ args.order_id }}`, or a list of such");
    }
}

pub(crate) fn check_reply(report: &mut Report, node: &Node, ty: &Type, output: Option<&Fields>) {
    let Some(output) = output else { return };
    let suits = |name: &str| match ty {
        Type::Object(members) => match members.get(name).zip(output.field_ty(name)) {
            Some((given, wanted)) => given.ty.fits(wanted),
            // A reply may have more fields than it declares, but one written out here has not.
            None => output.may_omit(name) || node.text().is_some(),
        },
        other => other.fits(&Type::map(Type::Any)),
    };
    if let Some(name) = output.names().find(|name| !suits(name)) {
        report
            .add(
                &RULE,
                node.place(),
                format!("this `result` does not give `{name}` as `output` declares it"),
            )
            .help("give each field of the tool's `output`, with its type");
    }
}

pub(crate) fn check_fields_to_send(report: &mut Report, node: &Node, ty: &Type) {
    if !matches!(ty, Type::Object(_)) && !ty.fits(&Type::map(Type::Any)) {
        let message = format!("a form or a query is made of fields, but this is {ty}");
        (report.add(&RULE, node.place(), message)).help("give each field under its name");
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn each_key_takes_its_type() {
        for keys in [
            "gate: true, if: input.id",
            "gate: 5",
            "call: note.add, for_each: input.id, max: 1",
            "limit: { per: a, max: many }",
            "limit: { per: a, max: 1, sum: '${{ input.id }}' }",
            "call: note.add, with: { text: '${{ input.amount }}' }",
            "call: note.add, with: { text: 10001 }",
        ] {
            assert_eq!(codes(&format!("- {{ id: a, {keys} }}")), "E024", "{keys}");
        }
        assert_eq!(tool_codes(&requiring("{ holds: args.id }")), "E024");
    }

    #[test]
    fn a_lock_names_something() {
        for (lock, expected) in [
            ("[]", "E024"),
            ("null", "E024"),
            ("{ a: b }", "E024"),
            ("[a, 1]", ""),
        ] {
            assert_eq!(
                tool_codes(&requiring("").replace("all", lock)),
                expected,
                "{lock}"
            );
        }
    }

    #[test]
    fn a_probe_gives_what_the_write_would_have() {
        let probed = |result: &str| {
            let probe =
                "call: order.get, with: { id: '${{ call.key }}' }, applied: true, settle: 1s";
            let output = "output: { paid: { type: number } }";
            tool_codes(&format!(
                "{}  {output}\n  probe: {{ {probe}, result: {result} }}",
                requiring("")
            ))
        };
        assert_eq!(probed("{ paid: '${{ result.total }}' }"), "");
        for result in ["{ paid: '${{ result.customer }}' }", "{ other: 1 }", "done"] {
            assert_eq!(probed(result), "E024", "{result}");
        }
    }
}
