//! The rules of the shipped workflows.

use std::path::Path;

use interlock_dag::Status;
use interlock_runtime::ProjectFiles;
use interlock_shop::Action::{self, *};
use interlock_shop::Fault;

use crate::rig::*;

#[test]
fn the_shipped_projects_draw_no_finding() {
    for folder in ["../..", "../../examples/retail"] {
        let files =
            ProjectFiles::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        assert!(
            files.checked.diagnostics.is_empty(),
            "{:#?}",
            files.checked.diagnostics
        );
    }
}

#[tokio::test]
async fn a_strangers_order_cannot_be_told_from_a_missing_one() {
    let rig = Rig::new().await;
    for order in ["o-2001", "o-2002", "o-9999"] {
        for request in [
            move_to(order, ADDRESS),
            refund(order, "1"),
            cancel(order),
            invoice(order),
        ] {
            let run = rig.run(request).await;
            assert_eq!(outcome(&run), "refused tool order");
            assert_eq!(run.reason.unwrap().message, "We could not find that order.");
        }
    }
    assert!(
        rig.shop
            .requests()
            .iter()
            .all(|request| request.action == Some(Query))
    );
}

#[tokio::test]
async fn refusals_say_why_and_write_nothing() {
    let rig = Rig::new().await;
    for (request, step, words) in [
        (move_to("o-1004", ADDRESS), "unshipped", "after-sales"),
        (move_to("o-1005", ADDRESS), "unshipped", "after-sales"),
        (move_to("o-1010", ADDRESS), "same_country", "same country"),
        (
            move_to("o-1001", &ADDRESS.replace("97302", "973")),
            "postal_code",
            "postal code",
        ),
        (refund("o-1001", "1"), "completed", "pending"),
        (refund("o-1007", "1"), "recent", "30 days"),
        (
            refund("o-1008", "1"),
            "not_refunded",
            "already been refunded",
        ),
        (refund("o-1005", "59.51"), "covered", "At most 59.50"),
        (refund("o-1005", "0.005"), "whole_cents", "cents"),
        (cancel("o-1009"), "unpacked", "packed"),
        (invoice("o-1008"), "billed", "no invoice"),
    ] {
        let run = rig.run(request).await;
        assert_eq!(outcome(&run), format!("refused gate {step}"));
        assert!(
            run.reason.as_ref().unwrap().message.contains(words),
            "{:?}",
            run.reason
        );
    }
    assert_eq!(rig.done(), []);
}

