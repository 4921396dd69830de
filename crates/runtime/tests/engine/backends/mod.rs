//! `oauth2`, `rate` and `outage`, against a backend with a token endpoint of its own.

mod copying;
mod nodes;
mod oauth2;
mod outage;
mod rate;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use interlock_runtime::*;
use interlock_store::MemoryStore;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::gates::Gates;
use crate::lab::{begin, eventually, in_time, source_file};
use crate::rig::{open, outcome, request};
use crate::scripted::{read_request, response};

const TOOLS: &str = "
look:
  effect: read
  http: { backend: api, method: GET, path: '/look/{id}' }
  retry: { attempts: 1 }
  input: &id { id: { type: string } }
aside:
  effect: read
  http: { backend: other, method: GET, path: '/aside/{id}' }
  input: *id
tell:
  effect: notify
  http: { backend: api, method: POST, path: '/tell/{id}' }
  retry: { attempts: 1 }
  input: *id
pay:
  effect: write
  http: { backend: api, method: POST, path: '/pay/{id}' }
  retry: { attempts: 1 }
  input: *id
  lock: order:${{ args.id }}
  requires: []";
const WORKFLOWS: [(&str, &[&str]); 5] = [
    ("tell", &["tell"]),
    ("look", &["look"]),
    ("pay", &["pay"]),
    ("refund", &["look", "pay"]),
    ("aside", &["aside", "pay"]),
];

