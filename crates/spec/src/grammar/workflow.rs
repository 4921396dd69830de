//! The keys of a workflow file.

use super::{ARGUMENTS, COUNT, FIELDS, LIMIT, ROLE, Section, Shape, YEAR, optional, required};

/// A step has exactly one of these keys.
pub(crate) const KINDS: [&str; 7] = [
    "call", "gate", "let", "limit", "approval", "confirm", "workflow",
];

pub(crate) const WORKFLOW: Shape = Shape::Section(&Section {
    name: "a workflow",
    keys: &[
        required("name", Shape::Name, "The name that runs are started by."),
        required(
            "version",
            Shape::Name,
            "A semantic version, such as `1.0.0`.",
        ),
        optional("description", Shape::Text, "What the workflow does."),
        optional(
            "child_only",
            Shape::Flag,
            "It runs only as part of another workflow, and may rest on that one's reads and approvals.",
        ),
        optional(
            "excludes",
            Shape::List(&Shape::Name),
            "Workflows that may not write in the same session as this one. It holds both ways.",
        ),
        optional(
            "input",
            FIELDS,
            "What a run is given: each field with its JSON Schema. No other fields are accepted.",
        ),
        required(
            "steps",
            Shape::List(&Shape::Section(&STEP)),
            "The steps. Each follows the one above it, unless it has `needs`.",
        ),
        optional(
            "output",
            Shape::Template,
            "What a completed run gives back.",
        ),
    ],
});

const STEP: Section = Section {
    name: "a step",
    keys: &[
        required(
            "id",
            Shape::Name,
            "The step's name. Later steps read its result as `steps.ID`.",
        ),
        optional(
            "needs",
            Shape::List(&Shape::Name),
            "The steps that it follows, in place of the one above. `[]` follows none.",
        ),
        optional(
            "if",
            Shape::Expression,
            "The step is skipped unless this is true. The steps after it still run.",
        ),
        optional(
            "refusal",
            Shape::Text,
            "What the customer is told if the run is refused here. It may hold `${{ }}`.",
        ),
        optional("call", Shape::Name, "Calls this tool."),
        optional(
            "workflow",
            Shape::Name,
            "Runs this workflow as a child, and gives its output.",
        ),
        optional(
            "with",
            Shape::StepArguments,
            "The call's arguments, or the child's input. `${{ input }}` passes each field of the input under its own name.",
        ),
        optional(
            "for_each",
            Shape::Expression,
            "Makes the call, or runs the child, once for each `item` of this list, and gives a list.",
        ),
        optional(
            "max",
            Shape::Count(10_000),
            "The most items that `for_each` may have.",
        ),
        optional(
            "undo",
            Shape::Section(&UNDO),
            "The write that takes this one back if a later step stops the run.",
        ),
        optional(
            "commit",
            Shape::Flag,
            "Once this write has landed, nothing is undone.",
        ),
        optional(
            "until",
            Shape::Expression,
            "Repeats this read until this is true of its reply, which is `result`.",
        ),
        optional(
            "every",
            Shape::Duration(YEAR),
            "The pause between the reads of `until`. The default is `5m`.",
        ),
        optional(
            "expires",
            Shape::Duration(YEAR),
            "How long `until` may take before the run is refused. The default is `24h`.",
        ),
        optional(
            "wake_on",
            Shape::Template,
            "The name of an event that ends a pause of `until` early, such as `refund:${{ steps.refund.id }}`.",
        ),
        optional(
            "gate",
            Shape::Expression,
            "Refuses the run unless this is true.",
        ),
        optional(
            "refuse_as",
            Shape::Name,
            "Reports this gate's refusal as the rejection of that earlier call, so that the caller cannot tell them apart.",
        ),
        optional("let", Shape::Expression, "Names a value."),
        optional(
            "limit",
            Shape::Section(&LIMIT),
            "A budget across the runs of this workflow.",
        ),
        optional(
            "approval",
            Shape::Section(&APPROVAL),
            "Waits for people to approve the writes that follow.",
        ),
        optional(
            "confirm",
            Shape::Section(&CONFIRM),
            "Waits for the customer to agree to the writes that follow.",
        ),
    ],
};

const UNDO: Section = Section {
    name: "an undo",
    keys: &[
        required("call", Shape::Name, "The write to make."),
        optional(
            "with",
            ARGUMENTS,
            "Its arguments. They also see `result`, the reply to the write that is undone.",
        ),
    ],
};

const APPROVAL: Section = Section {
    name: "an approval",
    keys: &[
        ROLE,
        COUNT,
        optional(
            "expires",
            Shape::Duration(YEAR),
            "How long to wait before the run is refused. The default is `24h`.",
        ),
        optional(
            "remind",
            Shape::Duration(YEAR),
            "The time between reminders while the card is open, such as `4h`.",
        ),
        optional(
            "escalate",
            Shape::Section(&ESCALATION),
            "Lets a second `role` decide too, `after` a time.",
        ),
        optional(
            "show",
            Shape::Template,
            "What approvers see beside the writes' arguments.",
        ),
    ],
};

const CONFIRM: Section = Section {
    name: "a confirmation",
    keys: &[
        optional(
            "expires",
            Shape::Duration(YEAR),
            "How long the customer has to answer before the run is refused. The default is `30m`.",
        ),
        optional(
            "show",
            Shape::Template,
            "What the customer sees beside the input and the writes' arguments.",
        ),
    ],
};

const ESCALATION: Section = Section {
    name: "an escalation",
    keys: &[
        required(
            "role",
            Shape::Name,
            "The role that is told, and may then decide too.",
        ),
        required(
            "after",
            Shape::Duration(YEAR),
            "How long after the first asking, such as `12h`.",
        ),
    ],
};
