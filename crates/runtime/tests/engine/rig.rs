//! The shipped project, a shop of its own, a store, and a clock that a test can move.

use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use interlock_core::{Time, Value};
use interlock_dag::{Actor, RunView, Verdict, Vote};
use interlock_runtime::{
    Engine, Error, Host, Journal, Project, ProjectFiles, RunFilter, RunOrder, StartRequest,
};
use interlock_shop::{Action, Fault, Shop};
use interlock_spec::Sources;
use interlock_store::{Entry, KeyRange, MemoryStore, Store};

use crate::fragile_store::FragileStore;

pub const HOUR: i64 = 3_600;
pub const ADDRESS: &str = r#"{"recipient": "Front desk", "street": "3 Quay Road", "city": "Salem", "region": "OR", "postal_code": "97302", "country": "US"}"#;

pub fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

pub fn person(name: &str, role: &str) -> Actor {
    Actor::new(name, &[role])
}

pub fn request(workflow: &str, input: &str) -> StartRequest {
    StartRequest::new(workflow, json(input), person("job", "none"), "c-100")
}

pub fn refund(order: &str, amount: &str) -> StartRequest {
    request(
        "refund",
        &format!(r#"{{"order_id": "{order}", "amount": {amount}}}"#),
    )
}

pub fn move_to(order: &str, address: &str) -> StartRequest {
    request(
        "address-update",
        &format!(r#"{{"order_id": "{order}", "address": {address}}}"#),
    )
}

pub fn cancel(order: &str) -> StartRequest {
    request("cancel-order", &format!(r#"{{"order_id": "{order}"}}"#))
}

pub fn invoice(order: &str) -> StartRequest {
    request(
        "invoice-update",
        &format!(r#"{{"order_id": "{order}", "invoice": {{"title": "Accounts"}}}}"#),
    )
}

pub fn in_session(session: &str, request: StartRequest) -> StartRequest {
    StartRequest {
        session: Some(session.into()),
        ..request
    }
}

pub fn keyed(key: &str, request: StartRequest) -> StartRequest {
    StartRequest {
        key: Some(key.into()),
        ..request
    }
}

pub fn proposed(request: StartRequest) -> StartRequest {
    StartRequest {
        proposed: true,
        ..request
    }
}

/// Such as `completed`, or `refused gate owner`.
pub fn outcome(run: &RunView) -> String {
    let reason = run
        .reason
        .as_ref()
        .map(|reason| format!(" {} {}", reason.kind, reason.step.as_deref().unwrap_or("-")));
    format!("{}{}", run.status, reason.unwrap_or_default())
}

pub async fn vote(engine: &Engine, run: &RunView, verdict: Verdict) -> Result<RunView, Error> {
    let card = &run.approvals[0];
    let by = person("ann", &card.role);
    engine.vote(Vote::on(card, verdict, by)).await
}

pub async fn agree(engine: &Engine, run: &RunView) -> Result<RunView, Error> {
    let digest = run.confirmation.as_ref().unwrap().digest;
    let by = person(&run.caller, "none");
    engine.confirm(run.id, digest, true, by).await
}

pub async fn open(store: Arc<dyn Store>, sources: &Sources, host: Host) -> Result<Engine, Error> {
    Engine::open(store, checked(sources), host).await
}

/// The sweep opens hundreds of engines on one project, and need not check it each time.
fn checked(sources: &Sources) -> Project {
    static CHECKED: Mutex<Vec<(Sources, Project)>> = Mutex::new(Vec::new());
    if let Some((_, project)) = CHECKED
        .lock()
        .unwrap()
        .iter()
        .find(|(known, _)| known == sources)
    {
        return project.clone();
    }
    let files = ProjectFiles::check(sources.clone());
    assert!(
        files.checked.plans.is_some(),
        "{:#?}",
        files.checked.diagnostics
    );
    let project = files.project().unwrap();
    CHECKED
        .lock()
        .unwrap()
        .push((files.sources, project.clone()));
    project
}

/// Replaces the first `old` in the file whose path ends so.
pub fn edit(sources: &mut Sources, path: &str, old: &str, new: &str) {
    let mut files = sources.tools.iter_mut().chain(&mut sources.workflows);
    let file = files.find(|file| file.path.ends_with(path)).unwrap();
    assert!(file.text.contains(old), "{path} lacks {old}");
    file.text = file.text.replacen(old, new, 1);
}

static SHIPPED: LazyLock<Sources> = LazyLock::new(|| {
    let mut sources = ProjectFiles::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
        .unwrap()
        .sources;
    sources.settings.text = "backends: { shop: { url: '${{ env.SHOP_URL }}' } }".into();
    sources
});

pub struct Rig {
    pub shop: Shop,
    pub store: Arc<dyn Store>,
    pub sources: Sources,
    pub skew_seconds: Arc<AtomicI64>,
}

impl Rig {
    pub async fn new() -> Self {
        Self {
            shop: Shop::start(0).await.unwrap(),
            store: Arc::new(MemoryStore::new()),
            sources: SHIPPED.clone(),
            skew_seconds: Arc::default(),
        }
    }

    pub fn edit(&mut self, path: &str, old: &str, new: &str) {
        edit(&mut self.sources, path, old, new);
    }

    /// Takes the probe from `order.set_invoice`, which leaves a write that nothing can settle.
    pub fn remove_probe(&mut self) {
        let tools = &self.sources.tools.as_ref().unwrap().text;
        let probe = tools[tools.find("  probe:").unwrap()..]
            .split_inclusive("settle: 1s\n")
            .next()
            .unwrap()
            .to_owned();
        self.edit("tools.yaml", &probe, "");
    }

    /// A run whose write lost its reply, and which keeps this order's lock.
    pub async fn leave_in_doubt(&mut self, order: &str) -> RunView {
        self.remove_probe();
        self.shop.inject(Action::Invoice, Fault::LoseReply);
        self.run(invoice(order)).await
    }

    pub fn move_clock(&self, seconds: i64) {
        self.skew_seconds.fetch_add(seconds, Ordering::Relaxed);
    }

    pub fn host(&self) -> Host {
        let (skew, url) = (self.skew_seconds.clone(), self.shop.url());
        let clock = move || {
            Time::from_millis(
                Time::from(SystemTime::now()).millis() + 1_000 * skew.load(Ordering::Relaxed),
            )
        };
        Host::default()
            .with_clock(clock)
            .with_env(move |_| Some(url.clone()))
    }

    /// A new engine, as after a restart.
    pub async fn engine(&self) -> Engine {
        open(self.store.clone(), &self.sources, self.host())
            .await
            .unwrap()
    }

    /// One command's life: a new engine, which is left with nothing to do.
    pub async fn run(&self, request: StartRequest) -> RunView {
        let engine = self.engine().await;
        let id = engine.start(&request).await.unwrap().id;
        engine.idle().await;
        engine.journal().run(id).await.unwrap()
    }

    /// Leaves the store as a crash just after the run's first write was sent would.
    pub async fn cut_off_after_its_intent(&mut self, request: StartRequest) {
        for changes in 1.. {
            let store = FragileStore::stopping_after(changes);
            let engine = open(store.clone(), &self.sources, self.host())
                .await
                .unwrap();
            if matches!(
                engine.start(&request).await.unwrap_err(),
                Error::CutOffAfterWrite { .. }
            ) {
                self.store = store.after_crash(false).await;
                return;
            }
        }
    }

    pub async fn approve(&self, run: &RunView) -> RunView {
        vote(&self.engine().await, run, Verdict::Approve)
            .await
            .unwrap()
    }

    pub async fn race(&self, requests: impl IntoIterator<Item = StartRequest>) -> Vec<RunView> {
        let (engine, mut racing) = (self.engine().await, tokio::task::JoinSet::new());
        for request in requests {
            let engine = engine.clone();
            racing.spawn(async move { engine.start(&request).await.unwrap() });
        }
        racing.join_all().await
    }

    pub async fn runs(&self, filter: RunFilter) -> Vec<RunView> {
        let journal = Journal::open(self.store.clone(), self.host())
            .await
            .unwrap();
        let filter = RunFilter {
            order: RunOrder::Oldest,
            ..filter
        };
        journal.runs(&filter).await.unwrap().items
    }

    pub async fn keys(&self, prefix: &str) -> Vec<(String, Entry)> {
        let range = KeyRange {
            prefix: prefix.into(),
            limit: usize::MAX,
            ..KeyRange::default()
        };
        self.store.scan(&range).await.unwrap()
    }

    pub fn done(&self) -> Vec<Action> {
        self.shop
            .ledger()
            .iter()
            .map(|entry| entry.action)
            .collect()
    }

    pub fn seen(&self, action: Action) -> Vec<interlock_shop::Request> {
        self.shop
            .requests()
            .into_iter()
            .filter(|request| request.action == Some(action))
            .collect()
    }

    pub fn refunded(&self, order: &str) -> String {
        self.shop
            .order(order)
            .unwrap()
            .refunded
            .normalize()
            .to_string()
    }

    /// Adds a completed order of the usual customer.
    pub fn add_completed(&self, id: &str, paid: &str) {
        let model = self.shop.order("o-1005").unwrap();
        self.shop.put_order(interlock_shop::Order {
            id: id.into(),
            paid: paid.parse().unwrap(),
            refunded: 0.into(),
            ..model
        });
    }
}

pub async fn story(engine: &Engine, run: interlock_core::RunId) -> interlock_audit::Story {
    let desk = engine.desk(interlock_runtime::Principal::administrator(person(
        "auditor", "none",
    )));
    match desk.explain(run).await.unwrap().account {
        interlock_audit::Account::Story(story) => *story,
        other => panic!("{other:?}"),
    }
}
