//! Events from outside. Their door is a signature, which the engine judges, and not a token.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use interlock_core::MAX_INPUT_BYTES;
use interlock_runtime::{DeliveryError, Engine, Receipt};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reply;
use super::extract::{Path, bytes_of};
use crate::Problem;

pub fn routes() -> OpenApiRouter<Engine> {
    OpenApiRouter::new().routes(routes!(deliver_event))
}

/// Deliver an event
///
/// To one of `webhooks` in interlock.yaml, signed as that says and with no token. Each event acts
/// once, by its id. After any reply but 200, deliver it again.
#[utoipa::path(post, path = "/v1/webhooks/{name}", security(()),
    request_body(content = Object, description = "The event, in up to 1 MiB"),
    params(
        ("name" = String, Path, description = "The webhook's"),
        ("Stripe-Signature" = Option<String>, Header, nullable = false, description = "With `signature: stripe`"),
        ("webhook-id" = Option<String>, Header, nullable = false, description = "With `signature: standard`"),
        ("webhook-timestamp" = Option<String>, Header, nullable = false, description = "With `signature: standard`"),
        ("webhook-signature" = Option<String>, Header, nullable = false, description = "With `signature: standard`"),
    ),
    responses(
        (status = OK, body = Receipt, description = "What the event did is on disk"),
        (status = UNAUTHORIZED, body = Problem, content_type = "application/problem+json", description = "The signature is missing, wrong or too old")))]
async fn deliver_event(
    State(engine): State<Engine>,
    Path(name): Path<String>,
    request: Request,
) -> Reply<Receipt> {
    let (head, body) = request.into_parts();
    let body = bytes_of(body, MAX_INPUT_BYTES).await?;
    let headers = head.headers.iter();
    let headers = headers.map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()));
    Ok(Json(
        engine
            .deliver(&name, &Vec::from_iter(headers), &body)
            .await?,
    ))
}

impl From<DeliveryError> for Problem {
    fn from(error: DeliveryError) -> Self {
        let later = StatusCode::SERVICE_UNAVAILABLE;
        match error {
            DeliveryError::UnknownWebhook => Self::not_found(error),
            DeliveryError::BadSignature(_) => {
                Self::new(StatusCode::UNAUTHORIZED, "bad_signature", error)
            }
            DeliveryError::Unusable(_) => Self::invalid(error),
            DeliveryError::Unready(_) => Self::new(later, "webhook", error),
            // The sender is not at fault for a workflow that is busy or out of service.
            DeliveryError::Engine(error) => match Self::from(error) {
                problem if problem.status < 500 => Self::new(later, &problem.code, problem.detail),
                problem => problem,
            },
        }
    }
}
