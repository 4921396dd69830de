//! What goes on the wire, and what is made of what comes back.

use std::sync::Arc;

use interlock_dag::{RunView, Status, Verdict, Wait};
use interlock_runtime::{Engine, Host};
use interlock_spec::{SourceFile, Sources};
use interlock_store::{MemoryStore, Store};

use crate::rig::{json, open, outcome, request, vote};
use crate::scripted::{Scripted, response};

pub const TOKEN: &str = "tok/9f2c41d0";
const SETTINGS: &str = "
backends:
  api: { url: '${{ env.URL }}/v1/', headers: { Authorization: 'Bearer ${{ env.TOKEN }}' } }
  unused: { url: '${{ env.NEVER_SET }}' }";
const TOOLS: &str = "
look:
  effect: read
  http: { backend: api, method: GET, path: '/things/{id}' }
  retry: { attempts: 2, backoff: 1ms }
  input: { id: { type: string }, tags: { type: array, default: [] } }
  output: { name: { type: string } }
change:
  effect: write
  http: { backend: api, method: PUT, path: '/things/{id}' }
  retry: { attempts: 2, backoff: 1ms }
  input: { id: { type: string }, zip: { type: string, optional: true }, country: { type: string, optional: true } }
  lock: thing:${{ args.id }}
  requires: []";
const LOOK: &str = "[{ id: look, call: look, with: { id: '${{ input.id }}' } }]";
const CHANGE: &str = "[{ id: change, call: change, with: { id: '${{ input.id }}' } }]";

pub struct Wire {
    pub server: Scripted,
    store: Arc<dyn Store>,
    sources: Sources,
}

impl Wire {
    async fn new(steps: &str, responses: &[String]) -> Self {
        Self::with_tools(TOOLS, steps, responses).await
    }

    pub async fn with_tools(tools: &str, steps: &str, responses: &[String]) -> Self {
        let file = |path: &str, text: &str| SourceFile {
            path: path.into(),
            text: text.into(),
        };
        let workflow = format!(
            "name: test\nversion: 1.0.0\ninput: {{ id: {{ type: string }} }}\nsteps: {steps}"
        );
        let sources = Sources {
            settings: file("interlock.yaml", SETTINGS),
            tools: Some(file("tools.yaml", tools)),
            workflows: vec![file("test.yaml", &workflow)],
        };
        Self {
            server: Scripted::start(responses.to_vec(), 1).await,
            store: Arc::new(MemoryStore::new()),
            sources,
        }
    }

    pub async fn engine(&self, token: Option<&'static str>) -> Engine {
        let url = self.server.url.clone();
        let env = move |name: &str| match name {
            "URL" => Some(url.clone()),
            "TOKEN" => token.map(str::to_owned),
            _ => None,
        };
        open(
            self.store.clone(),
            &self.sources,
            Host::default().with_env(env),
        )
        .await
        .unwrap()
    }

