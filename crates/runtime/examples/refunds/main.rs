//! Interlock inside a Rust program: `cargo run --example refunds`.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use interlock_runtime::{
    Actor, Call, Decimal, EmbeddedStore, Engine, Host, InboxFilter, Project, RunFilter,
    StartRequest, ToolError, Value, Verdict, Vote,
};
use tokio::sync::Mutex;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/refunds/project");

/// Stands for your database. It has one order, of 400.
#[derive(Default)]
struct Shop {
    refunds_by_key: Mutex<BTreeMap<String, Decimal>>,
}

impl Shop {
    async fn refunded(&self) -> Decimal {
        self.refunds_by_key.lock().await.values().sum()
    }

    async fn query_order(self: Arc<Self>, call: Call) -> Result<Value, ToolError> {
        if call.args.get("order_id").and_then(Value::as_str) != Some("o-1") {
            return Err(ToolError::Rejected("no such order".into()));
        }
        let refundable = Decimal::from(400) - self.refunded().await;
        Ok(Value::map([
            ("customer_id", "c-1".into()),
            ("refundable", refundable.into()),
        ]))
    }

    async fn refund(self: Arc<Self>, call: Call) -> Result<Value, ToolError> {
        let amount = call.args.get("amount").and_then(Value::as_number);
        let (Some(key), Some(amount)) = (call.key, amount) else {
            return Err(ToolError::Rejected("not a refund".into()));
        };
        self.refunds_by_key
            .lock()
            .await
            .entry(key)
            .or_insert(amount);
        Ok(Value::Null)
    }
}

fn refund(amount: i64) -> StartRequest {
    let input = Value::map([("order_id", "o-1".into()), ("amount", amount.into())]);
    StartRequest::new("refund", input, Actor::new("help-desk", &[]), "c-1")
}

async fn work(shop: &Arc<Shop>) -> Result<(), Box<dyn Error>> {
    let (reading, writing) = (shop.clone(), shop.clone());
    let host = Host::default()
        .with_function("query_order", move |call| reading.clone().query_order(call))
        .with_function("refund", move |call| writing.clone().refund(call));
    let folder = tempfile::tempdir()?;
    let store = Arc::new(EmbeddedStore::open(folder.path())?);
    let engine = Engine::open(store, Project::read(PROJECT)?, host).await?;
    let background = tokio::spawn({
        let engine = engine.clone();
        async move { engine.keep_going().await }
    });

    // Start without waiting, and wait later.
    let small = engine.within(Duration::ZERO).start(&refund(40)).await?;
    println!("40: {}", engine.wait(small.id).await?.status);

    // Above 100, the run waits for a person.
    let large = engine.start(&refund(250)).await?;
    println!("250: {}", large.status);
    for card in engine.journal().inbox(&InboxFilter::default()).await?.items {
        let approver = Actor::new("finance-lead", &["finance"]);
        let run = engine
            .vote(Vote::on(&card, Verdict::Approve, approver))
            .await?;
        println!("250, approved: {}", run.status);
    }

    // A refusal is a run, and no error.
    if let Some(reason) = engine.start(&refund(200)).await?.reason {
        println!("200: {}", reason.message);
    }

    for run in engine.journal().runs(&RunFilter::default()).await?.items {
        println!("{} {}", run.id, run.status);
    }
    for (at, event) in engine.journal().history(large.id).await?.events {
        println!("{at} {}", event.kind());
    }

    engine.drain().await?;
    Ok(background.await??)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    work(&Arc::default()).await
}

#[tokio::test]
async fn it_pays_the_first_two_refunds_and_not_the_third() {
    let shop = Arc::default();
    work(&shop).await.unwrap();
    assert_eq!(shop.refunded().await, Decimal::from(290));
}
