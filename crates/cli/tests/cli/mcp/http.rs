//! `/mcp`: who gets in, and for which customer.

use interlock_shop::Action;
use reqwest::Method;
use serde_json::json;

use super::*;
use crate::served::{Reply, Served};

const BOUND: &str = "--scope mcp --subject c-100";
const SUBJECT: &str = "Interlock-Subject";
const SESSION_ID: &str = "Mcp-Session-Id";

fn post(server: &Served, token: &str, headers: &[(&str, &str)], message: &Value) -> Reply {
    let mut request = (server.request(Method::POST, "/mcp").bearer_auth(token))
        .header("Accept", "application/json, text/event-stream")
        .header("Content-Type", "application/json");
    let params = &message["params"];
    for (name, value) in [
        ("Mcp-Method", &message["method"]),
        ("Mcp-Name", &params["name"]),
        (
            "MCP-Protocol-Version",
            &params["_meta"]["io.modelcontextprotocol/protocolVersion"],
        ),
    ] {
        if let Some(value) = value.as_str() {
            request = request.header(name, value);
        }
    }
    let request = (headers.iter()).fold(request, |it, (name, value)| it.header(*name, *value));
    server.send(request.body(message.to_string()))
}

fn result(reply: Reply) -> Value {
    reply.is(200).json()["result"].clone()
}

#[test]
fn a_host_names_the_customer_in_headers() {
    let desk = Desk::with_skills();
    let [host, job] = ["chat", "start"].map(|scope| desk.token(scope, &format!("--scope {scope}")));
    let server = desk.serve();
    let ask = |token, headers: &[_]| post(&server, token, headers, &query("o-2001"));
    assert_eq!(result(ask(&host, &[(SUBJECT, "c-200")]))["isError"], false);
    assert_eq!(result(ask(&host, &[(SUBJECT, "c-100")]))["isError"], true);
    let guest = result(ask(&host, &[(SUBJECT, "x"), ("Interlock-Tier", "guest")]));
    assert_eq!(guest["structuredContent"], json!({"status": "pending"}));

    ask(&host, &[]).fails(422, "bad_text", SUBJECT);
    ask(&host, &[(SUBJECT, "c-100"), (SUBJECT, "c-200")]).fails(400, "malformed", "twice");
    ask(&job, &[(SUBJECT, "c-200")]).fails(403, "forbidden", "`chat`");
    ask("ilk_unknown", &[(SUBJECT, "c-200")]).fails(401, "not_signed_in", "");
    let long = query(&"9".repeat(2 << 20));
    post(&server, &host, &[(SUBJECT, "c-100")], &long).fails(413, "input_too_large", "2 MiB");
    server.get(&host, "/mcp").fails(405, "wrong_method", "GET");

    let runs = ["a", "b", "a"].map(|session| {
        let headers = [(SUBJECT, "c-100"), ("Interlock-Session", session)];
        result(post(&server, &host, &headers, &refund("o-1005", 1)))["structuredContent"].clone()
    });
    assert!(runs[0] == runs[2] && runs[0] != runs[1]);
}

#[test]
fn a_bound_token_has_its_customer_and_nothing_else_until_it_is_revoked() {
    let desk = Desk::with_skills();
    for (flags, complaint) in [
        ("--scope mcp", "--subject"),
        ("--scope chat --subject c-100", "only with the scope `mcp`"),
        ("--scope mcp --scope start --subject c-100", "another scope"),
    ] {
        let made = desk.cli(&format!("token create agent {flags}"));
        made.exits(2).complains(complaint);
    }
    let (token, server) = (desk.token("agent", BOUND), desk.serve());
    assert!(desk.cli("token list").out.contains("mcp(c-100)"));
    let ask = |headers: &[_], order| post(&server, &token, headers, &query(order));
    assert_eq!(result(ask(&[], "o-2001"))["isError"], true);
    let same = [(SUBJECT, "c-100"), ("Interlock-Tier", "customer")];
    assert_eq!(result(ask(&same, "o-1001"))["isError"], false);
    for other in [
        (SUBJECT, "c-200"),
        ("Interlock-Tier", "agent"),
        ("Interlock-Session", "new"),
    ] {
        ask(&[other], "o-2001").fails(403, "forbidden", "bound to one customer");
    }
    let figures = server.get(&token, "/metrics").is(200).body;
    assert!(figures.contains("/mcp") && figures.lines().all(|it| it.contains("interlock_http_")));
    desk.cli("token revoke agent").exits(0);
    ask(&[], "o-1001").fails(401, "not_signed_in", "");
}

