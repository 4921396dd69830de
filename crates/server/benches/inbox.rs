//! The inbox's first page over HTTP, with 100,000 approvals open in an embedded store:
//!
//!     cargo bench -p interlock-server --bench inbox
//!
//! The cards are those of real runs of the shipped workflows. `CARDS` sets another number.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use interlock_core::Value;
use interlock_dag::{Actor, Status};
use interlock_runtime::{Engine, Grant, Host, Project, ProjectFiles, Scope, StartRequest};
use interlock_server::Server;
use interlock_shop::{DEFAULT_PORT, Order, Risk, Shop};
use interlock_store::EmbeddedStore;
use tokio::task::JoinSet;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

const USUAL_CARDS: usize = 100_000;
const STARTERS: usize = 128;
const REQUESTS: usize = 50;
const PAGES: [&str; 7] = [
    "/v1/approvals",
    "/v1/approvals?role=finance",
    "/v1/approvals?search=b-77",
    "/v1/approvals?claimed_by=nobody",
    "/",
    "/overview",
    "/metrics",
];

#[tokio::main]
async fn main() -> Outcome {
    let cards = std::env::var("CARDS").map_or(Ok(USUAL_CARDS), |cards| cards.parse())?;
    let (shop, folder) = (Arc::new(Shop::start(0).await?), tempfile::tempdir()?);
    let open = async || -> Outcome<Engine> {
        let store = Arc::new(EmbeddedStore::open(folder.path())?);
        Ok(Engine::open(store, shipped(&shop)?, Host::default()).await?)
    };
    let (engine, began) = (open().await?, Instant::now());
    let mut starters = JoinSet::new();
    for first in 0..STARTERS {
        starters.spawn(ask(
            engine.clone(),
            shop.clone(),
            (first..cards).step_by(STARTERS),
        ));
    }
    starters.join_all().await.into_iter().collect::<Outcome>()?;
    engine.drain().await?;
    drop(engine);
    println!("{cards} cards opened in {:.0?}", began.elapsed());

    // Opened again, so that the first request finds none of the engine's own caches warm.
    let engine = open().await?;
    let server = Server::listen(engine.clone(), "127.0.0.1:0").await?;
    let url = format!("http://{}", server.address());
    let mut measured = Ok(());
    let measuring = async {
        measured = measure(&engine, &url).await;
        Ok(())
    };
    server.run(measuring).await?;
    measured
}

fn shipped(shop: &Shop) -> Outcome<Project> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut sources = ProjectFiles::read(&root)?.sources;
    let usual_url = format!("http://127.0.0.1:{DEFAULT_PORT}");
    sources.settings.text = sources.settings.text.replace(&usual_url, &shop.url());
    Ok(ProjectFiles::check(sources).project()?)
}

/// Each for a risky order and a customer of its own.
async fn ask(engine: Engine, shop: Arc<Shop>, numbers: impl Iterator<Item = usize>) -> Outcome {
    for number in numbers {
        let (workflow, like) = [("refund", "o-1006"), ("cancel-order", "o-1001")][number % 2];
        let (id, customer) = (format!("b-{number}"), format!("customer-{number}"));
        let input = Value::map([("order_id", id.as_str().into())]);
        let request = StartRequest::new(workflow, input, Actor::new("agent", &[]), &customer);
        shop.put_order(Order {
            id,
            customer_id: customer,
            risk: Risk::High,
            ..shop.order(like).ok_or("the shop lacks its usual orders")?
        });
        let run = engine.start(&request).await?;
        if run.status != Status::Waiting {
            return Err(format!("a run did not wait: {:?}", run.reason).into());
        }
    }
    Ok(())
}

async fn measure(engine: &Engine, url: &str) -> Outcome {
    let grant = Grant {
        name: "operator".to_owned(),
        scopes: [Scope::Operate].into(),
        roles: vec!["finance".to_owned(), "support".to_owned()],
        workflows: None,
        customer: None,
        expires_at: None,
    };
    let token = engine
        .create_token(grant, Actor::new("owner", &[]))
        .await?
        .token;
    let cookie = format!(
        "interlock_session={}",
        engine.sign_in_with_token(&token).await?
    );
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    let client = client.redirect(reqwest::redirect::Policy::none()).build()?;
    println!(
        "{:34} {:>9} {:>9} {:>9} {:>8}",
        "page", "first", "median", "slowest", "bytes"
    );
    for page in PAGES {
        let (mut times, mut bytes) = (Vec::<Duration>::new(), 0);
        for _ in 0..REQUESTS {
            let request = client.get(format!("{url}{page}")).bearer_auth(&token);
            let began = Instant::now();
            let response = request.header("Cookie", &cookie).send().await?;
            if !response.status().is_success() {
                return Err(format!("{page} answered {}", response.status()).into());
            }
            bytes = response.bytes().await?.len();
            times.push(began.elapsed());
        }
        let first = times[0];
        times.sort();
        let (median, slowest) = (times[REQUESTS / 2], times[REQUESTS - 1]);
        println!("{page:34} {first:>9.1?} {median:>9.1?} {slowest:>9.1?} {bytes:>8}");
    }
    Ok(())
}
