//! The list of conversations, a trace, and the page of skills.

use std::path::Path;

use axum::routing::post;
use axum::{Json, Router};
use interlock_core::ConversationId;
use interlock_runtime::{Grant, NewConversation, Principal, ProjectFiles, Scope, TurnView};
use interlock_spec::SkillFile;
use serde_json::{Value, json};

use crate::rig::{Rig, grant, person, serve};

const NO_MODEL: &str = "skills: { embedding: none }";
const MARKUP: &str = "<script>alert(1)</script>\u{202e}";

/// With the shipped skills, and one that is skipped.
async fn rig(settings: &str) -> Rig {
    let rig = Rig::with(settings, "").await;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut skills = ProjectFiles::read(&root).unwrap().skill_files;
    skills.push(SkillFile::new("skills/<script>/SKILL.md", "no frontmatter"));
    let files = ProjectFiles::check(rig.sources.clone()).with_skills(skills);
    rig.engine.load(&files).await.unwrap();
    rig
}

/// Gives its last turn.
async fn talk(rig: &Rig, subject: &str, messages: &[&str]) -> (ConversationId, TurnView) {
    let desk = rig.engine.desk(Principal::administrator(person("host")));
    let new = NewConversation::with(subject);
    let (id, mut turns) = (desk.open_conversation(&new).await.unwrap().id, Vec::new());
    for message in messages {
        turns.push(desk.say(id, message, None).await.unwrap());
    }
    (id, turns.pop().unwrap())
}

/// It calls a tool that does not exist, then one that does, and then answers.
async fn model(Json(request): Json<Value>) -> Json<Value> {
    let call = |name, args: Value| json!({"id": "x", "function": {"name": name, "arguments": args.to_string()}});
    let messages = request["messages"].as_array().unwrap();
    let calls = match messages.last().unwrap()["role"] == "tool" {
        true => Vec::new(),
        false => vec![
            call(MARKUP, json!({MARKUP: MARKUP})),
            call("order_query", json!({"order_id": "o-1004"})),
        ],
    };
    Json(json!({
        "choices": [{"message": {"content": format!("Well\n{MARKUP}"), "tool_calls": calls}}],
        "usage": {"prompt_tokens": 300, "completion_tokens": 20},
    }))
}

#[tokio::test]
async fn a_trace_tells_each_round_and_what_customers_and_models_wrote_stays_text() {
    let url = serve(|_| Router::new().route("/chat/completions", post(model))).await;
    let rig = rig(&format!(
        "{NO_MODEL}\nmodel: {{ kind: openai, url: '{url}', name: small }}"
    ))
    .await;
    let (id, _) = talk(&rig, "c-100", &[&format!("where is my order {MARKUP}")]).await;
    let (other, _) = talk(&rig, "<script>", &["where is my order"]).await;
    let mut ann = rig.operator("ann", "none").await;
    let trace = ann.get(&format!("/conversations/{id}")).await;
    for words in [
        "matched, by keywords and examples",
        "order-query scored",
        "(from project, digest ",
        "routing chose it",
        "round 2: 300 prompt and 20 completion tokens",
        "the customer did not see it",
        "no such tool",
        "order.query gave, before permissions",
        "was shown",
        "the model wrote",
        "&lt;script&gt;alert(1)&lt;/script&gt;<mark",
    ] {
        trace.says(200, words);
    }
    let skills = ann.get("/skills").await;
    skills.says(200, "<dd>600</dd>").says(200, "and 40 of");
    skills.says(200, "skills/&lt;script&gt;/SKILL.md");
    for path in [
        &format!("/conversations/{id}"),
        &format!("/conversations/{other}"),
        "/conversations",
        "/conversations?search=%3Cscript%3E&skill=%3Cscript%3E",
        "/skills",
    ] {
        let page = ann.get(path).await;
        let page = &page.says(200, "&lt;script&gt;").text;
        assert!(
            !page.contains("<script>") && !page.contains('\u{202e}'),
            "{path}"
        );
    }
}

#[tokio::test]
async fn the_list_finds_denials_and_refusals_and_a_trace_and_its_run_link_to_each_other() {
    let rig = rig(NO_MODEL).await;
    let (denied, _) = talk(&rig, "c-100", &["where is order o-2001"]).await;
    let (refused, _) = talk(&rig, "c-200", &["tell me a joke"]).await;
    let (proposing, turn) = talk(&rig, "c-100", &["I want a refund for o-1005", "10"]).await;
    let mut ann = rig.signed_in(grant("ann", Scope::Audit, "none")).await;
    for (query, wanted) in [
        ("with=denied", denied),
        ("with=refused", refused),
        ("search=c-200", refused),
        ("skill=refund", proposing),
    ] {
        let list = ann.get(&format!("/conversations?{query}")).await;
        let found = Vec::from_iter(list.after(r#"href="/conversations/"#));
        assert_eq!(found, [wanted.to_string()], "{query}");
    }
    ann.get("/conversations?with=x").await.says(400, "with");
    let trace = format!("/conversations/{proposing}");
    let found = ann.get(&format!("/conversations?search={proposing}")).await;
    assert_eq!(found.header("location"), trace);
    let run = turn.answer.unwrap().run.unwrap();
    let (unknown, run) = (format!("/conversations/{run}"), format!("/runs/{run}"));
    ann.get(&trace).await.says(200, &run);
    ann.get(&run).await.says(200, &trace);
    ann.get(&unknown).await.says(404, "no such conversation");
    ann.headers.push(("accept-language", "zh"));
    let page = ann.get(&format!("/conversations/{denied}")).await;
    page.says(200, "结果已拦截")
        .says(200, "<code>result.customer_id == caller.subject</code>");
}

#[tokio::test]
async fn neither_a_stranger_nor_a_token_held_to_workflows_sees_a_conversation() {
    let rig = rig(NO_MODEL).await;
    let (id, turn) = talk(&rig, "c-100", &["I want a refund for o-1005", "10"]).await;
    let held = Grant {
        workflows: Some(["refund".into()].into()),
        ..grant("ann", Scope::Operate, "none")
    };
    let mut held = rig.signed_in(held).await;
    for path in ["/conversations", &format!("/conversations/{id}"), "/skills"] {
        held.get(path).await.says(403, "held to these workflows");
        let reply = rig.stranger().get(path).await;
        assert!(reply.header("location").starts_with("/sign-in"));
    }
    let run = format!("/runs/{}", turn.answer.unwrap().run.unwrap());
    let page = held.get(&run).await;
    let page = &page.says(200, "refund").text;
    assert!(!page.contains("/conversations") && !page.contains("/skills"));
}
