//! Accepting connections. `axum::serve` limits neither their number nor how slowly they may speak.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

/// Further ones wait in the system's queue.
const MAX_CONNECTIONS: usize = 10_000;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// This also closes idle connections, later than the usual proxy does, which is after a minute.
const HEAD_ARRIVES_WITHIN: Duration = Duration::from_secs(75);
/// Accepting fails when file descriptors run out, and trying again at once would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Once `closing` changes, returns when the requests under way are answered. Dropping it hangs up.
pub(crate) async fn serve(listener: TcpListener, routes: Router, mut closing: watch::Receiver<()>) {
    let (mut connections, told) = (JoinSet::new(), closing.clone());
    loop {
        tokio::select! {
            _ = closing.changed() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(connections.spawn(converse(stream, routes.clone(), told.clone()))),
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            },
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn converse(
    stream: TcpStream,
    routes: Router,
    mut closing: watch::Receiver<()>,
) -> hyper::Result<()> {
    drop(stream.set_nodelay(true));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_ARRIVES_WITHIN)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    let mut connection = pin!(connection);
    tokio::select! {
        outcome = connection.as_mut() => return outcome,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}
