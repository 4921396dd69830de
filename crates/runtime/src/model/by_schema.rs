//! Chat Completions for a model that cannot call tools. Its server holds each reply to a JSON
//! Schema, which allows one call or one answer.

use interlock_core::Value;
use interlock_skills::{Message, ModelReply, ModelRequest, ToolCall};

use super::openai::{Completions, completion, said};
use super::{Format, text_at};

pub(super) struct BySchema;

impl Format for BySchema {
    fn path(&self) -> &'static [&'static str] {
        Completions.path()
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Completions.headers(key)
    }

    fn body(&self, request: &ModelRequest, model: &str, max_tokens: u32) -> Value {
        let tools = request.tools.iter();
        let listed =
            (tools.clone()).map(|it| format!("\n- {}: {} {}", it.name, it.description, it.schema));
        let system = format!(
            "{}\n\n# Tools{}\n\nReply with JSON: {{\"call\": TOOL, \"with\": ARGUMENTS}} to use a tool, or {{\"say\": TEXT}} to answer.",
            request.system,
            String::from_iter(listed)
        );
        let may_call = !goes_round(&request.messages);
        let calls = tools.filter(|_| may_call).map(|tool| {
            let name = Value::map([("const", tool.name.as_str().into())]);
            object([("call", name), ("with", tool.schema.clone())])
        });
        let answer = object([("say", Value::map([("type", "string".into())]))]);
        let schema = Value::map([("anyOf", Value::list(calls.chain([answer])))]);
        let format = Value::map([
            ("type", "json_schema".into()),
            (
                "json_schema",
                Value::map([("name", "step".into()), ("schema", schema)]),
            ),
        ]);
        let messages = request.messages.iter().map(message);
        completion(
            model,
            max_tokens,
            &system,
            messages,
            ("response_format", format),
        )
    }

    fn reply(&self, body: &Value) -> Option<ModelReply> {
        let ModelReply { text, usage, .. } = Completions.reply(body)?;
        // One that was cut off is neither a call nor an answer.
        let step = Value::parse(text.as_bytes()).unwrap_or_default();
        let call = text_at(&step, "call").map(|name| ToolCall {
            name: name.to_owned(),
            args: step.get("with").cloned().unwrap_or_default(),
        });
        Some(ModelReply {
            text: text_at(&step, "say").unwrap_or_default().to_owned(),
            calls: Vec::from_iter(call),
            usage,
        })
    }
}

/// A small model repeats its call for ever, unless the schema leaves it only the answer.
fn goes_round(messages: &[Message]) -> bool {
    let turn = messages.iter().rev();
    let turn = turn.take_while(|it| !matches!(it, Message::Customer(_)));
    let mut calls = turn.filter_map(|message| match message {
        Message::Assistant { calls, .. } => calls.first().map(|(_, call)| call),
        Message::Customer(_) | Message::Result { .. } => None,
    });
    (calls.next()).is_some_and(|last| calls.any(|call| call == last))
}

fn object<const N: usize>(properties: [(&str, Value); N]) -> Value {
    Value::map([
        ("type", "object".into()),
        (
            "required",
            Value::list(properties.iter().map(|(name, _)| (*name).into())),
        ),
        ("properties", Value::map(properties)),
        ("additionalProperties", false.into()),
    ])
}

fn message(message: &Message) -> Value {
    match message {
        Message::Customer(text) => said("user", text),
        Message::Assistant { text, calls } => {
            let step = match calls.first() {
                Some((_, ToolCall { name, args })) => {
                    Value::map([("call", name.as_str().into()), ("with", args.clone())])
                }
                None => Value::map([("say", text.as_str().into())]),
            };
            said("assistant", &step.to_string())
        }
        Message::Result { content, .. } => said("user", &format!("The tool gave: {content}")),
    }
}
