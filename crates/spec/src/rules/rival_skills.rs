//! Two skills have one name.

use super::{Example, Rule, Weight};
use crate::SkillFile;
use crate::skill_set::Candidate;

pub(crate) const RULE: Rule = Rule {
    code: "E071",
    weight: Weight::Error,
    title: "Two skills have one name",
    what: "Files that share a `name` each have a `version` of their own. Otherwise none of them \
        loads, unless they are copies, or none has rights or restrictions.",
    why: "The one that happened to be found first might allow more.",
    mend: "rename one, or give each its own `version`",
    example: Example::Skills(&[
        (
            "orders",
            "\
---
name: orders
description: Tell where an order is.
tools: [order.get]
---
",
        ),
        (
            "old/orders",
            "\
---
name: orders
description: Tell where an order is.
tiers: [agent]
---
",
        ),
    ]),
};

pub(crate) fn report(
    Candidate {
        report,
        draft,
        name,
        ..
    }: &mut Candidate,
    other: &SkillFile,
) {
    if let Some(draft) = draft {
        let message = format!("{} is also named `{name}`", other.file.path);
        report
            .add(&RULE, draft.key("name"), message)
            .help(RULE.mend);
    }
}
