//! Forms, `send`, and replies that a tool judges and picks from.

use interlock_dag::{RunView, Status};
use interlock_runtime::RunFilter;

use crate::http::{TOKEN, Wire};
use crate::rig::{json, outcome};
use crate::scripted::response;

const TOOLS: &str = "
form:
  effect: write
  http: { backend: api, method: POST, path: /form, body: form }
  input: &any { a: { optional: true }, b: { optional: true } }
  lock: all
  requires: []
list:
  effect: read
  http: { backend: api, method: GET, path: '/list?v=1', body: form, send: { by: '${{ args }}' } }
  input: *any
find:
  effect: read
  http: { backend: api, method: GET, path: /find, send: { q: '${{ args.a }}', r: '${{ args.b }}' } }
  input: *any
mutate:
  effect: write
  http:
    backend: api
    method: POST
    path: /graphql
    send:
      query: 'mutation($a: ID, $key: ID) { go(a: $a) @once(key: $key) { id } }'
      variables:
        a: ${{ args.a }}
        key: \"${{ has(args.b) ? args.b : call.key }}\"
    unknown_if: has(reply.errors)
    error_if: has(reply.why) && !reply.why.startsWith('tok/')
    result: ${{ reply.data }}
  idempotency: { lifetime: 1h }
  retry: { backoff: 1ms }
  input: *any
  lock: all
  requires: []
person:
  effect: read
  http: { backend: api, method: GET, path: /person, result: { name: '${{ reply.data.fullName }}' } }
  output: { name: { type: string, sensitive: true } }";

async fn call(tool: &str, with: &str, replies: &[&str]) -> (Wire, RunView) {
    let steps = format!(
        "[{{ id: it, call: {tool}, with: {with}, refusal: Sorry. }}]\noutput: ${{{{ steps.it }}}}"
    );
    let responses = Vec::from_iter(replies.iter().map(|body| response(200, "", body)));
    let wire = Wire::with_tools(TOOLS, &steps, &responses).await;
    let run = wire.run("a\") { b } #").await;
    (wire, run)
}

fn bodies(wire: &Wire) -> Vec<String> {
    let body = |request: String| request.split_once("\r\n\r\n").unwrap().1.to_owned();
    wire.server.requests().into_iter().map(body).collect()
}

#[tokio::test]
async fn a_form_nests_with_brackets_and_keeps_text_and_digits() {
    let with =
        "{ a: [{ id: 'x&y=z+ [浙]', n: 1.50 }, { id: null, ok: true }], b: { 'k&%5D': '' } }";
    let (wire, run) = call("form", with, &["{}"]).await;
    assert_eq!(run.status, Status::Completed);
    assert_eq!(
        bodies(&wire),
        [
            "a%5B0%5D%5Bid%5D=x%26y%3Dz%2B%20%5B%E6%B5%99%5D&a%5B0%5D%5Bn%5D=1.50&a%5B1%5D%5Bok%5D=true&b%5Bk%26%255D%5D="
        ]
    );
    let request = &wire.server.requests()[0];
    assert_eq!(request.matches("content-type").count(), 1);
    assert!(request.contains("content-type: application/x-www-form-urlencoded\r\n"));
}

#[tokio::test]
async fn a_key_from_data_cannot_name_another_field() {
    for key in ["x][amount", "x[", "]", ""] {
        for tool in ["form", "list"] {
            let (wire, run) = call(tool, &format!("{{ a: [{{ '{key}': 1 }}] }}"), &["{}"]).await;
            assert_eq!(outcome(&run), "failed tool it", "{key}");
            assert_eq!(wire.server.requests(), [""; 0]);
        }
    }
}

#[tokio::test]
async fn a_form_whose_names_multiply_is_not_sent() {
    let key = "k".repeat(1000);
    let with = format!("{{ a: \"${{{{ {{'{key}': range(5000)}} }}}}\" }}");
    let (wire, run) = call("form", &with, &["{}"]).await;
    assert!(run.reason.unwrap().message.contains("limit of 4 MiB"));
    assert_eq!(wire.server.requests(), [""; 0]);
}

#[tokio::test]
async fn send_shapes_a_query() {
    for (tool, line) in [
        (
            "list",
            "GET /v1/list?v=1&by%5Ba%5D%5B0%5D=1&by%5Ba%5D%5B1%5D=x%26 ",
        ),
        ("find", "GET /v1/find?q=1&q=x%26 "),
    ] {
        let (wire, _) = call(tool, "{ a: [1, 'x&'] }", &["{}"]).await;
        let request = &wire.server.requests()[0];
        assert!(request.starts_with(line), "{request}");
    }
}