    pub async fn run(&self, id: &str) -> RunView {
        let input = format!(r#"{{"id": {}}}"#, interlock_core::Value::from(id));
        self.engine(Some(TOKEN))
            .await
            .start(&request("test", &input))
            .await
            .unwrap()
    }

    pub async fn journal_text(&self, run: &RunView) -> String {
        String::from_utf8(
            self.store
                .read(&format!("run/{}", run.id))
                .await
                .unwrap()
                .concat(),
        )
        .unwrap()
    }
}

fn named() -> String {
    response(200, "", r#"{"name": "n"}"#)
}

#[tokio::test]
async fn arguments_stay_text_in_the_path_and_the_query() {
    let wire = Wire::new(
        "[{ id: look, call: look, with: { id: '${{ input.id }}', tags: ['a&b=c', 1.50] } }]",
        &[named()],
    )
    .await;
    assert_eq!(wire.run("#W 1/../%2e?x=浙").await.status, Status::Completed);
    let sent = wire.server.requests().remove(0);
    assert!(sent.starts_with("GET /v1/things/%23W%201%2F..%2F%252e%3Fx%3D%E6%B5%99?tags=a%26b%3Dc&tags=1.50 HTTP/1.1\r\n"), "{sent}");
    assert!(sent.contains(&format!("authorization: Bearer {TOKEN}\r\n")));
}

#[tokio::test]
async fn an_argument_in_the_query_beside_a_body_stays_one_value() {
    let tools = TOOLS.replace("PUT, path: '/things/{id}'", "PUT, path: '/things?id={id}'");
    let wire = Wire::with_tools(&tools, CHANGE, &[named()]).await;
    assert_eq!(wire.run("a&b=c#").await.status, Status::Completed);
    let sent = wire.server.requests().remove(0);
    assert!(sent.starts_with("PUT /v1/things?id=a%26b%3Dc%23 ") && sent.ends_with("{}"));
}

#[tokio::test]
async fn a_value_that_would_change_the_path_is_never_sent() {
    for steps in [LOOK, CHANGE] {
        let wire = Wire::new(steps, &[named()]).await;
        for id in ["", ".", ".."] {
            assert_eq!(wire.run(id).await.status, Status::Failed);
        }
        assert!(wire.server.requests().is_empty());
    }
}

#[tokio::test]
async fn unquoted_yaml_text_arrives_as_it_was_typed() {
    let wire = Wire::new(
        "[{ id: change, call: change, with: { id: a, zip: 00544, country: NO } }]",
        &[named()],
    )
    .await;
    wire.run("").await;
    assert!(wire.server.requests()[0].ends_with(r#"{"country":"NO","zip":"00544"}"#));
}

#[tokio::test]
async fn branches_really_run_in_parallel() {
    let steps = "[{ id: a, call: look, with: { id: a } }, { id: b, needs: [], call: look, with: { id: b } }]";
    let wire = Wire {
        server: Scripted::start(vec![named()], 2).await,
        ..Wire::new(steps, &[]).await
    };
    let run = wire.run("").await;
    assert_eq!(
        (run.status, wire.server.requests().len()),
        (Status::Completed, 2)
    );
    assert!(!wire.journal_text(&run).await.contains("call_retried"));
}

#[tokio::test]
async fn a_redirect_of_a_write_is_not_followed() {
    let wire = Wire::new(
        CHANGE,
        &[response(307, "location: /v1/things/other\r\n", ""), named()],
    )
    .await;
    assert_eq!(
        (wire.run("a").await.status, wire.server.requests().len()),
        (Status::InDoubt, 1)
    );
}

#[tokio::test]
async fn a_write_that_found_no_server_fails_and_is_not_in_doubt() {
    let mut wire = Wire::new(CHANGE, &[]).await;
    // Bound but not listening, so the port is ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    wire.server.url = format!("http://{}", socket.local_addr().unwrap());
    let run = wire.run("a").await;
    assert_eq!(outcome(&run), "failed tool change");
    assert!(!wire.journal_text(&run).await.contains("127.0.0.1"));
}

#[tokio::test]
async fn a_long_retry_after_parks_the_run() {
    let wire = Wire::new(CHANGE, &[response(429, "retry-after: 3600\r\n", "")]).await;
    let run = wire.run("a").await;
    let Some(Wait::Timer(at)) = run.waiting_for else {
        panic!("{run:?}")
    };
    assert!(at.since(run.started_at).as_secs() >= 3_600 && wire.server.requests().len() == 1);
}

#[tokio::test]
async fn an_oversized_or_malformed_reply_fails_a_read_cleanly_and_leaves_a_write_in_doubt() {
    let huge = format!(r#"{{"name": "{}"}}"#, "x".repeat(5 << 20));
    let deep = format!(
        r#"{{"name": "n", "more": {}{}}}"#,
        "[".repeat(5_000),
        "]".repeat(5_000)
    );
    for (body, cause) in [
        (huge.as_str(), "limit of 1 MiB"),
        (&deep, "limit of 64 levels"),
        ("<html>", "not valid JSON"),
        (r#"{"name": "a", "name": "b"}"#, "twice"),
    ] {
        let wire = Wire::new(LOOK, &[response(200, "", body)]).await;
        let run = wire.run("a").await;
        assert_eq!(outcome(&run), "failed tool look");
        assert!(
            run.reason.as_ref().unwrap().message.contains(cause),
            "{:?}",
            run.reason
        );
        assert!(wire.journal_text(&run).await.len() < 10_000);

        assert_eq!(
            Wire::new(CHANGE, &[response(200, "", body)])
                .await
                .run("a")
                .await
                .status,
            Status::InDoubt
        );
    }
}

#[tokio::test]
async fn a_reply_cut_short_is_asked_for_again_by_a_read_and_kept_as_a_2xx_by_a_write() {
    let wire = Wire::new(CHANGE, &[named().replace("\"n\"}", "")]).await;
    assert!(
        wire.run("a")
            .await
            .in_doubt
            .unwrap()
            .cause
            .contains("answered 200")
    );

    let wire = Wire::new(LOOK, &[named().replace("\"n\"}", ""), named()]).await;
    assert_eq!(wire.run("a").await.status, Status::Completed);
}

#[tokio::test]
async fn a_secret_that_the_backend_echoes_is_not_journaled() {
    let escaped = TOKEN.replace('/', "\\/");
    for (status, body, expected) in [
        (401, format!("bad token {TOKEN}"), "failed tool look"),
        (
            400,
            format!(r#"{{"got": "{escaped}"}}"#),
            "failed tool look",
        ),
        (
            200,
            format!(r#"{{"name": "n", "echo": {{"{TOKEN}": ["Bearer {escaped}"]}}}}"#),
            "completed",
        ),
        (200, format!(r#"{{"name": "{TOKEN}"}}"#), "failed tool look"),
    ] {
        let wire = Wire::new(LOOK, &[response(status, "", &body)]).await;
        let run = wire.run("a").await;
        assert_eq!(outcome(&run), expected);
        assert!(
            !wire.journal_text(&run).await.contains("9f2c41d0"),
            "{body}"
        );
    }
}

#[tokio::test]
async fn a_missing_variable_turns_a_command_away_and_loses_nothing() {
    let steps = "[{ id: review, approval: { role: support } }, { id: change, call: change, with: { id: a } }]";
    let wire = Wire::new(steps, &[named()]).await;
    let run = wire.run("a").await;
    let error = vote(&wire.engine(None).await, &run, Verdict::Approve)
        .await
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the backend `api` cannot be used: set the environment variable TOKEN"
    );
    assert_eq!(
        vote(&wire.engine(Some(TOKEN)).await, &run, Verdict::Approve)
            .await
            .unwrap()
            .output,
        json("null")
    );
    assert_eq!(wire.server.requests().len(), 1);
}

#[tokio::test]
async fn a_missing_variable_is_not_taken_for_a_backend_that_moved() {
    let mut wire = Wire::new(
        CHANGE,
        &[response(500, "", ""), response(500, "", ""), named()],
    )
    .await;
    wire.sources.tools.as_mut().unwrap().text +=
        "\n  idempotency: { header: Idempotency-Key, lifetime: 1h }";
    let run = wire.run("a").await;
    let resumed = wire.engine(None).await.resume().await.unwrap();
    assert!(
        resumed[0]
            .error
            .as_ref()
            .unwrap()
            .to_string()
            .ends_with("variable TOKEN")
    );
    let engine = wire.engine(Some(TOKEN)).await;
    engine.resume().await.unwrap();
    assert_eq!(
        engine.journal().run(run.id).await.unwrap().status,
        Status::Completed
    );
}

#[tokio::test]
async fn a_part_of_a_secret_is_hidden_too() {
    let (hook, bearer) = ("T0/9f2c41d0e07a66b1aa", "Token key=9f2c41d0");
    for (status, body) in [
        (404, format!("Cannot GET /{hook}")),
        (401, "bad 9f2c41d0".to_owned()),
        (200, format!(r#"{{"name": "n", "at": "/{hook}"}}"#)),
    ] {
        let mut wire = Wire::new(LOOK, &[response(status, "", &body)]).await;
        wire.server.url += &format!("/{hook}");
        let engine = wire
            .engine(Some(if status == 401 { bearer } else { "other-token" }))
            .await;
        let run = engine
            .start(&request("test", r#"{"id": "a"}"#))
            .await
            .unwrap();
        let journal = wire.journal_text(&run).await;
        assert!(
            journal.contains("[hidden]") && !journal.contains("9f2c41d0"),
            "{body}"
        );
    }
}

#[tokio::test]
async fn a_reply_without_output_is_altered_only_if_nothing_reads_it() {
    let echo = [response(200, "", &format!(r#"{{"sku": "{TOKEN}-1"}}"#))];
    assert_eq!(
        Wire::new(CHANGE, &echo).await.run("a").await.status,
        Status::Completed
    );
    let used = format!("{CHANGE}\noutput: ${{{{ steps.change.sku }}}}");
    assert_eq!(
        Wire::new(&used, &echo).await.run("a").await.status,
        Status::InDoubt
    );
}

#[tokio::test]
async fn a_write_whose_connection_is_never_made_fails_and_is_not_in_doubt() {
    let mut wire = Wire::new(CHANGE, &[]).await;
    wire.sources.tools.as_mut().unwrap().text += "\n  timeout: 1s";
    // A listener whose backlog is full leaves further connections hanging.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let listener = socket.listen(0).unwrap();
    let _filler = tokio::net::TcpStream::connect(listener.local_addr().unwrap())
        .await
        .unwrap();
    wire.server.url = format!("http://{}", listener.local_addr().unwrap());
    assert_eq!(outcome(&wire.run("a").await), "failed tool change");
}

#[tokio::test]
async fn a_reply_is_not_read_past_the_limit() {
    let endless = format!(
        "HTTP/1.1 200 X\r\ncontent-length: 999999999999\r\n\r\n{}",
        " ".repeat(2 << 20)
    );
    let run = Wire::new(LOOK, &[endless]).await.run("a").await;
    assert!(run.reason.unwrap().message.contains("limit of 1 MiB"));
}
