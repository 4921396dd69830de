//! Every turn ends.

use interlock_freeform::*;
use interlock_skills::RouteDecision;

use crate::bench::*;

#[test]
fn a_failed_tool_gives_the_skills_fallback_in_the_customers_language() {
    let mut bench = Bench::new();
    bench
        .say("我的订单")
        .route(RouteDecision::Match, &["help", "orders"]);
    bench.model_calls("order_list", "{}").hear(Input::Failed {
        cause: "500".into(),
    });
    assert_eq!(bench.answer().text, "查不了。");
}

#[test]
fn max_calls_holds_for_the_turn_even_if_the_skill_is_loaded_again() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]);
    for _ in 0..3 {
        bench
            .model_loads("orders")
            .model_calls("order_list", "{}")
            .tool_gives(json("[]"));
    }
    assert_eq!(
        bench.model_calls("order_list", "{}").answer().text,
        "No orders now."
    );
    assert_eq!(bench.denials(), ["too_many_calls order.list"]);
    assert!(
        bench
            .ask(&["orders"])
            .model_calls("order_list", "{}")
            .calling()
            .starts_with("order.list")
    );
}

#[test]
fn the_timeout_counts_from_routing_and_nothing_begins_after_it() {
    let mut bench = Bench::new();
    bench
        .say("where")
        .pass(600)
        .route(RouteDecision::Match, &["orders"]);
    let deadline = pending(&bench.state, &bench.shelf)
        .unwrap()
        .deadline
        .unwrap();
    assert_eq!(deadline.since(bench.now).as_secs(), 10);
    assert_eq!(
        bench.pass(10).model_calls("order_list", "{}").answer().text,
        "No orders now."
    );
}

#[test]
fn a_model_that_never_answers_is_stopped() {
    let (mut bench, mut rounds) = (Bench::new(), 0);
    bench.ask(&["help"]);
    while bench.state.is_in_a_turn() && rounds < 100 {
        bench.model_calls("nonsense", "{}");
        rounds += 1;
    }
    assert_eq!((rounds, bench.answer().kind), (12, AnswerKind::Fallback));
    assert_eq!(
        bench.ask(&["help"]).model_says(" ").answer().kind,
        AnswerKind::Fallback
    );
    let flood = vec![call("team_tell", r#"{"about": "me"}"#); 17];
    assert_eq!(
        bench.ask(&["help"]).reply("", flood).answer().kind,
        AnswerKind::Fallback
    );
}

#[test]
fn a_result_that_is_too_large_is_withheld_and_never_cut() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_calls("order_list", "{}");
    assert!(
        bench
            .tool_gives("x".repeat(70_000).into())
            .told()
            .contains("limit of 64 KiB")
    );
}

#[test]
fn a_conversation_has_a_last_turn_and_takes_nothing_out_of_turn() {
    let mut bench = Bench::new();
    assert_eq!(
        bench.try_hear(Input::RunSeen(news(1, Standing::Completed))),
        Err(Unwelcome::OutOfTurn)
    );
    assert_eq!(
        bench.try_hear(Input::Call(call("x", "{}"))),
        Err(Unwelcome::WrongChannel(Channel::Chat))
    );
    for _ in 0..MAX_TURNS {
        bench.say("hm").route(RouteDecision::None, &[]);
    }
    let (text, skill) = ("hm".into(), None);
    assert_eq!(
        bench.try_hear(Input::Message { text, skill }),
        Err(Unwelcome::ConversationIsFull)
    );
}

#[test]
fn once_someone_has_been_told_the_customer_is_not_told_of_a_failure() {
    let mut bench = Bench::new();
    bench
        .ask(&["help"])
        .model_calls("team_tell", r#"{"about": "me"}"#);
    bench
        .tool_gives(json(r#"{"ticket": "t-1"}"#))
        .model_calls("nonsense", "{}");
    bench.hear(Input::Failed {
        cause: "400".into(),
    });
    assert_eq!(bench.answer().text, "That has been passed on.\nticket: t-1");
}

#[test]
fn a_turn_reads_only_so_many_references() {
    let mut bench = Bench::new();
    let read = call(
        "read_reference",
        r#"{"skill": "help", "path": "references/faq.md"}"#,
    );
    bench.ask(&["help"]).reply("", vec![read; 9]);
    for _ in 0..8 {
        bench.hear(Input::ReferenceRead { text: "FAQ".into() });
    }
    assert!(bench.told().starts_with("No more files"));
}
