//! The keys of `interlock.yaml`.

use std::time::Duration;

use super::{HOUR, Section, Shape, YEAR, optional, required};
use crate::CallbackEvent;

const MONTH: Duration = Duration::from_hours(30 * 24);
const NAMES: Shape = Shape::List(&Shape::Name);

pub(crate) const SETTINGS: Shape = Shape::Section(&Section {
    name: "the settings",
    keys: &[
        optional(
            "backends",
            Shape::Map(&Shape::Section(&BACKEND)),
            "The servers that tools call, by name.",
        ),
        optional(
            "mcp_servers",
            Shape::Map(&Shape::Section(&MCP_SERVER)),
            "The MCP servers that tools call, by name.",
        ),
        optional(
            "lock_timeout",
            Shape::Duration(YEAR),
            "How long a run waits for its turn at a lock before it fails. The default is `24h`.",
        ),
        optional(
            "versions",
            Shape::Map(&Shape::Section(&ROLLOUT)),
            "For each workflow with several versions, which are in service.",
        ),
        optional(
            "server",
            Shape::Section(&SERVER),
            "Settings of `interlock serve`.",
        ),
        optional(
            "oidc",
            Shape::Section(&OIDC),
            "The OpenID Connect provider that people sign in with.",
        ),
        optional(
            "callbacks",
            Shape::Map(&Shape::Section(&CALLBACK)),
            "The servers that are told what becomes of runs, by name. At most 20.",
        ),
        optional(
            "chat",
            Shape::Map(&Shape::Section(&CHAT)),
            "The chat rooms that are told when people are needed, by name. At most 20.",
        ),
        optional(
            "webhooks",
            Shape::Map(&Shape::Section(&super::webhooks::WEBHOOK)),
            "The senders whose events wake runs or start them, by name. At most 20.",
        ),
        optional(
            "skills",
            Shape::Section(&SKILLS),
            "Where more skills are, and what holds for them all.",
        ),
        optional(
            "model",
            Shape::Section(&MODEL),
            "The chat model that conversations use.",
        ),
        optional(
            "archive",
            Shape::Section(&ARCHIVE),
            "When old history leaves the store, and where it goes.",
        ),
    ],
});

const BACKEND: Section = Section {
    name: "a backend",
    keys: &[
        required(
            "url",
            Shape::Text,
            "The address that each tool's `path` is added to. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "headers",
            Shape::Map(&Shape::Text),
            "Sent with every request. Keep secrets out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "oauth2",
            Shape::Section(&OAUTH2),
            "Where the bearer token that goes with every request comes from.",
        ),
        optional(
            "rate",
            Shape::Name,
            "The most calls that one process makes, evenly spaced: such as `25/s`, `600/m` or `40/10s`.",
        ),
        optional(
            "outage",
            Shape::Duration(MONTH),
            "How long a run waits for the backend while it is down, such as `2h`. Without it, a run fails when a call's attempts are spent.",
        ),
    ],
};

