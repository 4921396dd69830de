//! The HTTP API, as a job or an operator's program calls it.

use std::fs;
use std::time::Duration;

use interlock_shop::{Action, Fault};
use reqwest::Method;
use serde_json::{Value, json};

use crate::desk::{Desk, text, wait_until};
use crate::served::new_refund;

const NO_ID: &str = "019b76da-a800-7c3e-9f2c-5d41e07a66b1";
const SCOPES: [&str; 6] = ["start", "chat", "mcp", "operate", "audit", "admin"];

/// A body that is in order for any operation, once cut down to the fields that its schema has.
fn body_for(operation: &Value, document: &Value) -> Value {
    let is_customers = text(&operation["operationId"]).starts_with("confirm_");
    let decision = if is_customers { "agree" } else { "approve" };
    let every_field = json!({
        "workflow": "refund", "subject": "c-100", "input": {}, "applied": false, "comment": "why",
        "decision": decision, "digest": "0".repeat(64), "version": "9.9.9", "name": "new",
        "batch": "nightly", "key": "k", "rows": [], "cards": [],
        "scopes": ["start"], "text": "hello", "run": NO_ID, "args": {}, "before": "2020-01-01T00:00:00Z",
    });
    let name = &operation["requestBody"]["content"]["application/json"]["schema"]["$ref"];
    let schema = name.as_str().and_then(|name| document.pointer(&name[1..]));
    let Some(fields) = schema.and_then(|schema| schema["properties"].as_object()) else {
        return json!({"name": "nobody"});
    };
    let every_field = every_field.as_object().unwrap().clone().into_iter();
    Value::Object(
        every_field
            .filter(|(name, _)| fields.contains_key(name))
            .collect(),
    )
}

#[test]
fn every_operation_needs_a_token_and_the_scopes_that_its_document_names() {
    let desk = Desk::new();
    let tokens = SCOPES.map(|scope| match scope {
        "mcp" => desk.token(scope, "--scope mcp --subject c-200"),
        _ => desk.token(scope, &format!("--scope {scope}")),
    });
    let server = desk.serve();
    let document = server.get(&tokens[0], "/openapi.json").is(200).json();
    server.get("", "/openapi.json").is(401);
    let mut tried = 0;
    for (pattern, methods) in document["paths"].as_object().unwrap() {
        let path = pattern.replace("{id}", NO_ID).replace("{name}", "refund");
        let path = path.replace("/batches/review", "/batches/review?batch=nightly");
        for (method, operation) in methods.as_object().unwrap() {
            let call = |token: &str| match method.as_str() {
                "get" => server.get(token, &path),
                _ => server.post(token, &path, body_for(operation, &document)),
            };
            if path == "/healthz" {
                call("").is(200);
                continue;
            }
            if pattern == "/v1/webhooks/{name}" {
                assert_eq!(operation["security"], json!([{}]));
                call("").fails(404, "not_found", "no such webhook");
                continue;
            }
            let stranger = call("ilk_guess").fails(401, "not_signed_in", "unknown");
            assert_eq!(stranger.headers["www-authenticate"], "Bearer");
            let named = operation["security"].as_array();
            for (scope, token) in SCOPES.iter().zip(&tokens) {
                let is_named = named.is_none_or(|named| named.contains(&json!({"token": [scope]})));
                let may = *scope == "admin" || is_named && path != "/v1/dry-runs";
                let reply = call(token);
                assert_eq!(
                    reply.status != 403,
                    may,
                    "{scope} {method} {path}: {reply:?}"
                );
                assert!(
                    operation["responses"]
                        .get(reply.status.to_string())
                        .is_some()
                );
            }
            tried += 1;
        }
    }
    assert!(tried > 25 && desk.shop.ledger().is_empty());
}

