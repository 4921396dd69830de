//! `audit explain`.

use std::fs;
use std::time::SystemTime;

use insta::assert_snapshot;
use interlock_core::Time;
use interlock_shop::{Action, Fault, Status};
use regex::Regex;
use serde_json::{Value, json};

use crate::desk::{Desk, Said, approve, change_address, refund, run, text};

const HOSTILE: &str = "<script>alert(1)</script>\u{202e}\u{1b}[2K";

fn explain(desk: &Desk, flags: &str) -> Said {
    desk.cli(&format!(
        "audit explain {} {flags}",
        text(&desk.only_run()["id"])
    ))
}

/// The text, once an export has been seen to give the same.
fn told(desk: &Desk) -> String {
    desk.cli("audit export --output all.jsonl").exits(0);
    let [mut stored, mut exported] =
        ["--json", "--json --from all.jsonl"].map(|flags| explain(desk, flags).exits(0).json());
    assert_eq!(
        [stored["source"].take(), exported["source"].take()],
        ["store", "export"]
    );
    assert_eq!(stored, exported);
    let export = fs::read_to_string(desk.path("all.jsonl")).unwrap();
    let last_record = export.lines().nth_back(1).unwrap();
    assert!(last_record.contains(text(&stored["head"])), "{last_record}");

    let mut said = explain(desk, "").exits(0);
    for (pattern, by) in [
        (r"\n  [-\d]+ [:\d]+ UTC\n", ""),
        (r"[-\d]{10} [:\d]{8} UTC", "[time]"),
        (r"system user [\w-]+", "[user]"),
        (r"key is \S+", "key is [key]."),
    ] {
        said.out = Regex::new(pattern)
            .unwrap()
            .replace_all(&said.out, by)
            .into();
    }
    said.steady()
}

fn fail(desk: &Desk, action: Action, code: u16, applied: bool) {
    desk.shop.inject(action, Fault::Status { code, applied });
}

#[test]
fn a_refund_from_a_message_to_its_approval() {
    let desk = Desk::with_skills();
    let typed = "I want a refund for o-1006\n250\ny\n";
    desk.typing("chat --subject c-100 --as shopfront", typed)
        .exits(0);
    desk.cli(&format!(
        "{} --comment 'rang them'",
        approve(&desk.only_run())
    ))
    .exits(0);
    assert_snapshot!("approved", told(&desk));
}

#[test]
fn what_changed_during_a_wait_is_told_twice() {
    let desk = Desk::new();
    desk.cli(&refund("o-1006", "250")).exits(4);
    desk.shop
        .edit_order("o-1006", |order| order.status = Status::Cancelled);
    desk.cli(&approve(&desk.only_run())).exits(3);
    let told = told(&desk);
    let status = "steps.order.status (from the step order)";
    for words in [
        "Reading 1: it read order.query. (superseded)".to_owned(),
        "The steps `owner`, `refundable`, `not_refunded` came out here just as below".to_owned(),
        format!(
            "passed. (superseded)\n      steps.order.status == 'completed'\n        {status}: \"completed\""
        ),
        format!(
            "said no.\n      steps.order.status == 'completed'\n        {status}: \"cancelled\""
        ),
    ] {
        assert!(told.contains(&words), "no {words} in {told}");
    }
}

#[test]
fn a_pause_and_a_rule_that_was_tightened_during_it() {
    let desk = Desk::new();
    desk.cli(&refund("o-1006", "250")).exits(4);
    desk.cli("pause --tool payment.refund").exits(0);
    desk.cli(&approve(&desk.only_run())).exits(4);
    let open = explain(&desk, "").out;
    assert!(
        open.contains("It waits while the tool `payment.refund` is paused."),
        "{open}"
    );
    desk.edit(
        "tools.yaml",
        "order.refunded + args.amount <= order.paid",
        "args.amount < 250",
    );
    desk.cli("unpause --tool payment.refund").exits(0);
    desk.cli("resume").exits(0);
    let told = told(&desk);
    assert_snapshot!("tightened", told[told.find("  - [pay]").unwrap()..]);
}

#[test]
fn a_refusal_names_the_gate_that_its_caller_is_not_told_of() {
    let desk = Desk::new();
    desk.cli(&refund("o-2002", "5")).exits(3);
    assert_snapshot!("refused", told(&desk));
}

