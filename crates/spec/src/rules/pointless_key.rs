//! A key means nothing where it stands.

use super::{Example, Rule, Weight};
use crate::expr::shortened;
use crate::grammar::TRANSPORTS;
use crate::load::Toolbox;
use crate::report::Report;
use crate::yaml::{Node, Span};

pub(crate) const RULE: Rule = Rule {
    code: "E008",
    weight: Weight::Error,
    title: "A key means nothing where it stands",
    what: "Only a write has `lock`, `requires`, `idempotency`, `probe` and `visible_after`, \
        and only a step that calls one has `undo`. `commit` goes with a write or a `workflow`. \
        `with` and `for_each` go with `call` or `workflow`, and `max` with `for_each`. `until` goes with one read, not with `for_each`, and \
        `every`, `expires` and `wake_on` with `until`. A `let` cannot refuse. In a requirement, `same` and \
        `as` go with `call`, and `or_approved_by` with `holds` or `limit`. A tool has one of \
        `http`, `script`, `mcp` and `function`. Its key goes in a `header` only with `http`, and \
        in an `argument` only with `mcp`. `unsent` goes with `send`, and GET and DELETE have no \
        JSON body. An MCP server has `command` and `env`, or `url` and \
        `headers`. An approval \
        escalates to a role other than its own. `share` goes with `canary`, and Slack takes no \
        `secret`. Only an `openai` model has `calls: schema`, and a skill does not list a tool \
        that it denies. A backend with `oauth2` does not set the token's header itself, and its `params` \
        repeat no field that the grant sends.",
    why: "Whoever wrote the key expects it to do something, and it would do nothing.",
    mend: "remove the key, or add the one that it goes with",
    example: Example::Steps(
        "\
- id: double
  let: input.amount * 2
  refusal: That is too much.
",
    ),
};

fn refuse(report: &mut Report, node: &Node, keys: &[&str], place: &str, help: &str) {
    for (key, value) in keys.iter().filter_map(|key| Some((key, node.get(key)?))) {
        let message = format!("`{key}` means nothing {place}");
        report.add(&RULE, value.key.clone(), message).help(help);
    }
}

pub(crate) fn check_tool(report: &mut Report, tool: &Node) {
    if let Some(effect @ ("read" | "notify")) = tool.text_of("effect") {
        let keys = ["lock", "requires", "idempotency", "probe", "visible_after"];
        let help = "remove it, or write `effect: write` if the tool changes something";
        refuse(report, tool, &keys, &format!("on a {effect}"), help);
    }
    if let Some(http) = tool.get("http") {
        check_http(report, http);
    }
    let ways = Vec::from_iter(TRANSPORTS.into_iter().filter(|key| tool.has(key)));
    let Some((way, others)) = ways.split_first() else {
        return;
    };
    let help = "remove one of the two: a tool is reached in one way";
    refuse(report, tool, others, &format!("beside `{way}`"), help);
    let (carriers, help): (&[&str], _) = match *way {
        "http" => (&["argument"], "remove it: the key goes in `header`"),
        "mcp" => (&["header"], "remove it: the key goes in `argument`"),
        _ => (
            &["header", "argument"],
            "remove it: it is always handed the key",
        ),
    };
    if let Some(keyed) = tool.get("idempotency") {
        refuse(report, keyed, carriers, &format!("with `{way}`"), help);
    }
}

fn check_http(report: &mut Report, http: &Node) {
    if !http.has("send") {
        refuse(report, http, &["unsent"], "without `send`", RULE.mend);
    }
    if let Some(method @ ("GET" | "DELETE")) = http.text_of("method")
        && http.text_of("body") == Some("json")
    {
        let help = "remove it: the fields go in the query";
        refuse(report, http, &["body"], &format!("with {method}"), help);
    }
}

