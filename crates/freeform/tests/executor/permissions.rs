//! What a model may call, with what, and what it sees of the result.

use interlock_freeform::*;

use crate::bench::*;

const ORDER: &str = r#"{"order_id": "o-1"}"#;

#[test]
fn each_tier_sees_its_own_fields_and_nobody_those_that_are_not_declared() {
    for (tier, seen) in [
        ("guest", r#"{"status":"sent"}"#),
        ("customer", r#"{"phone":"***42","status":"sent"}"#),
        (
            "agent",
            r#"{"margin":7.25,"owner":"me","phone":"5035550142","status":"sent"}"#,
        ),
    ] {
        let mut bench = Bench::on(shelf(MODEL, &[]), tier, Channel::Chat);
        bench.ask(&["orders"]).model_calls("order_get", ORDER);
        assert_eq!(bench.tool_gives(order_of("me")).told(), seen);
    }
}

#[test]
fn a_tier_that_the_tool_does_not_name_is_not_offered_it_and_cannot_call_it() {
    let mut bench = Bench::on(shelf(MODEL, &[]), "partner", Channel::Chat);
    assert_eq!(bench.ask(&["orders"]).tools(), ["load_skill"]);
    assert_eq!(
        bench.model_calls("order_get", ORDER).answer().kind,
        AnswerKind::Fallback
    );
    assert_eq!(bench.denials(), ["tool order.get"]);
}

#[test]
fn a_strangers_order_reads_just_as_a_missing_one_and_is_journaled() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_calls("order_get", ORDER);
    let withheld = bench.tool_gives(order_of("other")).told();
    let missing = ToolOutcome::Rejected {
        cause: "404".into(),
    };
    bench
        .model_calls("order_get", ORDER)
        .hear(Input::ToolAnswered(missing));
    assert_eq!(bench.told(), withheld);
    assert_eq!(bench.denials(), ["data order.get"]);
    assert!(!bench.sent.contains("sent\\\""), "{}", bench.sent);
}

#[test]
fn a_condition_that_errors_withholds_the_result() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_calls("order_get", ORDER);
    bench.tool_gives(json(r#"{"status": "sent"}"#));
    assert_eq!(bench.told(), "I could not find that.");
    assert_eq!(bench.denials(), ["data order.get"]);
}

#[test]
fn code_fills_in_defaults_and_fixed_arguments_which_the_model_cannot_give() {
    let mut bench = Bench::new();
    let request = bench.ask(&["orders"]).request();
    assert!(!request.tools[1].schema.to_string().contains("customer"));
    bench.model_calls("order_get", r#"{"order_id": "o-1", "detail": null}"#);
    assert_eq!(
        bench.calling(),
        r#"order.get {"detail":"short","order_id":"o-1"}"#
    );
    bench
        .tool_gives(order_of("me"))
        .model_calls("order_list", "{}");
    assert_eq!(bench.calling(), r#"order.list {"customer":"me"}"#);
    bench
        .tool_gives(json("[]"))
        .model_calls("order_list", r#"{"customer": "other"}"#);
    assert_eq!(bench.told(), "That is not allowed for this customer.");
    assert_eq!(bench.denials(), ["argument order.list"]);
}

#[test]
fn a_condition_on_arguments_is_met_before_anyone_is_told() {
    let mut bench = Bench::new();
    bench
        .ask(&["help"])
        .model_calls("team_tell", r#"{"about": "other"}"#);
    assert_eq!(bench.denials(), ["argument team.tell"]);
    bench.model_calls("team_tell", r#"{"about": "me"}"#);
    assert_eq!(bench.calling(), r#"team.tell {"about":"me"}"#);
}

#[test]
fn a_missing_argument_is_asked_for_and_a_wrong_one_goes_back_to_the_model() {
    for args in ["{}", r#"{"order_id": " "}"#, r#"{"order_id": null}"#] {
        let mut bench = Bench::new();
        let answer = bench
            .ask(&["orders"])
            .model_calls("order_get", args)
            .answer();
        assert_eq!(
            (answer.kind, &*answer.text),
            (AnswerKind::Question, "Please tell me: order id")
        );
    }
    let mut bench = Bench::new();
    bench
        .ask(&["orders"])
        .model_calls("order_get", r#"{"order_id": 5}"#);
    assert!(
        bench.told().contains("`order_id` must be"),
        "{}",
        bench.told()
    );
    bench.model_calls("order_get", r#""{\"order_id\": ""#);
    assert!(bench.told().contains("one JSON object"));
}

#[test]
fn a_write_ends_the_skill_by_whichever_name_and_the_calls_beside_it_are_not_made() {
    for name in ["order_pay", "order.pay"] {
        let mut bench = Bench::new();
        let calls = vec![call(name, ORDER), call("order_get", ORDER)];
        let answer = bench
            .ask(&["orders"])
            .reply("It is approved.", calls)
            .answer();
        assert_eq!(
            (answer.kind, &*answer.text),
            (AnswerKind::Fallback, "No orders now.")
        );
        assert_eq!(
            (bench.denials(), bench.loaded()),
            (vec!["tool order.pay".into()], "".into())
        );
    }
}

#[test]
fn deny_beats_another_skills_grant_for_the_whole_turn() {
    let mut bench = Bench::new();
    assert!(
        !bench
            .ask(&["help", "quiet"])
            .tools()
            .contains(&"team_tell".into())
    );
    bench.model_calls("team_tell", r#"{"about": "me"}"#);
    assert_eq!(
        (bench.answer().kind, bench.loaded()),
        (AnswerKind::Fallback, "help".into())
    );

    // Loading `refund` unloads `quiet`.
    bench
        .ask(&["quiet"])
        .model_loads("refund")
        .model_loads("help");
    bench.model_calls("team_tell", r#"{"about": "me"}"#);
    assert_eq!(bench.denials(), ["tool team.tell", "tool team.tell"]);
}

#[test]
fn names_that_collide_once_cleaned_map_back_each_to_its_own_tool() {
    let mut bench = Bench::with(&[("both", "tools: [order.get, order_get]")]);
    assert_eq!(
        bench.ask(&["both"]).tools(),
        ["order_get", "order_get_2", "load_skill"]
    );
    assert_eq!(
        bench.model_calls("order_get_2", "{}").calling(),
        "order_get {}"
    );
    bench.tool_gives(json("1")).model_calls("order_get", ORDER);
    assert!(bench.calling().starts_with("order.get "));
}

#[test]
fn two_skills_that_grant_one_tool_keep_their_own_terms() {
    let mut bench = Bench::with(&[(
        "margins",
        "tools: { order.get: { any: { fields: [margin] } } }",
    )]);
    bench
        .ask(&["orders", "margins"])
        .model_calls("order_get_for_margins", ORDER);
    assert_eq!(
        bench.tool_gives(order_of("me")).told(),
        r#"{"margin":7.25}"#
    );
}

#[test]
fn a_tightened_skill_holds_from_the_next_turn() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_says("Which order?");
    bench.shelf = shelf(MODEL, &[("orders", "tiers: [agent]\ntools: [order.get]")]);
    bench
        .say("o-1")
        .route(interlock_skills::RouteDecision::None, &[]);
    assert_eq!(
        (bench.answer().kind, bench.loaded()),
        (AnswerKind::NothingFits, "".into())
    );
}

#[test]
fn only_a_loaded_skills_listed_references_can_be_read() {
    let mut bench = Bench::new();
    let faq = r#"{"skill": "help", "path": "references/faq.md"}"#;
    bench
        .ask(&["help"])
        .model_calls("read_reference", &faq.replace("faq", "../../x"));
    assert_eq!(bench.denials(), ["skill references/../../x.md"]);
    bench.model_calls("read_reference", faq);
    assert!(matches!(
        bench.effect(),
        Some(Effect::ReadReference {
            path: "references/faq.md",
            ..
        })
    ));
    assert_eq!(
        bench
            .hear(Input::ReferenceRead { text: "FAQ".into() })
            .told(),
        "FAQ"
    );
}

#[test]
fn a_tool_answers_to_its_catalogue_name_and_no_invalid_name_goes_back_to_the_provider() {
    let mut bench = Bench::new();
    bench.ask(&["orders"]).model_calls("order.get", ORDER);
    assert!(bench.tool_gives(order_of("me")).told().contains("sent"));
    bench
        .model_calls("", "{}")
        .model_calls(&"查".repeat(99), "{}");
    let names = bench
        .request()
        .messages
        .into_iter()
        .flat_map(|message| match message {
            interlock_skills::Message::Assistant { calls, .. } => calls,
            _ => Vec::new(),
        });
    assert_eq!(
        Vec::from_iter(names.map(|(_, call)| call.name)),
        ["order_get", "_", &"_".repeat(64)]
    );
}