#[tokio::test]
async fn only_a_whole_address_and_nothing_else_is_input() {
    let engine = Rig::new().await.engine().await;
    for (address, field) in [
        (ADDRESS.replace("Salem", "  "), "address.city"),
        (ADDRESS.replace(r#""city": "Salem", "#, ""), "address.city"),
        (ADDRESS.replace("Salem", "Salem\\n"), "address.city"),
        (ADDRESS.replace('}', r#", "price": 0}"#), "address.price"),
        (format!(r#"{ADDRESS}, "quantity": 9"#), "quantity"),
    ] {
        let error = engine
            .start(&move_to("o-1001", &address))
            .await
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&format!("`{field}`")) && !error.contains("pattern"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_risky_address_goes_to_a_person_with_its_context() {
    let rig = Rig::new().await;
    let address = ADDRESS.replace("3 Quay Road", "PO Box 9");
    let run = rig.run(move_to("o-1001", &address)).await;
    let ticket = format!(
        r#"{{"order_id": "o-1001", "status": "pending", "address": {address}, "risk": "high"}}"#
    );
    assert_eq!(
        (rig.done(), &rig.shop.ledger()[0].body),
        (vec![Ticket], &json(&ticket))
    );
    assert_eq!(
        run.approvals[0].show.get("new_address"),
        Some(&json(&address))
    );
    assert_eq!(
        (outcome(&rig.approve(&run).await), rig.done()),
        ("completed".into(), vec![Ticket, Address])
    );
    assert_eq!(rig.shop.order("o-1001").unwrap().address, json(&address));
}

#[tokio::test]
async fn a_session_changes_an_address_twice_and_does_not_also_cancel() {
    let rig = Rig::new().await;
    for (session, request, expected) in [
        ("s", move_to("o-1001", ADDRESS), "completed"),
        ("s", move_to("o-1001", ADDRESS), "completed"),
        ("s", move_to("o-1001", ADDRESS), "refused limit twice"),
        ("s", cancel("o-1010"), "refused excluded hold"),
        ("t", cancel("o-1010"), "completed"),
        ("t", move_to("o-1001", ADDRESS), "refused excluded update"),
    ] {
        assert_eq!(
            outcome(&rig.run(in_session(session, request)).await),
            expected
        );
    }
}

#[tokio::test]
async fn money_is_exact_to_the_last_cent() {
    let rig = Rig::new().await;
    rig.add_completed("o-1", "30.20");
    for (amount, status) in [
        ("11.85", Status::Completed),
        ("18.35", Status::Completed),
        ("0.01", Status::Refused),
    ] {
        assert_eq!(rig.run(refund("o-1", amount)).await.status, status);
    }
    assert!(
        rig.engine()
            .await
            .start(&refund("o-1", "-5"))
            .await
            .is_err()
    );
    assert_eq!(
        (rig.refunded("o-1"), &rig.seen(Refund)[1].body[..]),
        ("30.2".into(), &br#"{"amount":18.35}"#[..])
    );
}

#[tokio::test]
async fn small_refunds_do_not_slip_under_the_threshold() {
    let rig = Rig::new().await;
    for status in [
        Status::Completed,
        Status::Completed,
        Status::Completed,
        Status::Waiting,
    ] {
        assert_eq!(rig.run(refund("o-1006", "60")).await.status, status);
    }
}

#[tokio::test]
async fn a_refund_with_no_amount_pays_what_is_left() {
    let rig = Rig::new().await;
    rig.run(refund("o-1005", "9.50")).await;
    let run = rig
        .run(request("refund", r#"{"order_id": "o-1005"}"#))
        .await;
    assert_eq!(
        (run.output.get("amount"), rig.refunded("o-1005")),
        (Some(&json("50")), "59.5".into())
    );
}

#[tokio::test]
async fn whichever_call_of_a_cancellation_is_rejected_the_shop_is_left_whole_or_flagged() {
    let cases: [(Action, &[Action], usize); 6] = [
        (Parcel, &[], 0),
        (Risk, &[], 0),
        (Hold, &[], 0),
        (Restock, &[Hold, Release], 0),
        (
            Cancel,
            &[Hold, Restock, Restock, Unstock, Unstock, Release],
            0,
        ),
        (Refund, &[Hold, Restock, Restock, Cancel], 4),
    ];
    for (rejected, ledger, standing) in cases {
        let rig = Rig::new().await;
        rig.shop.inject(
            rejected,
            Fault::Status {
                code: 400,
                applied: false,
            },
        );
        let run = rig.run(cancel("o-1001")).await;
        assert_eq!(
            (run.status, &rig.done()[..], run.standing_writes.len()),
            (Status::Failed, ledger, standing)
        );
    }
}

#[tokio::test]
async fn a_cancellation_whose_payment_failed_is_finished_by_a_retry() {
    let rig = Rig::new().await;
    rig.shop.inject(
        Refund,
        Fault::Status {
            code: 401,
            applied: false,
        },
    );
    let run = rig.run(cancel("o-1001")).await;
    let run = rig
        .engine()
        .await
        .retry(run.id, person("ann", "ops"))
        .await
        .unwrap();
    assert_eq!(
        (outcome(&run), rig.done()),
        (
            "completed".into(),
            vec![Hold, Restock, Restock, Cancel, Refund]
        )
    );
}
