//! A mask's path cannot be checked.

use super::unknown_path::without_lists;
use super::{Example, Rule, Weight};
use crate::expr::{Type, shortened};
use crate::report::Report;
use crate::yaml::Span;
use crate::{Fields, Tool};

pub(crate) const RULE: Rule = Rule {
    code: "W020",
    weight: Weight::Warning,
    title: "A mask's path cannot be checked",
    what: "The tool's `output` does not list the fields of the object that the path goes into.",
    why: "A mask with a slip in its path hides nothing.",
    mend: "list the field in the tool's `output`, under `properties` where it is nested",
    example: Example::Skills(&[(
        "profile",
        "\
---
name: profile
description: Show a customer's profile.
examples: [what do you know about me]
tools:
  profile.get:
    mask: [phone]
---
",
    )]),
};

pub(crate) fn check(report: &mut Report, tool: &Tool, path: &[String], at: Span) {
    let whole = tool.output.as_ref().map_or(Type::Any, Fields::ty);
    let declared = path.iter().try_fold(whole, |ty, name| {
        let holder = without_lists(&ty);
        let is_listed = holder.members().any(|(member, _)| member == name);
        holder.field(name).filter(|_| is_listed)
    });
    if declared.is_none() {
        let (name, path) = (&tool.name, shortened(&path.join(".")));
        let message =
            format!("`output` of `{name}` does not list `{path}`, so a slip here would go unseen");
        report.add(&RULE, at, message).help(RULE.mend);
    }
}
