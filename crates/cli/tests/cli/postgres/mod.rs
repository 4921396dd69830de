//! Commands on a store in PostgreSQL. `tests/postgres/run` runs these.

mod copying;
mod restoring;

use interlock_shop::Action;
use url::Url;

use crate::desk::{Desk, Said, refund, text};

/// A schema that nothing has used.
fn new_url() -> String {
    let database = std::env::var("INTERLOCK_TEST_POSTGRES").expect("INTERLOCK_TEST_POSTGRES");
    format!("{database}?schema=test_{}", rand::random::<u64>())
}

fn password_in(url: &str) -> String {
    Url::parse(url).unwrap().password().unwrap().to_owned()
}

impl Desk {
    fn with_variable(&self, name: &str, value: &str, line: &str) -> Said {
        self.command(line).env(name, value).output().unwrap().into()
    }

    fn on(&self, url: &str, line: &str) -> Said {
        self.with_variable("INTERLOCK_STORE", url, line)
    }
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn commands_and_servers_share_one_store() {
    let (desk, url) = (Desk::new(), new_url());
    let serve = format!("serve --listen 127.0.0.1:0 --store {url}");
    let servers = [desk.serve_by(&serve), desk.serve_by(&serve)];
    let line = format!("{} --key once --json", refund("o-1005", "5"));
    let run = desk.on(&url, &line).exits(0).json();
    assert_eq!(desk.on(&url, &line).exits(0).json()["id"], run["id"]);
    assert_eq!(desk.done(Action::Refund), 1);

    let token = desk.on(&url, "token create reader --scope audit").exits(0);
    for server in &servers {
        let reply = server.get(token.out.trim(), &format!("/v1/runs/{}", text(&run["id"])));
        assert_eq!(reply.status, 200);
    }
    assert!(!desk.path(".interlock").exists());
    assert!(!desk.log().contains(&password_in(&url)));
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn only_a_command_that_would_make_a_folder_makes_a_schema() {
    let (desk, url) = (Desk::new(), new_url());
    let dry_run = format!("{} --dry-run", refund("o-1005", "5"));
    desk.on(&url, &dry_run).exits(0);
    for line in [
        "runs list",
        "resume",
        "pause --everything",
        "audit key",
        "runs list",
    ] {
        desk.on(&url, line)
            .exits(2)
            .complains("there is no store in it");
    }
    let mistyped = url.replace("?schema", "x?schema");
    let said = desk.on(&mistyped, &refund("o-1005", "5"));
    said.exits(1).complains("does not exist");
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn a_hint_has_no_password_and_works_with_pgpassword() {
    let (desk, url) = (Desk::new(), new_url());
    let password = password_in(&url);
    desk.on(&url, "token create job --scope start").exits(0);
    let inherited = desk.on(&url, "pause --tool payment.refund").exits(0);
    assert_eq!(
        inherited.hint("unpause"),
        "interlock unpause --tool payment.refund"
    );
    assert_eq!(inherited.err, "");

    let named = desk.cli(&format!("pauses --store {url}")).exits(0);
    assert!(!named.out.contains(&password));
    let hint = named.hint("unpause");
    desk.paste(hint).exits(1).complains("PGPASSWORD");
    desk.paste(&format!("PGPASSWORD={password} {hint}"))
        .exits(0);
}

#[test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
fn the_hints_for_approving_and_for_an_outdated_command_are_true() {
    let (desk, url) = (Desk::new(), new_url());
    let server = desk.serve_by(&format!("serve --listen 127.0.0.1:0 --store {url}"));
    let token = desk.on(&url, "token create ann --scope operate --role finance");
    let asking = desk.on(&url, &refund("o-1006", "300")).exits(4);
    let hint = asking.hint("approve").replace("SERVER_URL", &server.url);
    desk.paste(&format!("INTERLOCK_TOKEN={} {hint}", token.out.trim()))
        .exits(0);
    assert_eq!(desk.done(Action::Refund), 1);

    drop(server);
    desk.edit(
        "tools.yaml",
        "payment.refund:",
        "# A draft.\npayment.refund:",
    );
    let held = desk.on(&url, &refund("o-1005", "5")).exits(4);
    assert!(held.out.contains("not the store's current one") && held.hints().is_empty());
    assert_eq!(desk.asked(Action::Refund), 1);
}