#[tokio::test]
async fn a_resend_has_the_same_bytes_with_the_key_among_them() {
    let replies = [r#"{"errors": []}"#, r#"{"data": {"id": 7}}"#];
    let (wire, run) = call("mutate", "{ a: '${{ input.id }}' }", &replies).await;
    assert_eq!(run.output, json(r#"{"id": 7}"#));
    let [first, second] = <[String; 2]>::try_from(bodies(&wire)).unwrap();
    assert_eq!(first, second);
    let sent = json(&first);
    let variable = |name| sent.get("variables").unwrap().get(name).unwrap().to_text();
    assert_eq!(variable("a"), "a\") { b } #");
    assert!(
        wire.journal_text(&run)
            .await
            .contains(&format!("\"key\":\"{}\"", variable("key")))
    );
}

#[tokio::test]
async fn an_idempotent_write_does_not_leave_without_its_key() {
    let (wire, run) = call("mutate", "{ b: other }", &["{}"]).await;
    assert_eq!(outcome(&run), "failed tool it");
    assert_eq!(wire.server.requests(), [""; 0]);
}

#[tokio::test]
async fn the_journal_has_the_backends_reason_and_the_caller_does_not() {
    let (wire, run) = call("mutate", "{}", &[r#"{"why": "suspected fraud"}"#]).await;
    assert_eq!(outcome(&run), "refused tool it");
    assert!(!serde_json::to_string(&run).unwrap().contains("fraud"));
    assert!(wire.journal_text(&run).await.contains("suspected fraud"));
}

#[tokio::test]
async fn hiding_a_secret_changes_neither_a_verdict_nor_a_result() {
    for (reply, expected) in [
        (r#"{"data": {"id": 1}, "echo": "TOKEN"}"#, "completed"),
        (
            r#"{"why": "not TOKEN", "data": "TOKEN"}"#,
            "refused tool it",
        ),
        (r#"{"data": {"id": "TOKEN"}}"#, "in_doubt"),
        (r#"{"why": "TOKEN", "data": {}}"#, "in_doubt"),
    ] {
        let (wire, run) = call("mutate", "{}", &[&reply.replace("TOKEN", TOKEN)]).await;
        assert_eq!(outcome(&run), expected, "{reply}");
        assert!(!wire.journal_text(&run).await.contains(TOKEN));
    }
}

#[tokio::test]
async fn marks_are_found_in_what_was_picked() {
    let (wire, run) = call(
        "person",
        "{}",
        &[r#"{"data": {"fullName": "Ada Marrowby"}}"#],
    )
    .await;
    assert_eq!(run.output, json(r#"{"name": "Ada Marrowby"}"#));
    let engine = wire.engine(Some(TOKEN)).await;
    let listed = engine.journal().runs(&RunFilter::default()).await.unwrap();
    assert_eq!(listed.items[0].output, json(r#"{"name": "[masked]"}"#));
}

#[tokio::test]
async fn the_manuals_graphql_tools_take_no_landed_write_for_missed() {
    let page = include_str!("../../../../docs/http.md");
    let (_, block) = page.split_once("## GraphQL\n\n```yaml").unwrap();
    let tools = block.split_once("```").unwrap().0;
    let tools = tools.replace("backend: shop", "backend: api");
    let steps = "
- { id: order, call: order.get, with: '${{ input }}' }
- { id: owner, gate: steps.order.customer == caller.subject }
- { id: it, call: order.cancel, with: '${{ input }}', refusal: Sorry. }";
    let order = r#"{"data": {"order": {"state": "open", "customer": {"id": "c-100"}}}}"#;
    let user_error =
        |code| format!(r#""data": {{"cancel": {{"userErrors": [{{"code": "{code}"}}]}}}}"#);
    let error = |code| format!(r#""errors": [{{"extensions": {{"code": "{code}"}}}}]"#);
    let done = r#""data": {"cancel": {"userErrors": []}}"#;
    // `in_doubt` shows that the first reply was taken as unknown, and the second as a rejection.
    for (first, expected, requests) in [
        (done.to_owned(), "completed", 2),
        (format!(r#"{done}, "errors": []"#), "completed", 2),
        (format!(r#"{done}, "errors": null"#), "completed", 2),
        (format!("{done}, {}", error("FORBIDDEN")), "in_doubt", 3),
        (format!("{done}, {}", error("THROTTLED")), "in_doubt", 3),
        (r#""errors": [{"message": "boom"}]"#.into(), "in_doubt", 3),
        (user_error("IDEMPOTENCY_CONCURRENT_REQUEST"), "in_doubt", 3),
        (user_error("SHIPPED"), "refused tool it", 2),
        (error("THROTTLED"), "refused tool it", 3),
        (error("FORBIDDEN"), "failed tool it", 2),
    ] {
        let bodies = [
            order,
            &format!("{{{first}}}"),
            &format!("{{{}}}", user_error("SHIPPED")),
        ];
        let wire = Wire::with_tools(&tools, steps, &bodies.map(|it| response(200, "", it))).await;
        let run = wire.run("a").await;
        assert_eq!(
            (&*outcome(&run), wire.server.requests().len()),
            (expected, requests),
            "{first}"
        );
    }
}
