//! Which keys each kind of file has. The loader and the JSON Schemas both read these tables.

mod conform;
mod scenario;
mod schema;
mod settings;
mod skill;
mod tools;
mod veil;
mod webhooks;
mod whole_input;
mod workflow;

use std::time::Duration;

pub(crate) use conform::{conform, read, read_workflow};
pub(crate) use scenario::{MOVES, SCENARIOS};
pub use schema::{scenario_schema, settings_schema, tools_schema, workflow_schema};
pub(crate) use settings::SETTINGS;
pub(crate) use skill::{
    CONSTRAINTS, SKILL_KEYS, TERMS, is_further_key, is_prose_key, is_skill_key,
};
pub(crate) use tools::{TOOLS, TRANSPORTS};
pub(crate) use veil::veiled;
pub(crate) use workflow::{KINDS, WORKFLOW};

const HOUR: Duration = Duration::from_hours(1);
const YEAR: Duration = Duration::from_hours(366 * 24);

pub(crate) enum Shape {
    /// Taken as written, so `${{ }}` in it is a mistake.
    Name,
    Text,
    Flag,
    /// From 1 to this.
    Count(u32),
    /// From a millisecond to this.
    Duration(Duration),
    Choice(&'static [&'static str]),
    Expression,
    /// Any value, whose strings may hold `${{ }}`.
    Template,
    /// A field's JSON Schema.
    Schema,
    List(&'static Shape),
    /// Any keys.
    Map(&'static Shape),
    Section(&'static Section),
    NameOr(&'static Section),
    /// A list of them, which one alone may stand for.
    OneOrMore(&'static Section),
    /// One text, or a list of them.
    Texts,
    /// A step's `with`: a map, or `${{ input }}`.
    StepArguments,
}

pub(crate) struct Section {
    /// As a message names it: "a step".
    pub name: &'static str,
    pub keys: &'static [Key],
}

pub(crate) struct Key {
    pub name: &'static str,
    pub required: bool,
    pub shape: Shape,
    pub doc: &'static str,
}

impl Section {
    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }
}

const fn optional(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key {
        name,
        required: false,
        shape,
        doc,
    }
}

const fn required(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key {
        required: true,
        ..optional(name, shape, doc)
    }
}

const FIELDS: Shape = Shape::Map(&Shape::Schema);
const ARGUMENTS: Shape = Shape::Map(&Shape::Template);

const ROLE: Key = required("role", Shape::Name, "The role that an approver must have.");
const COUNT: Key = optional(
    "count",
    Shape::Count(100),
    "How many different people must approve. The default is 1.",
);

const LIMIT: Section = Section {
    name: "a limit",
    keys: &[
        required(
            "per",
            Shape::Template,
            "Whose budget it is, such as `${{ caller.subject }}`.",
        ),
        required("max", Shape::Template, "The most that may be spent."),
        optional(
            "sum",
            Shape::Template,
            "What one use costs. The default is 1.",
        ),
        optional(
            "window",
            Shape::Duration(YEAR.saturating_mul(10)),
            "How long spending counts, such as `24h`. Without it, it counts for ever.",
        ),
        optional(
            "then",
            Shape::Choice(&["pause"]),
            "With `pause`, a refusal here also pauses the tool, or for a step its workflow, until someone unpauses it.",
        ),
    ],
};
