//! A skill's body is long.

use super::{Example, Rule, Weight};
use crate::load::SkillDraft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "W017",
    weight: Weight::Warning,
    title: "A skill's body is long",
    what: "What follows the frontmatter has over 500 lines, or over 20,000 bytes, which is about \
        5,000 tokens.",
    why: "All of it is in every prompt for as long as the skill is loaded.",
    mend: "move what is seldom needed to files under `references/`",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
---
(501 lines)
",
    )]),
};

const MOST_LINES: usize = 500;
const MOST_BYTES: usize = 20_000;

pub(crate) fn check(report: &mut Report, draft: &SkillDraft) {
    let (lines, bytes) = (draft.skill.body.lines().count(), draft.skill.body.len());
    if lines > MOST_LINES || bytes > MOST_BYTES {
        let message = format!("the body that begins here has {lines} lines and {bytes} bytes");
        report
            .add(&RULE, draft.body - 1..draft.body, message)
            .help(RULE.mend);
    }
}
