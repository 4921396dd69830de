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
    assert_eq!(bench.answer().text, "Please tell me: name");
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
    for unclear in ["1,234", "12 or 13", "-5", "twenty"] {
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
fn an_edit_of_the_files_drops_a_form_that_is_half_filled() {
    let mut bench = bench();
    bench.say("refund o-1").route(Match, &["refund"]);
    bench.shelf = shelf("", &[("new", "")]);
    assert!(matches!(
        bench.say("Desk").effect(),
        Some(Effect::Route { .. })
    ));
}
