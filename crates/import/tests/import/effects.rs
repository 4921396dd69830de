//! What counts as a read.

use interlock_import::{Draft, Effect, Options};

use crate::rig::*;

fn get(path: &str, id: &str, summary: &str) -> String {
    format!("paths: {{ '{path}': {{ get: {{ operationId: '{id}', summary: '{summary}' }} }} }}")
}

#[test]
fn a_get_that_speaks_of_a_change_is_never_drafted_as_a_read() {
    for (path, id, summary, word) in [
        ("/orders/{id}/cancel", "", "", "cancel"),
        ("/orders/{id}/cancel", "getCancel", "Get it", "cancel"),
        ("/orders/{id}:cancel", "", "", "cancel"),
        ("/CancelOrder.aspx", "", "", "cancel"),
        ("/cancelorder", "", "", "cancelorder"),
        ("/orders/{id}/refund", "GetOrdersIdRefund", "", "refund"),
        ("/refund/{id}", "", "", "refund"),
        ("/a", "refundOrder", "", "refund"),
        ("/a", "orders.ship", "", "ship"),
        ("/a", "getAndLock", "", "lock"),
        ("/a", "get_or_create_cart", "", "create"),
        ("/a", "", "Cancels the order", "cancels"),
        ("/a", "", "Dispatches the parcel", "dispatches"),
        ("/a", "", "Return an item", "return"),
        ("/a", "", "Reads the message and marks it as seen", "marks"),
        ("/a", "", "Use this to delete it", "delete"),
        ("/a", "", "取消订单", "取消"),
        ("/orders/{id}", "", "订单退款", "退款"),
        ("/orders/{id}", "setStatus", "", "set"),
        ("/orders/{id}", "changeOrderStatus", "", "change"),
        ("/orders/{id}", "markAsRead", "", "mark"),
        ("/orders/{id}", "refundOrderAndGet", "", "refund"),
        ("/accounts/{id}", "creditAccount", "", "credit"),
        ("/orders/{id}/set-status", "", "", "set"),
        ("/orders/{id}/refund", "", "Get your money back", "refund"),
        ("/refund/orders/{id}", "", "", "refund"),
        ("/refund/full", "getRefundFull", "", "refund"),
        (
            "/orders/{id}",
            "",
            "This endpoint cancels orders",
            "cancels",
        ),
        ("/orders/{id}", "", "Will refund the order", "refund"),
        (
            "/orders/{id}",
            "",
            "Calling this closes the order",
            "closes",
        ),
        ("/orders/{id}", "", "Cancelling an order", "cancelling"),
        ("/orders/{id}", "getReturn", "Return the order", "return"),
    ] {
        let draft = draft(&get(path, id, summary));
        assert_eq!(
            (draft.operations[0].effect, &*draft.yaml),
            (Effect::Write, ""),
            "{path} {id} {summary}"
        );
        assert!(
            why_left_out(&draft).contains(&format!("says `{word}`")),
            "{draft:?}"
        );
    }
    let described = "{ operationId: getNext, summary: Next, description: Increments the counter. }";
    assert!(why_left_out(&operation("get", described)).contains("description says `increments`"));
}

#[test]
fn a_get_whose_parameter_may_choose_a_change_is_no_read() {
    let taking = |path, name, kind| {
        let parameter = format!("{{ name: {name}, in: query, schema: {{ type: {kind} }} }}");
        draft(&format!(
            "paths: {{ '{path}': {{ get: {{ summary: Get it, parameters: [{parameter}] }} }} }}"
        ))
    };
    for (path, name, kind, word) in [
        ("/orders", "Action", "string", "Action"),
        ("/router/rest", "method", "string", "method"),
        ("/orders/{id}", "delete", "string", "delete"),
        ("/messages/{id}", "mark_as_read", "boolean", "mark_as_read"),
        ("/orders/{id}/{action}", "page", "integer", "action"),
    ] {
        let draft = taking(path, name, kind);
        assert!(why_left_out(&draft).contains(&format!("depends on `{word}`")));
    }
    for (name, kind) in [
        ("method", "string"),
        ("open", "boolean"),
        ("create_time", "string"),
    ] {
        assert_eq!(drafted(&taking("/payments", name, kind)), ["get_payments"]);
    }
}

#[test]
fn a_get_whose_verb_is_on_no_list_is_no_read_either() {
    for (path, id, summary) in [
        ("/orders/{id}/expedite", "", ""),
        (
            "/orders/{id}/expedite",
            "expedite_orders__id__expedite_get",
            "Expedite",
        ),
        ("/bump-orders", "", ""),
        ("/a/{id}", "refundorder", ""),
        ("/a/{id}", "flagAsRead", ""),
        ("/a/{id}", "advanceStatus", "Bestellung stornieren"),
        ("/a/{id}", "checkIn", "Check in a guest"),
        ("/accounts/{id}", "", "Freeze the account"),
        ("/index.php", "", ""),
    ] {
        let draft = draft(&get(path, id, summary));
        assert!(
            why_left_out(&draft).contains("says that it only looks"),
            "{draft:?}"
        );
    }
}

