//! A skill's `when_to_use` is long.

use super::{Example, Rule, Weight};
use crate::load::SkillDraft;
use crate::report::Report;

pub(crate) const RULE: Rule = Rule {
    code: "W016",
    weight: Weight::Warning,
    title: "A skill's `when_to_use` is long",
    what: "It has over eight lines or entries.",
    why: "A skill for that many occasions draws messages that belong to others.",
    mend: "keep the main occasions and turn the rest into `examples`, or split the skill",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
when_to_use: [late, lost, sent, paid, open, held, split, damaged, returned]
---
",
    )]),
};

const MOST_LINES: usize = 8;

pub(crate) fn check(report: &mut Report, draft: &SkillDraft) {
    let count = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    let read = draft.skill.cues.when_to_use.as_deref().map_or(0, count);
    // Folded text is one line once it is read.
    let text = draft
        .tree
        .get("when_to_use")
        .filter(|it| it.text().is_some());
    let written = text.and_then(|node| report.text().get(node.span.clone()).map(count));
    let lines = read.max(written.unwrap_or_default());
    if lines > MOST_LINES {
        let message =
            format!("`when_to_use` has {lines} lines, and should have at most {MOST_LINES}");
        report
            .add(&RULE, draft.key("when_to_use"), message)
            .help(RULE.mend);
    }
}
