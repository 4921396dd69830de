//! Callbacks and chat messages, to receivers on loopback, under a clock that stands until moved.

mod callbacks;
mod chats;
mod crashes;
mod log;
mod masking;
mod nodes;
mod retries;
mod secrets;
mod settings;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use interlock_core::Time;
use interlock_dag::RunView;
use interlock_runtime::{
    Action, Engine, Error, Host, Journal, LostNotice, ProjectFiles, StartRequest,
};
use serde_json::Value;
use sha2::Sha256;
use tokio::task::JoinSet;

use crate::rig::{self, Rig, refund};
use crate::scripted::{Scripted, response};

const KEY: [u8; 32] = [7; 32];
const CONSOLE: &str = "https://desk.example";

struct Post {
    rig: Rig,
    env: BTreeMap<&'static str, String>,
    began: Time,
}

/// An engine that keeps going until it is dropped.
struct Server {
    engine: Engine,
    going: JoinSet<Result<(), Error>>,
}

impl Post {
    async fn new(settings: &str) -> Self {
        let rig = Rig::new().await;
        let env = [("SHOP_URL", rig.shop.url()), ("KEY", whsec(&KEY))].into();
        let began = SystemTime::now().into();
        let mut post = Self { rig, env, began };
        post.configure(settings);
        post
    }

    /// With one callback, which hears everything.
    async fn to(receiver: &Scripted) -> Self {
        Self::new(&callbacks(&[("jobs", receiver, "")])).await
    }

    fn configure(&mut self, settings: &str) {
        let backends = "backends: { shop: { url: '${{ env.SHOP_URL }}' } }";
        self.rig.sources.settings.text =
            format!("{backends}\nserver: {{ url: '{CONSOLE}' }}\n{settings}");
    }

    async fn reload(&mut self, server: &Server, settings: &str) -> Result<(), Error> {
        self.configure(settings);
        let files = ProjectFiles::check(self.rig.sources.clone());
        server.engine.load(&files).await
    }

    fn host(&self) -> Host {
        let (began, skew) = (self.began.millis(), self.rig.skew_seconds.clone());
        let env = self.env.clone();
        Host::default()
            .with_clock(move || Time::from_millis(began + 1_000 * skew.load(Ordering::Relaxed)))
            .with_env(move |name| env.get(name).cloned())
    }

    fn seconds(&self) -> i64 {
        self.began.millis() / 1_000 + self.rig.skew_seconds.load(Ordering::Relaxed)
    }

    /// As a command has it: nothing is delivered.
    async fn engine(&self) -> Engine {
        let opening = rig::open(self.rig.store.clone(), &self.rig.sources, self.host());
        opening.await.unwrap()
    }

    async fn run(&self, request: StartRequest) -> RunView {
        self.engine().await.start(&request).await.unwrap()
    }

    async fn serve(&self) -> Server {
        let (engine, mut going) = (self.engine().await, JoinSet::new());
        let own = engine.clone();
        going.spawn(async move { own.keep_going().await });
        Server { engine, going }
    }

    /// What the keys of the outbox hold.
    async fn owed(&self) -> Vec<Value> {
        let keys = self.rig.keys("outbox/").await.into_iter();
        keys.map(|(_, entry)| serde_json::from_slice(&entry.value).unwrap())
            .collect()
    }

    async fn until_owed(&self, count: usize) {
        until(async || self.owed().await.len() == count).await;
    }

    /// Gives the seconds until the notice that has failed so often is due.
    async fn until_failures(&self, count: usize) -> i64 {
        let find = async || (self.owed().await.into_iter()).find(|it| it["failures"] == count);
        until(async || find().await.is_some()).await;
        let due: Time = serde_json::from_value(find().await.unwrap()["due"].clone()).unwrap();
        let since = due.since(self.began).as_millis().div_ceil(1_000) as i64;
        since - self.rig.skew_seconds.load(Ordering::Relaxed)
    }

    /// The destination, the cause and the notices of each action, oldest first.
    async fn given_up(&self) -> Vec<(String, String, Vec<LostNotice>)> {
        let journal = Journal::open(self.rig.store.clone(), self.host());
        let actions = journal.await.unwrap().actions(None, None).await.unwrap();
        let lost = |action| match action {
            Action::NoticesGivenUp {
                destination,
                cause,
                notices,
            } => Some((destination, cause, notices)),
            _ => None,
        };
        let oldest_first = actions.items.into_iter().rev();
        oldest_first.filter_map(|it| lost(it.action)).collect()
    }
}

impl Server {
    async fn start(&self, request: StartRequest) -> RunView {
        self.engine.start(&request).await.unwrap()
    }

    async fn stop(mut self) {
        self.engine.drain().await.unwrap();
        self.going.join_next().await.unwrap().unwrap().unwrap();
    }
}

/// A request, as a receiver got it.
#[derive(Debug)]
struct Heard {
    head: String,
    text: String,
    body: Value,
}

impl Heard {
    fn header(&self, name: &str) -> &str {
        let value = (self.head.lines()).find_map(|line| line.strip_prefix(name));
        value.unwrap().strip_prefix(": ").unwrap()
    }

    fn target(&self) -> &str {
        self.head.split(' ').nth(1).unwrap()
    }

    fn is_signed_with(&self, key: &[u8]) -> bool {
        let (id, at) = (self.header("webhook-id"), self.header("webhook-timestamp"));
        let signature = mac(key, &format!("{id}.{at}.{}", self.text));
        self.header("webhook-signature") == format!("v1,{signature}")
    }
}

fn heard(receiver: &Scripted) -> Vec<Heard> {
    let parse = |request: String| {
        let (head, text) = request.split_once("\r\n\r\n").unwrap();
        Heard {
            head: head.to_owned(),
            text: text.to_owned(),
            body: serde_json::from_str(text).unwrap(),
        }
    };
    receiver.requests().into_iter().map(parse).collect()
}

async fn until_heard(receiver: &Scripted, count: usize) -> Vec<Heard> {
    until(async || receiver.requests().len() >= count).await;
    heard(receiver)
}

async fn until(holds: impl AsyncFn() -> bool) {
    let poll = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let patience = Duration::from_secs(30);
    tokio::time::timeout(patience, poll).await.unwrap();
}

/// A chance for what must not happen. A slow machine can only make the test more lenient.
async fn lull() {
    tokio::time::sleep(Duration::from_millis(250)).await;
}

async fn answering(statuses: &[u16]) -> Scripted {
    let responses = statuses.iter().map(|status| response(*status, "", ""));
    Scripted::start(responses.collect(), 1).await
}

async fn never_answering() -> Scripted {
    Scripted::start(vec![String::new()], usize::MAX).await
}

/// From each one's name, receiver and further keys.
fn callbacks(all: &[(&str, &Scripted, &str)]) -> String {
    let entry = |(name, to, more): &(&str, &Scripted, &str)| {
        let secret = "secret: '${{ env.KEY }}'";
        format!("  {name}: {{ url: '{}/in', {secret}, {more} }}\n", to.url)
    };
    format!("callbacks:\n{}", String::from_iter(all.iter().map(entry)))
}

fn whsec(key: &[u8]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(key))
}

fn mac(key: &[u8], message: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).unwrap();
    BASE64_STANDARD.encode(mac.chain_update(message).finalize().into_bytes())
}

fn small_refund() -> StartRequest {
    refund("o-1005", "1")
}

/// It waits for `finance`, for 72 hours.
fn large_refund() -> StartRequest {
    refund("o-1006", "250.10")
}