#[test]
fn a_host_with_the_agents_name_finds_what_waits_and_confirms_it() {
    let desk = Desk::with_skills();
    let agent = desk.token("shopfront", BOUND);
    let (host, server) = (
        desk.token("shopfront", "--scope chat --scope start"),
        desk.serve(),
    );
    for order in ["o-1005", "o-1006"] {
        result(post(&server, &agent, &[], &refund(order, 10)));
    }
    let new = json!({"subject": "c-100", "channel": "agent"});
    let id = server.post(&host, "/v1/conversations", new).json()["id"].clone();
    let path = |verb| format!("/v1/conversations/{}/{verb}", text(&id));
    let open = &server.post(&host, &path("news"), "").json()["confirmations"][0];
    let digest = &open["confirmation"]["digest"];
    let word = json!({"run": open["run"], "decision": "agree", "digest": digest});
    server.post(&agent, &path("confirmation"), &word).is(403);
    server.post(&host, &path("confirmation"), &word).is(200);
    assert_eq!(desk.done(Action::Refund), 1);

    let waiting = "runs list --subject c-100 --status waiting --json";
    let run = &server.remotely(&host, waiting).json()[0];
    let (id, digest) = (text(&run["id"]), text(&run["confirmation"]["digest"]));
    let decline = format!("runs confirm {id} --digest {digest} --decline");
    server
        .remotely(&agent, &decline)
        .exits(2)
        .complains("scope");
    server.remotely(&host, &decline).exits(3);
}

#[test]
fn a_session_is_its_own_tokens_and_customers_and_they_have_only_so_many() {
    let desk = Desk::with_skills();
    let [host, twin] = [(); 2].map(|()| desk.token("host", "--scope chat"));
    let server = desk.serve();
    let open = |capabilities| {
        let reply = post(
            &server,
            &host,
            &[(SUBJECT, "c-100")],
            &initialize(capabilities),
        );
        let id = reply.is(200).headers.remove(SESSION_ID);
        id.map(|id| id.to_str().unwrap().to_owned())
    };
    let ask = |token, subject, id: &str| {
        let headers = [(SUBJECT, subject), (SESSION_ID, id)];
        post(&server, token, &headers, &older(query("o-1004")))
    };
    assert_eq!(open(json!({})), None);
    let ids = [(); 9].map(|()| open(json!({"elicitation": {}})).unwrap());
    assert!(
        ask(&host, "c-100", &ids[1])
            .is(200)
            .body
            .contains("shipped")
    );
    for (token, subject, id) in [
        (&host, "c-100", 0),
        (&twin, "c-100", 1),
        (&host, "c-200", 1),
    ] {
        ask(token, subject, &ids[id]).fails(404, "not_found", "initialize again");
    }
    let end = server.request(Method::DELETE, "/mcp").bearer_auth(&host);
    let end = end.header(SUBJECT, "c-100").header(SESSION_ID, &ids[2]);
    server.send(end).is(204);
    ask(&host, "c-100", &ids[2]).is(404);
    desk.cli("token revoke host").exits(0);
    ask(&host, "c-100", &ids[1]).is(401);
}

#[test]
fn another_sites_page_is_refused_and_a_proxy_is_not() {
    const OURS: &str = "https://interlock.example.com";
    for (setting, origins) in [
        (String::new(), ["http://localhost:6274", OURS, "null"]),
        (
            format!("server: {{ url: '{OURS}' }}\n"),
            [
                OURS,
                "http://localhost:6274",
                "https://interlock.example.com:8443",
            ],
        ),
    ] {
        let desk = Desk::with_skills();
        desk.edit(
            "interlock.yaml",
            "backends:",
            &format!("{setting}backends:"),
        );
        let (token, server) = (desk.token("agent", BOUND), desk.serve());
        let statuses = origins.map(|origin| {
            let headers = [("Origin", origin), ("Host", "interlock.example.com")];
            post(&server, &token, &headers, &query("o-1004")).status
        });
        assert_eq!(statuses, [200, 403, 403]);
    }
}