pub(crate) fn check_backend(report: &mut Report, backend: &Node) {
    if let Some((headers, oauth2)) = backend.get("headers").zip(backend.get("oauth2")) {
        let own = oauth2.text_of("header").unwrap_or("authorization");
        let is_taken = |name: &&str| name.eq_ignore_ascii_case(own);
        let taken = Vec::from_iter(headers.keys().filter(is_taken));
        let help = "remove one of the two: the token goes in this header";
        refuse(report, headers, &taken, "beside `oauth2`", help);
    }
}

pub(crate) fn check_token_params(report: &mut Report, params: &Node) {
    let mut own = |keys: &[&str], help| refuse(report, params, keys, "in `params`", help);
    own(
        &["client_id", "client_secret", "refresh_token"],
        "move it up, into `oauth2`",
    );
    own(&["scope"], "list them in `oauth2`, as `scopes: [a, b]`");
    own(
        &["grant_type"],
        "remove it: the grant is `refresh_token` where `oauth2` has one, and else `client_credentials`",
    );
}

pub(crate) fn check_mcp_server(report: &mut Report, server: &Node) {
    let help = "remove it: a server has `command` and `env`, or `url` and `headers`";
    if server.has("command") {
        refuse(
            report,
            server,
            &["url", "headers"],
            "beside `command`",
            help,
        );
    } else if server.has("url") {
        refuse(report, server, &["env"], "beside `url`", help);
    }
}

/// `path` leads from a node that has `role` to the role that it escalates to.
pub(crate) fn check_escalation(report: &mut Report, node: &Node, path: &[&str]) {
    let second = node.nearest(path);
    if let Some(role) = node
        .text_of("role")
        .filter(|role| second.text() == Some(role))
    {
        let message = format!("to escalate to `{}` means nothing here", shortened(role));
        report
            .add(&RULE, second.place(), message)
            .also(node.nearest(&["role"]).place(), "it decides from the start")
            .help("name another role");
    }
}

pub(crate) fn check_rollout(report: &mut Report, rollout: &Node) {
    if !rollout.has("canary") {
        refuse(report, rollout, &["share"], "without `canary`", RULE.mend);
    }
}

pub(crate) fn check_chat(report: &mut Report, chat: &Node) {
    if chat.text_of("kind") == Some("slack") {
        let help = "remove it: Slack's webhooks are not signed";
        refuse(report, chat, &["secret"], "to Slack", help);
    }
}

pub(crate) fn check_requirement(report: &mut Report, entry: &Node) {
    for demand in ["approved_by", "or_approved_by"]
        .map(|key| entry.get(key))
        .into_iter()
        .flatten()
    {
        check_escalation(report, demand, &["escalate_to"]);
    }
    if !entry.has("call") {
        let help = "add the read as `call`, in this same entry";
        refuse(report, entry, &["same", "as"], "without `call`", help);
    }
    if !entry.has("holds") && !entry.has("limit") {
        let help = "to demand an approval every time, write `approved_by`";
        refuse(
            report,
            entry,
            &["or_approved_by"],
            "without `holds` or `limit`",
            help,
        );
    }
}

pub(crate) fn check_step(report: &mut Report, step: &Node, toolbox: &Toolbox) {
    if !step.has("gate") {
        refuse(report, step, &["refuse_as"], "without `gate`", RULE.mend);
    } else if step.has("refuse_as") {
        let help = "remove it: the customer is told the `refusal` of the call named there";
        refuse(report, step, &["refusal"], "beside `refuse_as`", help);
    }
    if !step.has("until") {
        let place = "without `until`";
        refuse(report, step, &["every", "wake_on"], place, RULE.mend);
        let help = match ["approval", "confirm"].iter().find(|kind| step.has(kind)) {
            Some(kind) => format!("move it under `{kind}`, and indent it"),
            None => RULE.mend.to_owned(),
        };
        refuse(report, step, &["expires"], place, &help);
    }
    let kinds = ["gate", "let", "limit", "approval", "confirm"];
    if step.has("call") {
        check_call(report, step, toolbox);
    } else if step.has("workflow") {
        check_max(report, step);
        let help = "put it on the child's write: a child's undos run when its parent stops";
        refuse(report, step, &["undo"], "beside `workflow`", help);
        let help = "put it on a read inside the child";
        refuse(report, step, &["until"], "beside `workflow`", help);
    } else if let Some(kind) = kinds.iter().find(|kind| step.has(kind)) {
        let keys = ["with", "for_each", "max", "undo", "commit", "until"];
        let help = "it belongs on a step that has `call`";
        refuse(report, step, &keys, &format!("beside `{kind}`"), help);
        if *kind == "let" {
            let help = "a `let` refuses nothing: move it to a `gate`";
            refuse(report, step, &["refusal"], "beside `let`", help);
        }
    }
}

