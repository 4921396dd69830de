//! The keys of `interlock.yaml`.

use super::{Section, Shape, YEAR, optional, required};
use crate::CallbackEvent;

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
    ],
    unavailable: &[],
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
    ],
    unavailable: &["oauth2", "rate", "outage"],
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
    unavailable: &[],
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
    unavailable: &[],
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
    unavailable: &[],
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
    unavailable: &[],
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
    unavailable: &[],
};
