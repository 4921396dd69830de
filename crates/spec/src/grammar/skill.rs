//! The keys of a SKILL.md's frontmatter. Other hosts add their own, so the top level is open.

use super::{ARGUMENTS, HOUR, Section, Shape, optional, required};

const FORMAT_KEYS: usize = 6;
/// Those of the Agent Skills format, and then Interlock's own.
pub(crate) const SKILL_KEYS: [&str; 24] = [
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
    "when_to_use",
    "triggers",
    "examples",
    "priority",
    "version",
    "compatible_with",
    "dependencies",
    "excludes",
    "tiers",
    "workflow",
    "tools",
    "deny",
    "disallowed-tools",
    "permissions",
    "steps",
    "constraints",
    "context",
    "disable-model-invocation",
];

pub(crate) fn is_skill_key(key: &str) -> bool {
    SKILL_KEYS.contains(&key)
}

/// One of Interlock's that the Agent Skills format lacks.
pub(crate) fn is_further_key(key: &str) -> bool {
    SKILL_KEYS[FORMAT_KEYS..].contains(&key)
}

/// Those whose value only people and models read, or nobody.
pub(crate) fn is_prose_key(key: &str) -> bool {
    let prose = [
        "description",
        "when_to_use",
        "license",
        "compatibility",
        "metadata",
    ];
    prose.contains(&key) || !is_skill_key(key)
}

pub(crate) const TERMS: Section = Section {
    name: "a tier's terms",
    keys: &[
        optional("with", ARGUMENTS, "Arguments that code fills in."),
        optional("holds", Shape::Expression, "What must be true of a call."),
        optional(
            "fields",
            Shape::List(&Shape::Name),
            "What the model sees of the reply.",
        ),
        optional("mask", Shape::Template, "What it sees only the end of."),
    ],
};

pub(crate) const CONSTRAINTS: Section = Section {
    name: "`constraints`",
    keys: &[
        optional("rules", Shape::List(&Shape::Text), "Given to the model."),
        optional("timeout", Shape::Duration(HOUR), "For one turn."),
        optional("max_calls", Shape::Count(100), "In one turn."),
        optional(
            "fallback",
            Shape::NameOr(&PHRASE),
            "What the customer is told when the skill cannot go on.",
        ),
    ],
};

const PHRASE: Section = Section {
    name: "`fallback`",
    keys: &[
        required("en", Shape::Name, "The words in English."),
        optional("zh", Shape::Name, "The words in Chinese."),
    ],
};