fn check_max(report: &mut Report, step: &Node) {
    if !step.has("for_each") {
        refuse(report, step, &["max"], "without `for_each`", RULE.mend);
    }
}

fn check_call(report: &mut Report, step: &Node, toolbox: &Toolbox) {
    check_max(report, step);
    let tool = step.text_of("call").and_then(|name| toolbox.get(name));
    if let Some(tool) = tool.filter(|tool| tool.write_rules().is_some() || tool.is_notify()) {
        let place = format!("on a {}, which is made once", tool.effect.name());
        let help = "put it on a later step that reads how things stand";
        refuse(report, step, &["until"], &place, help);
    } else if step.has("for_each") {
        let help = "wait on one read that tells of all the items, as in `result.lines.all(line, line.done)`";
        refuse(report, step, &["until"], "beside `for_each`", help);
    }
    if let Some(tool) = tool.filter(|tool| tool.write_rules().is_none()) {
        let help = format!("remove it: `{}` is not a write", tool.name);
        refuse(report, step, &["undo", "commit"], "here", &help);
    } else if step.text_of("commit") == Some("true") {
        let help = "remove one of the two: once this write has landed, nothing is undone";
        refuse(report, step, &["undo"], "beside `commit: true`", help);
    }
}

pub(crate) fn check_model(report: &mut Report, model: &Node) {
    if model.text_of("kind") == Some("anthropic") && model.text_of("calls") == Some("schema") {
        let help = "remove it: `schema` is for a server of the kind `openai`";
        refuse(report, model, &["calls"], "to Anthropic's API", help);
    }
}

pub(crate) fn denied_tool(report: &mut Report, tool: &str, listed: Span, denied: Span) {
    report
        .add(
            &RULE,
            listed,
            format!("`{tool}` is both allowed and denied"),
        )
        .also(denied, "denied here")
        .help("remove one of the two");
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    #[test]
    fn keys_of_a_step() {
        for keys in [
            "call: order.get, with: { id: a }, undo: { call: note.add }",
            "call: order.get, with: { id: a }, commit: true",
            "call: note.add, commit: true, undo: { call: note.add }",
            "call: note.add, max: 3",
            "gate: true, with: { id: a }",
            "gate: true, for_each: input.ids",
        ] {
            assert_eq!(codes(&format!("- {{ id: a, {keys} }}")), "E008", "{keys}");
        }
    }

    #[test]
    fn keys_of_a_tool() {
        assert_eq!(tool_codes(&tool("read", &["lock: a"])), "E008");
        assert_eq!(tool_codes(&tool("notify", &["requires: []"])), "E008");
        for entry in [
            "{ same: [id] }",
            "{ as: a, holds: true }",
            "{ call: order.get, or_approved_by: a }",
        ] {
            assert_eq!(tool_codes(&requiring(entry)), "E008", "{entry}");
        }
    }

    #[test]
    fn a_role_does_not_escalate_to_itself() {
        let step = "- { id: a, approval: { role: a, escalate: { role: a, after: 1h } } }";
        assert_eq!(codes(step), "E008");
        for key in ["approved_by", "holds: true, or_approved_by"] {
            let entry = format!("{{ {key}: {{ role: a, escalate_to: a }} }}");
            assert_eq!(tool_codes(&requiring(&entry)), "E008", "{key}");
        }
    }
}
