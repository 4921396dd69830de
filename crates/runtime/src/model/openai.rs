//! OpenAI's Chat Completions, which most other providers and local servers also speak.

use interlock_core::Value;
use interlock_skills::{Message, ModelReply, ModelRequest, ToolCall, ToolSpec, Usage};

use super::{Format, text_at, tokens};

pub(super) struct Completions;

impl Format for Completions {
    fn path(&self) -> &'static [&'static str] {
        &["chat", "completions"]
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }

    fn body(&self, request: &ModelRequest, model: &str, max_tokens: u32) -> Value {
        let messages = request.messages.iter().map(message);
        let tools = ("tools", Value::list(request.tools.iter().map(tool)));
        completion(model, max_tokens, &request.system, messages, tools)
    }

    fn reply(&self, body: &Value) -> Option<ModelReply> {
        let message = body.get("choices")?.as_list()?.first()?.get("message")?;
        let calls = message.get("tool_calls").and_then(Value::as_list);
        let text = text_at(message, "content").or(text_at(message, "refusal"));
        Some(ModelReply {
            text: text.unwrap_or_default().to_owned(),
            calls: calls
                .into_iter()
                .flatten()
                .map(call)
                .collect::<Option<_>>()?,
            usage: Usage {
                prompt: tokens(body, "prompt_tokens"),
                completion: tokens(body, "completion_tokens"),
            },
        })
    }
}

pub(super) fn completion(
    model: &str,
    max_tokens: u32,
    system: &str,
    messages: impl Iterator<Item = Value>,
    more: (&str, Value),
) -> Value {
    let messages = std::iter::once(said("system", system)).chain(messages);
    Value::map([
        ("model", model.into()),
        ("max_completion_tokens", i64::from(max_tokens).into()),
        ("messages", Value::list(messages)),
        more,
    ])
}

pub(super) fn said(role: &str, text: &str) -> Value {
    Value::map([("role", role.into()), ("content", text.into())])
}

fn message(message: &Message) -> Value {
    match message {
        Message::Customer(text) => said("user", text),
        Message::Assistant { text, calls } if calls.is_empty() => said("assistant", text),
        Message::Assistant { text, calls } => {
            let calls = calls.iter().map(|(id, call)| {
                // Some servers parse this again, and refuse the whole request if they cannot.
                let arguments = call
                    .args
                    .as_map()
                    .map_or("{}".to_owned(), |_| call.args.to_string());
                let function = [
                    ("name", call.name.as_str().into()),
                    ("arguments", arguments.into()),
                ];
                Value::map([
                    ("id", id.as_str().into()),
                    ("type", "function".into()),
                    ("function", Value::map(function)),
                ])
            });
            Value::map([
                ("role", "assistant".into()),
                ("content", text.as_str().into()),
                ("tool_calls", Value::list(calls)),
            ])
        }
        Message::Result { call, content, .. } => Value::map([
            ("role", "tool".into()),
            ("tool_call_id", call.as_str().into()),
            ("content", content.as_str().into()),
        ]),
    }
}

fn tool(spec: &ToolSpec) -> Value {
    let function = Value::map([
        ("name", spec.name.as_str().into()),
        ("description", spec.description.as_str().into()),
        ("parameters", spec.schema.clone()),
    ]);
    Value::map([("type", "function".into()), ("function", function)])
}

fn call(call: &Value) -> Option<ToolCall> {
    let function = call.get("function")?;
    let args = match function.get("arguments")? {
        Value::Text(text) if text.trim().is_empty() => interlock_core::Map::new().into(),
        Value::Text(text) => Value::parse(text.as_bytes()).unwrap_or(Value::Text(text.clone())),
        object => object.clone(),
    };
    let name = text_at(function, "name")?.to_owned();
    Some(ToolCall { name, args })
}
