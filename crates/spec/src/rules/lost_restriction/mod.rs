//! A skill's restriction would be lost.

mod keys;
mod names;

pub(crate) use keys::{check, may_say_fork};
pub(crate) use names::{
    check_denied, check_excludes, check_pinned, check_terms_of, check_tier, check_tool,
    term_beside_tiers, terms_beside_workflow,
};

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "E061",
    weight: Weight::Unreadable,
    title: "A skill's restriction would be lost",
    what: "A key that restricts a skill is misspelt, stands under another key or after the \
        frontmatter, or has become part of a text. Or a name in `deny`, `excludes` or `skills.versions`, or a \
        tier's beside `any`, is nearly that of a known one. Or `tools` has terms beside a \
        `workflow`. Words that other hosts and plain \
        prose also use, such as `tools` and `workflow`, count only in a skill that has a tool \
        or a workflow.",
    why: "An unknown key draws only a warning, so that other hosts' skills load. This one would \
        leave the skill with more rights than its author gave it.",
    mend: "correct the spelling or the indentation; if it is meant as prose, reword it",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
tier: [agent]
---
",
    )]),
};
