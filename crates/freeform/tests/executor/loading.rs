//! Which skills are loaded, and what of them is in the prompt.

use interlock_freeform::*;
use interlock_skills::{Message, RouteDecision};

use crate::bench::*;

#[test]
fn the_prompt_has_every_description_and_only_the_loaded_skills_text_in_order() {
    let settings = format!("{MODEL}skills: {{ persona: PERSONA, constraints: [GLOBAL RULE] }}");
    let mut bench = Bench::on(shelf(&settings, &[]), "customer", Channel::Chat);
    let system = bench.ask(&["orders"]).request().system;
    let parts = [
        "About refund.",
        "BODY OF orders",
        "GLOBAL RULE",
        "PERSONA",
        "EXAMPLE REPLY",
        "[orders]",
    ];
    assert!(
        parts.map(|part| system.find(part).unwrap()).is_sorted(),
        "{system}"
    );
    assert_eq!(system.matches("BODY OF").count(), 1);
    assert_eq!(bench.tools(), ["order_get", "order_list", "load_skill"]);
}

#[test]
fn another_tiers_skill_and_one_kept_for_the_host_are_not_listed_routed_to_or_loaded() {
    let shelf = shelf(MODEL, &[("manual", "disable-model-invocation: true")]);
    let mut bench = Bench::on(shelf, "guest", Channel::Chat);
    assert_eq!(
        bench.ask(&["refund", "manual"]).answer().kind,
        AnswerKind::NothingFits
    );
    bench.ask(&["orders"]);
    assert!(!bench.sent.contains("refund") && !bench.sent.contains("manual"));
    bench
        .model_loads("refund")
        .model_loads("manual")
        .model_says("No.");
    assert_eq!(bench.denials(), ["skill refund", "skill manual"]);

    let choose = |skill: &str| Input::Message {
        text: "x".into(),
        skill: Some(skill.into()),
    };
    assert!(matches!(
        bench.try_hear(choose("refund")),
        Err(Unwelcome::UnknownSkill { .. })
    ));
    assert!(bench.hear(choose("manual")).loaded().starts_with("manual"));
}

#[test]
fn skills_that_exclude_each_other_are_never_loaded_together() {
    let mut bench = Bench::new();
    assert_eq!(bench.ask(&["refund", "quiet"]).loaded(), "refund");
    assert_eq!(bench.model_loads("quiet").loaded(), "quiet");
}

#[test]
fn a_sixth_skill_evicts_the_least_needed() {
    let mut bench = Bench::with(&[
        ("a", "dependencies: [b]"),
        ("b", ""),
        ("c", ""),
        ("d", ""),
        ("e", ""),
    ]);
    bench
        .ask(&["orders"])
        .model_loads("a")
        .model_loads("c")
        .model_loads("d");
    assert_eq!(bench.loaded(), "d c a b orders");
    bench.model_calls("order_list", "{}").tool_gives(json("[]"));
    assert_eq!(bench.model_loads("e").loaded(), "e d c b orders");
}

#[test]
fn a_switch_keeps_the_history_and_a_skill_that_waits_for_an_answer() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_calls("order_list", "{}");
    bench
        .tool_gives(json(r#"["o-7"]"#))
        .model_says("You have o-7.");
    assert_eq!(bench.ask(&["refund"]).loaded(), "refund");
    assert_eq!(bench.request().messages.len(), 5);
    bench.model_says("Please name the order.");
    assert_eq!(bench.ask(&["orders"]).loaded(), "orders refund");
}

#[test]
fn of_a_skill_that_works_apart_later_turns_see_only_the_answer() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_says("Which order?");
    bench
        .say(&"PASTED ".repeat(100))
        .route(RouteDecision::Match, &["minutes"]);
    bench
        .model_calls("order_get_2", "{}")
        .tool_gives(json(r#""TRANSCRIPT""#));
    assert_eq!(bench.model_loads("help").loaded(), "minutes");
    assert!(bench.sent.contains("PASTED") && bench.sent.contains("TRANSCRIPT"));
    bench.model_says("THE MINUTES").sent.clear();
    assert_eq!(bench.ask(&["help"]).loaded(), "help");
    let has = |text| bench.sent.contains(text);
    assert!(has("THE MINUTES") && !has("PASTED") && !has("TRANSCRIPT"));
}

#[test]
fn a_long_history_loses_old_results_before_old_words() {
    let mut bench = Bench::new();
    for _ in 0..30 {
        bench.ask(&["orders"]).model_calls("order_list", "{}");
        bench
            .tool_gives("x".repeat(10_000).into())
            .model_says("So.");
    }
    let messages = bench.ask(&["orders"]).request().messages;
    let count = |is_it: fn(&Message) -> bool| messages.iter().filter(|it| is_it(it)).count();
    assert_eq!(count(|it| matches!(it, Message::Customer(_))), 21);
    assert_eq!(count(|it| matches!(it, Message::Result { .. })), 2);
}

#[test]
fn each_load_is_journaled_with_its_origin_and_digest() {
    let mut bench = Bench::new();
    bench.ask(&["help"]).model_says("About what?");
    bench.shelf = shelf(MODEL, &[("help", "version: 2.0.0")]);
    bench.say("this").route(RouteDecision::None, &[]);
    let marks = Vec::from_iter(bench.events().filter_map(|event| match event {
        Event::SkillLoaded { skill, .. } => Some(skill),
        _ => None,
    }));
    assert_eq!(
        (&*marks[1].origin, marks[1].version.as_deref()),
        ("project", Some("2.0.0"))
    );
    assert_ne!(marks[0].digest, marks[1].digest);
}

#[test]
fn that_holds_too_where_the_customer_was_first_asked_which_skill() {
    let mut bench = Bench::new();
    bench
        .say(&"PASTED ".repeat(100))
        .route(RouteDecision::Ask, &["minutes"])
        .say("yes");
    assert!(bench.sent.contains("PASTED"));
    bench.model_says("THE MINUTES").sent.clear();
    assert!(!bench.ask(&["help"]).sent.contains("PASTED"));
}
