//! A small project whose tools are functions that a test can hold up, with a clock that stands still.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use interlock_runtime::*;
use tokio::task::JoinHandle;

use crate::gates::{GatedStore, Gates};
use crate::rig::{json, open, person, request};

pub const MINUTE: i64 = 60;
pub const OIDC: &str = "
oidc: { issuer: 'https://id.example.com', client_id: interlock, operate: [finance], audit: [books] }";

/// For `mark`, in place of its timeout.
pub const PROBE_THAT_SAYS_NO: &str = "timeout: 10s\n  probe: { call: look, with: { order_id: '${{ args.order_id }}' }, applied: result.owner == 'nobody', settle: 15s }";

const TOOLS: &str = "
look:
  effect: read
  function: look
  timeout: 10m
  retry: { backoff: 1ms }
  input: &order
    order_id: { type: string }
  output: { owner: { type: string } }
pay:
  effect: write
  function: pay
  timeout: 10m
  retry: { backoff: 1ms }
  idempotency: { lifetime: 24h }
  input: { order_id: { type: string }, amount: { type: number } }
  output: { receipt: { type: string } }
  lock: order:${{ args.order_id }}
  requires:
    - { call: look, same: [order_id], holds: result.owner == caller.subject }
    - { holds: args.amount <= 100, or_approved_by: { role: finance, escalate_to: head } }
mark:
  effect: write
  function: mark
  retry: { backoff: 1ms }
  timeout: 5m
  input: *order
  lock: order:${{ args.order_id }}
  requires: []
";

pub const REFUND: &str = "
name: refund
version: 1.0.0
input: { order_id: { type: string }, amount: { type: number } }
steps:
  - { id: order, call: look, with: { order_id: '${{ input.order_id }}' } }
  - { id: owner, gate: steps.order.owner == caller.subject }
  - { id: daily, limit: { per: '${{ caller.subject }}', sum: '${{ input.amount }}', max: 9000 } }
  - id: review
    if: input.amount > 100
    approval: { role: finance, expires: 4h, remind: 90m, escalate: { role: head, after: 2h } }
  - { id: pay, call: pay, with: '${{ input }}', refusal: No. }
";

const MARK: &str = "
name: mark
version: 1.0.0
input: { order_id: { type: string }, ask: { type: boolean, default: false } }
steps:
  - { id: review, if: input.ask, approval: { role: support, expires: 1h } }
  - { id: mark, call: mark, with: { order_id: '${{ input.order_id }}' } }
";

