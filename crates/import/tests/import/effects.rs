//! What counts as a read.

use interlock_import::{Effect, Options};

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
    let selected = operation("get", "{ parameters: [{ name: Action, in: query }] }");
    assert!(why_left_out(&selected).contains("depends on `Action`"));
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
            "/orders/{cancel}/cancellations",
            "",
            "Cancelled orders, by when they were updated",
        ),
        ("/settings", "", ""),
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
