//! Tools of MCP servers, under the rules for unknown outcomes.

use std::sync::{Arc, MutexGuard};

use interlock_runtime::*;

use crate::lab::{eventually, in_time, source_file};
use crate::mcp_server::{Act, Books, McpServer, Way, result};
use crate::rig::{edit, json, open, outcome, request};

const WAYS: [Way; 2] = [Way::Stdio, Way::Http];
const TOKEN: &str = "tok-0123456789";

const TOOLS: &str = "
look:
  effect: read
  mcp: { server: bank, tool: balance }
  timeout: 50s
  retry: &retry { attempts: 4, backoff: 1ms }
  input: &amount { amount: { type: number } }
  output: *amount
pay:
  effect: write
  mcp: { server: bank, tool: refund }
  timeout: 50s
  retry: *retry
  input: *amount
  lock: all
  requires: []
";

struct Bank {
    server: McpServer,
    sources: Sources,
    store: Arc<dyn Store>,
}

impl Bank {
    async fn new(way: Way, acts: impl IntoIterator<Item = Act>) -> Self {
        let server = McpServer::start(way).await;
        server.books.lock().unwrap().acts.extend(acts);
        let workflow = |tool| {
            let text = format!(
                "{{ name: {tool}, version: 1.0.0, input: {{ amount: {{ type: number, default: 5 }} }},
                output: '${{{{ steps.it }}}}',
                steps: [{{ id: it, call: {tool}, with: '${{{{ input }}}}', refusal: No. }}] }}"
            );
            source_file(&format!("workflows/{tool}.yaml"), &text)
        };
        let settings = format!("mcp_servers: {{ bank: {} }}", server.settings);
        let sources = Sources {
            settings: source_file("interlock.yaml", &settings),
            tools: Some(source_file("tools.yaml", TOOLS)),
            workflows: ["look", "pay"].map(workflow).into(),
        };
        Self {
            server,
            sources,
            store: Arc::new(MemoryStore::default()),
        }
    }

    fn key_the_write(&mut self) {
        let keyed = "lock: all\n  idempotency: { argument: once, lifetime: 1h }";
        edit(&mut self.sources, "tools.yaml", "lock: all", keyed);
    }

    async fn engine(&self) -> Engine {
        let host = Host::default().with_env(|name| match name {
            "TOKEN" => Some(TOKEN.into()),
            other => Some(format!("/{other}")),
        });
        open(self.store.clone(), &self.sources, host).await.unwrap()
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.server.books.lock().unwrap()
    }

    async fn journal_of(&self, run: &RunView) -> String {
        let records = self.store.read(&format!("run/{}", run.id)).await.unwrap();
        String::from_utf8(records.concat()).unwrap()
    }
}

async fn run(engine: &Engine, workflow: &str) -> RunView {
    in_time(engine.start(&request(workflow, "{}")))
        .await
        .unwrap()
}

