//! The shop as a client meets it.
#![cfg(test)]

use std::time::Duration;

use interlock_core::Value;
use interlock_shop::{Action, Fault, MAX_BODY_BYTES, Risk, Shop, Stage, Status};
use reqwest::{Client, Method};

const REFUNDS: &str = "/orders/o-1005/refunds";
const TEN: &str = r#"{"amount": 10}"#;

struct Visit {
    shop: Shop,
    client: Client,
}

impl Visit {
    async fn new() -> Self {
        Self {
            shop: Shop::start(0).await.unwrap(),
            client: Client::builder().no_proxy().build().unwrap(),
        }
    }

    /// `None` when the connection closed with no reply.
    async fn send(
        &self,
        method: Method,
        path: &str,
        key: Option<&str>,
        body: &str,
    ) -> Option<(u16, Value)> {
        let mut request = self.client.request(method, self.shop.url() + path);
        if let Some(key) = key {
            request = request.header("Idempotency-Key", key);
        }
        let response = request.body(body.to_owned()).send().await.ok()?;
        let status = response.status().as_u16();
        Some((
            status,
            Value::parse(&response.bytes().await.unwrap()).unwrap(),
        ))
    }

    async fn get(&self, path: &str) -> Value {
        self.send(Method::GET, path, None, "").await.unwrap().1
    }

    async fn post(&self, path: &str, body: &str) -> (u16, Value) {
        self.send(Method::POST, path, None, body).await.unwrap()
    }

    async fn keyed(&self, path: &str, body: &str) -> Option<(u16, Value)> {
        self.send(Method::POST, path, Some("k-1"), body).await
    }

