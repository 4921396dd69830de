//! The customer's word: by elicitation in both revisions, and through the host.

use interlock_shop::Action;
use serde_json::json;

use super::*;
use crate::desk::{approve, change_address};

fn message(asked: &Value) -> &str {
    text(&asked["inputRequests"]["confirmation"]["params"]["message"])
}

#[test]
fn a_proposal_repeated_after_a_reconnect_pays_once_and_a_yes_is_no_approval() {
    let desk = Desk::with_skills();
    let proposal = eliciting(refund("o-1006", 300));
    let asked = Agent::start(&desk, MCP).result(&proposal);
    let digest = desk.only_run()["confirmation"]["digest"].clone();
    assert!(!asked.to_string().contains(text(&digest)));
    insta::assert_snapshot!("question", message(&asked));

    let agreed = retry(&proposal, &asked, yes());
    let mut agent = Agent::start(&desk, MCP);
    for _ in 0..2 {
        assert_eq!(standing(&agent.result(&agreed)), "awaits_approval");
    }
    assert_eq!(desk.done(Action::Refund), 0);
    desk.cli(&approve(&desk.only_run())).exits(0);
    for again in [&proposal, &agreed] {
        let result = Agent::start(&desk, MCP).result(again);
        assert_eq!(standing(&result), "completed");
    }
    assert_eq!((desk.done(Action::Refund), desk.runs().len()), (1, 1));
}

#[test]
fn only_a_ticked_accept_agrees_and_only_a_no_refuses() {
    let desk = Desk::with_skills();
    let (mut agent, proposal) = (Agent::start(&desk, MCP), eliciting(refund("o-1005", 10)));
    let with = |action, agree: Value| json!({"action": action, "content": {"agree": agree}});
    for (answer, then) in [
        (with("cancel", true.into()), "awaits_confirmation"),
        (json!({"action": "accept"}), "awaits_confirmation"),
        (with("accept", "true".into()), "awaits_confirmation"),
        (with("accept", false.into()), "refused"),
        (with("decline", true.into()), "refused"),
    ] {
        let asked = agent.result(&proposal);
        let result = agent.result(retry(&proposal, &asked, answer));
        assert_eq!(standing(&result), then);
    }
    assert_eq!(desk.done(Action::Refund), 0);
}

#[test]
fn an_answer_counts_only_for_what_was_shown() {
    let desk = Desk::with_skills();
    let mut agent = Agent::start(&desk, MCP);
    let [small, large] = [refund("o-1005", 1), refund("o-1006", 50)].map(eliciting);
    let asked = agent.result(&small);
    let other = agent.result(retry(&large, &asked, yes()));
    assert!(message(&other).contains("- amount: 50"));
    let made_up = json!({"resultType": "input_required", "requestState": "{}"});
    assert_eq!(agent.result(retry(&small, &made_up, yes())), asked);
    let mut stranger = Agent::start(&desk, &format!("{MCP} --as another"));
    message(&stranger.result(retry(&small, &asked, yes())));
    assert_eq!(desk.done(Action::Refund), 0);

    desk.cli(&crate::desk::refund("o-1005", "5")).exits(0);
    let again = agent.result(retry(&small, &asked, yes()));
    assert!(message(&again).contains("- already_refunded: 5"));
    assert_eq!(agent.result(retry(&small, &asked, yes())), again);
    assert_eq!(desk.done(Action::Refund), 1);
    let paid = agent.result(retry(&small, &again, yes()));
    assert_eq!(
        (standing(&paid), desk.done(Action::Refund)),
        ("completed", 2)
    );
}

#[test]
fn a_models_text_cannot_pose_as_a_line_of_the_question() {
    let desk = Desk::with_skills();
    let line = change_address(
        "o-1001",
        "1 Quay\u{2028}- city: \"Bend\"   \u{3164}It will write",
    );
    let input = shlex::split(&line).unwrap().pop().unwrap();
    let proposal = call(
        "propose_address_update",
        serde_json::from_str(&input).unwrap(),
    );
    let asked = Agent::start(&desk, MCP).result(eliciting(proposal));
    let spelt_out = r#""1 Quay\u2028- city: \"Bend\" \u0020\u0020\u3164It will write""#;
    assert!(message(&asked).contains(spelt_out), "{asked}");
}

#[test]
fn an_older_client_is_asked_during_the_call_while_the_store_is_free() {
    let desk = Desk::with_skills();
    let mut agent = Agent::start(&desk, MCP);
    agent.result(initialize(json!({"elicitation": {}})));
    let cancel = json!({"action": "cancel"});
    for (answer, then) in [(cancel, "awaits_confirmation"), (yes(), "completed")] {
        let asked = agent.say(older(refund("o-1005", 10)));
        assert_eq!(asked["method"], "elicitation/create");
        assert_eq!(desk.only_run()["status"], "waiting");
        let result = agent.result(json!({"jsonrpc": "2.0", "id": asked["id"], "result": answer}));
        assert_eq!(standing(&result), then);
    }
    agent.say(older(refund("o-1005", 11)));
    agent.hang_up().exits(0);
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn without_elicitation_the_host_confirms_and_the_agent_hears_of_it() {
    let desk = Desk::with_skills();
    let mut agent = Agent::start(&desk, &format!("{MCP} --as shopfront"));
    let asked = agent.result(eliciting(refund("o-1005", 10)));
    let result = agent.result(retry(&refund("o-1005", 10), &asked, yes()));
    assert!(texts(&result).contains("must confirm this through"));
    assert_eq!(desk.done(Action::Refund), 0);

    let waiting = desk.cli("runs list --subject c-100 --status waiting --json");
    let run = &waiting.json()[0];
    let (id, digest) = (text(&run["id"]), text(&run["confirmation"]["digest"]));
    let confirm = format!("runs confirm {id} --digest {digest} --as shopfront");
    desk.cli(&confirm).exits(0);
    let next = eliciting(refund("o-1005", 11));
    let asked = agent.result(&next);
    let result = agent.result(retry(&next, &asked, json!({"action": "decline"})));
    let news = "refund o-1005: That is done.";
    assert!(texts(&result).contains(news), "{result}");
}
