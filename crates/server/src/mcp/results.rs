//! All that an agent is given. A turn's confirmations and notes are not among it.

use std::sync::Arc;

use interlock_core::Value;
use interlock_runtime::{Answer, AnswerKind, ToolSpec};
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};

use super::Setback;

pub fn tool(spec: ToolSpec) -> Result<Tool, Setback> {
    let schema = serde_json::from_str(&spec.schema.to_string()).map_err(Setback::of_ours)?;
    let hints = ToolAnnotations::new().read_only(spec.is_read_only);
    Ok(Tool::new(spec.name, spec.description, Arc::new(schema)).annotate(hints.open_world(false)))
}

/// The answer is always the first block.
pub fn of(answer: &Answer, more: impl IntoIterator<Item = String>) -> CallToolResult {
    let texts = [answer.text.clone()].into_iter().chain(more);
    let blocks = texts.map(ContentBlock::text).collect();
    let mut result = match answer.kind {
        AnswerKind::Declined | AnswerKind::Fallback | AnswerKind::Question => {
            CallToolResult::error(blocks)
        }
        _ => CallToolResult::success(blocks),
    };
    result.structured_content = answer.data.as_ref().and_then(structured);
    result
}

pub fn of_setback(Setback(text): Setback) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text)])
}

/// `None` where a float would change a number. The text has its exact digits.
fn structured(data: &Value) -> Option<serde_json::Value> {
    let json: serde_json::Value = serde_json::from_str(&data.to_string()).ok()?;
    let as_read = Value::parse(json.to_string().as_bytes()).ok()?;
    (json.is_object() && as_read == *data).then_some(json)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_object_whose_numbers_survive_is_structured() {
        for (text, is_given) in [
            (r#"{"paid": 59.50, "n": 18446744073709551615}"#, true),
            (r#"{"lines": [{"paid": 12345678901234567.89}]}"#, false),
            (r#"{"paid": 1e400}"#, false),
            ("[1]", false),
        ] {
            let data = Value::parse(text.as_bytes()).unwrap();
            assert_eq!(structured(&data).is_some(), is_given, "{text}");
        }
    }
}