#[test]
fn a_job_starts_waits_lists_and_cancels_only_its_own_runs() {
    let desk = Desk::new();
    let [job, other] = ["job", "other"].map(|name| desk.token(name, "--scope start"));
    let server = desk.serve();
    let slowly = Fault::Delay(Duration::from_millis(300));
    desk.shop.inject(Action::Query, slowly);
    let paid = server
        .post(&job, "/v1/runs", new_refund("o-1005", 10))
        .json();
    assert_eq!(server.latest(&job, &paid)["output"]["amount"], 10);
    let held = server.refund(&job, "o-1006", 250);

    let first = server.get(&job, "/v1/runs?limit=1");
    let rest = format!("/v1/runs?limit=1&cursor={}", text(&first.json()["next"]));
    let ids = [first.each("id"), server.get(&job, &rest).each("id")].concat();
    assert_eq!(ids, [held["id"].clone(), paid["id"].clone()]);
    for filter in ["status=waiting", "search=o-1006"] {
        assert_eq!(
            server.get(&job, &format!("/v1/runs?{filter}")).each("id"),
            ids[..1]
        );
    }

    let path = format!("/v1/runs/{}", text(&held["id"]));
    assert!(server.get(&other, "/v1/runs").each("id").is_empty());
    server.get(&other, &path).is(404);
    server.post(&other, &format!("{path}/cancel"), "").is(404);
    server.get(&job, &format!("{path}/history")).is(403);
    let cancel = || server.post(&job, &format!("{path}/cancel?wait=60"), "");
    assert_eq!(cancel().json()["status"], "cancelled");
    cancel().fails(409, "ended", "cancelled");
}