#[derive(Default)]
struct State {
    /// The path, the whole request, and when it came.
    heard: Vec<(String, String, Instant)>,
    /// Access token N is `access-token-N`, and comes with `refresh-token-N`.
    issued: u32,
    /// Tokens up to this one get a 401.
    revoked: u32,
    /// Or else a 200 with `errors`.
    refuses_in_the_body: bool,
    rotates: bool,
    /// What the token endpoint answers in place of a token.
    token_fault: Option<(u16, &'static str)>,
    /// What the backend answers in place of 200. Its body repeats the request.
    fault: Option<u16>,
}

impl State {
    fn answer(&mut self, path: &str, request: &str) -> String {
        if path == "/token" {
            return self.issue(request);
        }
        let token = request.split_once("Bearer access-token-");
        let token = token.map(|(_, rest)| rest.lines().next().unwrap().parse::<u32>().unwrap());
        let is_revoked = token.is_some_and(|it| it <= self.revoked);
        match self.fault {
            _ if is_revoked && self.refuses_in_the_body => response(200, "", r#"{"errors": 1}"#),
            _ if is_revoked => response(401, "", request),
            Some(status) => response(status, "", &Value::from(request).to_string()),
            None => response(200, "", "{}"),
        }
    }

    fn issue(&mut self, request: &str) -> String {
        if let Some((status, body)) = self.token_fault {
            let asked = if status == 429 {
                "retry-after: 120\r\n"
            } else {
                ""
            };
            return response(status, asked, body);
        }
        if self.rotates && !request.contains(&format!("=refresh-token-{}", self.issued)) {
            return response(400, "", r#"{"error": "invalid_grant"}"#);
        }
        self.issued += 1;
        let body = format!(
            r#"{{"access_token": "access-token-{0}", "refresh_token": "refresh-token-{0}", "expires_in": "3600"}}"#,
            self.issued
        );
        response(200, "", &body)
    }
}

struct Site {
    url: String,
    state: Arc<Mutex<State>>,
    /// Each request meets the gate `token` or `api` once it is noted.
    gates: Gates,
    store: Arc<dyn Store>,
    sources: Sources,
    seconds_ahead: Arc<AtomicU64>,
}

impl Site {
    /// `keys` are those of the backend `api`, beside its url.
    async fn with(keys: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let settings = format!(
            "backends:\n  other: {{ url: '${{{{ env.URL }}}}' }}\n  api: {{ url: '${{{{ env.URL }}}}', {keys} }}"
        );
        let workflow = |(name, tools): (&str, &[&str])| {
            let step =
                |tool| format!("\n- {{ id: {tool}, call: {tool}, with: '${{{{ input }}}}' }}");
            let steps = String::from_iter(tools.iter().map(step));
            let text = format!(
                "name: {name}\nversion: 1.0.0\ninput: {{ id: {{ type: string }} }}\nsteps:{steps}"
            );
            source_file(&format!("workflows/{name}.yaml"), &text)
        };
        let site = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
            gates: Gates::default(),
            store: Arc::new(MemoryStore::new()),
            sources: Sources {
                settings: source_file("interlock.yaml", &settings),
                tools: Some(source_file("tools.yaml", TOOLS)),
                workflows: WORKFLOWS.map(workflow).into(),
            },
            seconds_ahead: Arc::default(),
        };
        tokio::spawn(serve(listener, site.state.clone(), site.gates.clone()));
        site
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn move_clock(&self, seconds: u64) {
        self.seconds_ahead.fetch_add(seconds, Ordering::Relaxed);
    }

    /// A new engine, as after a restart.
    async fn engine(&self) -> Engine {
        self.engine_on(&self.host()).await
    }

    async fn engine_on(&self, host: &Host) -> Engine {
        open(self.store.clone(), &self.sources, host.clone())
            .await
            .unwrap()
    }

    async fn reload(&mut self, engine: &Engine, old: &str, new: &str) -> Result<(), Error> {
        self.sources.settings.text = self.sources.settings.text.replace(old, new);
        engine
            .load(&ProjectFiles::check(self.sources.clone()))
            .await
    }

    async fn until_queued(&self, run: RunId) {
        eventually(async || self.journal_of(run).await.contains("write_queued")).await;
    }

    fn host(&self) -> Host {
        let (url, ahead) = (self.url.clone(), self.seconds_ahead.clone());
        let clock = move || {
            Time::from(SystemTime::now()) + Duration::from_secs(ahead.load(Ordering::Relaxed))
        };
        let env = move |name: &str| (name == "URL").then(|| url.clone());
        Host::default().with_clock(clock).with_env(env)
    }

    fn paths(&self) -> String {
        Vec::from_iter(self.state().heard.iter().map(|(path, ..)| path.as_str())).join(" ")
    }

    async fn journal_of(&self, run: RunId) -> String {
        let records = self.store.read(&format!("run/{run}")).await.unwrap();
        String::from_utf8(records.concat()).unwrap()
    }
}

async fn serve(listener: TcpListener, state: Arc<Mutex<State>>, gates: Gates) {
    loop {
        let mut stream = BufReader::new(listener.accept().await.unwrap().0);
        let (state, gates) = (state.clone(), gates.clone());
        tokio::spawn(async move {
            let request = read_request(&mut stream).await;
            let path = request.split(' ').nth(1).unwrap_or_default().to_owned();
            let answer = {
                let mut state = state.lock().unwrap();
                state
                    .heard
                    .push((path.clone(), request.clone(), Instant::now()));
                state.answer(&path, &request)
            };
            gates
                .pass(if path == "/token" { "token" } else { "api" })
                .await;
            drop(stream.write_all(answer.as_bytes()).await);
        });
    }
}

fn order(workflow: &str, id: impl std::fmt::Display) -> StartRequest {
    request(workflow, &format!(r#"{{"id": "{id}"}}"#))
}

async fn run(engine: &Engine, workflow: &str) -> RunView {
    in_time(engine.start(&order(workflow, "a"))).await.unwrap()
}

async fn complete_at_once(engine: &Engine, workflow: &str, count: usize) -> Vec<RunView> {
    let runs = JoinSet::from_iter((0..count).map(|id| {
        let (engine, request) = (engine.clone(), order(workflow, id));
        async move { engine.start(&request).await.unwrap() }
    }));
    let runs = in_time(runs.join_all()).await;
    assert!(
        runs.iter().all(|run| run.status == Status::Completed),
        "{runs:?}"
    );
    runs
}
