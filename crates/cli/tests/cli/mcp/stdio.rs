//! What `interlock mcp` gives an agent, and how it starts and ends.

use interlock_shop::Action;
use regex::Regex;
use serde_json::json;

use super::*;

#[test]
fn it_lists_valid_names_and_no_tool_writes_confirms_or_approves() {
    let desk = Desk::with_skills();
    let mut agent = Agent::start(&desk, MCP);
    let found = agent.result(request("server/discover", json!({})));
    assert!(text(&found["instructions"]).contains("cannot change, confirm or approve"));
    let listed = agent.result(request("tools/list", json!({})));
    let tools = listed["tools"].as_array().unwrap();
    let valid = Regex::new("^[A-Za-z0-9_-]{1,64}$").unwrap();
    assert!(tools.iter().all(|tool| valid.is_match(text(&tool["name"]))));
    let lines = tools.iter().map(|tool| {
        assert_eq!(tool["inputSchema"]["type"], "object");
        let is_read_only = &tool["annotations"]["readOnlyHint"];
        format!("{} (read only: {is_read_only})", text(&tool["name"]))
    });
    insta::assert_snapshot!("tools", Vec::from_iter(lines).join("\n"));

    let proposed = agent.result(refund("o-1005", 10));
    let run = desk.only_run();
    let digest = &run["confirmation"]["digest"];
    assert!(!proposed.to_string().contains(text(digest)));
    let word = json!({"run": run["id"], "digest": digest, "decision": "agree"});
    for (name, args) in [
        (
            "payment_refund",
            json!({"order_id": "o-1005", "amount": 10}),
        ),
        (
            "payment.refund",
            json!({"order_id": "o-1005", "amount": 10}),
        ),
        ("confirm", word.clone()),
        ("approve", word),
        (REFUND, json!({"order_id": "o-1005", "confirmed": true})),
        (REFUND, json!({})),
    ] {
        assert_eq!(agent.result(call(name, args))["isError"], true, "{name}");
    }
    assert!(desk.shop.ledger().is_empty() && desk.only_run() == run);
}

#[test]
fn it_reads_only_its_own_customers_orders_and_only_their_permitted_fields() {
    let desk = Desk::with_skills();
    let mut agent = Agent::start(&desk, MCP);
    let own = agent.result(query("o-1004"));
    let order = &own["structuredContent"];
    assert_eq!(
        (&own["isError"], &order["paid"]),
        (&json!(false), &json!(49.9))
    );
    assert!(text(&order["phone"]).starts_with("***") && texts(&own).contains("49.9"));
    let whole = serde_json::to_value(&desk.shop.orders()[3]).unwrap();
    for hidden in ["phone", "customer_id"] {
        assert!(!own.to_string().contains(text(&whole[hidden])), "{own}");
    }
    let foreign = agent.result(query("o-2001"));
    assert!(foreign["isError"] == true && foreign == agent.result(query("o-9999")));
    let theirs = agent.result(call("order_list", json!({"customer_id": "c-200"})));
    assert!(!theirs.to_string().contains("o-2001"), "{theirs}");

    let mut guest = Agent::start(&desk, "mcp --subject nobody --tier guest");
    let seen = guest.result(query("o-1004"));
    assert_eq!(seen["structuredContent"], json!({"status": "shipped"}));
    let listed = guest.result(request("tools/list", json!({})));
    assert!(!listed.to_string().contains(REFUND));
}

#[test]
fn arguments_arrive_as_they_were_written() {
    let desk = Desk::with_skills();
    let mut agent = Agent::start(&desk, MCP);
    let with_amount = |amount| refund("o-1005", 77777).to_string().replace("77777", amount);
    let twice = agent.result(with_amount(r#"1, "amount": 50"#));
    assert!(texts(&twice).contains("`amount` is given twice"), "{twice}");
    let exact = agent.result(format!(
        "\u{feff}{}\r",
        with_amount("10.000000000000000001")
    ));
    assert!(texts(&exact).contains("whole number of cents"), "{exact}");
    let bare = request("tools/call", json!({"name": "list_proposals"}));
    assert!(texts(&agent.result(bare)).contains("10.000000000000000001"));
}

#[test]
fn it_outlives_a_line_past_the_limit_and_a_project_that_breaks_and_ends_with_its_input() {
    let desk = Desk::with_skills();
    assert_eq!(desk.cli(MCP).exits(0).out, "");
    let last = desk
        .typing(MCP, &initialize(json!({})).to_string())
        .exits(0);
    assert_eq!(last.json()["result"]["protocolVersion"], OLDER);
    desk.cli("mcp --subject ''").exits(2).complains("subject");

    let mut agent = Agent::start(&desk, MCP);
    let long = query(&"9".repeat(2 << 20));
    assert_eq!(agent.say(long)["error"]["code"], -32600);
    assert_eq!(agent.result(query("o-1004"))["isError"], false);
    desk.edit("tools.yaml", "effect: read", "effect: reed");
    let failed = agent.result(query("o-1004"));
    assert!(failed["isError"] == true && !texts(&failed).contains("reed"));
    agent.hang_up().exits(0).complains("reed");
    assert_eq!(desk.cli(MCP).exits(2).complains("reed").out, "");
}

#[test]
fn it_works_beside_a_server_and_from_afar() {
    let desk = Desk::with_skills();
    let (token, server) = (desk.token("host", "--scope chat"), desk.serve());
    let mut agent = Agent::start(&desk, MCP);
    let proposal = eliciting(refund("o-1005", 10));
    let asked = agent.result(&proposal);
    agent.result(retry(&proposal, &asked, yes()));
    assert_eq!(desk.done(Action::Refund), 1);

    let mut afar = desk.command(&format!("{MCP} --server {}", server.url));
    afar.env("INTERLOCK_TOKEN", token).current_dir("/");
    let mut afar = Agent::of(afar);
    assert_eq!(
        afar.result(query("o-1005"))["structuredContent"]["refunded"],
        10
    );
    server.remotely("ilk_unknown", MCP).exits(2);
}
