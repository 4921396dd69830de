//! A path in `fields` or `mask` leads nowhere.

use super::{Example, Rule, Weight};
use crate::expr::{Type, shortened};
use crate::report::Report;
use crate::yaml::Span;
use crate::{FieldPath, Fields, Tool};

pub(crate) const RULE: Rule = Rule {
    code: "E064",
    weight: Weight::Unreadable,
    title: "A path in `fields` or `mask` leads nowhere",
    what: "Each is the names of fields with dots between, which the tool's `output` can have. A \
        path goes through a list to each of its items. Where `output` does not list an \
        object's fields, any name passes.",
    why: "A mistyped mask would show the model the very field that it was to hide.",
    mend: "correct the path, or add the field to the tool's `output`",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tools:
  order.get:
    mask: [custmer]
---
",
    )]),
};

pub(crate) fn check(report: &mut Report, tool: &Tool, text: &str, at: Span) -> Option<FieldPath> {
    let is_sign = |letter: char| letter.is_whitespace() || "[]{}*:,，/".contains(letter);
    if text
        .split('.')
        .any(|name| name.is_empty() || name.contains(is_sign))
    {
        let message = format!("`{}` is not the path of a field", shortened(text));
        let help = "write names with dots between, as in `lines.sku`, and commas between paths";
        report.add(&RULE, at, message).help(help);
        return None;
    }
    let mut ty = tool.output.as_ref().map_or(Type::Any, Fields::ty);
    for name in text.split('.') {
        let holder = without_lists(&ty);
        let Some(field) = holder.field(name) else {
            let known = holder.members().map(|(name, _)| name.as_str());
            let help = report.suggest(name, "fields", known);
            let message = format!(
                "`output` of `{}`, in tools.yaml, has no `{}`",
                tool.name,
                shortened(text)
            );
            report.add(&RULE, at, message).help(help);
            return None;
        };
        ty = field;
    }
    Some(text.split('.').map(str::to_owned).collect())
}

pub(super) fn without_lists(ty: &Type) -> Type {
    Type::union(ty.options().iter().map(|option| match option {
        Type::List(item) => without_lists(item),
        other => other.clone(),
    }))
}
