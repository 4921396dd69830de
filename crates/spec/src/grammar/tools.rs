//! The keys of `tools.yaml`.

use super::{
    ARGUMENTS, COUNT, FIELDS, HOUR, LIMIT, ROLE, Section, Shape, YEAR, optional, required,
};

/// A tool has exactly one of these keys.
pub(crate) const TRANSPORTS: [&str; 4] = ["http", "script", "mcp", "function"];

pub(crate) const TOOLS: Shape = Shape::Map(&Shape::Section(&TOOL));

const TOOL: Section = Section {
    name: "a tool",
    keys: &[
        optional("description", Shape::Text, "What the tool does."),
        required(
            "effect",
            Shape::Choice(&["read", "notify", "write"]),
            "A `read` changes nothing, a `notify` sends a message that may arrive twice, and a `write` changes business state.",
        ),
        optional(
            "http",
            Shape::Section(&HTTP),
            "The request to make: `backend`, `method` and `path`.",
        ),
        optional(
            "script",
            Shape::Section(&SCRIPT),
            "In place of `http`: a program that runs in a sandbox, with JSON in and out.",
        ),
        optional(
            "mcp",
            Shape::Section(&MCP),
            "In place of `http`: a tool of an MCP server.",
        ),
        optional(
            "function",
            Shape::Name,
            "In place of `http`: the name of a Rust function, supplied by a program that embeds Interlock.",
        ),
        optional(
            "input",
            FIELDS,
            "The arguments, each with its JSON Schema. No others are accepted.",
        ),
        optional(
            "output",
            FIELDS,
            "The reply's fields, each with its JSON Schema. Expressions may name only these. Without it, the reply may be anything.",
        ),
        optional(
            "timeout",
            Shape::Duration(HOUR),
            "How long one attempt may take. The default is `10s`.",
        ),
        optional(
            "retry",
            Shape::Section(&RETRY),
            "How often and how soon to try again, where that is safe.",
        ),
        optional(
            "idempotency",
            Shape::Section(&IDEMPOTENCY),
            "For a write whose backend ignores a repeated key, so that a lost reply can be asked for again.",
        ),
        optional(
            "probe",
            Shape::Section(&PROBE),
            "For a write: a read that finds out whether it landed.",
        ),
        optional(
            "lock",
            Shape::Template,
            "What a write changes, made from `args` and `caller`: one value or a list. Runs with the same value take turns.",
        ),
        optional(
            "visible_after",
            Shape::Duration(HOUR),
            "How long to keep the lock after a write, for a backend whose reads lag behind.",
        ),
        optional(
            "requires",
            Shape::List(&Shape::Section(&REQUIREMENT)),
            "What must be so before a write, in every workflow. `[]` says that nothing must.",
        ),
    ],
};

const SCRIPT: Section = Section {
    name: "`script`",
    keys: &[
        required(
            "folder",
            Shape::Name,
            "The folder that it runs in and may read, from the project's folder.",
        ),
        required(
            "run",
            Shape::List(&Shape::Name),
            "The program and its fixed arguments, such as `[python3, scripts/sum.py]`.",
        ),
        optional(
            "memory",
            Shape::Name,
            "The most memory that it may use, from `16MiB` to `16GiB`. The default is `256MiB`.",
        ),
        optional(
            "data",
            Shape::Name,
            "A folder for its state, which it sees as `/data`. Only a `write` can change it.",
        ),
    ],
};

const MCP: Section = Section {
    name: "`mcp`",
    keys: &[
        required(
            "server",
            Shape::Name,
            "One of the `mcp_servers` in interlock.yaml.",
        ),
        required("tool", Shape::Name, "The tool's name on that server."),
    ],
};

