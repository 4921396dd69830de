//! The entry for interlock.yaml.

use insta::assert_snapshot;
use interlock_import::{Error, KnownBackend, Options};

use crate::rig::*;

const SCHEMES: &str = "components:
  securitySchemes:
    bearer: { type: http, scheme: Bearer }
    basic: { type: http, scheme: basic }
    key: { type: apiKey, in: header, name: X-Api-Key }
    query: { type: apiKey, in: query, name: key }
    odd: { type: apiKey, in: header, name: '${{ env.HOME }}' }";

#[test]
fn it_has_the_address_and_a_variable_for_each_secret() {
    let draft = draft(&format!(
        "info: {{ title: Acme Orders API }}
servers: [{{ url: 'https://{{region}}.example.com/v1/', variables: {{ region: {{ default: eu }} }} }}]
security: [{{}}, {{ query: [] }}, {{ bearer: [], key: [] }}]
paths:
  /things:
    parameters: [{{ name: X-Tenant, in: header, required: true }}]
    get: {{ responses: {{ 200: {{ content: {{ application/xml: {{}}, application/json: {{}} }} }} }} }}
{SCHEMES}"
    ));
    assert_snapshot!(draft.settings.unwrap());
}

#[test]
fn a_document_cannot_make_the_address_name_a_variable() {
    for (url, drafted) in [
        ("/v2", "${{ env.API_URL }}/v2"),
        ("https://example.com/${{ env.HOME }}", "${{ env.API_URL }}"),
        ("https://me:secret@example.com", "${{ env.API_URL }}"),
        ("https://example.com\\n    headers: x", "${{ env.API_URL }}"),
        ("https://{unknown}.example.com", "${{ env.API_URL }}"),
    ] {
        let draft = draft(&format!(
            "servers: [{{ url: \"{url}\" }}]\npaths: {{ /things: {{ get: {{}} }} }}"
        ));
        assert_eq!(
            draft.settings.unwrap(),
            format!("backends:\n  api:\n    url: {drafted}\n")
        );
    }
}

#[test]
fn an_operation_that_the_backend_would_not_reach_is_left_out() {
    for (second, why) in [
        ("security: [{ basic: [] }]", "other credentials"),
        ("security: [{ query: [] }]", "`query` cannot be met"),
        ("security: [{ odd: [] }]", "`odd` cannot be met"),
        (
            "servers: [{ url: 'https://files.example.com' }]",
            "served at `https://files.example.com`",
        ),
        (
            "parameters: [{ name: If-Match, in: header, required: true }]",
            "requires `If-Match`, a header that is new on each call",
        ),
    ] {
        let draft = draft(&format!(
            "security: [{{ bearer: [] }}]\npaths: {{ /a: {{ get: {{}}, put: {{ {second} }} }} }}\n{SCHEMES}"
        ));
        assert_eq!(drafted(&draft), ["get_a"]);
        assert!(why_left_out(&draft).contains(why), "{draft:?}");
    }
}

#[test]
fn a_header_that_the_backend_has_already_will_do() {
    let source = source(
        "paths: { /a: { get: {}, put: { parameters: [{ name: X-Shop, in: header, required: true }] } } }",
    );
    let options = Options {
        backend: Some("api".into()),
        ..knowing(None, "x-shop")
    };
    let draft = draft_with(&source, &options);
    assert_eq!(
        (drafted(&draft), &draft.settings),
        (vec!["get_a", "put_a"], &None)
    );
}

fn knowing(url: Option<&str>, header: &str) -> Options {
    let known = KnownBackend {
        url: url.map(str::to_owned),
        headers: vec![header.to_owned()],
    };
    Options {
        known: Some(known),
        ..Options::default()
    }
}

#[test]
fn a_title_alone_binds_no_api_to_a_backend_that_is_there() {
    let at = |url| {
        source(&format!(
            "servers: [{{ url: '{url}' }}]\npaths: {{ /things: {{ get: {{}} }} }}"
        ))
    };
    for (documents, known, is_the_same) in [
        ("http://a:8081", Some("http://a:8081/"), true),
        ("http://a:8082/v2", Some("http://a:8081"), false),
        ("http://a:8081", None, false),
        ("", None, false),
    ] {
        let mut options = knowing(known, "Authorization");
        let outcome = at(documents).draft(&options);
        let is_doubted = matches!(outcome, Err(Error::BackendInDoubt { .. }));
        assert_eq!(is_doubted, !is_the_same, "{documents}");
        options.backend = Some("api".into());
        assert!(at(documents).draft(&options).is_ok());
    }
}

#[test]
fn a_header_that_is_new_on_each_call_is_never_a_constant() {
    let needing = |name| {
        let header = format!("{{ name: {name}, in: header, required: true }}");
        source(&format!(
            "paths: {{ /things: {{ parameters: [{header}], get: {{}}, post: {{}} }} }}"
        ))
    };
    let draft = draft_with(&needing("X-Request-ID"), &Options::default());
    assert_eq!(drafted(&draft), ["post_things"]);
    assert!(
        draft
            .yaml
            .contains("\n  idempotency: { header: X-Request-ID, lifetime: 1ms }")
    );
    assert!(!draft.settings.unwrap().contains("headers"));
    for name in ["X-Nonce", "If-Match"] {
        assert!(drafted(&draft_with(&needing(name), &Options::default())).is_empty());
    }
    let options = Options {
        backend: Some("api".into()),
        ..knowing(None, "x-request-id")
    };
    assert_eq!(
        drafted(&draft_with(&needing("X-Request-ID"), &options)),
        ["get_things"]
    );
}
