//! The wire formats, against replies written from each provider's reference.

use super::*;

fn anthropic(stop_reason: &str, content: &str) -> String {
    let usage = r#"{"input_tokens": 10, "cache_read_input_tokens": 290, "cache_creation_input_tokens": null, "output_tokens": 20}"#;
    let body = format!(
        r#"{{"type": "message", "role": "assistant", "content": {content}, "stop_reason": "{stop_reason}", "usage": {usage}}}"#
    );
    response(200, "", &body)
}

fn tool_use(name: &str, input: &str) -> String {
    format!(r#"{{"type": "tool_use", "id": "toolu_1", "name": "{name}", "input": {input}}}"#)
}

#[tokio::test]
async fn openai_gets_its_key_tools_and_each_result_under_its_calls_id() {
    let stage = Stage::new(vec![calls("order_list", ""), says("Ten orders.")]).await;
    let talk = stage.talk().await;
    assert_eq!(
        text(&talk.say("order-query", "my orders").await),
        "Ten orders."
    );
    let head = &stage.model.requests()[0];
    assert!(
        head.starts_with("POST /v1/chat/completions ")
            && head.contains(&format!("authorization: Bearer {KEY}"))
    );
    let body = &stage.bodies()[1];
    assert_eq!(
        (&body["model"], &body["max_completion_tokens"]),
        (&literal!("small"), &literal!(1024))
    );
    assert_eq!(
        body["tools"][0]["function"]["parameters"]["required"],
        literal!(["order_id"])
    );
    let [system, user, assistant, result] = &body["messages"].as_array().unwrap()[..] else {
        panic!("{body}");
    };
    assert_eq!(
        [system, user, assistant, result].map(|it| &it["role"]),
        ["system", "user", "assistant", "tool"]
    );
    assert_eq!(assistant["tool_calls"][0]["id"], result["tool_call_id"]);
    let tally = talk.desk.conversation(talk.id).await.unwrap().tally;
    assert_eq!(
        (
            tally.model_turns,
            tally.tokens.prompt,
            tally.tokens.completion
        ),
        (1, 600, 40)
    );
}

#[tokio::test]
async fn anthropic_gets_the_results_of_parallel_calls_in_one_message() {
    let both = ["o-1001", "o-2001"]
        .map(|id| tool_use("order_query", &order(id)))
        .join(",");
    let replies = vec![
        anthropic(
            "tool_use",
            &format!(r#"[{{"type": "text", "text": ""}}, {both}]"#),
        ),
        anthropic(
            "end_turn",
            r#"[{"type": "text", "text": "One is "}, {"type": "text", "text": "pending."}]"#,
        ),
    ];
    let stage = Stage::with("kind: anthropic", "", replies).await;
    let talk = stage.talk().await;
    assert_eq!(
        text(&talk.say("order-query", "both").await),
        "One is pending."
    );
    let head = &stage.model.requests()[0];
    assert!(head.starts_with("POST /v1/messages ") && head.contains(&format!("x-api-key: {KEY}")));
    assert!(head.contains("anthropic-version: 2023-06-01"));
    let body = &stage.bodies()[1];
    assert!(body["system"].is_string() && body["tools"][0]["input_schema"].is_object());
    let (uses, results) = (
        &body["messages"][1]["content"],
        &body["messages"][2]["content"],
    );
    assert_eq!(
        [&uses[0]["id"], &uses[1]["id"]],
        [&results[0]["tool_use_id"], &results[1]["tool_use_id"]]
    );
    assert_ne!(uses[0]["id"], uses[1]["id"]);
    assert_eq!(
        [&results[0]["is_error"], &results[1]["is_error"]],
        [false, true]
    );
    assert_eq!(
        talk.desk
            .conversation(talk.id)
            .await
            .unwrap()
            .tally
            .tokens
            .prompt,
        600
    );
}

#[tokio::test]
async fn an_amount_keeps_its_digits_and_a_call_that_was_cut_off_is_not_made() {
    let refund = |input: &str| format!("[{}]", tool_use("propose_refund", input));
    let replies = vec![
        anthropic("max_tokens", &refund(&order("o-1005"))),
        anthropic("tool_use", &refund(REFUND)),
    ];
    let stage = Stage::with("kind: anthropic", "", replies).await;
    let talk = stage.talk().await;
    assert_eq!(
        talk.say("refund", "12.50 back").await.answer.unwrap().kind,
        AnswerKind::Fallback
    );
    let turn = talk.say("refund", "12.50 back").await;
    assert!(
        turn.confirmations[0]
            .confirmation
            .input
            .to_string()
            .contains("12.50")
    );
}

#[tokio::test]
async fn a_model_that_cannot_call_tools_is_held_to_a_schema() {
    let replies = vec![
        says(r#"{"call": "order_query", "with": {"order_id": "o-1004"}}"#),
        says(r#"{"say": "Sent."}"#),
        says(r#"{"say": "cut o"#),
    ];
    let stage = Stage::with("kind: openai, calls: schema", "", replies).await;
    let talk = stage.talk().await;
    assert_eq!(text(&talk.say("order-query", "o-1004?").await), "Sent.");
    let body = &stage.bodies()[0];
    let choices = &body["response_format"]["json_schema"]["schema"]["anyOf"];
    assert_eq!(choices[0]["properties"]["call"]["const"], "order_query");
    assert!(body.get("tools").is_none() && stage.told().contains("shipped"));
    assert_eq!(
        talk.say("order-query", "and?").await.answer.unwrap().kind,
        AnswerKind::Fallback
    );
}

#[tokio::test]
async fn what_may_pass_is_tried_again_and_no_error_lets_the_key_out() {
    let error = |status| {
        response(
            status,
            "retry-after: 0\r\n",
            &format!(r#"{{"error": {{"message": "bad {KEY}"}}}}"#),
        )
    };
    let replies = vec![
        error(429),
        error(529),
        says("Here."),
        error(400),
        error(401),
        response(200, "", "<html>"),
    ];
    let stage = Stage::new(replies).await;
    let talk = stage.talk().await;
    assert_eq!(text(&talk.say("order-query", "hello").await), "Here.");
    for note in [
        "400: bad [hidden]",
        "401; check `model.key`",
        "200, which is no reply of this `model.kind`",
    ] {
        let turn = talk.say("order-query", "hello").await;
        assert!(
            turn.notes[0].contains(note) && text(&turn).starts_with("I cannot look"),
            "{turn:?}"
        );
    }
    assert!(!stage.journaled(&talk).await.contains(KEY));
}

#[tokio::test]
async fn the_chat_model_routes_only_what_the_other_stages_did_not_place() {
    let replies = vec![
        calls("choose_skill", r#"{"name": "coupon-explain"}"#),
        says("Name the code."),
        says("So."),
    ];
    let stage = Stage::with("kind: openai", "route_with_model: true", replies).await;
    let talk = stage.talk().await;
    let turn = talk.desk.say(talk.id, "zxqv wrbl", None).await.unwrap();
    assert_eq!(
        (text(&turn), &turn.skills[..]),
        ("Name the code.".into(), &["coupon-explain".to_owned()][..])
    );
    talk.desk
        .say(talk.id, "where is my order", None)
        .await
        .unwrap();
    assert_eq!(stage.sent().matches(r#""name":"choose_skill""#).count(), 1);
}

#[tokio::test]
async fn such_a_model_may_only_answer_once_it_repeats_itself_and_gets_no_long_bound() {
    let look = says(r#"{"call": "order_list", "with": {}}"#);
    let replies = vec![look.clone(), look, says(r#"{"say": "So."}"#)];
    let stage = Stage::with("kind: openai, calls: schema", "", replies).await;
    let talk = stage.talk().await;
    talk.say("order-query", "mine").await;
    let choices = |body: serde_json::Value| {
        let schema = &body["response_format"]["json_schema"]["schema"];
        schema["anyOf"].as_array().unwrap().len()
    };
    assert_eq!(
        Vec::from_iter(stage.bodies().into_iter().map(choices)),
        [4, 4, 1]
    );
    talk.say("human-transfer", "a person").await;
    assert!(stage.sent().contains(r#""maxLength":40"#) && !stage.sent().contains(":2000"));
}
