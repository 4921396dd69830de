//! Several engines on one shared store, on paused time.

mod catalogues;
mod commands;
mod takeovers;

use std::sync::Arc;
use std::time::Duration;

use interlock_runtime::*;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::audit::assert_sound;
use crate::lab::*;
use crate::rig::{keyed, open, outcome, vote};
use crate::shared_store::{Link, SharedStore};

/// Well past a lease, and the time to notice that it has run out.
const A_LONG_WHILE: Duration = Duration::from_secs(20);

struct Cluster {
    lab: Lab,
    store: Arc<SharedStore>,
}

struct Node {
    engine: Engine,
    link: Arc<Link>,
    going: JoinSet<Result<(), Error>>,
}

impl Cluster {
    fn new() -> Self {
        Self::with_news_lost(false)
    }

    fn with_news_lost(is_lost: bool) -> Self {
        let lab = Lab::new();
        let store = SharedStore::over(lab.store.clone(), is_lost);
        Self { lab, store }
    }

    /// As a command is: it keeps nothing going.
    async fn node(&self) -> Node {
        let (link, going) = (self.store.link(), JoinSet::new());
        let host = self.lab.with_functions(Host::default());
        let engine = open(link.clone(), &self.lab.sources, host).await.unwrap();
        Node {
            engine,
            link,
            going,
        }
    }

    async fn server(&self) -> Node {
        let mut node = self.node().await;
        let engine = node.engine.clone();
        engine.begin_serving().await.unwrap();
        node.going.spawn(async move { engine.keep_going().await });
        node
    }

    /// Gives a run whose first call to this function hangs. Later calls go through.
    async fn hang_at(&self, function: &str, node: &Node, request: StartRequest) -> RunId {
        self.lab.gates.shut(function);
        let run = begin(&node.engine, request).await;
        self.lab.gates.until_reached(function, 1).await;
        self.lab.gates.open_to_newcomers(function);
        run
    }

    async fn takeovers_of(&self, run: RunId) -> usize {
        let records = self.lab.store.read(&format!("run/{run}")).await.unwrap();
        let text = String::from_utf8(records.concat()).unwrap();
        text.matches(r#""kind":"takeover""#).count()
    }
}
