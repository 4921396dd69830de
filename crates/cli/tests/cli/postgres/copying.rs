//! `store copy`.

use std::fs;

use interlock_shop::Action;

use super::{new_url, password_in};
use crate::desk::{Desk, refund};

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn a_store_moves_with_its_waiting_run_its_tokens_and_its_key() {
    let (desk, url) = (Desk::new(), new_url());
    let (copy, paid) = (
        format!("store copy {url}"),
        format!("{} --key k", refund("o-1005", "5")),
    );
    desk.cli(&copy).exits(2).complains("there is no store");
    desk.cli(&paid).exits(0);
    let waiting = desk
        .cli(&format!("{} --json", refund("o-1006", "300")))
        .exits(4)
        .json();
    let role = crate::desk::text(&waiting["approvals"][0]["role"]);
    let ann = desk.token("ann", &format!("--scope operate --role {role}"));
    let key = desk.cli("audit key").exits(0).out;
    desk.cli("audit export --output before.jsonl").exits(0);

    let server = desk.serve();
    desk.cli(&copy).exits(2).complains("stop it first");
    drop(server);
    assert!(
        desk.cli(&copy)
            .exits(0)
            .out
            .contains("read back and compared")
    );
    let again = desk.cli(&format!("{copy} --json")).exits(0).json();
    assert_eq!(again["was_copied_before"], true);
    desk.cli(&format!("store copy {}", new_url()))
        .exits(2)
        .complains("cannot be copied twice");
    for line in [&paid, "runs list", "serve", "store backup monday"] {
        let said = desk
            .cli(line)
            .exits(2)
            .complains("has moved to postgres://");
        assert!(!said.err.contains(&password_in(&url)));
    }

    desk.on(&url, &paid).exits(0);
    let server = desk.serve_by(&format!("serve --listen 127.0.0.1:0 --store {url}"));
    assert_eq!(
        server.decide(&ann, &waiting, "approve").is(200).json()["status"],
        "completed"
    );
    assert_eq!(desk.done(Action::Refund), 2);
    desk.on(&url, "audit export --output after.jsonl").exits(0);
    desk.cli(&format!(
        "audit verify after.jsonl --extends before.jsonl --key {key}"
    ))
    .exits(0);
    desk.cli("audit replay after.jsonl").exits(0);

    // The way back that the manual gives.
    fs::rename(
        desk.path(".interlock/journal.moved"),
        desk.path(".interlock/journal"),
    )
    .unwrap();
    assert_eq!(desk.runs().len(), 2);
}
