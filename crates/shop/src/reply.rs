//! A JSON reply, kept as text so that a repeated key gets the same bytes.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use interlock_core::Value;
use serde::Serialize;

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    status: StatusCode,
    body: String,
}

impl Reply {
    pub fn ok(body: &impl Serialize) -> Self {
        match serde_json::to_string(body) {
            Ok(body) => Self {
                status: StatusCode::OK,
                body,
            },
            Err(error) => Self::error(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        }
    }

    /// An object with one field.
    pub fn field(name: &str, value: impl Serialize) -> Self {
        Self::ok(&std::collections::BTreeMap::from([(name, value)]))
    }

    pub fn error(status: StatusCode, message: impl Into<Value>) -> Self {
        let body = Value::map([("error", message.into())]).to_string();
        Self { status, body }
    }

    pub fn bad_field(name: &str, expected: &str) -> Self {
        let message = format!("`{name}` must be {expected}");
        Self::error(StatusCode::BAD_REQUEST, message)
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let headers = [(header::CONTENT_TYPE, "application/json")];
        (self.status, headers, self.body + "\n").into_response()
    }
}