/// An order belongs to the customer whose name it begins with, as in `c-100/a`.
pub fn pay(order: &str, amount: u32) -> StartRequest {
    let input = format!(r#"{{"order_id": "{order}", "amount": {amount}}}"#);
    StartRequest {
        subject: owner_of(order).into(),
        ..request("refund", &input)
    }
}

pub fn mark(order: &str, ask: bool) -> StartRequest {
    let input = format!(r#"{{"order_id": "{order}", "ask": {ask}}}"#);
    StartRequest {
        subject: owner_of(order).into(),
        ..request("mark", &input)
    }
}

fn owner_of(order: &str) -> &str {
    order.split_once('/').map_or("c-100", |(owner, _)| owner)
}

pub fn ops() -> Actor {
    person("olga", "ops")
}

/// Turns a hang into a failure.
pub async fn in_time<T>(work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(Duration::from_secs(60), work).await;
    outcome.expect("it never happened")
}

pub async fn eventually(holds: impl AsyncFn() -> bool) {
    in_time(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

pub async fn until_it_is(engine: &Engine, id: RunId, status: Status) -> RunView {
    eventually(async || engine.journal().run(id).await.unwrap().status == status).await;
    engine.journal().run(id).await.unwrap()
}

pub fn keep_going(engine: &Engine) -> JoinHandle<Result<(), Error>> {
    let engine = engine.clone();
    tokio::spawn(async move { engine.keep_going().await })
}

/// Returns as soon as the run is in the journal.
pub async fn begin(engine: &Engine, request: StartRequest) -> RunId {
    let hasty = engine.within(Duration::ZERO);
    hasty.start(&request).await.unwrap().id
}

pub fn code<T>(outcome: Result<T, Error>) -> &'static str {
    outcome.map_or_else(|error| error.code(), |_| "ok")
}

pub enum Mishap {
    Fails(ToolError),
    Returns(Value),
    Panics,
}

#[derive(Default)]
struct Books {
    calls: Vec<(&'static str, Call)>,
    mishaps: BTreeMap<&'static str, VecDeque<Mishap>>,
}

pub struct Lab {
    pub store: Arc<dyn Store>,
    pub sources: Sources,
    /// Each function has a gate of its own name, which it meets once its call is noted.
    pub gates: Gates,
    books: Arc<Mutex<Books>>,
    seconds: Arc<AtomicI64>,
}

impl Lab {
    pub fn new() -> Self {
        let (gates, file) = (Gates::default(), source_file);
        Self {
            store: GatedStore::behind(&gates),
            sources: Sources {
                settings: file("interlock.yaml", "lock_timeout: 24h"),
                tools: Some(file("tools.yaml", TOOLS)),
                workflows: vec![
                    file("workflows/mark.yaml", MARK),
                    file("workflows/refund.yaml", REFUND),
                ],
            },
            gates,
            books: Arc::default(),
            seconds: Arc::new(AtomicI64::new(1_800_000_000)),
        }
    }

    pub fn with_settings(text: &str) -> Self {
        let mut lab = Self::new();
        lab.sources.settings.text = text.into();
        lab
    }

    pub fn edit(&mut self, path: &str, old: &str, new: &str) {
        crate::rig::edit(&mut self.sources, path, old, new);
    }

    pub fn files(&self) -> ProjectFiles {
        ProjectFiles::check(self.sources.clone())
    }

    pub fn move_clock(&self, seconds: i64) {
        self.seconds.fetch_add(seconds, Ordering::Relaxed);
    }

    pub fn host(&self) -> Host {
        let seconds = self.seconds.clone();
        let clock = move || Time::from_millis(1_000 * seconds.load(Ordering::Relaxed));
        self.with_functions(Host::default().with_clock(clock))
    }

    pub fn with_functions(&self, host: Host) -> Host {
        ["look", "pay", "mark"]
            .into_iter()
            .fold(host.with_env(|_| None), |host, name| {
                let (books, gates) = (self.books.clone(), self.gates.clone());
                host.with_function(name, move |call| {
                    answer(name, call, books.clone(), gates.clone())
                })
            })
    }

    /// A new engine, as after a restart.
    pub async fn engine(&self) -> Engine {
        let engine = open(self.store.clone(), &self.sources, self.host()).await;
        engine.unwrap()
    }

    /// For this function's next call that has none yet.
    pub fn inject(&self, function: &'static str, mishap: Mishap) {
        let mut books = self.books.lock().unwrap();
        books.mishaps.entry(function).or_default().push_back(mishap);
    }

    pub fn lose_next_reply(&self, function: &'static str) {
        self.inject(function, Mishap::Fails(ToolError::Unknown("cut".into())));
    }

    pub fn calls(&self) -> String {
        let books = self.books.lock().unwrap();
        Vec::from_iter(books.calls.iter().map(|(name, _)| *name)).join(" ")
    }

    pub fn calls_to(&self, function: &str) -> Vec<Call> {
        let books = self.books.lock().unwrap();
        let calls = books.calls.iter().filter(|(name, _)| *name == function);
        calls.map(|(_, call)| call.clone()).collect()
    }
}

pub fn source_file(path: &str, text: &str) -> SourceFile {
    SourceFile {
        path: path.into(),
        text: text.into(),
    }
}

async fn answer(
    name: &'static str,
    call: Call,
    books: Arc<Mutex<Books>>,
    gates: Gates,
) -> Result<Value, ToolError> {
    let order = call.args.get("order_id").unwrap().to_text();
    let mishap = {
        let mut books = books.lock().unwrap();
        books.calls.push((name, call));
        books.mishaps.entry(name).or_default().pop_front()
    };
    gates.pass(name).await;
    match (mishap, name) {
        (Some(Mishap::Fails(error)), _) => Err(error),
        (Some(Mishap::Returns(value)), _) => Ok(value),
        (Some(Mishap::Panics), _) => panic!("as the test asked"),
        (None, "look") => Ok(Value::map([("owner", owner_of(&order).into())])),
        (None, "pay") => Ok(json(r#"{"receipt": "r1"}"#)),
        (None, _) => Ok(Value::Null),
    }
}
