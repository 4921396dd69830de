//! A TCP proxy that spoils the one message with a word in it.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, Semaphore};

use crate::helpers::Place;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    LoseRequest,
    /// Cuts the connection once the server has answered.
    LoseReply,
    /// Delivers it and cuts the client off at once.
    CutWhileRunning,
    /// Cuts the client off, and delivers it at `release`.
    DeliverLate,
    /// Delivers it, and then passes nothing, with the connection open.
    FallSilent,
    /// Delivers all but the message that ends the transaction, as a node that stalls might.
    Stall,
}

pub struct Proxy {
    pub place: Place,
    trap: Arc<Trap>,
}

struct Trap {
    armed: Mutex<Option<(Fault, &'static str)>>,
    released: Semaphore,
    answered: Notify,
}

const SYNC: [u8; 5] = [b'S', 0, 0, 0, 4];

impl Proxy {
    pub async fn before(place: &Place) -> Self {
        let server = place.database.split(['@', '/']).nth(3).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let own = listener.local_addr().unwrap().to_string();
        let place = Place {
            database: place.database.replace(&server, &own),
            ..place.clone()
        };
        let trap = Arc::new(Trap {
            armed: Mutex::default(),
            released: Semaphore::new(0),
            answered: Notify::new(),
        });
        let shared = trap.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&server).await.unwrap();
                tokio::spawn(shared.clone().relay(client, server));
            }
        });
        Self { place, trap }
    }

    pub fn spoil(&self, word: &'static str, fault: Fault) {
        *self.trap.armed.lock().unwrap() = Some((fault, word));
    }

    pub fn has_struck(&self) -> bool {
        self.trap.armed.lock().unwrap().is_none()
    }

    /// Returns once the server has answered the late message.
    pub async fn release(&self) {
        self.trap.released.add_permits(1);
        self.trap.answered.notified().await;
    }
}

impl Trap {
    async fn relay(self: Arc<Self>, mut client: TcpStream, mut server: TcpStream) -> Option<()> {
        let (mut up, mut down) = (vec![0; 1 << 16], vec![0; 1 << 16]);
        let (fault, request) = loop {
            tokio::select! {
                size = client.read(&mut up) => {
                    let request = &up[..size.ok().filter(|size| *size > 0)?];
                    if let Some(fault) = self.sprung_by(request) {
                        break (fault, request);
                    }
                    server.write_all(request).await.ok()?;
                }
                size = server.read(&mut down) => {
                    client.write_all(&down[..size.ok().filter(|size| *size > 0)?]).await.ok()?;
                }
            }
        };
        match fault {
            Fault::LoseRequest => return None,
            Fault::CutWhileRunning | Fault::DeliverLate => client.shutdown().await.ok()?,
            Fault::LoseReply | Fault::FallSilent | Fault::Stall => {}
        }
        let request = match fault {
            Fault::DeliverLate => self.released.acquire().await.map(|_| request).ok()?,
            Fault::Stall => request.strip_suffix(&SYNC).unwrap(),
            _ => request,
        };
        server.write_all(request).await.ok()?;
        if matches!(fault, Fault::FallSilent | Fault::Stall) {
            std::future::pending::<()>().await;
        }
        let answer = server.read(&mut down).await;
        self.answered.notify_one();
        answer.ok().map(drop)
    }

    fn sprung_by(&self, request: &[u8]) -> Option<Fault> {
        let has = |word: &str| request.windows(word.len()).any(|it| it == word.as_bytes());
        let mut armed = self.armed.lock().unwrap();
        armed.take_if(|(_, word)| has(word)).map(|(fault, _)| fault)
    }
}