#[test]
fn looking_at_what_a_change_has_made_is_a_read() {
    for (path, id, summary) in [
        ("/refunds", "listRefunds", "List refunds"),
        ("/refunds/{refund}", "getRefund", "Returns a refund"),
        (
            "/orders/{id}/refund",
            "order_refund_get",
            "Retrieves the refund",
        ),
        (
            "/orders/{id}/cancellations",
            "",
            "Cancelled orders, by when they were updated",
        ),
        ("/settings", "", ""),
        ("/a", "", "List the cards, soonest to expire first"),
        ("/a", "listRuns", "With only `start`, a token sees its own"),
        (
            "/orders/{id}/",
            "orders_retrieve",
            "Return the given order.",
        ),
        ("/a/{id}", "getReturn", "Return details"),
        ("/purchase-orders", "listPurchaseOrders", "Purchase orders"),
        (
            "/v1/checkout/sessions",
            "GetCheckoutSessions",
            "List all Checkout Sessions",
        ),
        ("/credit-notes/{id}", "getCreditNote", ""),
        ("/a", "", "This endpoint lists charges and refunds"),
        ("/a", "", "Looks up the order and returns it"),
        ("/a", "", "查询退款"),
        ("/a", "drive.about.get", ""),
        ("/a", "OrderController_findOne", ""),
        ("/api/Order/GetAll", "", ""),
        ("/pet/{petId}", "", ""),
        ("/line-items/{id}.json", "", "One line item"),
        ("/orders/{id}/status", "", ""),
    ] {
        let draft = draft(&get(path, id, summary));
        assert!(draft.yaml.contains("effect: read"), "{draft:?}");
    }
}

#[test]
fn any_other_method_is_a_write_whatever_it_is_called() {
    for method in ["post", "put", "patch", "delete"] {
        let draft = operation(method, "{ operationId: getThings, summary: List things }");
        assert!(draft.yaml.contains("effect: write"));
        assert!(checked("", &draft.yaml).catalogue.is_none());
    }
}

#[test]
fn the_owner_can_vouch_for_a_read_by_its_exact_name() {
    let source =
        source("paths: { /cancel: { get: { operationId: canCancel } }, /search: { post: {} } }");
    let reads = |names: &[&str]| Options {
        reads: only(names).only,
        ..Options::default()
    };
    let draft = draft_with(&source, &reads(&["canCancel", "post_search"]));
    assert_eq!(
        draft
            .yaml
            .matches("on the word of whoever imported it.\n  effect: read")
            .count(),
        2
    );
    assert!(source.draft(&reads(&["*"])).is_err());
}

#[test]
fn an_idempotency_header_is_never_relied_on() {
    let keyed = |required| {
        operation(
            "post",
            &format!(
                "{{ parameters: [{{ name: Idempotency-Key, in: header, required: {required} }}] }}"
            ),
        )
    };
    let optional = keyed(false);
    assert!(
        optional
            .yaml
            .contains("# idempotency: { header: Idempotency-Key, lifetime: HOW_LONG }")
    );
    assert!(
        finished(&optional).tools["post_things"]
            .idempotency()
            .is_none()
    );

    let catalogue = finished(&keyed(true));
    let tool = &catalogue.tools["post_things"];
    let key = tool.idempotency().unwrap();
    assert_eq!(key.header.as_deref(), Some("Idempotency-Key"));
    assert!(
        key.lifetime < tool.timeout,
        "a resend must fit in the lifetime"
    );
}

#[test]
fn a_body_field_that_looks_like_a_key_is_suggested_before_a_request_id() {
    let body =
        "{ application/json: { schema: { properties: { idempotency_key: {}, amount: {} } } } }";
    let header = "{ name: X-Request-ID, in: header }";
    let draft = operation(
        "post",
        &format!("{{ parameters: [{header}], requestBody: {{ content: {body} }} }}"),
    );
    assert!(draft.yaml.contains("`idempotency_key`"), "{}", draft.yaml);
    let send = "send: { amount: '${{ args.amount }}', idempotency_key: '${{ call.key }}' }";
    let yaml = (draft.yaml.replace(
        "# idempotency: { lifetime: HOW_LONG",
        "idempotency: { lifetime: 1h",
    ))
    .replace("    idempotency_key: { optional: true }\n", "")
    .replace("path: /things", &format!("path: /things, {send}"));
    let taken_up = Draft { yaml, ..draft };
    assert!(
        finished(&taken_up).tools["post_things"]
            .idempotency()
            .is_some()
    );
}
