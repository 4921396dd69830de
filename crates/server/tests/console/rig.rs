//! The console on the shipped project, with a shop of its own and a clock that a test can move.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use axum::Router;
use interlock_core::Value;
use interlock_dag::{Actor, RunView, Status};
use interlock_runtime::{Engine, Grant, Host, ProjectFiles, Scope, StartRequest};
use interlock_shop::Shop;
use interlock_spec::Sources;
use interlock_store::MemoryStore;
use tokio::net::TcpListener;

use crate::browser::Browser;

pub struct Rig {
    pub engine: Engine,
    pub shop: Shop,
    pub url: String,
    pub sources: Sources,
    minutes_ahead: Arc<AtomicU64>,
}

/// Gives its address. It ends with the test's runtime.
pub async fn serve(routes: impl FnOnce(&str) -> Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes(&url)).into_future());
    url
}

pub fn person(name: &str) -> Actor {
    Actor {
        name: name.into(),
        roles: Vec::new(),
        asserted_by: None,
    }
}

pub fn grant(name: &str, scope: Scope, role: &str) -> Grant {
    Grant {
        name: name.into(),
        scopes: [scope].into(),
        roles: vec![role.into()],
        workflows: None,
        customer: None,
        expires_at: None,
    }
}

pub fn card_of(run: &RunView) -> String {
    format!("/approvals/{}", run.approvals[0].id)
}

impl Rig {
    pub async fn new() -> Self {
        Self::with("", "").await
    }

    /// `settings` is added to interlock.yaml, and every variable in it reads as `variable`.
    pub async fn with(settings: &str, variable: &str) -> Self {
        let shop = Shop::start(0).await.unwrap();
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let mut sources = ProjectFiles::read(&root).unwrap().sources;
        sources.settings.text = format!(
            "backends: {{ shop: {{ url: '{}' }} }}\n{settings}",
            shop.url()
        );
        let project = ProjectFiles::check(sources.clone()).project().unwrap();
        let (minutes_ahead, variable) = (Arc::<AtomicU64>::default(), variable.to_owned());
        let ahead = minutes_ahead.clone();
        let host = Host::default()
            .with_env(move |_| Some(variable.clone()))
            .with_clock(move || {
                (SystemTime::now() + Duration::from_mins(ahead.load(Ordering::SeqCst))).into()
            });
        let engine = Engine::open(Arc::new(MemoryStore::new()), project, host)
            .await
            .unwrap();
        let url = serve(|_| interlock_server::console_routes(engine.clone())).await;
        Self {
            engine,
            shop,
            url,
            sources,
            minutes_ahead,
        }
    }

    pub fn wait_minutes(&self, minutes: u64) {
        self.minutes_ahead.fetch_add(minutes, Ordering::SeqCst);
    }

    pub fn stranger(&self) -> Browser {
        Browser::new(&self.url)
    }

    pub async fn token(&self, grant: Grant) -> String {
        self.engine
            .create_token(grant, person("owner"))
            .await
            .unwrap()
            .token
    }

    pub async fn signed_in(&self, grant: Grant) -> Browser {
        let mut browser = self.stranger();
        assert_eq!(
            browser.sign_in(&self.token(grant).await, "/").await.status,
            303
        );
        browser
    }

    pub async fn operator(&self, name: &str, role: &str) -> Browser {
        self.signed_in(grant(name, Scope::Operate, role)).await
    }

    pub async fn start(&self, workflow: &str, input: &str, caller: &str) -> RunView {
        let input = Value::parse(input.as_bytes()).unwrap();
        let request = StartRequest::new(workflow, input, person(caller), "c-100");
        self.engine.start(&request).await.unwrap()
    }

    /// It waits for the role `finance`.
    pub async fn refund(&self) -> RunView {
        self.start("refund", r#"{"order_id": "o-1006", "amount": 250}"#, "job")
            .await
    }

    /// It waits for the role `support`.
    pub async fn cancellation(&self) -> RunView {
        self.start("cancel-order", r#"{"order_id": "o-1003"}"#, "job")
            .await
    }

    pub async fn status(&self, run: &RunView) -> Status {
        self.engine.wait(run.id).await.unwrap().status
    }
}
