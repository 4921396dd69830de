//! A key is missing.

use super::{Example, Rule, Weight};
use crate::Http;
use crate::expr::shortened;
use crate::grammar::{Key, Section, TRANSPORTS};
use crate::report::Report;
use crate::yaml::{Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E005",
    weight: Weight::Unreadable,
    title: "A key is missing",
    what: "Some keys have no default. In particular a tool needs `http`, `script`, `mcp` or \
        `function`, a write needs `lock` and `requires`, `idempotency` needs `header` with `http`, \
        unless `send` has `call.key`, and `argument` with `mcp`, an MCP server needs `command` or `url`, `for_each` needs \
        `max`, a requirement must demand something, and a workflow needs a step. A `canary` \
        needs `share`, `chat` needs `server.url`, and `oidc` needs a role in `operate`, \
        `audit` or `admin`. `oauth2` needs `client_secret` or `refresh_token`. \
        `route_with_model` and `legacy_prompt` need `model`, and a skill \
        needs a `description`.",
    why: "These are choices that only the author can make. Any default for them would be \
        the unsafe one.",
    mend: "add the key; `requires: []` says that a write demands nothing",
    example: Example::Tool(
        "\
order.ship:
  effect: write
  http: { backend: shop, method: POST, path: /shipments }
  requires: []
",
    ),
};

pub(crate) fn of_section(report: &mut Report, node: &Node, section: &Section, key: &Key) {
    let (first, rest) = key.doc.split_at(1);
    let doc = first.to_lowercase() + rest.trim_end_matches('.');
    report
        .add(
            &RULE,
            node.place(),
            format!("{} needs `{}`", section.name, key.name),
        )
        .help(format!("add `{}`: {doc}", key.name));
}

pub(crate) fn check_transport(report: &mut Report, name: &str, tool: &Node) {
    // A key that was refused may have been meant in their place.
    if !TRANSPORTS.iter().any(|key| tool.has(key)) && report.faults().spare(tool) {
        let message = format!("the tool `{}` has no `http`", shortened(name));
        report.add(&RULE, tool.place(), message).help(
            "add `http` with `backend`, `method` and `path`, or else `script`, `mcp` or `function`",
        );
    }
    if TRANSPORTS.into_iter().find(|key| tool.has(key)) == Some("mcp") {
        let help = "add `argument`: the argument that carries the key, such as `idempotency_key`";
        check_carrier(report, tool, "argument", help);
    }
}

pub(crate) fn check_key_is_sent(report: &mut Report, tool: &Node, http: &Http) {
    if !http.sends_key() {
        let help = "add `header`: the header that carries the key, such as `Idempotency-Key`; or put `${{ call.key }}` in `send`";
        check_carrier(report, tool, "header", help);
    }
}

fn check_carrier(report: &mut Report, tool: &Node, key: &str, help: &str) {
    let is_write = tool.text_of("effect") == Some("write");
    let keyed = tool.get("idempotency").filter(|node| !node.is_broken());
    if let Some(node) = keyed.filter(|node| is_write && !node.has(key)) {
        (report.add(&RULE, node.place(), format!("`idempotency` needs `{key}`"))).help(help);
    }
}

pub(crate) fn check_mcp_server(report: &mut Report, server: &Node) {
    if !server.has("command") && !server.has("url") && report.faults().spare(server) {
        report
            .add(
                &RULE,
                server.place(),
                "an MCP server needs `command` or `url`",
            )
            .help("add the program that is the server, or its address");
    }
}

pub(crate) fn check_write(report: &mut Report, name: &str, tool: &Node) {
    let mends = [
        (
            "lock",
            "name what it changes, as in `lock: order:${{ args.order_id }}`, so that two runs cannot change it at once",
        ),
        (
            "requires",
            "list what must be so before it is called, or write `requires: []` if nothing must",
        ),
    ];
    for (key, help) in mends {
        if tool.text_of("effect") == Some("write") && !tool.has(key) {
            let message = format!("the write `{}` has no `{key}`", shortened(name));
            report.add(&RULE, tool.place(), message).help(help);
        }
    }
}

/// An entry with other keys alone draws a finding for those.
pub(crate) fn check_requirement(report: &mut Report, entry: &Node) {
    if entry.entries().is_empty() && report.faults().spare(entry) {
        report
            .add(&RULE, entry.place(), "this requirement demands nothing")
            .help("give it `call`, `holds`, `limit` or `approved_by`, or remove it");
    }
}

pub(crate) fn check_step(report: &mut Report, step: &Node) {
    if let Some(for_each) = step
        .get("for_each")
        .filter(|_| (step.has("call") || step.has("workflow")) && !step.has("max"))
    {
        report
            .add(&RULE, for_each.key.clone(), "`for_each` needs `max`")
            .help("add the most items that it may be given, as in `max: 20`");
    }
}

