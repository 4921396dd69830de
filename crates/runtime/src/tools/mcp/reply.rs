//! What the response to a `tools/call` proves.

use interlock_core::{JsonError, Value};
use interlock_dag::{Body, Reply, Request};
use rmcp::model::ErrorCode;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::tools::body::{self, declined, done, excerpt, faulted};
use crate::tools::secrets::Secrets;

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    result: Option<Outcome<'a>>,
    error: Option<Fault>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    content: Option<Vec<Block>>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Fault {
    code: ErrorCode,
    message: String,
}

/// No error shows that a write changed nothing. Servers turn any exception into `isError`, and some
/// answer "invalid params" when it is the result of a finished call that breaks their schema.
pub(super) fn read(message: &str, request: &Request, secrets: &Secrets) -> Reply {
    let is_write = request.write.is_some();
    let unclear = || Reply::Lost {
        cause: "its server's answer is not a tool's result".to_owned(),
    };
    let outcome = match serde_json::from_str(message) {
        Ok(Response {
            error: Some(fault), ..
        }) => {
            let is_our_fault = [ErrorCode::METHOD_NOT_FOUND, ErrorCode::INVALID_PARAMS];
            return match !is_write && is_our_fault.contains(&fault.code) {
                true => Reply::Unsendable {
                    cause: "its server does not take this call; check `mcp.tool` and `input`"
                        .to_owned(),
                },
                false => faulted(excerpt(fault.message.as_bytes(), secrets)),
            };
        }
        Ok(Response {
            result: Some(outcome),
            ..
        }) => outcome,
        _ => return unclear(),
    };
    let blocks = outcome.content.as_deref().unwrap_or_default();
    let texts = Vec::from_iter(blocks.iter().filter_map(|block| block.text.as_deref()));
    if outcome.is_error == Some(true) {
        let said = excerpt(texts.join("\n").as_bytes(), secrets);
        return if is_write {
            faulted(said)
        } else {
            declined(said)
        };
    }
    match (outcome.structured_content, &outcome.content) {
        (Some(json), _) => done(body::result(json.get().as_bytes(), request, secrets)),
        // Such as a task that has only begun, or a question for us.
        (None, None) => unclear(),
        (None, Some(blocks)) if blocks.is_empty() => done(Body::Empty),
        (None, Some(_)) => done(of_texts(&texts, request, secrets)),
    }
}

/// JSON if it is, and otherwise a string, which breaks any `output`.
fn of_texts(texts: &[&str], request: &Request, secrets: &Secrets) -> Body {
    if texts.is_empty() {
        let cause = "it has neither `structuredContent` nor text".to_owned();
        return Body::Unreadable { cause };
    }
    let text = texts.join("\n");
    let json = match Value::parse(text.as_bytes()) {
        Err(JsonError::Syntax(_)) => Value::from(text).to_string(),
        _ => text,
    };
    body::result(json.as_bytes(), request, secrets)
}
