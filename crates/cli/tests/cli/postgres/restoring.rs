//! A database that is put back to an earlier state.

use std::process::Command;

use interlock_shop::Action;

use super::new_url;
use crate::desk::{Desk, refund};

/// The script has the database's URL as `$1` and the schema as `$2`.
fn administer(desk: &Desk, url: &str, script: &str) {
    let (database, schema) = url.split_once("?schema=").unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, "sh", database, schema]);
    let output = shell.current_dir(desk.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn a_dump_restores_as_the_manual_says() {
    let (desk, url) = (Desk::new(), new_url());
    desk.on(&url, &refund("o-1005", "5")).exits(0);
    administer(
        &desk,
        &url,
        r#"pg_dump --format custom --schema "$2" --file dump "$1""#,
    );
    desk.on(&url, &refund("o-1005", "6")).exits(0);
    administer(
        &desk,
        &url,
        r#"pg_restore --single-transaction --clean --if-exists --dbname "$1" dump"#,
    );
    desk.on(&url, "pause --everything").exits(0);
    assert_eq!(desk.on(&url, "runs list --json").exits(0).items().len(), 1);
    desk.on(&url, &refund("o-1005", "6")).exits(4);
    assert_eq!(desk.done(Action::Refund), 2);
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn a_server_that_sees_commits_lost_pauses_everything_and_exits() {
    let (desk, url) = (Desk::new(), new_url());
    let server = desk.serve_by(&format!("serve --listen 127.0.0.1:0 --store {url}"));
    let another_history = r#"psql "$1" --command "SET search_path = $2;
        SELECT FROM interlock_store FOR UPDATE; UPDATE groups SET ticket = int8send(number)""#;
    administer(&desk, &url, another_history);
    assert_eq!(server.exit_code(), Some(1));
    assert!(
        desk.log()
            .contains("has lost commits that this node has seen")
    );
    desk.on(&url, &refund("o-1005", "5")).exits(4);
    assert_eq!(desk.asked(Action::Refund), 0);
}
