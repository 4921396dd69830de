//! The keys of a scenario file.

use super::{ARGUMENTS, Key, Section, Shape, YEAR, optional, required};

/// A decision has exactly one of these keys.
pub(crate) const MOVES: [&str; 11] = [
    "approve", "reject", "edit", "customer", "resolve", "operator", "wait", "event", "wake",
    "engine", "given",
];

const NAMES: Shape = Shape::List(&Shape::Name);
const LONG: Shape = Shape::Duration(YEAR.saturating_mul(10));
const CALLS: Shape = Shape::List(&Shape::Map(&ARGUMENTS));

pub(crate) const SCENARIOS: Shape = Shape::Section(&Section {
    name: "a scenario file",
    keys: &[
        WORKFLOW,
        VERSION,
        INPUT,
        SUBJECT,
        TIER,
        SESSION,
        CALLER,
        ROLES,
        PROPOSED,
        NOW,
        REPLIES,
        required(
            "cases",
            Shape::List(&Shape::Section(&CASE)),
            "The cases. Each takes the keys above as its defaults.",
        ),
    ],
});

const WORKFLOW: Key = optional("workflow", Shape::Name, "The workflow to run.");
const VERSION: Key = optional(
    "version",
    Shape::Name,
    "Its version. The default is the stable one.",
);
const INPUT: Key = optional(
    "input",
    ARGUMENTS,
    "The run's input. A case's fields are laid over the file's.",
);
const SUBJECT: Key = optional("subject", Shape::Text, "The customer that the run is for.");
const TIER: Key = optional("tier", Shape::Text, "The customer's tier.");
const SESSION: Key = optional(
    "session",
    Shape::Text,
    "The conversation that it belongs to. The default is the run's id.",
);
const CALLER: Key = optional(
    "caller",
    Shape::Text,
    "The name of who starts the run. The default is `job`.",
);
const ROLES: Key = optional("roles", NAMES, "The caller's roles.");
const PROPOSED: Key = optional(
    "proposed",
    Shape::Flag,
    "A model asked for the run, so the customer must confirm it.",
);
const NOW: Key = optional(
    "now",
    Shape::Name,
    "When the run starts, as a day or a time. The default is `2027-01-01`.",
);
const REPLIES: Key = optional(
    "replies",
    Shape::Map(&Shape::OneOrMore(&REPLY)),
    "For each tool, its reply, or a list of them in order. A case's come before the file's.",
);

const CASE: Section = Section {
    name: "a case",
    keys: &[
        required("name", Shape::Text, "What the case shows."),
        WORKFLOW,
        VERSION,
        INPUT,
        SUBJECT,
        TIER,
        SESSION,
        CALLER,
        ROLES,
        PROPOSED,
        NOW,
        optional(
            "run_id",
            Shape::Name,
            "The run's id, from which the keys of its writes are made.",
        ),
        optional(
            "given",
            Shape::Section(&GIVEN),
            "What other runs and operators have done before it starts.",
        ),
        REPLIES,
        optional(
            "decisions",
            Shape::List(&Shape::Section(&DECISION)),
            "What happens each time that the run can go no further by itself, in order.",
        ),
        required(
            "expect",
            Shape::Section(&EXPECT),
            "The run's `status` at the end, and its `writes`.",
        ),
    ],
};

const GIVEN: Section = Section {
    name: "`given`",
    keys: &[
        optional(
            "used",
            ARGUMENTS,
            "What each limit has counted for other runs, by its step's id or its tool's name.",
        ),
        optional(
            "wrote",
            NAMES,
            "The workflows that have written in this session.",
        ),
        optional(
            "paused",
            NAMES,
            "The tools that are paused, or the workflow.",
        ),
        optional(
            "locked",
            Shape::Flag,
            "Another run, which is waiting, holds this one's lock.",
        ),
    ],
};

const REPLY: Section = Section {
    name: "a reply",
    keys: &[
        optional(
            "result",
            Shape::Template,
            "What the tool gives. Without it, the reply is empty.",
        ),
        optional(
            "reply",
            Shape::Template,
            "In place of `result`: the body as the backend sends it, for the tool's `error_if` and the like to judge and its `result` to pick from.",
        ),
        optional(
            "change",
            ARGUMENTS,
            "Gives the result above it, or else the file's, with these fields changed.",
        ),
        optional(
            "status",
            Shape::Count(999),
            "The HTTP status, such as 404 for a rejection. The default is 200.",
        ),
        optional(
            "retry_after",
            LONG,
            "With `status`: how long the backend asks to be left alone.",
        ),
        optional(
            "error",
            Shape::Choice(&["lost", "not_sent", "unsendable", "declined", "unreadable"]),
            "What goes wrong in place of a reply.",
        ),
        optional(
            "when",
            ARGUMENTS,
            "It answers only the calls that have these arguments.",
        ),
        optional(
            "after",
            Shape::Name,
            "It takes over once this step is approved, is agreed to, or has sent its last write.",
        ),
        optional(
            "times",
            Shape::Count(100_000),
            "How many calls it answers before the next takes over. The default is 1.",
        ),
        optional(
            "number",
            Shape::Count(100_000),
            "It is given only as the run's reply with this number, counted over all tools from 1.",
        ),
        optional("at", Shape::Name, "The time at which it arrives."),
    ],
};

