//! Anthropic's Messages.

use interlock_core::{Map, Value};
use interlock_skills::{Message, ModelReply, ModelRequest, ToolCall, ToolSpec, Usage};

use super::{Format, text_at, tokens};

pub(super) struct Messages;

impl Format for Messages {
    fn path(&self) -> &'static [&'static str] {
        &["messages"]
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        Vec::from_iter(
            key.into_iter()
                .chain([("anthropic-version", "2023-06-01".to_owned())]),
        )
    }

    fn body(&self, request: &ModelRequest, model: &str, max_tokens: u32) -> Value {
        // The results of calls that were made together must share one message.
        let sides = request
            .messages
            .chunk_by(|one, next| role(one) == role(next));
        let messages = sides.map(|side| {
            let content = Value::list(side.iter().flat_map(blocks));
            Value::map([("role", role(&side[0]).into()), ("content", content)])
        });
        Value::map([
            ("model", model.into()),
            ("max_tokens", i64::from(max_tokens).into()),
            ("system", request.system.as_str().into()),
            ("messages", Value::list(messages)),
            ("tools", Value::list(request.tools.iter().map(tool))),
        ])
    }

    fn reply(&self, body: &Value) -> Option<ModelReply> {
        let blocks = body.get("content")?.as_list()?;
        let of_type = |kind| {
            blocks
                .iter()
                .filter(move |it| text_at(it, "type") == Some(kind))
        };
        let calls = of_type("tool_use").map(|block| {
            Some(ToolCall {
                name: text_at(block, "name")?.to_owned(),
                args: block.get("input")?.clone(),
            })
        });
        // The arguments of a call that was cut off are an object all the same, with fields missing.
        let is_whole = text_at(body, "stop_reason") != Some("max_tokens");
        let calls: Vec<_> = calls.collect::<Option<_>>()?;
        let text = of_type("text").filter_map(|block| text_at(block, "text"));
        let prompt = [
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
        ];
        let usage = Usage {
            prompt: prompt
                .iter()
                .fold(0, |sum, key| tokens(body, key).saturating_add(sum)),
            completion: tokens(body, "output_tokens"),
        };
        Some(match is_whole || calls.is_empty() {
            true => ModelReply {
                text: text.collect(),
                calls,
                usage,
            },
            false => ModelReply {
                usage,
                ..ModelReply::default()
            },
        })
    }
}

fn role(message: &Message) -> &'static str {
    match message {
        Message::Customer(_) | Message::Result { .. } => "user",
        Message::Assistant { .. } => "assistant",
    }
}

fn blocks(message: &Message) -> Vec<Value> {
    // An empty block is refused.
    let text = |text: &str| {
        let block = Value::map([("type", "text".into()), ("text", text.into())]);
        (!text.trim().is_empty()).then_some(block)
    };
    match message {
        Message::Customer(said) => Vec::from_iter(text(said)),
        Message::Assistant { text: said, calls } => {
            let calls = calls.iter().map(|(id, call)| {
                let input: Map = call.args.as_map().cloned().unwrap_or_default();
                Value::map([
                    ("type", "tool_use".into()),
                    ("id", id.as_str().into()),
                    ("name", call.name.as_str().into()),
                    ("input", input.into()),
                ])
            });
            text(said).into_iter().chain(calls).collect()
        }
        Message::Result {
            call,
            content,
            is_error,
        } => vec![Value::map([
            ("type", "tool_result".into()),
            ("tool_use_id", call.as_str().into()),
            ("content", content.as_str().into()),
            ("is_error", (*is_error).into()),
        ])],
    }
}

fn tool(spec: &ToolSpec) -> Value {
    Value::map([
        ("name", spec.name.as_str().into()),
        ("description", spec.description.as_str().into()),
        ("input_schema", spec.schema.clone()),
    ])
}
