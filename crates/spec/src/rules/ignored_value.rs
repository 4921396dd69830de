//! A skill's value is left out.

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "W011",
    weight: Weight::Warning,
    title: "A skill's value is left out",
    what: "The key is Interlock's, but its value has a form that Interlock does not read. In a \
        skill with a tool or a workflow this is [E062](#e062).",
    why: "Other hosts give their own meanings to keys such as `priority` and `dependencies`.",
    mend: "write the value as the message says, or leave it for the other host",
    example: Example::Skills(&[(
        "orders",
        "\
---
name: orders
description: Tell where an order is.
examples: [where is my order]
priority: high
---
",
    )]),
};
