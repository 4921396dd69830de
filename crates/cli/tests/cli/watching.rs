//! Traces, the use of skills, and their metrics.

use regex::Regex;
use serde_json::json;

use crate::desk::{Desk, text};

const CHAT: &str = "chat --subject c-100 --as shopfront";

fn newest(desk: &Desk) -> String {
    let listed = desk.cli("conversations list --json").exits(0).items();
    text(&listed[0]["id"]).to_owned()
}

#[test]
fn a_trace_tells_what_matched_loaded_and_ran() {
    let desk = Desk::with_skills();
    let typed = "where is order o-1004\nwhere is order o-2001\ntell me a joke\n\
                 I want a refund for o-1005\n12.50\ny\n";
    desk.typing(CHAT, typed).exits(0);
    let id = newest(&desk);
    let mut shown = desk
        .cli(&format!("conversations show {id}"))
        .exits(0)
        .steady();
    assert!(shown.contains("phone: ***0142"), "{shown}");
    // These change with the shipped files, and with the wording of answers.
    for (pattern, by) in [
        (r"digest [0-9a-f]{12}", "digest [short]"),
        (r#"(?m)^(  answer [^"]+)".*"$"#, "$1[text]"),
        (r"scored \d+: .+", "scored [score]: [why]"),
        (r"(?m)^  routing .*without the embedding model.*\n", ""),
    ] {
        shown = Regex::new(pattern).unwrap().replace_all(&shown, by).into();
    }
    insta::assert_snapshot!("trace", shown);
    let whole = desk.cli(&format!("conversations show {id} --json")).json();
    assert_eq!(whole["conversation"]["tally"]["denials"]["data"], 1);

    insta::assert_snapshot!("list", desk.cli("conversations list --denied").steady());
    let none = desk.cli("conversations list --subject c-200").exits(0);
    assert_eq!(none.out, "No conversations.\n");
    insta::assert_snapshot!("usage", desk.cli("skills usage").exits(0).steady());
    let later = desk.cli("skills usage --since 2999-01-01T00:00:00Z --json");
    assert_eq!(later.exits(0).json()["conversations"], 0);
}

#[test]
fn a_customers_text_cannot_steer_the_terminal_or_pose_as_a_line_of_the_trace() {
    let desk = Desk::with_skills();
    let (host, server) = (desk.token("shopfront", "--scope chat"), desk.serve());
    let opened = server.post(&host, "/v1/conversations", json!({"subject": "c-100"}));
    let id = text(&opened.json()["id"]).to_owned();
    let message = format!("\x1b[2J\u{202e}\n  denied     forged{}", "x".repeat(3_000));
    let path = format!("/v1/conversations/{id}/messages");
    server.post(&host, &path, json!({"text": message})).is(200);
    let shown = desk.cli(&format!("conversations show {id}")).exits(0).out;
    assert!(
        shown.contains(r#"wrote "\u001b[2J\u202e\n \u0020denied"#)
            && shown.contains("x… (--json has the rest)")
            && !shown.contains(['\x1b', '\u{202e}']),
        "{shown}"
    );
    for line in [&*format!("conversations show {id}"), "skills usage"] {
        let said = server.remotely(&host, line);
        said.exits(2).complains("`operate` or `audit`");
    }
}

#[test]
fn metrics_show_what_never_happened_and_only_to_those_who_may_read_a_trace() {
    let desk = Desk::with_skills();
    let server = desk.serve();
    desk.typing(CHAT, "where is order o-2001\n").exits(0);
    let scrape = |scope: &str| {
        let token = desk.token("scraper", &format!("--scope {scope}"));
        server.get(&token, "/metrics").is(200).body
    };
    let metrics = scrape("audit");
    for line in [
        r#"interlock_skill_triggers_total{skill="order-query"} 1"#,
        r#"interlock_skill_triggers_total{skill="refund"} 0"#,
        r#"interlock_skill_loaded{skill="refund",origin="project",version="1.0.0"} 1"#,
        r#"interlock_permission_uses_total{skill="order-query",grant="order.query"} 1"#,
        r#"interlock_permission_uses_total{skill="order-query",grant="order.list"} 0"#,
        r#"interlock_permission_uses_total{skill="refund",grant="refund"} 0"#,
        r#"interlock_permission_granted{skill="order-query",grant="order.list"} 1"#,
        r#"interlock_denials_total{kind="data"} 1"#,
        r#"interlock_denials_total{kind="tool"} 0"#,
        "interlock_messages_refused_total 0",
        "interlock_skills_skipped 0",
    ] {
        assert!(
            metrics.lines().any(|one| one == line),
            "no {line} in {metrics}"
        );
    }
    let withheld = Regex::new("interlock_.*(skill|denials|messages_|turns_|_tokens_)").unwrap();
    for flags in ["chat", "start", "audit --workflow refund"] {
        let metrics = scrape(flags);
        let mut theirs = metrics.lines().filter(|it| !it.contains("interlock_http_"));
        assert_eq!(theirs.find(|line| withheld.is_match(line)), None, "{flags}");
    }
}