const HTTP: Section = Section {
    name: "`http`",
    keys: &[
        required(
            "backend",
            Shape::Name,
            "One of the `backends` in interlock.yaml.",
        ),
        required(
            "method",
            Shape::Choice(&["GET", "POST", "PUT", "PATCH", "DELETE"]),
            "GET and DELETE put the arguments in the query, and the others in the body.",
        ),
        required(
            "path",
            Shape::Text,
            "Begins with `/`. `{name}` stands for that argument.",
        ),
        optional(
            "body",
            Shape::Choice(&["json", "form"]),
            "How the fields are written. A `form` spells nested ones as `items[0][id]`, in a query too. The default is `json`.",
        ),
        optional(
            "send",
            Shape::Template,
            "The body or the query, made from `args` and a write's `call.key`. The default is the arguments that are not in the path.",
        ),
        optional(
            "unsent",
            Shape::List(&Shape::Name),
            "The arguments that `send` is meant to leave out.",
        ),
        optional(
            "result",
            Shape::Template,
            "The tool's result, picked from `reply`. The default is the whole reply.",
        ),
        optional(
            "unknown_if",
            Shape::Expression,
            "True of a 2xx `reply` that leaves open whether the call had its effect, as a 500 does.",
        ),
        optional(
            "retry_if",
            Shape::Expression,
            "True of a 2xx `reply` that says that nothing was done and a later attempt may work, as a 429 does.",
        ),
        optional(
            "fail_if",
            Shape::Expression,
            "True of a 2xx `reply` that says that nothing was done through a fault of ours, as a 401 does.",
        ),
        optional(
            "error_if",
            Shape::Expression,
            "True of a 2xx `reply` that refuses what was asked, as a 422 does.",
        ),
        optional(
            "rejections",
            Shape::List(&Shape::Count(499)),
            "The statuses by which the backend refuses what was asked. Another 4xx then fails the run, without the step's `refusal`. The default is every 4xx but 401, 403, 408, 409, 425 and 429.",
        ),
    ],
};

const RETRY: Section = Section {
    name: "`retry`",
    keys: &[
        optional(
            "attempts",
            Shape::Count(100),
            "How many attempts in all. The default is 3.",
        ),
        optional(
            "backoff",
            Shape::Duration(HOUR),
            "The first pause; each later one is twice as long. The default is `200ms`.",
        ),
    ],
};

const IDEMPOTENCY: Section = Section {
    name: "`idempotency`",
    keys: &[
        optional(
            "header",
            Shape::Name,
            "The header that carries the key, such as `Idempotency-Key`. It is required with `http`, unless `send` has `call.key`.",
        ),
        optional(
            "argument",
            Shape::Name,
            "The argument that carries the key, such as `idempotency_key`. It is required with `mcp`.",
        ),
        required(
            "lifetime",
            Shape::Duration(YEAR.saturating_mul(10)),
            "How long the backend remembers a key, such as `24h`.",
        ),
    ],
};

const PROBE: Section = Section {
    name: "a probe",
    keys: &[
        required("call", Shape::Name, "The read that looks for the write."),
        optional(
            "with",
            ARGUMENTS,
            "The read's arguments, made from `args`, `caller` and `call.key`.",
        ),
        required(
            "applied",
            Shape::Expression,
            "True of the read's `result` if the write landed.",
        ),
        required(
            "settle",
            Shape::Duration(YEAR),
            "The time after which a write that is not found will never land, such as `30s`.",
        ),
        optional(
            "result",
            Shape::Template,
            "What stands in for the write's lost reply, made from the read's `result`.",
        ),
    ],
};

const REQUIREMENT: Section = Section {
    name: "a requirement",
    keys: &[
        optional(
            "call",
            Shape::Name,
            "A read that must come before the write.",
        ),
        optional(
            "same",
            Shape::List(&Shape::Name),
            "The arguments that the read and the write must agree on.",
        ),
        optional(
            "as",
            Shape::Name,
            "A name for the read's result, for the entries below.",
        ),
        optional(
            "holds",
            Shape::Expression,
            "Must be true just before the write. It sees `args`, `caller`, `now`, the read's `result` and the `as` names.",
        ),
        optional(
            "limit",
            Shape::Section(&LIMIT),
            "A budget that all workflows share.",
        ),
        optional(
            "or_approved_by",
            Shape::NameOr(&APPROVERS),
            "Whose approval lets the write through when `holds` or `limit` would not: a role, or `{role, count, escalate_to}`.",
        ),
        optional(
            "approved_by",
            Shape::NameOr(&APPROVERS),
            "Whose approval the write always needs: a role, or `{role, count, escalate_to}`.",
        ),
    ],
};

const APPROVERS: Section = Section {
    name: "a demand for approval",
    keys: &[
        ROLE,
        COUNT,
        optional(
            "escalate_to",
            Shape::Name,
            "The role that a workflow's approval may `escalate` to. Without it, none may.",
        ),
    ],
};
