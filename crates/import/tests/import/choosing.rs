//! Names, and choosing among operations.

use interlock_import::{Error, Options};

use crate::rig::*;

const PATHS: &str = "paths:
  /orders:
    get: { operationId: orders/list-all, tags: [Orders] }
    post: { operationId: getOrder, tags: [Orders] }
  /orders/{id}:
    get: { operationId: get_order }
    put: { operationId: get_order_2 }
    delete: { operationId: 删除, deprecated: true }";

#[test]
fn names_are_valid_and_distinct() {
    let listed = source(PATHS).list(&Options::default()).unwrap();
    let names = Vec::from_iter(listed.iter().map(|it| it.name.as_str()));
    assert_eq!(
        names,
        [
            "orders.list_all",
            "get_order",
            "get_order_3",
            "get_order_2",
            "delete_orders_by_id"
        ]
    );
    let long = format!("{{ operationId: {} }}", "a".repeat(100));
    assert_eq!(
        drafted(&draft(&format!(
            "paths: {{ /things: {{ get: {long}, put: {long} }} }}"
        )))
        .len(),
        2
    );
}

#[test]
fn a_choice_is_by_name_tag_or_path_and_changes_no_name() {
    for (patterns, names) in [
        (&["Orders"][..], &["orders.list_all", "get_order"][..]),
        (&["getOrder", "*_3"], &["get_order", "get_order_3"]),
        (&["/o*/*}"], &["get_order_3", "get_order_2"]),
        (&["delete_orders_by_id"], &["delete_orders_by_id"]),
    ] {
        assert_eq!(drafted(&draft_with(&source(PATHS), &only(patterns))), names);
    }
    assert!(why_left_out(&draft(PATHS)).contains("deprecated"));
    let error = source(PATHS)
        .draft(&only(&["Orders", "oders"]))
        .unwrap_err();
    assert_eq!(error, Error::NoMatch("oders".into()));
}

#[test]
fn a_prefix_must_make_a_name() {
    let prefixed = |prefix: &str| Options {
        prefix: Some(prefix.into()),
        ..only(&["getOrder"])
    };
    assert_eq!(
        drafted(&draft_with(&source(PATHS), &prefixed("crm."))),
        ["crm.get_order"]
    );
    assert!(matches!(
        source(PATHS).draft(&prefixed("a: b")),
        Err(Error::BadName(_))
    ));
}