#[test]
fn a_doubt_and_its_resolution() {
    let desk = Desk::new();
    desk.edit(
        "tools.yaml",
        "  idempotency: { header: Idempotency-Key, lifetime: 24h }\n",
        "",
    );
    fail(&desk, Action::Refund, 502, true);
    let said = desk.cli(&refund("o-1005", "12.50")).exits(5);
    let open = explain(&desk, "").out;
    assert!(
        open.contains("The outcome of 1 write is not known."),
        "{open}"
    );
    fs::write(desk.path("result.json"), r#"{"refund_id": "seen-1"}"#).unwrap();
    desk.paste(&format!("{} --as ann", said.hint(" --applied")))
        .exits(0);
    let told = told(&desk);
    assert_snapshot!("settled", told[told.find("  - [pay]").unwrap()..]);
}

#[test]
fn a_probe_that_finds_a_lost_write() {
    let desk = Desk::new();
    fail(&desk, Action::Invoice, 502, true);
    let input = r#"{"order_id":"o-1001","invoice":{"title":"Acme","tax_id":"91330100MA27X"}}"#;
    desk.cli(&run("invoice-update", input)).exits(0);
    let told = told(&desk);
    assert!(told.contains("whether the write had landed"), "{told}");
    assert!(
        told.contains("That shows the write.\n      result.invoice == args.invoice"),
        "{told}"
    );
}

#[test]
fn writes_that_were_undone() {
    let desk = Desk::new();
    fail(&desk, Action::Cancel, 403, false);
    desk.cli(&run("cancel-order", r#"{"order_id":"o-1001"}"#))
        .exits(1);
    let told = told(&desk);
    assert_snapshot!("undone", told[..told.find("\nWho asked").unwrap()]);
    assert!(
        told.contains("[hold.undo] It sent the write warehouse.release."),
        "{told}"
    );
    assert!(told.contains("again, for this write's rules."), "{told}");
}

#[test]
fn an_open_run_and_then_its_cancelling() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1002", "青竹路 18 号")).exits(4);
    let open = explain(&desk, "").out;
    assert!(
        open.contains("has not ended. Nothing was written.\n  - It waits for the role support."),
        "{open}"
    );
    let id = desk.only_run()["id"].take();
    desk.cli(&format!(
        "runs cancel {} --as ann --comment moved",
        text(&id)
    ));
    let told = told(&desk);
    assert!(
        told.contains("Nothing was written.\n  - ann cancelled it."),
        "{told}"
    );
}

#[test]
fn users_text_stays_text_in_a_page_that_stands_alone() {
    let desk = Desk::new();
    desk.cli(&change_address("o-1002", "<img src=x>")).exits(4);
    let approve = approve(&desk.only_run()).replace("--as desk", "");
    desk.cli(&format!(
        "{approve} --as '<b>\u{202e}' --comment '{HOSTILE}'"
    ))
    .exits(0);
    let said = explain(&desk, "").out;
    explain(&desk, "--html why.html").exits(0);
    let page = fs::read_to_string(desk.path("why.html")).unwrap();
    assert!(said.contains(r"</script>\u202e\u001b[2K"), "{said}");
    assert!(page.contains("&lt;script&gt;") && page.contains("default-src 'none'"));
    for unwanted in [
        "\u{202e}", "\u{1b}", "<script", "<img", "<b>", "<link", "href=", "url(",
    ] {
        assert!(!page.contains(unwanted), "{unwanted:?}");
    }
    explain(&desk, "--html why.html")
        .exits(2)
        .complains("there already");
}

#[test]
fn an_export_is_explained_only_if_it_is_whole_and_with_a_key_only_if_it_is_signed() {
    let desk = Desk::new();
    desk.cli(&refund("o-1005", "12.50")).exits(0);
    desk.cli("audit export --output all.jsonl").exits(0);
    let key_of = |desk: &Desk| format!("--key {}", desk.cli("audit key").exits(0).out.trim());
    let (key, other) = (key_of(&desk), Desk::new());
    other.cli(&refund("o-1005", "1")).exits(0);
    let from = |flags: &str| explain(&desk, &format!("--from all.jsonl {flags}"));
    assert!(from("").out.contains("signature was not checked"));
    assert!(
        from(&key)
            .exits(0)
            .out
            .contains("an export that was verified")
    );
    assert_eq!(
        from(&key_of(&other))
            .exits(1)
            .complains("all.jsonl, line")
            .out,
        ""
    );
    explain(&desk, &key).exits(2).complains("--from");
    let stranger = format!(
        "audit explain {} --from all.jsonl",
        text(&other.only_run()["id"])
    );
    desk.cli(&stranger).exits(2).complains("has no run");

    let export = fs::read_to_string(desk.path("all.jsonl")).unwrap();
    let cut = &export[..export.trim_end().rfind('\n').unwrap() + 1];
    for damaged in [&*export.replace("12.50", "92.50"), cut] {
        fs::write(desk.path("all.jsonl"), damaged).unwrap();
        for flags in ["--html why.html", &key] {
            assert_eq!(from(flags).exits(1).complains("all.jsonl, line").out, "");
        }
    }
    assert!(!desk.path("why.html").exists());
}

#[test]
fn an_erased_run_is_told_by_what_was_kept() {
    let desk = Desk::new();
    desk.cli(&refund("o-1006", "250")).exits(4);
    desk.cli(&format!(
        "{} --comment 'rang them'",
        approve(&desk.only_run())
    ))
    .exits(0);
    desk.cli("audit erase c-100 --as officer").exits(0);
    assert_snapshot!("erased", told(&desk));
}

#[test]
fn an_archived_run_is_explained_from_the_archive_that_is_named() {
    let desk = Desk::with_skills();
    desk.typing(
        "chat --subject c-100",
        "I want a refund for o-1005\n10\ny\n",
    )
    .exits(0);
    let before = explain(&desk, "--json").exits(0).json();
    let now = Time::from(SystemTime::now());
    desk.cli(&format!("audit archive --before {now}")).exits(0);
    let archive = desk.only_run()["archive"].take();
    explain(&desk, "").exits(2).complains(text(&archive));
    desk.cli("audit export --output all.jsonl").exits(0);
    assert!(
        explain(&desk, "--from all.jsonl")
            .exits(0)
            .out
            .contains(text(&archive))
    );
    let mut files = fs::read_dir(desk.path(".interlock/archive")).unwrap();
    let file = files.next().unwrap().unwrap().path();
    let after = explain(&desk, &format!("--json --from {}", file.display()))
        .exits(0)
        .json();
    assert_eq!(
        (&after["account"], &after["head"]),
        (&before["account"], &before["head"])
    );
}

#[test]
fn the_conversation_is_only_for_those_who_may_see_traces() {
    let desk = Desk::with_skills();
    desk.typing(
        "chat --subject c-100",
        "I want a refund for o-1005\n10\ny\n",
    )
    .exits(0);
    let path = format!("/v1/runs/{}/explanation", text(&desk.only_run()["id"]));
    let auditor = desk.token("auditor", "--scope audit");
    let held = desk.token("refunds", "--scope operate --workflow refund");
    let server = desk.serve();
    let origin = |token| -> Value {
        server.get(token, &path).is(200).json()["account"]["story"]["request"]["origin"].take()
    };
    let messages = &origin(&auditor)["conversation"]["messages"];
    assert_eq!(messages[0]["text"], "I want a refund for o-1005");
    assert_eq!(origin(&held), json!("withheld"));
}

#[test]
fn a_run_is_found_in_an_export_by_its_order_or_its_refund() {
    let desk = Desk::new();
    let paid = desk.cli(&(refund("o-1005", "12.50") + " --json"));
    let id = paid.exits(0).json()["id"].take();
    desk.cli(&refund("o-1007", "20")).exits(3);
    desk.cli("audit export --output all.jsonl").exits(0);
    fs::remove_dir_all(desk.path(".interlock")).unwrap();
    fs::remove_file(desk.path("interlock.yaml")).unwrap();
    let found = |flags: &str| {
        let said = desk.cli(&format!("audit runs all.jsonl --json {flags}"));
        let runs = said.exits(0).json();
        Vec::from_iter(runs.as_array().unwrap().iter().map(|it| it["id"].clone()))
    };
    for flags in ["--search O-1005", "--search r-1", "--status completed"] {
        assert_eq!(found(flags), std::slice::from_ref(&id), "{flags}");
    }
    assert_eq!(found(&format!("--search {}", &text(&id)[..30])).len(), 1);
    assert_eq!(
        (found("--search c-100").len(), found("--search o-100").len()),
        (2, 0)
    );
    assert_snapshot!("found", desk.cli("audit runs all.jsonl").exits(0).steady());
    let forgotten = desk.cli(&format!("audit explain {}", text(&id)));
    forgotten.exits(2).complains("with --from");
}

#[test]
fn a_notification_that_was_turned_away_is_not_told_as_made() {
    let desk = Desk::new();
    fail(&desk, Action::Ticket, 404, false);
    desk.cli(&change_address("o-1002", "3 Quay Road"));
    let told = explain(&desk, "").exits(0).out;
    assert!(
        told.contains("It tried to notify support.ticket."),
        "{told}"
    );
}
