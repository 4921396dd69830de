//! A server's life: listening, keeping runs going, and stopping without cutting a write off.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use interlock_runtime::{Engine, Error};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::monitoring::Metrics;
use crate::{SideDoor, connections, doors};

/// Once the engine has stopped, what is left is only to send the replies.
const LAST_REPLIES_WITHIN: Duration = Duration::from_secs(5);

pub struct Server {
    engine: Engine,
    public: TcpListener,
    address: SocketAddr,
    side: TcpListener,
    side_door: SideDoor,
}

impl Server {
    /// Connections wait from now on, and are answered once it runs.
    pub async fn listen(engine: Engine, address: &str) -> io::Result<Self> {
        let public = TcpListener::bind(address).await?;
        let side = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Self {
            engine,
            address: public.local_addr()?,
            side_door: SideDoor::at(side.local_addr()?),
            public,
            side,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whoever is given this administers the engine.
    pub fn side_door(&self) -> &SideDoor {
        &self.side_door
    }

    /// Serves until `stop` ends or the store fails, and then lets the writes in flight finish.
    pub async fn run(self, stop: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
        let (engine, metrics) = (&self.engine, Metrics::new(&self.engine));
        engine.begin_serving().await?;
        let (close, closing) = watch::channel(());
        let mut listeners = JoinSet::new();
        for (listener, routes) in [
            (self.public, doors::public(engine, metrics.clone())),
            (self.side, self.side_door.routes(engine)),
        ] {
            listeners.spawn(connections::serve(listener, routes, closing.clone()));
        }
        tracing::info!(address = %self.address, "listening");
        let outcome = tokio::select! {
            outcome = stop => outcome,
            outcome = engine.keep_going() => outcome,
            () = metrics.keep_up() => Ok(()),
        };
        tracing::info!("stopping, once the writes in flight have finished");
        close.send_replace(());
        let drained = engine.drain().await;
        let last_replies = async { while listeners.join_next().await.is_some() {} };
        drop(tokio::time::timeout(LAST_REPLIES_WITHIN, last_replies).await);
        listeners.shutdown().await;
        outcome.and(drained)
    }
}