#[test]
fn a_key_is_the_same_in_the_header_and_the_body() {
    let desk = Desk::new();
    let (job, server) = (desk.token("job", "--scope start"), desk.serve());
    let start = |header: &str, body: &Value| {
        let request = server
            .request(Method::POST, "/v1/runs?wait=60")
            .bearer_auth(&job);
        server.send(
            request
                .header("Idempotency-Key", header.as_bytes())
                .body(body.to_string()),
        )
    };
    let mut body = new_refund("o-1005", 10);
    let run = start("工单-1", &body).is(200).json();
    body["key"] = json!("工单-1");
    assert_eq!(server.post(&job, "/v1/runs", &body).json()["id"], run["id"]);
    start("another", &body).fails(422, "invalid", "Idempotency-Key");
    let reused = start("工单-1", &new_refund("o-1005", 11));
    assert_eq!(reused.fails(422, "key_reused", "").json()["run"], run["id"]);
    start("", &new_refund("o-1005", 10)).fails(422, "bad_text", "the key is empty");
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn a_bad_request_is_told_the_place_and_starts_nothing() {
    let desk = Desk::new();
    let (admin, server) = (desk.token("admin", "--scope admin"), desk.serve());
    let with_input =
        |input: &str| format!(r#"{{"workflow": "refund", "subject": "c-100", "input": {input}}}"#);
    let nested = |levels| {
        with_input(&format!(
            r#"{{"a": {}{}}}"#,
            "[".repeat(levels),
            "]".repeat(levels)
        ))
    };
    for (body, status, code, words) in [
        ("{".to_owned(), 400, "malformed", "line 1 column 1"),
        (
            r#"["refund", {}, "c-100", null, null, null]"#.into(),
            400,
            "malformed",
            "object",
        ),
        (
            r#"{"workflow": "refund", "input": {}}"#.into(),
            422,
            "invalid",
            "`subject`",
        ),
        (
            with_input(r#"{}, "callback": "http://127.0.0.1/""#),
            422,
            "invalid",
            "`callback`",
        ),
        (
            with_input(r#"{}, "subject": "c-200""#),
            422,
            "invalid",
            "duplicate field `subject`",
        ),
        (
            with_input(r#"{"amount": 1, "amount": 900}"#),
            422,
            "invalid",
            "`amount` is given twice",
        ),
        (
            with_input(r#"{"order_id": "o-1005", "amount": "9"}"#),
            422,
            "bad_input",
            "amount",
        ),
        (nested(64), 422, "bad_input", "64 levels"),
        (nested(100_000), 422, "invalid", "levels"),
        (
            with_input(&format!(r#"{{"note": "{}"}}"#, "x".repeat(1 << 20))),
            413,
            "input_too_large",
            "`note`",
        ),
        (
            with_input(&" ".repeat(2 << 20)),
            413,
            "input_too_large",
            "2 MiB",
        ),
        (
            with_input("{}").replace("refund", "refnud"),
            422,
            "unknown_workflow",
            "refund",
        ),
    ] {
        server
            .post(&admin, "/v1/runs", body)
            .fails(status, code, words);
    }
    for (path, status, code, words) in [
        ("/v1/runs?staus=waiting", 400, "malformed", "`staus`"),
        ("/v1/runs?limit=0", 422, "bad_text", "from 1 to 500"),
        ("/v1/approvals?cursor=x", 422, "bad_text", "cursor"),
        (&format!("/v1/runs/{NO_ID}?wait=301"), 422, "invalid", "300"),
        ("/v1/runs/7", 404, "not_found", "7"),
        ("/v1/nothing", 404, "not_found", "openapi.json"),
        ("/v1/pause", 405, "wrong_method", "GET"),
    ] {
        server.get(&admin, path).fails(status, code, words);
    }
    assert!(desk.runs().is_empty() && desk.shop.requests().is_empty());
}

#[test]
fn an_amount_keeps_its_digits_and_a_byte_order_mark_changes_nothing() {
    let desk = Desk::new();
    let (job, server) = (desk.token("job", "--scope start"), desk.serve());
    let body = "\u{feff}{\"workflow\": \"refund\", \"subject\": \"c-100\",\r\n \"input\": {\"order_id\": \"o-1005\", \"amount\": 12.50}}\r\n";
    let reply = server.post(&job, "/v1/runs?wait=60", body).is(200);
    assert!(reply.body.contains(r#""amount":12.50"#), "{}", reply.body);
}

#[test]
fn operators_claim_and_filter_cards_and_settle_a_doubt() {
    let desk = Desk::new();
    let job = desk.token("job", "--scope start");
    let [ann, bob] = ["ann", "bob"].map(|name| desk.token(name, "--scope operate --role finance"));
    let server = desk.serve();
    let held = server.refund(&job, "o-1006", 250);
    let card = format!("/v1/approvals/{}", text(&held["approvals"][0]["id"]));
    let listed = |token, query| {
        server
            .get(token, &format!("/v1/approvals?{query}"))
            .each("run")
            .len()
    };
    server.post(&ann, &format!("{card}/claim"), "").is(200);
    server
        .post(&bob, &format!("{card}/claim"), "")
        .fails(409, "claimed", "ann");
    assert_eq!(
        [&ann, &bob].map(|token| listed(token, "claimed_by=me")),
        [1, 0]
    );
    assert_eq!(
        ["claimed_by=nobody", "role=support", "role=finance"].map(|query| listed(&bob, query)),
        [0, 0, 1]
    );
    server.post(&ann, &format!("{card}/release"), "").is(200);
    assert_eq!(
        server.get(&bob, &card).json()["approval"]["claim"],
        Value::Null
    );

    desk.shop.inject(
        Action::Refund,
        Fault::Status {
            code: 200,
            applied: true,
        },
    );
    let doubt = server.refund(&job, "o-1005", 10);
    assert_eq!(
        server.get(&ann, "/v1/runs?attention=true").each("id"),
        [doubt["id"].clone()]
    );
    let path = format!("/v1/runs/{}/resolve?wait=60", text(&doubt["id"]));
    let resolve = |applied, result| {
        server.post(
            &ann,
            &path,
            json!({"applied": applied, "result": result, "comment": "seen"}),
        )
    };
    let of_another = json!({"applied": false, "digest": "0".repeat(64), "comment": "seen"});
    server
        .post(&ann, &path, of_another)
        .fails(409, "other_doubt", "look at the run again");
    resolve(true, Value::Null).fails(422, "bad_result", "payment.refund");
    resolve(false, json!({})).fails(422, "invalid", "`result`");
    assert_eq!(
        resolve(true, json!({"refund_id": "r-1"})).json()["status"],
        "completed"
    );
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn past_its_live_runs_a_workflow_gets_429_and_the_others_go_on() {
    let desk = Desk::new();
    desk.edit(
        "interlock.yaml",
        "backends:",
        "server: {max_live_runs: 1}\nbackends:",
    );
    let (job, server) = (desk.token("job", "--scope start"), desk.serve());
    desk.shop
        .inject(Action::Refund, Fault::Delay(Duration::from_secs(600)));
    let held_up = server.post(&job, "/v1/runs", new_refund("o-1005", 10));
    assert_eq!(held_up.json()["status"], "running");
    let turned_away = server.post(&job, "/v1/runs", new_refund("o-1006", 10));
    assert_eq!(
        turned_away.fails(429, "too_many_runs", "refund").headers["retry-after"],
        "1"
    );
    let cancel =
        json!({"workflow": "cancel-order", "subject": "c-100", "input": {"order_id": "o-1003"}});
    assert_eq!(
        server.post(&job, "/v1/runs?wait=60", cancel).json()["status"],
        "waiting"
    );
    assert_eq!(desk.runs().len(), 2);
}

#[test]
fn metrics_and_logs_tell_of_runs_and_hold_no_customer_or_token() {
    let desk = Desk::new();
    let (job, server) = (desk.token("job", "--scope start"), desk.serve());
    let request = server
        .request(Method::POST, "/v1/runs?wait=60")
        .bearer_auth(&job);
    let trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    let request = request.header("traceparent", trace);
    let paid = server
        .send(request.body(new_refund("o-1005", 10).to_string()))
        .json();
    server.refund(&job, "o-1007", 10);
    let held = server.refund(&job, "o-1006", 250);
    server.get(&job, "/v1/runs?search=c-100").is(200);
    let scrape = |flags| {
        server
            .get(&desk.token("scraper", flags), "/metrics")
            .is(200)
            .body
    };
    let (of_a_job, of_another) = (
        scrape("--scope start"),
        scrape("--scope audit --workflow cancel-order"),
    );
    assert!(of_a_job.contains("runs_started") && !of_a_job.contains("refusals"));
    assert!(of_another.contains("http_requests") && !of_another.contains("refund"));
    let metrics = scrape("--scope audit");
    for line in [
        r#"interlock_runs_started_total{workflow="refund"} 3"#,
        r#"interlock_writes_total{tool="payment.refund",outcome="landed"} 1"#,
        r#"interlock_refusals_total{workflow="refund",kind="gate",step="recent"} 1"#,
        r#"interlock_approvals_open{workflow="refund",role="finance"} 1"#,
        r#"interlock_http_requests_total{method="POST",route="/v1/runs",status="200"} 3"#,
    ] {
        assert!(
            metrics.lines().any(|one| one == line),
            "no {line} in {metrics}"
        );
    }
    server.post(
        &job,
        &format!("/v1/runs/{}/cancel?wait=60", text(&held["id"])),
        "",
    );
    // On a busy machine the count is slow, and so is shared with later scrapes.
    wait_until(|| {
        let metrics = server.get(&job, "/metrics").is(200).body;
        !metrics.contains("interlock_approvals_open")
    });

    let log = desk.log();
    let lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let landed: Vec<_> = lines
        .filter(|line| line["message"] == "write landed")
        .collect();
    assert_eq!(landed[0]["span"]["id"], paid["id"], "{log}");
    let journal = fs::read(desk.path(".interlock/journal/0000000001.seg")).unwrap();
    let journal = String::from_utf8_lossy(&journal);
    assert!(journal.contains(trace) && !journal.contains(&job[4..]));
    for private in [&job[4..], "c-100", "o-1005"] {
        assert!(
            !log.contains(private) && !metrics.contains(private),
            "{private}"
        );
    }
}

#[test]
fn a_page_of_very_large_runs_ends_early_and_goes_on() {
    let desk = Desk::new();
    desk.edit(
        "workflows/refund.yaml",
        "\ninput:\n",
        "\ninput:\n  note: { type: string }\n",
    );
    let (admin, server) = (desk.token("admin", "--scope admin"), desk.serve());
    let mut body = new_refund("o-1006", 1);
    body["input"]["note"] = json!("x".repeat(1_000_000));
    desk.shop.set_risk("o-1006", interlock_shop::Risk::High);
    for _ in 0..10 {
        server.post(&admin, "/v1/runs?wait=60", &body).is(200);
    }
    for list in ["/v1/runs", "/v1/approvals"] {
        let first = server.get(&admin, list);
        let rest = server.get(
            &admin,
            &format!("{list}?cursor={}", text(&first.json()["next"])),
        );
        assert_eq!([first.each("id").len(), rest.each("id").len()], [9, 1]);
    }
}
