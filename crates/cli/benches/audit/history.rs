//! A store of real runs of the shipped refund workflow, whose tools are functions here.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use interlock_runtime::{
    Actor, Call, EmbeddedStore, Engine, Host, PostgresAddress, PostgresStore, Project,
    ProjectFiles, StartRequest, Status, Store, Time, Value, Verdict, Vote,
};
use tokio::task::JoinSet;

use crate::Outcome;

const STARTERS: usize = 128;
const TOOLS: [(&str, &str); 3] = [
    ("order.query", "order"),
    ("risk.order", "risk"),
    ("payment.refund", "pay"),
];

/// Of ten runs, eight are paid at once, one is refused and one is paid after an approval.
pub async fn make(folder: &Path, runs: usize) -> Outcome {
    fill(Arc::new(EmbeddedStore::open(folder)?), runs).await
}

pub async fn make_in_postgres(url: &str, runs: usize) -> Outcome {
    let store = PostgresStore::open(&PostgresAddress::parse(url)?).await?;
    fill(Arc::new(store), runs).await
}

async fn fill(store: Arc<dyn Store>, runs: usize) -> Outcome {
    let engine = Engine::open(store, project()?, host()).await?;
    let mut starters = JoinSet::new();
    for first in 0..STARTERS {
        starters.spawn(refund_all(engine.clone(), (first..runs).step_by(STARTERS)));
    }
    let all = async { starters.join_all().await.into_iter().collect::<Outcome>() };
    tokio::select! {
        outcome = all => outcome?,
        stopped = engine.keep_going() => stopped?,
    }
    Ok(engine.drain().await?)
}

async fn refund_all(engine: Engine, numbers: impl Iterator<Item = usize>) -> Outcome {
    for number in numbers {
        let (amount, wanted) = match number % 10 {
            0 => (900, Status::Refused),
            1 => (250, Status::Completed),
            _ => (20, Status::Completed),
        };
        let order = Value::from(format!("o-{number}"));
        let input = Value::map([("order_id", order), ("amount", amount.into())]);
        let (job, customer) = (Actor::new("job", &[]), format!("c-{number}"));
        let mut run = (engine.start(&StartRequest::new("refund", input, job, &customer))).await?;
        if let Some(card) = run.approvals.first() {
            let by = Actor::new("finance desk", &["finance"]);
            run = engine.vote(Vote::on(card, Verdict::Approve, by)).await?;
        }
        if run.status != wanted {
            return Err(format!("run {} is {}: {:?}", run.id, run.status, run.reason).into());
        }
    }
    Ok(())
}

fn project() -> Outcome<Project> {
    let mut sources = ProjectFiles::read(Path::new(&crate::project()))?.sources;
    let tools = &mut sources.tools.as_mut().ok_or("no tools.yaml")?.text;
    for (tool, function) in TOOLS {
        let Some(own) = tools.find(&format!("\n{tool}:")) else {
            continue;
        };
        let start = own + tools[own..].find("http:").ok_or(tool)?;
        let end = start + tools[start..].find('\n').ok_or(tool)?;
        let rest = tools[end..].replacen(
            "header: Idempotency-Key, ",
            "",
            usize::from(function == "pay"),
        );
        tools.replace_range(start.., &format!("function: {function}{rest}"));
    }
    Ok(ProjectFiles::check(sources).project()?)
}

fn host() -> Host {
    let yesterday = Time::from(SystemTime::now()) - Duration::from_hours(24);
    let answer =
        |text: String| async move { Ok(Value::parse(text.as_bytes()).unwrap_or_default()) };
    let number = |call: &Call| {
        let order = call.args.get("order_id").map(Value::to_text);
        order.unwrap_or_default().replace("o-", "")
    };
    Host::default()
        .with_function("order", move |call| {
            answer(format!(
                r#"{{"customer_id": "c-{}", "status": "completed", "completed_at": "{yesterday}",
                "address": {{"street": "3 Quay Road", "city": "Salem", "postal_code": "97302", "country": "US"}},
                "invoice": {{"title": "Accounts", "tax_id": "12-3456789"}}, "paid": 400, "refunded": 0,
                "lines": [{{"sku": "kettle", "quantity": 1, "restocked": 0}}]}}"#,
                number(&call)
            ))
        })
        .with_function("risk", move |_| answer(r#"{"level": "low"}"#.into()))
        .with_function("pay", move |call| {
            answer(format!(r#"{{"refund_id": "r-{}"}}"#, number(&call)))
        })
}
