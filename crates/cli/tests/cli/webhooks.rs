//! Signed events, as their sender delivers them to a server.

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use hmac::{Hmac, KeyInit, Mac};
use reqwest::Method;
use serde_json::json;
use sha2::Sha256;

use crate::desk::{Desk, run, text, wait_until};
use crate::served::{Reply, Served};

const SECRET: &str = "whsec_of_this_test";
const SETTINGS: &str = "
server: { max_live_runs: 1 }
webhooks:
  pay:
    signature: stripe
    secret: ${{ env.HOOK_SECRET }}
    rules:
      - { if: event.type == 'cancelled', wake: 'order:${{ event.order }}' }
      - if: event.type == 'placed'
        start: watch
        subject: c-100
        input: { order_id: '${{ event.order }}' }
";
const WATCH: &str = "
name: watch
version: 1.0.0
input: { order_id: { type: string } }
steps:
  - id: gone
    call: order.query
    with: ${{ input }}
    until: result.refunded == result.paid
    every: 1h
    wake_on: order:${{ input.order_id }}
";

fn desk(secret: &str) -> Desk {
    let desk = Desk::new();
    let settings = fs::read_to_string(desk.path("interlock.yaml")).unwrap();
    let webhooks = SETTINGS.replace("${{ env.HOOK_SECRET }}", secret);
    fs::write(desk.path("interlock.yaml"), settings + &webhooks).unwrap();
    fs::write(desk.path("workflows/watch.yaml"), WATCH).unwrap();
    desk
}

fn deliver(server: &Served, secret: &str, body: &str) -> Reply {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs();
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    let signature = hex::encode(
        mac.chain_update(format!("{now}.{body}"))
            .finalize()
            .into_bytes(),
    );
    let request = server.request(Method::POST, "/v1/webhooks/pay");
    let request = request.header("Stripe-Signature", format!("t={now},v1={signature}"));
    server.send(request.body(body.to_owned()))
}

fn event(id: &str, kind: &str) -> String {
    json!({"id": id, "type": kind, "order": "o-1005"}).to_string()
}

#[test]
fn events_start_and_wake_a_run_whose_history_names_them() {
    let desk = desk(SECRET);
    let (admin, server) = (desk.token("admin", "--scope admin"), desk.serve());
    let send = |id, kind| deliver(&server, SECRET, &event(id, kind)).is(200).json();
    let started = json!({"id": send("evt_placed", "placed")["runs"][0]});
    assert_eq!(
        server.latest(&admin, &started)["waiting_for"]["until"]["step"],
        "gone"
    );
    assert_eq!(
        send("evt_placed", "placed"),
        json!({"outcome": "repeated", "runs": []})
    );
    assert_eq!(send("evt_other", "other")["outcome"], "ignored");

    let order = desk.shop.order("o-1005").unwrap();
    desk.shop.put_order(interlock_shop::Order {
        refunded: order.paid,
        ..order
    });
    assert_eq!(send("evt_gone", "cancelled")["outcome"], "accepted");
    wait_until(|| server.latest(&admin, &started)["status"] == "completed");
    for command in ["runs show", "audit explain"] {
        let told = desk
            .cli(&format!("{command} {}", text(&started["id"])))
            .exits(0)
            .steady();
        assert!(
            told.contains("event evt_placed") && told.contains("event evt_gone"),
            "{told}"
        );
    }

    deliver(&server, "whsec_guess", &event("evt_x", "placed")).fails(
        401,
        "bad_signature",
        "secret",
    );
    deliver(&server, SECRET, "{").fails(422, "invalid", "the body");
    deliver(&server, SECRET, &" ".repeat((1 << 20) + 1)).fails(413, "input_too_large", "1 MiB");
    server
        .post(&admin, "/v1/webhooks/pay", event("evt_x", "placed"))
        .is(401);
    server
        .get("", "/v1/webhooks/pay")
        .fails(405, "wrong_method", "GET");
    let metrics = server.get(&admin, "/metrics").body;
    for (outcome, count) in [
        ("accepted", 2),
        ("repeated", 1),
        ("ignored", 1),
        ("refused", 2),
    ] {
        let series = format!(r#"deliveries_total{{webhook="pay",outcome="{outcome}"}} {count}"#);
        assert!(metrics.contains(&series), "{series}: {metrics}");
    }
    let export = server.get(&admin, "/v1/audit/export").is(200).body;
    assert!(!(desk.log() + &export).contains(SECRET));
    fs::write(desk.path("export.jsonl"), export).unwrap();
    desk.cli("audit replay export.jsonl").exits(0);
}

#[test]
fn a_workflow_that_is_busy_asks_for_another_delivery() {
    let desk = desk(SECRET);
    desk.edit(
        "workflows/watch.yaml",
        "every: 1h",
        "every: 29s\n    expires: 1h",
    );
    let server = desk.serve();
    deliver(&server, SECRET, &event("evt_1", "placed")).is(200);
    deliver(&server, SECRET, &event("evt_2", "placed")).fails(503, "too_many_runs", "watch");
}

#[test]
fn only_a_server_needs_the_secret() {
    let desk = desk("${{ env.HOOK_SECRET }}");
    desk.cli("serve --listen 127.0.0.1:0")
        .exits(2)
        .complains("HOOK_SECRET");
    let told = desk
        .cli(&run("watch", r#"{"order_id": "o-1005"}"#))
        .exits(4)
        .steady();
    assert!(told.contains("It reads order.query until"), "{told}");
}
