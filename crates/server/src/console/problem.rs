//! Why a request was not carried out. `words` has what a person is told of each.

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use interlock_dag::Denied;
use interlock_runtime::Error;

use super::oidc::SsoFault;
use crate::problem::status_of;

#[derive(Clone, Debug)]
pub enum Problem {
    Engine(Error),
    SignedOut,
    NoSuchPage,
    WrongMethod,
    ForeignForm,
    TooLarge {
        limit: usize,
    },
    BadParam(&'static str),
    /// Each fault names its field, as the engine's do.
    BadJson(Vec<String>),
    Sso(SsoFault),
}

impl Problem {
    pub fn status(&self) -> StatusCode {
        match self {
            // A 401 must offer a way to authenticate, and a form is none.
            Self::Engine(Error::NotSignedIn) | Self::SignedOut | Self::ForeignForm => {
                StatusCode::FORBIDDEN
            }
            Self::Engine(error) => status_of(error),
            Self::NoSuchPage => StatusCode::NOT_FOUND,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            Self::BadParam(_) => StatusCode::BAD_REQUEST,
            Self::BadJson(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Sso(SsoFault::Setup(_) | SsoFault::Provider(_)) => StatusCode::BAD_GATEWAY,
            Self::Sso(_) => StatusCode::FORBIDDEN,
        }
    }

    /// What is wrong with the fields of a form.
    pub fn faults(&self) -> &[String] {
        match self {
            Self::BadJson(faults)
            | Self::Engine(Error::BadInput(faults) | Error::Denied(Denied::BadEdit(faults))) => {
                faults
            }
            Self::Engine(Error::Denied(Denied::BadResult { problem, .. })) => {
                std::slice::from_ref(problem)
            }
            _ => &[],
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<SsoFault> for Problem {
    fn from(fault: SsoFault) -> Self {
        Self::Sso(fault)
    }
}

/// The guard, which knows the visitor's language, makes the page.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status(), Extension(self)).into_response()
    }
}
