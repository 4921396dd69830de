//! What follows from a route.

use interlock_freeform::*;
use interlock_skills::RouteDecision::{Ask, Match, None};
use interlock_skills::{ModelReply, Route, SecondOpinion, Stage};

use crate::bench::*;

#[test]
fn when_nothing_fits_code_says_so_or_the_legacy_prompt_takes_over() {
    let mut bench = Bench::new();
    let answer = bench.say("今天天气怎么样").route(None, &[]).answer();
    assert_eq!(answer.kind, AnswerKind::NothingFits);
    assert!(answer.text.contains("处理不了") && bench.sent.is_empty());

    let settings = format!("{MODEL}skills: {{ legacy_prompt: OLD PROMPT }}");
    let mut bench = Bench::on(shelf(&settings, &[]), "customer", Channel::Chat);
    assert!(
        bench
            .say("hm")
            .route(None, &[])
            .request()
            .system
            .contains("OLD PROMPT")
    );
    assert_eq!(bench.tools(), ["load_skill"]);
    assert!(
        !bench
            .model_says("Hello.")
            .ask(&["orders"])
            .request()
            .system
            .contains("OLD PROMPT")
    );
    assert_eq!(
        (bench.state.tally.messages, bench.state.tally.refused),
        (2, 1)
    );
}

#[test]
fn when_unsure_it_asks_and_loads_nothing_until_the_customer_chooses() {
    let mut bench = Bench::new();
    let answer = bench
        .say("那个订单")
        .route(Ask, &["refund", "orders"])
        .answer();
    assert!(
        answer
            .text
            .ends_with("1. About refund.\n2. “我的订单到哪了”"),
        "{}",
        answer.text
    );
    assert_eq!(bench.loaded(), "");
    assert_eq!(bench.say("2").loaded(), "orders");

    let mut bench = Bench::new();
    bench
        .say("money")
        .route(Ask, &["refund", "orders"])
        .say("yes");
    assert!(matches!(bench.effect(), Some(Effect::Route { .. })));
    bench.route(Ask, &["refund"]).say("No.");
    assert_eq!(bench.loaded(), "");
    assert_eq!(
        bench
            .say("money")
            .route(Ask, &["refund"])
            .say("Yes!")
            .loaded(),
        "refund"
    );
}

#[test]
fn an_answer_to_a_skills_question_goes_on_with_that_skill() {
    for decision in [None, Ask] {
        let mut bench = Bench::new();
        bench
            .ask(&["refund"])
            .model_says("Tell me the order.")
            .say("o-1");
        assert!(matches!(
            bench.effect(),
            Some(Effect::Route {
                is_a_reply: true,
                ..
            })
        ));
        assert_eq!(
            bench.route(decision, &["orders"]).tools(),
            ["propose_pay", "load_skill"]
        );
        assert_eq!(bench.state.tally.refused, 0);
    }
}

#[test]
fn the_chat_model_alone_never_routes_to_a_write_or_to_another_tiers_skill() {
    let shelf = shelf(MODEL, &[]);
    for (tier, unsure_of, chosen, outcome) in [
        ("customer", Option::None, "orders", Match),
        ("customer", Some("refund"), "refund", Match),
        ("customer", Option::None, "refund", Ask),
        ("customer", Some("orders"), "refund", Ask),
        ("guest", Option::None, "refund", None),
        ("customer", Option::None, "none", None),
    ] {
        let candidates = unsure_of.iter().map(|&skill| interlock_skills::Candidate {
            skill: skill.into(),
            score: 40,
            why: String::new(),
        });
        let first = Route {
            decision: unsure_of.map_or(None, |_| Ask),
            candidates: candidates.collect(),
            stage: Stage::Words,
            note: Option::None,
        };
        let reply = ModelReply {
            calls: vec![call("choose_skill", &format!(r#"{{"name": "{chosen}"}}"#))],
            ..ModelReply::default()
        };
        let opinion = SecondOpinion {
            shelf: &shelf,
            tier,
            first,
        };
        assert_eq!(
            opinion.weigh(&reply).decision,
            outcome,
            "{tier} {unsure_of:?} {chosen}"
        );
    }
}