pub(crate) fn check_steps(report: &mut Report, workflow: &Node) {
    let steps = workflow.get("steps");
    if let Some(steps) = steps.filter(|steps| !steps.is_broken() && steps.items().is_empty()) {
        report
            .add(&RULE, steps.place(), "this workflow has no steps")
            .help("add a step");
    }
}

pub(crate) fn check_console(report: &mut Report, settings: &Node) {
    let server = settings.get("server");
    let may_have_url = server.is_some_and(|server| server.is_broken() || server.has("url"));
    if let Some((_, chat)) = settings
        .entries_of("chat")
        .first()
        .filter(|_| !may_have_url)
    {
        report
            .add(&RULE, chat.key.clone(), "a chat needs `server.url`")
            .help("add `server: { url: https://… }`: where the links in its messages lead");
    }
}

pub(crate) fn check_rollout(report: &mut Report, rollout: &Node) {
    if let Some(canary) = rollout.get("canary").filter(|_| !rollout.has("share")) {
        report
            .add(&RULE, canary.key.clone(), "`canary` needs `share`")
            .help("add the percentage of customers that get it, as in `share: 10`");
    }
}

pub(crate) fn check_oauth2(report: &mut Report, oauth2: &Node) {
    let has_grant = oauth2.has("client_secret") || oauth2.has("refresh_token");
    if !has_grant && report.faults().spare(oauth2) {
        let message = "`oauth2` needs `client_secret` or `refresh_token`";
        report
            .add(&RULE, oauth2.place(), message)
            .help("add it, as in `client_secret: ${{ env.CLIENT_SECRET }}`");
    }
}

pub(crate) fn check_oidc(report: &mut Report, oidc: &Node) {
    let mut lists = ["operate", "audit", "admin"]
        .into_iter()
        .filter_map(|key| oidc.get(key));
    if !oidc.is_broken() && lists.all(|list| !list.is_broken() && list.items().is_empty()) {
        report
            .add(&RULE, oidc.place(), "`oidc` lets nobody in")
            .help("list a role under `operate`, `audit` or `admin`, as in `operate: [support]`");
    }
}

pub(crate) fn check_model(report: &mut Report, settings: &Node, skills: &Node) {
    for key in ["route_with_model", "legacy_prompt"] {
        let given = skills.get(key).filter(|node| !node.is_broken());
        let given = given.filter(|node| node.text() != Some("false"));
        if let Some(node) = given.filter(|_| !settings.has("model")) {
            report
                .add(&RULE, node.key.clone(), format!("`{key}` needs `model`"))
                .help("add `model`, with its `kind` and `name`");
        }
    }
}

pub(crate) fn description(report: &mut Report, at: Span) {
    report
        .add(&RULE, at, "a skill needs a `description`")
        .help("say what it does and when to use it");
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn keys_without_a_default_must_be_given() {
        assert_eq!(tool_codes(&tool("write", &[])), "E005 E005");
        assert_eq!(tool_codes(&requiring("{}")), "E005");
        assert_eq!(
            codes("- { id: a, call: note.add, for_each: input.ids }"),
            "E005"
        );
        assert_eq!(codes("- { gate: true }"), "E005");
        assert_eq!(codes("- { id: a, limit: { max: 1 } }"), "E005");
        assert_eq!(codes("  []"), "E005");
        assert_eq!(codes_in(&with_workflow("")), "E005 E005 E005");
    }

    #[test]
    fn a_tool_is_a_request_or_a_function() {
        let http = "http: { backend: shop, method: POST, path: /t }";
        let (bare, header) = (
            "idempotency: { lifetime: 1h }",
            "idempotency: { lifetime: 1h, header: K }",
        );
        for (keys, expected) in [
            (String::new(), "E005"),
            (format!("function: f, {http}"), "E008"),
            (format!("function: f, {bare}"), ""),
            (format!("function: f, {header}"), "E008"),
            (format!("{http}, {bare}"), "E005"),
            (format!("{http}, {header}"), ""),
            ("function: a b".to_owned(), "E011"),
            ("functon: f".to_owned(), "E003"),
        ] {
            let tool = format!("t: {{ effect: write, lock: a, requires: [], {keys} }}");
            assert_eq!(tool_codes(&tool), expected, "{keys}");
        }
    }

    #[test]
    fn a_kept_tool_without_its_header_is_not_restored() {
        let keyed = requiring("") + "  idempotency: { lifetime: 1h }";
        assert!(crate::Catalogue::restore(&keyed).is_err());
    }
}
