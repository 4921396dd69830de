//! News between nodes, by LISTEN and NOTIFY. It only shortens waits, so a failure just loses some.

use std::future::poll_fn;
use std::sync::{Arc, Once};
use std::time::Duration;

use tokio::sync::{Notify, broadcast, mpsc};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_postgres::AsyncMessage;

use super::connections::Connections;

const MAX_WAITING: usize = 4096;
const MAX_WORD_BYTES: usize = 100;
/// A notification holds under 8,000 bytes.
const MAX_WORDS: usize = 75;
const PATIENCE: Duration = Duration::from_secs(10);
const RECONNECT_AFTER: Duration = Duration::from_millis(500);

pub(super) struct News {
    outgoing: mpsc::Sender<String>,
    incoming: broadcast::Sender<String>,
    is_wanted: Arc<Notify>,
    first_use: Once,
    /// Dropping it ends the task.
    _task: JoinSet<()>,
}

struct Line {
    connections: Connections,
    /// Begins each notification, so that a node can skip its own.
    sender: String,
    outgoing: mpsc::Receiver<String>,
    incoming: broadcast::Sender<String>,
}

impl News {
    /// It connects only once it is used.
    pub fn start(connections: Connections) -> Self {
        let (outgoing, queue) = mpsc::channel(MAX_WAITING);
        let (incoming, is_wanted) = (broadcast::Sender::new(MAX_WAITING), Arc::new(Notify::new()));
        let mut line = Line {
            connections,
            sender: format!("{:016x}", rand::random::<u64>()),
            outgoing: queue,
            incoming: incoming.clone(),
        };
        let (mut task, wanted) = (JoinSet::new(), is_wanted.clone());
        task.spawn(async move {
            wanted.notified().await;
            loop {
                line.until_broken().await;
                sleep(RECONNECT_AFTER).await;
            }
        });
        Self {
            outgoing,
            incoming,
            is_wanted,
            first_use: Once::new(),
            _task: task,
        }
    }

    pub fn announce(&self, news: String) {
        self.first_use.call_once(|| self.is_wanted.notify_one());
        if news.len() <= MAX_WORD_BYTES && news.bytes().all(|byte| byte.is_ascii_graphic()) {
            // With the queue full it is lost, which news may be.
            let _ = self.outgoing.try_send(news);
        }
    }

    pub fn listen(&self) -> broadcast::Receiver<String> {
        self.first_use.call_once(|| self.is_wanted.notify_one());
        self.incoming.subscribe()
    }
}

impl Line {
    async fn until_broken(&mut self) -> Option<()> {
        let connecting = timeout(PATIENCE, self.connections.open());
        let (client, mut connection) = connecting.await.ok()?.ok()?;
        let channel = format!("interlock_{}", self.connections.address.schema);
        let hear = async {
            while let Some(Ok(message)) = poll_fn(|task| connection.poll_message(task)).await {
                if let AsyncMessage::Notification(notification) = message
                    && let Some((sender, words)) = notification.payload().split_once(' ')
                    && sender != self.sender
                {
                    // Nobody may be listening.
                    words
                        .split(' ')
                        .for_each(|word| _ = self.incoming.send(word.to_owned()));
                }
            }
            None
        };
        let tell = async {
            // The server's queue of notifications would fill up behind a node that has stalled.
            let mut statement = format!(
                "SET synchronous_commit = off; SET tcp_user_timeout = 30000; LISTEN \"{channel}\""
            );
            loop {
                timeout(PATIENCE, client.batch_execute(&statement))
                    .await
                    .ok()?
                    .ok()?;
                let mut words = Vec::new();
                // In a silence, an empty statement finds out whether the line is dead.
                statement =
                    match timeout(PATIENCE, self.outgoing.recv_many(&mut words, MAX_WORDS)).await {
                        Ok(0) => return None,
                        Ok(_) => notify(&channel, &self.sender, &words),
                        Err(_) => String::new(),
                    };
            }
        };
        tokio::select! {
            broken = hear => broken,
            broken = tell => broken,
        }
    }
}

fn notify(channel: &str, sender: &str, words: &[String]) -> String {
    let words = words.join(" ").replace('\\', "\\\\").replace('\'', "''");
    format!("NOTIFY \"{channel}\", E'{sender} {words}'")
}