const DECISION: Section = Section {
    name: "a decision",
    keys: &[
        optional("approve", Shape::Name, "One person approves this step."),
        optional("reject", Shape::Name, "One person rejects this step."),
        optional(
            "edit",
            Shape::Name,
            "One person, at this step's card, replaces the run's input.",
        ),
        optional("input", ARGUMENTS, "With `edit`: the whole new input."),
        optional(
            "by",
            Shape::Text,
            "Who approves, rejects or edits. The default is someone new each time.",
        ),
        optional(
            "roles",
            NAMES,
            "That person's roles. The default is the one that the card asks for.",
        ),
        optional(
            "customer",
            Shape::Choice(&["agree", "decline"]),
            "The customer's answer to a confirmation.",
        ),
        optional(
            "resolve",
            Shape::Choice(&["applied", "not_applied"]),
            "An operator's word on the write in doubt.",
        ),
        optional(
            "result",
            Shape::Template,
            "With `resolve: applied`: what the backend would have replied.",
        ),
        optional(
            "operator",
            Shape::Choice(&["cancel", "retry"]),
            "An operator cancels the run, or tries it again.",
        ),
        optional("wait", LONG, "This much time passes, such as `72h`."),
        optional(
            "event",
            Shape::Name,
            "An event of this name arrives, which a step's `wake_on` must be waiting for.",
        ),
        optional(
            "wake",
            Shape::Name,
            "The event that this step waits for arrives, whatever its name.",
        ),
        optional(
            "engine",
            Shape::Choice(&["restart", "takeover"]),
            "The engine stops and starts again, or another node takes the run over.",
        ),
        optional(
            "given",
            Shape::Section(&GIVEN),
            "What other runs and operators have done by now.",
        ),
        optional(
            "at",
            Shape::Name,
            "The time at which it is made, or from which `wait` counts.",
        ),
        optional(
            "before_reply",
            Shape::Count(100_000),
            "It interrupts the run, before the reply with this number, counted over all tools from 1.",
        ),
        optional(
            "in_line",
            Shape::Flag,
            "It is made while a write waits for its backend's turn or token, and so before its intent.",
        ),
    ],
};

const EXPECT: Section = Section {
    name: "`expect`",
    keys: &[
        required(
            "status",
            Shape::Choice(&[
                "completed",
                "refused",
                "failed",
                "cancelled",
                "waiting",
                "in_doubt",
            ]),
            "The run's status after the last decision.",
        ),
        optional("reason", Shape::Section(&REASON), "Why it stopped short."),
        optional("output", Shape::Template, "Its whole output."),
        optional(
            "waiting_for",
            Shape::Choice(&[
                "approval",
                "confirmation",
                "until",
                "timer",
                "run",
                "pause",
                "outage",
            ]),
            "What it waits for.",
        ),
        optional(
            "approvals",
            Shape::List(&Shape::Section(&APPROVAL)),
            "All the approvals that are open.",
        ),
        optional(
            "writes",
            CALLS,
            "Every write that it sends, in order, as `TOOL: ARGUMENTS`. The default is none.",
        ),
        optional(
            "notifications",
            CALLS,
            "Every notification, in the same form. The default is none.",
        ),
        optional(
            "standing",
            NAMES,
            "The step of each write that stands although the run stopped short.",
        ),
    ],
};

const REASON: Section = Section {
    name: "a reason",
    keys: &[
        optional(
            "kind",
            Shape::Choice(&[
                "gate",
                "limit",
                "excluded",
                "rejected",
                "expired",
                "interlock",
                "tool",
                "expression",
                "cancelled",
            ]),
            "What stopped the run.",
        ),
        optional("step", Shape::Name, "The step at which it stopped."),
        optional("message", Shape::Text, "What the customer is told."),
    ],
};

const APPROVAL: Section = Section {
    name: "an open approval",
    keys: &[
        required("step", Shape::Name, "The step that asks."),
        optional("role", Shape::Name, "The role that it asks for."),
        optional("show", Shape::Template, "All that its card shows."),
    ],
};