const OAUTH2: Section = Section {
    name: "`oauth2`",
    keys: &[
        required(
            "token_url",
            Shape::Text,
            "The provider's token endpoint: `https`, or `http` on loopback. It may hold `${{ env.NAME }}`.",
        ),
        required(
            "client_id",
            Shape::Text,
            "Interlock's id at the provider. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "client_secret",
            Shape::Text,
            "Required without `refresh_token`. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "refresh_token",
            Shape::Text,
            "With it the grant is `refresh_token`, and without it `client_credentials`. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional("scopes", NAMES, "What to ask the provider for."),
        optional(
            "params",
            Shape::Map(&Shape::Text),
            "More fields of the request for a token, such as `audience`. They may hold `${{ env.NAME }}`.",
        ),
        optional(
            "client_auth",
            Shape::Choice(&["basic", "body"]),
            "Where the client's id and secret go: in a `basic` header, which is the default, or in the `body`.",
        ),
        optional(
            "header",
            Shape::Name,
            "The header that carries the bare access token. The default is `Authorization`, with `Bearer` before the token.",
        ),
    ],
};

const MCP_SERVER: Section = Section {
    name: "an MCP server",
    keys: &[
        optional(
            "command",
            Shape::List(&Shape::Text),
            "The program to start in the project's folder, and its arguments. They may hold `${{ env.NAME }}`.",
        ),
        optional(
            "env",
            Shape::Map(&Shape::Text),
            "The program's environment, beside `PATH` and `HOME`. Keep secrets out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "url",
            Shape::Text,
            "In place of `command`: the server's Streamable HTTP endpoint. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "headers",
            Shape::Map(&Shape::Text),
            "Sent with every request to `url`. Keep secrets out of the file with `${{ env.NAME }}`.",
        ),
    ],
};

const ROLLOUT: Section = Section {
    name: "an entry of `versions`",
    keys: &[
        required(
            "stable",
            Shape::Name,
            "The version that new runs get, such as `1.0.0`.",
        ),
        optional(
            "canary",
            Shape::Name,
            "The version that a `share` of customers get instead.",
        ),
        optional(
            "share",
            Shape::Count(99),
            "The percentage of customers that get the `canary`.",
        ),
    ],
};

const SERVER: Section = Section {
    name: "`server`",
    keys: &[
        optional(
            "url",
            Shape::Text,
            "Where people reach the console: a scheme, a host and perhaps a port. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "max_live_runs",
            Shape::Count(100_000),
            "The most runs that one workflow may have under way. The default is 1000.",
        ),
    ],
};

const ARCHIVE: Section = Section {
    name: "`archive`",
    keys: &[
        optional(
            "after",
            Shape::Duration(YEAR.saturating_mul(10)),
            "How long after its last event a server archives an ended run or a conversation, such as `90d`. Without it, only `interlock audit archive` does.",
        ),
        optional(
            "folder",
            Shape::Name,
            "Where archives are kept, from the project's folder. The default is `archive` in the store's folder.",
        ),
    ],
};

const OIDC: Section = Section {
    name: "`oidc`",
    keys: &[
        required(
            "issuer",
            Shape::Text,
            "The provider's address. It may hold `${{ env.NAME }}`.",
        ),
        required(
            "client_id",
            Shape::Text,
            "Interlock's id at the provider. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "client_secret",
            Shape::Text,
            "Interlock's secret at the provider. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "scopes",
            NAMES,
            "What to ask the provider for. The default is `[openid, profile, email]`.",
        ),
        optional(
            "name_claim",
            Shape::Name,
            "The claim that holds a person's name. The default is `email`.",
        ),
        optional(
            "roles_claim",
            Shape::Name,
            "The claim that holds a person's roles, or a path such as `realm_access.roles`. The default is `roles`.",
        ),
        optional(
            "operate",
            NAMES,
            "The roles that are given the scope `operate`.",
        ),
        optional(
            "audit",
            NAMES,
            "The roles that are given the scope `audit`.",
        ),
        optional(
            "admin",
            NAMES,
            "The roles that are given the scope `admin`.",
        ),
    ],
};

const CALLBACK: Section = Section {
    name: "a callback",
    keys: &[
        required(
            "url",
            Shape::Text,
            "Where events are posted. It may hold `${{ env.NAME }}`.",
        ),
        required(
            "secret",
            Shape::Text,
            "The key that signs them. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "events",
            Shape::List(&Shape::Choice(&[
                CallbackEvent::Ended.name(),
                CallbackEvent::Waiting.name(),
                CallbackEvent::InDoubt.name(),
            ])),
            "Which events to post. The default is all.",
        ),
        optional(
            "workflows",
            NAMES,
            "Whose runs to post about. The default is all.",
        ),
    ],
};

const CHAT: Section = Section {
    name: "a chat",
    keys: &[
        required(
            "kind",
            Shape::Choice(&["slack", "feishu", "dingtalk"]),
            "One of `slack`, `feishu` and `dingtalk`.",
        ),
        required(
            "url",
            Shape::Text,
            "The room's webhook. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "secret",
            Shape::Text,
            "The key that signs messages to Feishu or DingTalk. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "roles",
            NAMES,
            "Whose approvals the room is told of. The default is all.",
        ),
        optional(
            "language",
            Shape::Choice(&["en", "zh"]),
            "The language of the messages. The default is `en`.",
        ),
    ],
};

const SKILLS: Section = Section {
    name: "`skills`",
    keys: &[
        optional(
            "libraries",
            Shape::Map(&Shape::Name),
            "More folders of skills, by name. At most 20.",
        ),
        optional(
            "versions",
            Shape::Map(&Shape::Name),
            "For a skill with several versions, the one in service. The default is the highest.",
        ),
        optional(
            "persona",
            Shape::Name,
            "Who the model is, and how it speaks.",
        ),
        optional(
            "constraints",
            NAMES,
            "Rules that the model is given with every skill.",
        ),
        optional(
            "legacy_prompt",
            Shape::Name,
            "What the model is given when no skill fits.",
        ),
        optional(
            "embedding",
            Shape::NameOr(&EMBEDDING),
            "The sentence model for routing: `standard`, which is the default, `none`, or a `folder`.",
        ),
        optional(
            "route_with_model",
            Shape::Flag,
            "Whether the chat model settles what routing is unsure of. The default is `false`.",
        ),
    ],
};

const EMBEDDING: Section = Section {
    name: "`embedding`",
    keys: &[required(
        "folder",
        Shape::Name,
        "Where the model's files are, from the project's folder.",
    )],
};

const MODEL: Section = Section {
    name: "`model`",
    keys: &[
        required(
            "kind",
            Shape::Choice(&["openai", "anthropic"]),
            "Whose API the server speaks: `openai` or `anthropic`.",
        ),
        optional(
            "url",
            Shape::Text,
            "The API's address, such as `http://127.0.0.1:8080/v1`. The default is its maker's. It may hold `${{ env.NAME }}`.",
        ),
        required(
            "name",
            Shape::Text,
            "The model's name at that server. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "key",
            Shape::Text,
            "The API's key. Keep it out of the file with `${{ env.NAME }}`.",
        ),
        optional(
            "max_tokens",
            Shape::Count(200_000),
            "The longest answer. The default is 1024.",
        ),
        optional(
            "timeout",
            Shape::Duration(HOUR),
            "For one request. The default is `60s`.",
        ),
        optional(
            "calls",
            Shape::Choice(&["native", "schema"]),
            "With `schema`, for a model that cannot call tools, an `openai` server holds it to a JSON Schema. The default is `native`.",
        ),
    ],
};
