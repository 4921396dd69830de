//! The OpenAPI document: what the handlers declare, and the errors that all of them share.

use utoipa::OpenApi;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, RefOr, Response};

use crate::problem::MEDIA_TYPE;
use crate::{Problem, monitoring};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Interlock",
        description = "Checked, durable workflows for the risky things that AI agents do. Each operation lists the scopes of which it needs one; `admin` has them all."
    ),
    paths(monitoring::health, monitoring::scrape),
    components(schemas(Problem)),
    security(("token" = []))
)]
struct Frame;

const PROBLEMS: [(u16, &str); 11] = [
    (400, "The body, the query or a header cannot be read"),
    (401, "The token is missing, unknown, revoked or expired"),
    (
        403,
        "The token lacks the scope or the role, or may not do this itself",
    ),
    (404, "It does not exist, or is not this token's to see"),
    (408, "The body arrived too slowly"),
    (
        409,
        "Things do not stand as the request needs. Nothing was changed.",
    ),
    (413, "The body or the input is too large"),
    (
        422,
        "A field is not valid, or the key was used for another request",
    ),
    (
        429,
        "The workflow has too many live runs. Nothing was started.",
    ),
    (500, "The store failed. Repeat a start only with its key."),
    (503, "The server is stopping, or lacks a setting"),
];

pub fn openapi() -> openapi::OpenApi {
    let mut document = Frame::openapi().merge_from(super::documented_routes().into_openapi());
    document.info.license = None;
    let components = document.components.get_or_insert_default();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    components.add_security_scheme("token", bearer);
    for (status, meaning) in PROBLEMS {
        let problem = Content::new(Some(Ref::from_schema_name("Problem")));
        let response = Response::builder().description(meaning);
        let response = response.content(MEDIA_TYPE, problem).build();
        components
            .responses
            .insert(name_of(status), response.into());
    }
    for (path, item) in &mut document.paths.paths {
        for (is_post, operation) in [(false, &mut item.get), (true, &mut item.post)] {
            if let Some(operation) = operation {
                complete(operation, path, is_post);
            }
        }
    }
    document
}

fn complete(operation: &mut Operation, path: &str, is_post: bool) {
    let group = path.trim_start_matches("/v1").split('/').nth(1);
    operation.tags = group.map(|group| vec![tag_of(group).to_owned()]);
    let has_body = operation.request_body.is_some();
    let can_give = |status: &u16| match status {
        _ if path == "/healthz" => false,
        404 => path.contains('{') || path.ends_with("/revoke"),
        408 | 413 => has_body,
        409 => is_post || path == "/v1/approvals/{id}",
        422 => has_body || operation.parameters.is_some(),
        429 => is_post && path.ends_with("runs"),
        _ => true,
    };
    for status in PROBLEMS
        .map(|(status, _)| status)
        .into_iter()
        .filter(can_give)
    {
        let shared = RefOr::Ref(Ref::from_response_name(name_of(status)));
        let responses = &mut operation.responses.responses;
        responses.insert(status.to_string(), shared);
    }
}

fn tag_of(group: &str) -> &str {
    match group {
        "runs" | "dry-runs" => "runs",
        "tokens" | "me" => "tokens",
        "approvals" | "workflows" => group,
        _ => "operations",
    }
}

fn name_of(status: u16) -> String {
    format!("Problem{status}")
}
