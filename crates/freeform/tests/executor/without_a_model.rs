//! With no model, code asks for the arguments.

use interlock_freeform::*;
use interlock_skills::RouteDecision::{Match, None};

use crate::bench::*;

fn bench() -> Bench {
    Bench::on(shelf("", &[]), "customer", Channel::Chat)
}

#[test]
fn a_workflows_fields_are_asked_for_one_by_one() {
    let mut bench = bench();
    bench
        .say("refund 20 of o-17, please")
        .route(Match, &["refund"]);
    assert_eq!(bench.answer().text, "order id: o-17\nPlease tell me: name");
    assert_eq!(bench.say("前台").answer().text, "Please tell me: country");
    assert_eq!(
        bench.say("cn").answer().text,
        "Please tell me: amount or say “skip”"
    );
    let input = r#"{"order_id": "o-17", "amount": 12.50, "to": {"name": "前台", "country": "CN"}}"#;
    assert_eq!(bench.say("$12.50").proposing().0, json(input));
}

#[test]
fn what_does_not_fit_is_asked_for_again_and_never_guessed() {
    let mut bench = bench();
    bench.say("refund o-1 or o-2").route(Match, &["refund"]);
    assert_eq!(bench.answer().text, "Please tell me: order id");
    bench.say("it is o-2.").say("Desk").say("US");
    for unclear in ["1,234", "12 or 13", "-5", "twenty", "20%", "2千"] {
        let answer = bench.say(unclear).route(None, &[]).answer();
        assert!(answer.text.starts_with("That does not fit."), "{unclear}");
    }
    let (input, _) = bench.say("skip").proposing();
    assert_eq!(
        (input.get("order_id"), input.get("amount")),
        (Some(&"o-2".into()), Option::None)
    );
}

#[test]
fn the_customer_can_stop_or_turn_to_something_else() {
    let mut bench = bench();
    assert_eq!(
        bench.ask(&["refund"]).say("算了").answer().kind,
        AnswerKind::Declined
    );
    bench
        .ask(&["refund"])
        .say("where is my parcel")
        .route(Match, &["orders"]);
    assert!(bench.say("o-3").calling().starts_with("order.get "));
    assert!(bench.state.proposals.is_empty());
}

#[test]
fn a_query_meets_the_same_permissions() {
    let mut bench = bench();
    bench.say("订单o-1到哪了").route(Match, &["orders"]);
    assert_eq!(
        bench.tool_gives(order_of("me")).answer().text,
        "phone: ***42\nstatus: sent"
    );
    bench.say("订单o-2到哪了").route(Match, &["orders"]);
    assert_eq!(
        bench.tool_gives(order_of("other")).answer().text,
        "没有查到相关记录。"
    );
    assert_eq!(bench.ask(&["quiet"]).answer().kind, AnswerKind::Fallback);
}

#[test]
fn a_form_outlives_an_edit_of_the_files_unless_its_skill_is_gone() {
    let mut bench = bench();
    bench.say("refund o-1").route(Match, &["refund"]);
    bench.shelf = shelf("", &[("new", "")]);
    assert_eq!(bench.say("Desk").answer().text, "Please tell me: country");
    bench.shelf = shelf("", &[("refund", "workflow: pay\ntiers: [agent]")]);
    assert_eq!(
        bench.say("US").route(None, &[]).answer().kind,
        AnswerKind::Fallback
    );
}

#[test]
fn answers_are_read_as_people_write_them() {
    for (written, amount) in [
        ("20 dollars", Some("20")),
        ("退20元", Some("20")),
        ("２０．５", Some("20.5")),
        ("just $7.25 please", Some("7.25")),
        ("all of it", Option::None),
        ("全额", Option::None),
    ] {
        let mut bench = bench();
        bench.say("refund it, zip 97301").route(Match, &["refund"]);
        bench
            .say("o-1?")
            .say("skip")
            .route(None, &[])
            .say("Desk")
            .say("US");
        let (input, _) = bench.say(written).proposing();
        let rest = r#"{"order_id": "o-1", "to": {"name": "Desk", "country": "US"}"#;
        let amount = amount.map_or(String::new(), |it| format!(r#", "amount": {it}"#));
        assert_eq!(input, json(&format!("{rest}{amount}}}")), "{written}");
    }
    let mut bench = bench();
    bench.say("refund o-1").route(Match, &["refund"]);
    assert_eq!(
        bench.say("never mind, stop").answer().kind,
        AnswerKind::Declined
    );
}

#[test]
fn the_id_beside_a_choice_goes_before_the_one_that_was_asked_about() {
    for (text, id) in [("o-2", "o-2"), ("that one", "o-1")] {
        let mut bench = bench();
        bench
            .say("hm o-1")
            .route(interlock_skills::RouteDecision::Ask, &["refund", "orders"]);
        bench.hear(Input::Message {
            text: text.into(),
            skill: Some("orders".into()),
        });
        assert!(bench.calling().contains(id));
    }
}

#[test]
fn a_refusal_is_never_taken_for_the_value_that_was_asked_for() {
    let mut bench = bench();
    bench.ask(&["refund"]);
    for refusal in ["no wait, do not refund o-1", "别退o-1了", "keep o-1", "n"] {
        let answer = bench.say(refusal).route(None, &[]).answer();
        assert!(answer.text.ends_with("order id"), "{refusal}");
    }
    bench.say("订单号是o-1").say("Desk").say("NO");
    for refusal in ["no", "不要", "none"] {
        assert!(
            bench
                .say(refusal)
                .route(None, &[])
                .answer()
                .text
                .contains("amount"),
            "{refusal}"
        );
    }
    assert_eq!(
        bench.say("Actually I changed my mind").answer().kind,
        AnswerKind::Declined
    );
    assert!(bench.state.proposals.is_empty());

    bench
        .ask(&["refund"])
        .say("yes refund o-2")
        .route(Match, &["refund"]);
    assert!(bench.answer().text.starts_with("order id: o-2"));
}

#[test]
fn when_nothing_fits_the_customer_hears_what_would_and_what_is_open() {
    let mut bench = bench();
    bench
        .say("refund o-1")
        .route(Match, &["refund"])
        .say("Desk")
        .say("US")
        .say("5");
    bench.hear(Input::RunSeen(news(1, Standing::AwaitsApproval)));
    let text = bench.say("is it approved").route(None, &[]).answer().text;
    assert!(text.contains("“where is my order”") && text.contains("pay o-1: A person has to"));
}

#[test]
fn a_tier_with_no_terms_is_denied_and_not_told_to_try_again() {
    let mut bench = Bench::on(shelf("", &[]), "vip", Channel::Chat);
    assert_eq!(bench.ask(&["orders"]).answer().kind, AnswerKind::Declined);
    assert_eq!(bench.denials(), ["tool order.get"]);
}
