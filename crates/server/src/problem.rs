//! Errors, as RFC 9457 problem documents.

use axum::Json;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use interlock_core::RunId;
use interlock_dag::Denied;
use interlock_runtime::{Error, Unwelcome};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";
/// A detail may quote what was sent, which can be large.
const MAX_DETAIL_CHARS: usize = 4_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub title: String,
    pub status: u16,
    /// For programs, such as `key_reused` or `wrong_digest`.
    pub code: String,
    /// For people: what is wrong, and how to mend it.
    pub detail: String,
    /// The run that it is about, where the request did not name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, code: &str, detail: impl ToString) -> Self {
        Self {
            title: status.canonical_reason().unwrap_or_default().to_owned(),
            status: status.as_u16(),
            code: code.to_owned(),
            detail: detail.to_string().chars().take(MAX_DETAIL_CHARS).collect(),
            run: None,
        }
    }

    /// True if nothing was changed, and the same request will fare no better by itself.
    pub fn is_of_request_or_settings(&self) -> bool {
        !matches!(self.status, 408 | 429 | 500) && self.code != Error::ShuttingDown.code()
    }

    pub(crate) fn malformed(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "malformed", detail)
    }

    pub(crate) fn invalid(detail: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", detail)
    }

    pub(crate) fn not_found(detail: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", detail)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let run = match error {
            Error::KeyReused(run)
            | Error::KeyRespelt(run)
            | Error::CutOffAfterWrite { run, .. }
            | Error::DriverLost(run) => Some(run),
            _ => None,
        };
        Self {
            run,
            ..Self::new(status_of(&error), error.code(), &error)
        }
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::NotSignedIn => StatusCode::UNAUTHORIZED,
        Error::Forbidden(_)
        | Error::Denied(Denied::WrongRole(_) | Denied::OwnRequest(_) | Denied::NotTheCaller) => {
            StatusCode::FORBIDDEN
        }
        Error::UnknownRun(_)
        | Error::UnknownConversation(_)
        | Error::UnknownApproval(_)
        | Error::UnknownCustomer
        | Error::NotErased(_)
        | Error::UnknownToken(_) => StatusCode::NOT_FOUND,
        Error::Erased { .. } | Error::Archived { .. } => StatusCode::GONE,
        Error::InputTooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
        Error::UnknownWorkflow { .. }
        | Error::ChildOnly { .. }
        | Error::UnknownTool { .. }
        | Error::UnknownVersion { .. }
        | Error::BadInput(_)
        | Error::BadText { .. }
        | Error::KeyReused(_)
        | Error::KeyRespelt(_)
        | Error::Unwelcome(Unwelcome::UnknownSkill { .. })
        | Error::LoadRefused(_)
        | Error::Denied(Denied::BadEdit(_) | Denied::EmptyEdit | Denied::BadResult { .. }) => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        Error::Denied(_)
        | Error::NothingToRollBackTo(_)
        | Error::NoVersionInService(_)
        | Error::ChildRolledBack { .. }
        | Error::Unwelcome(_)
        | Error::StillOpen(_)
        | Error::ArchiveNeeded { .. }
        | Error::ExportAgain
        | Error::NotPaused(_) => StatusCode::CONFLICT,
        Error::TooManyRuns { .. } | Error::TooManyTurns => StatusCode::TOO_MANY_REQUESTS,
        Error::ShuttingDown
        | Error::OutOfTouch
        | Error::Deposed
        | Error::NoProject(_)
        | Error::ProjectFailsCheck
        | Error::BadProject(_)
        | Error::Backend { .. }
        | Error::McpServer { .. }
        | Error::Script { .. }
        | Error::CannotSign(_)
        | Error::MissingFunction { .. } => StatusCode::SERVICE_UNAVAILABLE,
        Error::Store(_)
        | Error::CutOffAfterWrite { .. }
        | Error::Unreadable(_)
        | Error::Unfinished(_)
        | Error::ArchiveUnwritable { .. }
        | Error::DriverLost(_) => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((RETRY_AFTER, "1"))
            }
            _ => None,
        };
        let mut response = (status, Json(&self)).into_response();
        for (name, value) in advice.into_iter().chain([(CONTENT_TYPE, MEDIA_TYPE)]) {
            let value = HeaderValue::from_static(value);
            response.headers_mut().insert(name, value);
        }
        response.extensions_mut().insert(self);
        response
    }
}
