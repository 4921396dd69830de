//! Runs that need a person: writes in doubt, and writes left standing.

use std::fs;

use insta::assert_snapshot;
use interlock_shop::{Action, Fault};

use crate::desk::{Desk, Said, refund, run, text};

const KEYS: &str = "  idempotency: { header: Idempotency-Key, lifetime: 24h }\n";

fn in_doubt() -> (Desk, Said) {
    let desk = Desk::new();
    desk.edit("tools.yaml", KEYS, "");
    desk.shop.inject(
        Action::Refund,
        Fault::Status {
            code: 502,
            applied: true,
        },
    );
    let said = desk.cli(&refund("o-1005", "12.50")).exits(5);
    (desk, said)
}

#[test]
fn a_write_in_doubt_is_resolved_by_the_offered_command() {
    let (desk, said) = in_doubt();
    assert_snapshot!("in_doubt", said.steady());
    let [queued] = desk
        .cli("runs list --attention --json")
        .items()
        .try_into()
        .unwrap();
    let id = text(&queued["id"]);
    desk.cli(&format!("runs cancel {id}"))
        .exits(2)
        .complains("runs resolve");
    desk.cli(&format!("runs resolve {id} --comment x"))
        .exits(2)
        .complains("--not-applied");
    desk.cli(&format!("runs resolve {id} --applied --comment x"))
        .exits(2)
        .complains("--result");

    fs::write(desk.path("result.json"), r#"{"refund_id": "seen-1"}"#).unwrap();
    desk.paste(said.hint(" --applied")).exits(0);
    assert_eq!(desk.only_run()["output"]["refund_id"], "seen-1");
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn a_run_behind_one_in_doubt_points_at_it_and_goes_on_once_that_is_settled() {
    let (desk, _) = in_doubt();
    let behind = desk.cli(&refund("o-1005", "1")).exits(4);
    let ahead = desk.paste(behind.hint("runs show")).exits(0);
    desk.paste(ahead.hint("--not-applied")).exits(1);
    let runs = desk.runs();
    assert_eq!(
        [&runs[0]["status"], &runs[1]["status"]],
        ["failed", "completed"]
    );
}

fn left_standing() -> (Desk, Said) {
    let desk = Desk::new();
    desk.shop.inject(
        Action::Refund,
        Fault::Status {
            code: 403,
            applied: false,
        },
    );
    let said = desk
        .cli(&run("cancel-order", r#"{"order_id":"o-1001"}"#))
        .exits(1);
    (desk, said)
}

#[test]
fn standing_writes_stay_in_the_queue_until_acknowledged() {
    let (desk, said) = left_standing();
    assert_snapshot!("standing_writes", said.steady());
    let queue = |flags: &str| {
        desk.cli(&format!("runs list --attention --json {flags}"))
            .items()
    };
    assert_eq!((queue("").len(), queue("--status in_doubt").len()), (1, 0));
    assert!(desk.paste(said.hint("ack")).exits(0).hints().is_empty());
    assert!(queue("").is_empty());
    desk.paste(said.hint("ack")).exits(2);
}

#[test]
fn a_failed_run_is_finished_by_the_offered_retry() {
    let (desk, said) = left_standing();
    desk.paste(said.hint("retry")).exits(0);
    assert_eq!(
        [desk.done(Action::Cancel), desk.done(Action::Refund)],
        [1, 1]
    );
}

#[test]
fn a_waiting_run_can_be_cancelled() {
    let desk = Desk::new();
    desk.cli(&refund("o-1006", "250")).exits(4);
    let cancel = format!("runs cancel {} --json", text(&desk.only_run()["id"]));
    assert_eq!(desk.cli(&cancel).exits(1).json()["status"], "cancelled");
    assert_eq!(desk.cli("approvals list").out, "No open approvals.\n");
}

#[test]
fn a_parked_write_is_offered_one_retry_and_its_way_out() {
    let desk = Desk::new();
    desk.edit("interlock.yaml", "    url:", "    outage: 2h\n    url:");
    for _ in 0..3 {
        let (code, applied) = (503, false);
        desk.shop
            .inject(Action::Refund, Fault::Status { code, applied });
    }
    let said = desk.cli(&refund("o-1005", "1")).exits(4);
    let retries = said
        .hints()
        .into_iter()
        .filter(|it| it.contains("runs retry"));
    assert_eq!(retries.count(), 1);
    desk.cli(&format!("runs cancel {}", text(&desk.only_run()["id"])))
        .exits(2)
        .complains("shorten the backend's `outage`");
}
