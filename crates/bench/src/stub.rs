//! The backend. It answers from an order's id alone, and counts writes.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::Outcome;
use crate::http::read_whole;
use crate::workload::{Kind, OWNER_OF};

pub const SLOW_WRITE: Duration = Duration::from_millis(100);

pub struct Stub {
    pub address: SocketAddr,
    ledger: Arc<Ledger>,
    listening: JoinHandle<()>,
}

#[derive(Default)]
struct Ledger {
    tag: String,
    hasher: RandomState,
    /// A write that is sent again after a kill has its first key, and lands once.
    keys: Mutex<HashSet<u64>>,
}

impl Stub {
    /// Counts the writes of the workload with that tag, and of runs that were approved. Others
    /// are left over from a benchmark that was cut off.
    pub async fn start(tag: &str) -> Outcome<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let ledger = Arc::new(Ledger {
            tag: tag.to_owned(),
            ..Ledger::default()
        });
        Ok(Self {
            address: listener.local_addr()?,
            listening: tokio::spawn(listen(listener, ledger.clone())),
            ledger,
        })
    }

    pub fn writes(&self) -> u64 {
        self.ledger.keys().len() as u64
    }
}

impl Drop for Stub {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

impl Ledger {
    fn keys(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn listen(listener: TcpListener, ledger: Arc<Ledger>) {
    while let Ok((stream, _)) = listener.accept().await {
        let ledger = ledger.clone();
        tokio::spawn(async move {
            stream.set_nodelay(true)?;
            let service = service_fn(|request| answer(request, &ledger));
            let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
            Outcome::Ok(connection.await?)
        });
    }
}

async fn answer(request: Request<Incoming>, ledger: &Ledger) -> Outcome<Response<String>> {
    let (head, body) = request.into_parts();
    read_whole(body).await?;
    let (route, order) = head.uri.path().rsplit_once('/').unwrap_or_default();
    let is = |kind: Kind| order.starts_with(kind.name());
    let reply = Response::builder().header(CONTENT_TYPE, "application/json");
    let body = match (route, head.headers.get("idempotency-key")) {
        ("/order", _) => format!(r#"{{"customer_id":"{OWNER_OF}{order}","status":"pending"}}"#),
        ("/risk", _) if is(Kind::Risky) => r#"{"level":"high"}"#.to_owned(),
        ("/risk", _) => r#"{"level":"low"}"#.to_owned(),
        ("/address", Some(key)) => {
            if is(Kind::Risky) || order.contains(&ledger.tag) {
                ledger.keys().insert(ledger.hasher.hash_one(key));
            }
            if is(Kind::Slow) {
                tokio::time::sleep(SLOW_WRITE).await;
            }
            r#"{"changed":true}"#.to_owned()
        }
        ("/message", _) => r#"{"sent":true}"#.to_owned(),
        _ => return Ok(reply.status(StatusCode::BAD_REQUEST).body("{}".into())?),
    };
    Ok(reply.body(body)?)
}