fn text(text: &str, more: &str) -> Act {
    let block = serde_json::json!({"type": "text", "text": text});
    result(&format!(r#""content": [{block}]{more}"#))
}

fn error(code: i32) -> Act {
    Act::Says(format!(r#""error": {{"code": {code}, "message": "no"}}"#))
}

#[tokio::test]
async fn a_server_that_dies_or_hangs_during_a_write_gets_no_resend_and_is_started_again() {
    for (way, act) in WAYS
        .into_iter()
        .flat_map(|way| [(way, Act::Dies), (way, Act::Hangs)])
    {
        let mut bank = Bank::new(way, [act.clone()]).await;
        if matches!(act, Act::Hangs) {
            let (old, new) = ("refund }\n  timeout: 50s", "refund }\n  timeout: 2s");
            edit(&mut bank.sources, "tools.yaml", old, new);
        }
        let engine = bank.engine().await;
        assert_eq!(
            run(&engine, "pay").await.status,
            Status::InDoubt,
            "{way:?} {act:?}"
        );
        assert_eq!(bank.books().calls.len(), 1);

        let greeted = bank.books().greetings.len();
        assert_eq!(run(&engine, "look").await.status, Status::Completed);
        assert_eq!(bank.books().greetings.len(), greeted + 1);
    }
}

#[tokio::test]
async fn with_idempotency_the_same_key_goes_again_in_its_argument() {
    for way in WAYS {
        let mut bank = Bank::new(way, [Act::Dies]).await;
        bank.key_the_write();
        assert_eq!(
            run(&bank.engine().await, "pay").await.status,
            Status::Completed
        );
        let books = bank.books();
        let params = Vec::from_iter(books.calls.iter().map(|it| json(it).get("params").cloned()));
        assert_eq!(params, [params[0].clone(), params[0].clone()]);
        let arguments = params[0].as_ref().unwrap().get("arguments").unwrap();
        assert!(arguments.get("once").unwrap().to_text().len() > 16);
    }
}

#[tokio::test]
async fn no_error_shows_that_a_write_changed_nothing() {
    let huge = text(&"a".repeat(4 << 20), "");
    for (act, of_a_read, calls) in [
        (text("no", r#", "isError": true"#), "refused tool it", 1),
        (error(-32602), "failed tool it", 1),
        (error(-32603), "completed", 2),
        (result(r#""resultType": "input_required""#), "completed", 2),
        (Act::Status(404), "completed", 2),
        (Act::Status(400), "completed", 2),
        (huge, "completed", 2),
    ] {
        for way in WAYS {
            let bank = Bank::new(way, [act.clone(), act.clone()]).await;
            let engine = bank.engine().await;
            assert_eq!(run(&engine, "pay").await.status, Status::InDoubt);
            assert_eq!(bank.books().calls.len(), 1);
            assert_eq!(outcome(&run(&engine, "look").await), of_a_read);
            assert_eq!(bank.books().calls.len(), 1 + calls);
        }
    }
}

#[tokio::test]
async fn a_server_that_cannot_be_initialised_leaves_nothing_in_doubt() {
    for (way, act) in WAYS
        .into_iter()
        .flat_map(|way| [(way, Act::Dies), (way, error(-32600))])
    {
        let bank = Bank::new(way, []).await;
        bank.books().greeting = Some(act);
        let run = run(&bank.engine().await, "pay").await;
        assert_eq!(outcome(&run), "failed tool it");
        assert!(bank.books().calls.is_empty());
        let journal = bank.journal_of(&run).await;
        assert!(journal.contains("could not be initialised") && !journal.contains(TOKEN));
    }
}

#[tokio::test]
async fn a_session_that_was_lost_between_calls_puts_no_write_in_doubt() {
    for way in WAYS {
        let bank = Bank::new(way, []).await;
        let engine = bank.engine().await;
        run(&engine, "look").await;
        bank.books().forgotten = 1;
        assert_eq!(run(&engine, "pay").await.status, Status::Completed);
        assert_eq!(bank.books().calls.len(), 2);
    }
}

#[tokio::test]
async fn a_write_is_not_sent_once_its_time_has_passed() {
    for way in WAYS {
        let bank = Bank::new(way, []).await;
        let books = bank.server.books.clone();
        // Starting the server takes a minute by this clock.
        let clock =
            move || Time::from_millis(60_000 * books.lock().unwrap().greetings.len() as i64);
        let host = Host::default().with_env(|_| Some(TOKEN.into()));
        let engine = open(bank.store.clone(), &bank.sources, host.with_clock(clock)).await;
        let run = run(&engine.unwrap(), "pay").await;
        assert_eq!(
            (run.status, bank.books().calls.len()),
            (Status::Completed, 1)
        );
        assert!(
            bank.journal_of(&run)
                .await
                .contains("time to be sent had passed")
        );
    }
}

#[tokio::test]
async fn amounts_keep_their_digits_both_ways() {
    let exact = r#"{"amount":12345678901234567890.10}"#;
    let structured = result(&format!(r#""content": [], "structuredContent": {exact}"#));
    for way in WAYS {
        let bank = Bank::new(way, [structured.clone(), text(exact, "")]).await;
        let engine = bank.engine().await;
        for workflow in ["pay", "look"] {
            let run = engine.start(&request(workflow, exact)).await.unwrap();
            assert_eq!(run.output.to_string(), exact);
            assert!(bank.books().calls.last().unwrap().contains(exact));
        }
    }
}

#[tokio::test]
async fn plain_text_is_a_string_and_a_repeated_key_is_no_result() {
    let twice = result(r#""content": [], "structuredContent": {"amount": 1, "amount": 2}"#);
    let bank = Bank::new(Way::Http, [text("Paid.", ""), text("Paid.", ""), twice]).await;
    let engine = bank.engine().await;
    assert_eq!(run(&engine, "pay").await.output, "Paid.".into());
    for _ in 0..2 {
        assert_eq!(outcome(&run(&engine, "look").await), "failed tool it");
    }
}

#[tokio::test]
async fn an_echoed_secret_stays_out_of_the_journal() {
    let echo = format!(r#"{{"amount": 1, "seen": "{TOKEN}"}}"#);
    let fault = Act::Says(format!(r#""error": {{"code": 1, "message": "{TOKEN}"}}"#));
    for way in WAYS {
        let acts = [
            text(TOKEN, r#", "isError": true"#),
            fault.clone(),
            text(&echo, ""),
        ];
        let bank = Bank::new(way, acts).await;
        let engine = bank.engine().await;
        for _ in 0..2 {
            let journal = bank.journal_of(&run(&engine, "look").await).await;
            assert!(journal.contains("[hidden]") && !journal.contains(TOKEN));
        }
    }
}

#[tokio::test]
async fn a_child_starts_when_needed_is_given_little_and_ends_with_a_reload() {
    let mut bank = Bank::new(Way::Stdio, []).await;
    let engine = bank.engine().await;
    assert_eq!(bank.books().children, 0);
    for workflow in ["look", "pay", "look"] {
        run(&engine, workflow).await;
    }
    {
        let books = bank.books();
        assert_eq!(
            Vec::from_iter(books.environment.keys()),
            ["HOME", "PATH", "RELAY", "TOKEN"]
        );
        assert_eq!(books.greetings.len(), 1);
        assert_eq!(books.greetings[0]["capabilities"], serde_json::json!({}));
    }
    bank.key_the_write();
    engine
        .load(&ProjectFiles::check(bank.sources.clone()))
        .await
        .unwrap();
    eventually(async || bank.books().children == 0).await;
}

#[tokio::test]
async fn a_write_in_doubt_is_not_sent_to_a_server_that_has_moved() {
    for way in WAYS {
        let mut bank = Bank::new(way, vec![Act::Dies; 4]).await;
        bank.key_the_write();
        assert_eq!(
            run(&bank.engine().await, "pay").await.status,
            Status::InDoubt
        );
        let other = Bank::new(way, []).await;
        bank.sources.settings = other.sources.settings.clone();
        bank.engine().await.resume().await.unwrap();
        assert!(other.books().calls.is_empty());
    }
}

async fn listed(way: Way, pages: [(&'static str, Act); 2]) -> Result<Vec<String>, Error> {
    let bank = Bank::new(way, []).await;
    bank.books().pages.extend(pages);
    let settings = ProjectFiles::check(bank.sources.clone())
        .checked
        .settings
        .unwrap();
    let host = Host::default().with_env(|_| Some(TOKEN.into()));
    let tools = in_time(list_mcp_tools(&settings, ".".as_ref(), "bank", &host)).await;
    assert!(bank.books().calls.is_empty());
    tools
}

#[tokio::test]
async fn tools_are_listed_from_every_page_without_secrets() {
    let first = || ("", result(r#""tools": [{"name":"a"}], "nextCursor": "2""#));
    for way in WAYS {
        let last = result(&format!(
            r#""tools": [{{"name": "b", "title": "for {TOKEN}"}}]"#
        ));
        assert_eq!(
            listed(way, [first(), ("2", last)]).await.unwrap(),
            [r#"{"name":"a"}"#, r#"{"name":"b","title":"for [hidden]"}"#]
        );
        let refusal = Act::Says(format!(
            r#""error": {{"code": 1, "message": "bad {TOKEN}"}}"#
        ));
        for (second, words) in [
            (first().1, "go round in a circle"),
            (refusal, "will not list its tools: bad [hidden]"),
            (result(""), "no list of tools"),
            (Act::Dies, "ended"),
        ] {
            let error = listed(way, [first(), ("2", second)]).await.unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