    async fn until(&self, ready: impl Fn(&Shop) -> bool) {
        let poll = async {
            while !ready(&self.shop) {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), poll)
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn money_is_exact_and_no_rule_is_checked() {
    let visit = Visit::new().await;
    for amount in ["0.10", "0.20", "12345678901234567.89"] {
        visit
            .post(REFUNDS, &format!(r#"{{"amount": {amount}}}"#))
            .await;
    }
    let order = visit.get("/orders/o-1005").await;
    assert_eq!(order.get("paid").unwrap().to_string(), "59.50");
    assert_eq!(
        order.get("refunded").unwrap().to_string(),
        "12345678901234568.19"
    );
    assert_eq!(
        visit.get("/ledger").await.as_list().unwrap()[0].to_string(),
        r#"{"action":"refund","body":{"amount":0.10},"number":1,"order_id":"o-1005"}"#
    );
}

#[tokio::test]
async fn a_key_pays_once_and_belongs_to_one_request() {
    let visit = Visit::new().await;
    let first = visit.keyed(REFUNDS, TEN).await.unwrap();
    assert_eq!(first.0, 200);
    assert_eq!(visit.keyed(REFUNDS, TEN).await.unwrap(), first);
    for (path, body) in [
        (REFUNDS, r#"{"amount": 11}"#),
        ("/orders/o-1006/refunds", TEN),
    ] {
        assert_eq!(visit.keyed(path, body).await.unwrap().0, 422);
    }
    assert_eq!(visit.shop.ledger().len(), 1);
    let requests = visit.shop.requests();
    assert_eq!(requests.len(), 4);
    assert_eq!(requests[1].key.as_deref(), Some("k-1"));
    assert_eq!(requests[1].body, TEN.as_bytes());
}

#[tokio::test]
async fn invoices_ignore_keys() {
    let visit = Visit::new().await;
    for _ in 0..2 {
        visit
            .keyed("/orders/o-1005/invoice", r#"{"invoice": {}}"#)
            .await;
    }
    assert_eq!(visit.shop.ledger().len(), 2);
}

#[tokio::test]
async fn each_fault_meets_one_request() {
    let status = |code, applied| Fault::Status { code, applied };
    for (fault, reply, landed) in [
        (Fault::LoseReply, None, 1),
        (Fault::LoseRequest, None, 0),
        (status(500, true), Some(500), 1),
        (status(429, false), Some(429), 0),
        (Fault::Delay(Duration::from_millis(1)), Some(200), 1),
    ] {
        let visit = Visit::new().await;
        visit.shop.inject(Action::Refund, fault);
        visit.get("/orders/o-1005").await;
        let seen = visit.keyed(REFUNDS, TEN).await.map(|(status, _)| status);
        assert_eq!(
            (seen, visit.shop.ledger().len()),
            (reply, landed),
            "{fault:?}"
        );
        assert_eq!(visit.keyed(REFUNDS, TEN).await.unwrap().0, 200);
        assert_eq!(visit.shop.ledger().len(), 1, "{fault:?}");
    }
}

#[tokio::test]
async fn a_slow_write_lands_though_its_client_has_left() {
    for fault in [
        Fault::Delay(Duration::from_millis(200)),
        Fault::DelayReply(Duration::from_secs(3600)),
    ] {
        let visit = Visit::new().await;
        visit.shop.inject(Action::Refund, fault);
        tokio::select! {
            _ = visit.keyed(REFUNDS, TEN) => {}
            () = visit.until(|shop| !shop.requests().is_empty()) => {}
        }
        visit.until(|shop| !shop.ledger().is_empty()).await;
        assert_eq!(visit.shop.order("o-1005").unwrap().refunded, 10.into());
    }
}

#[tokio::test]
async fn a_bad_request_changes_nothing() {
    let visit = Visit::new().await;
    let before = visit.shop.orders();
    for (path, body, status) in [
        (REFUNDS, "{", 400),
        (REFUNDS, r#"{"amount": "10"}"#, 400),
        (REFUNDS, &" ".repeat(MAX_BODY_BYTES + 1), 413),
        ("/orders/o-1001/cancel", "[]", 400),
        ("/orders/o-1001/address", r#"{"address": 1}"#, 400),
        (
            "/orders/o-1001/restock",
            r#"{"sku": "cup", "quantity": 1.5}"#,
            400,
        ),
        (
            "/orders/o-1001/restock",
            r#"{"sku": "jug", "quantity": 1}"#,
            400,
        ),
        ("/tickets", "{}", 400),
        ("/orders/o-9/refunds", TEN, 404),
        ("/orders/o-1001", "", 404),
        ("/nowhere", "", 404),
    ] {
        assert_eq!(visit.post(path, body).await.0, status, "{path}");
    }
    assert_eq!((visit.shop.orders(), visit.shop.ledger()), (before, vec![]));
}

#[tokio::test]
async fn risk_follows_the_order_and_the_new_address() {
    let visit = Visit::new().await;
    for (own, street, region, level) in [
        (Risk::Low, "3 Quay Road", "OR", "low"),
        (Risk::Low, "3 Quay Road", "WA", "medium"),
        (Risk::Low, "PO Box 3", "OR", "high"),
        (Risk::High, "3 Quay Road", "WA", "high"),
    ] {
        assert!(visit.shop.set_risk("o-1001", own));
        let address = format!(r#"{{"street": "{street}", "region": "{region}"}}"#);
        let body = format!(r#"{{"order_id": "o-1001", "address": {address}}}"#);
        let (_, reply) = visit.post("/risk", &body).await;
        assert_eq!(reply.get("level"), Some(&level.into()));
    }
    assert_eq!(visit.shop.ledger(), []);
}

#[tokio::test]
async fn a_customer_has_their_own_twenty_newest_orders_listed() {
    let visit = Visit::new().await;
    let listed = async |customer: &str| -> Vec<String> {
        let reply = visit.get(&format!("/customers/{customer}/orders")).await;
        let orders = reply.get("orders").unwrap().as_list().unwrap();
        let id = |order: &Value| order.get("id").unwrap().to_text();
        orders.iter().map(id).collect()
    };
    assert_eq!(listed("c-200").await, ["o-2001", "o-2002"]);
    assert!(listed("c-9").await.is_empty());
    for number in 0..30 {
        let mut order = visit.shop.order("o-2001").unwrap();
        order.id = format!("n-{number}");
        order.placed_at = order.placed_at + Duration::from_secs(number + 1);
        visit.shop.put_order(order);
    }
    let newest = listed("c-200").await;
    assert_eq!((newest.len(), newest[0].as_str()), (20, "n-29"));
}

#[tokio::test]
async fn a_coupon_is_found_in_any_case() {
    let visit = Visit::new().await;
    let live = visit.get("/coupons/save20").await;
    assert_eq!(live.get("amount_off").unwrap().to_string(), "20");
    assert_eq!(live.get("expired"), Some(&false.into()));
    let old = visit.get("/coupons/Spring15").await;
    assert_eq!(old.get("expired"), Some(&true.into()));
    let missing = visit.send(Method::GET, "/coupons/FREE", None, "").await;
    assert_eq!(missing.unwrap().0, 404);
}

#[tokio::test]
async fn a_transfer_is_in_the_ledger_whatever_order_it_names() {
    let visit = Visit::new().await;
    for (body, ticket) in [("{}", "t-1"), (r#"{"order_id": "o-9"}"#, "t-2")] {
        let (_, reply) = visit.post("/transfers", body).await;
        assert_eq!(reply.get("ticket_id"), Some(&ticket.into()));
    }
    assert_eq!(visit.shop.ledger()[1].action, Action::Transfer);
}

#[tokio::test]
async fn the_warehouse_steps_can_be_taken_back() {
    let visit = Visit::new().await;
    let before = visit.shop.order("o-1001").unwrap();
    let cups = r#"{"sku": "cup", "quantity": 4}"#;
    visit.post("/orders/o-1001/hold", "").await;
    visit.post("/orders/o-1001/restock", cups).await;
    let held = visit.shop.order("o-1001").unwrap();
    assert_eq!((held.stage, held.lines[1].restocked), (Stage::Held, 4));
    visit.post("/orders/o-1001/unstock", cups).await;
    visit.post("/orders/o-1001/release", "").await;
    assert_eq!(visit.shop.order("o-1001").unwrap(), before);
    visit.post("/orders/o-1001/cancel", "").await;
    assert_eq!(
        visit.shop.order("o-1001").unwrap().status,
        Status::Cancelled
    );
}

#[tokio::test]
async fn dropping_the_shop_closes_its_open_connections() {
    let visit = Visit::new().await;
    visit
        .shop
        .inject(Action::Orders, Fault::Delay(Duration::from_secs(3600)));
    let waiting = tokio::spawn(visit.client.get(visit.shop.url() + "/orders").send());
    visit.until(|shop| !shop.requests().is_empty()).await;
    drop(visit.shop);
    let ended = tokio::time::timeout(Duration::from_secs(30), waiting).await;
    assert!(ended.unwrap().unwrap().is_err());
}
