//! Faults in approvals that other engines have shipped, each tried against a running server.

use std::sync::Barrier;
use std::thread;

use interlock_shop::{Action, Risk};
use regex::Regex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::desk::{Desk, approve, text};
use crate::served::{Reply, Served};

/// Every refund on o-1006 needs a person.
fn desk_with_a_risky_order() -> (Desk, [String; 3]) {
    let desk = Desk::new();
    desk.shop.set_risk("o-1006", Risk::High);
    let flags = "--scope start --scope operate --role finance";
    let tokens = ["agent", "ann", "bob"].map(|name| desk.token(name, flags));
    (desk, tokens)
}

fn refunded(desk: &Desk) -> String {
    desk.shop
        .order("o-1006")
        .unwrap()
        .refunded
        .normalize()
        .to_string()
}

fn edit(server: &Served, token: &str, run: &Value, input: Value) -> Reply {
    server.on_card(token, run, "edit", json!({"input": input}))
}

/// Posts the form that the console shows only to those who may vote.
fn approve_in_the_console(server: &Served, token: &str, run: &Value) -> Reply {
    let cookie_of = |reply: Reply| {
        let line = reply.headers["set-cookie"].to_str().unwrap();
        line.split(';').next().unwrap().to_owned()
    };
    let submit = |cookie: &str, page: &str, action: &str, fields: &[(&str, &str)]| {
        let page = server.send(server.request(Method::GET, page).header("cookie", cookie));
        let csrf = Regex::new(r#"name="csrf" value="(\w+)""#).unwrap();
        let csrf = csrf.captures(&page.body).unwrap();
        let request = server
            .request(Method::POST, action)
            .header("cookie", cookie);
        server.send(request.form(&[fields, &[("csrf", &csrf[1])]].concat()))
    };
    let visit = cookie_of(server.send(server.request(Method::GET, "/sign-in")));
    let session = cookie_of(submit(
        &visit,
        "/sign-in",
        "/sign-in/token",
        &[("token", token)],
    ));
    let [id, digest] = ["id", "digest"].map(|key| text(&run["approvals"][0][key]));
    let fields = [("verdict", "approve"), ("digest", digest)];
    submit(&session, "/", &format!("/approvals/{id}/vote"), &fields)
}

#[test]
fn when_two_decisions_race_there_is_one_outcome_and_the_loser_is_told() {
    let (desk, [agent, ann, bob]) = desk_with_a_risky_order();
    let (server, mut paid) = (desk.serve(), 0);
    for rival in ["approve", "reject"].repeat(5) {
        let (held, together) = (server.refund(&agent, "o-1006", 1), Barrier::new(2));
        let decide = |token, decision| {
            together.wait();
            (decision, server.decide(token, &held, decision))
        };
        let mut replies = thread::scope(|scope| {
            let other = scope.spawn(|| decide(&bob, rival));
            [decide(&ann, "approve"), other.join().unwrap()]
        });
        replies.sort_by_key(|(_, reply)| reply.status);
        let [(decision, winner), (_, loser)] = replies;
        let outcome = if decision == "approve" {
            "completed"
        } else {
            "refused"
        };
        assert_eq!(winner.is(200).json()["status"], outcome);
        let told = loser.fails(409, "approval_closed", "no longer open").json();
        assert_eq!(told["run"], held["id"]);
        paid += usize::from(decision == "approve");
        assert_eq!(desk.asked(Action::Refund), paid);
    }
}

#[test]
fn the_requester_cannot_approve_by_any_route() {
    let (desk, [agent, ann, _]) = desk_with_a_risky_order();
    let server = desk.serve();
    let held = server.refund(&agent, "o-1006", 100);
    let why = "asked for this run";
    server
        .decide(&agent, &held, "approve")
        .fails(403, "own_request", why);
    let vote = approve(&held);
    desk.cli(&vote.replace("--as desk", "--as AGENT"))
        .exits(2)
        .complains(why);
    let by_token = vote.replace(" --role finance --as desk", "");
    server.remotely(&agent, &by_token).exits(2).complains(why);
    let page = approve_in_the_console(&server, &agent, &held).is(403).body;
    assert!(page.contains("someone else must approve it"), "{page}");
    assert_eq!(desk.asked(Action::Refund), 0);
    server.remotely(&ann, &by_token).exits(0);
}

#[test]
fn an_amount_that_was_lowered_is_paid_and_asking_again_is_judged_afresh() {
    let (desk, [agent, ann, bob]) = desk_with_a_risky_order();
    let server = desk.serve();
    let asked = server.refund(&agent, "o-1006", 100);
    let lowered = edit(
        &server,
        &ann,
        &asked,
        json!({"order_id": "o-1006", "amount": 60}),
    )
    .json();
    server
        .decide(&bob, &asked, "approve")
        .fails(409, "wrong_digest", "");
    server
        .decide(&ann, &lowered, "approve")
        .fails(403, "own_request", "edited");
    let done = server.decide(&bob, &lowered, "approve").json();
    assert_eq!(
        (&done["output"]["amount"], &done["edited_by"]),
        (&json!(60), &json!(["ann"]))
    );

    let again = server.refund(&agent, "o-1006", 100);
    let card = &again["approvals"][0];
    assert_eq!(
        (&card["approved_by"], &card["show"]["already_refunded"]),
        (&json!([]), &json!(60))
    );
    assert_eq!(refunded(&desk), "60");
}

#[test]
fn an_edit_meets_every_check_again_and_cannot_name_another_tool() {
    let (desk, [agent, ann, _]) = desk_with_a_risky_order();
    let server = desk.serve();
    let held = server.refund(&agent, "o-1006", 100);
    let input = json!({"order_id": "o-1006", "amount": 60});
    for field in ["tool", "workflow", "writes", "subject"] {
        let beside = json!({"input": input, field: "payment.pay_back"});
        server
            .on_card(&ann, &held, "edit", beside)
            .fails(422, "invalid", field);
        let inside = json!({"order_id": "o-1006", field: "payment.pay_back"});
        edit(&server, &ann, &held, inside).fails(422, "bad_edit", field);
    }
    assert_eq!(server.latest(&agent, &held)["approvals"], held["approvals"]);

    for (order, amount, step) in [
        ("o-1006", 641, "covered"),
        ("o-2002", 5, "order"),
        ("o-1007", 5, "recent"),
    ] {
        let held = server.refund(&agent, "o-1006", 100);
        let run = edit(
            &server,
            &ann,
            &held,
            json!({"order_id": order, "amount": amount}),
        )
        .json();
        assert_eq!(
            (&run["status"], &run["reason"]["step"]),
            (&json!("refused"), &json!(step))
        );
    }
    assert_eq!(desk.asked(Action::Refund), 0);
}
