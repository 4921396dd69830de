//! The OpenAPI document: what the handlers declare, and the errors that all of them share.

use interlock_runtime::CallbackBody;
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

#[derive(OpenApi)]
#[openapi(paths(callback), components(schemas(CallbackBody)))]
struct Webhooks;

/// A run has ended, waits, or is in doubt
///
/// Sent at least once to each of `callbacks` in interlock.yaml, and signed as Standard Webhooks.
#[utoipa::path(post, path = "run", request_body = CallbackBody, security(()),
    params(
        ("webhook-id" = String, Header, description = "The same for every attempt"),
        ("webhook-timestamp" = String, Header, description = "Of this attempt, in seconds since 1970"),
        ("webhook-signature" = String, Header, description = "`v1,` and the HMAC-SHA256 of id, timestamp and body"),
    ),
    responses((status = "2XX", description = "It has arrived. Anything else is tried again.")))]
#[expect(dead_code, reason = "the receiver implements it")]
fn callback() {}

/// Every field of their bodies is optional.
const NEEDS_NO_BODY: [&str; 4] = [
    "/v1/audit/key",
    "/v1/runs/{id}/cancel",
    "/v1/runs/{id}/acknowledge",
    "/v1/workflows/{name}/rollback",
];

const PROBLEMS: [(u16, &str); 12] = [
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
    (410, "It was erased, or has moved to an archive"),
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
    document.merge(super::webhooks::routes().into_openapi());
    let mut webhooks = Webhooks::openapi();
    document.webhooks = Some(std::mem::take(&mut webhooks.paths));
    document.merge(webhooks);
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
    if let Some(RefOr::T(body)) = &mut operation.request_body
        && NEEDS_NO_BODY.contains(&path)
    {
        body.required = None;
    }
    let has_body = operation.request_body.is_some();
    let can_give = |status: &u16| match status {
        _ if path == "/healthz" => false,
        400 | 401 | 403 | 409 if group == Some("webhooks") => false,
        404 => path.contains('{') || path.ends_with("/revoke") || path.ends_with("/erasures"),
        410 => path.contains("{id}") && path != "/v1/runs/{id}",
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
        "conversations" | "skills" | "toolkit" => "conversations",
        "approvals" | "batches" | "workflows" | "webhooks" => group,
        _ => "operations",
    }
}

fn name_of(status: u16) -> String {
    format!("Problem{status}")
}

#[cfg(test)]
mod tests {
    use std::fs;

    const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schemas/openapi.json");

    #[test]
    fn the_generated_document_is_committed_and_every_reference_resolves() {
        let text = super::openapi().to_pretty_json().unwrap() + "\n";
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(COMMITTED, &text).unwrap();
        }
        let mend = "run `UPDATE_GENERATED=1 cargo test -p interlock-server generated`";
        assert!(fs::read_to_string(COMMITTED).unwrap() == text, "{mend}");

        let document: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(document["openapi"], "3.1.0");
        for reference in text.split(r##""$ref": "#"##).skip(1) {
            let pointer = reference.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer} is missing");
        }
    }
}
